"""The arrays in an HDF5 file, which is also what MATLAB's version 7.3 writes."""

import io
from typing import Any

import numpy as np

from nncore import limits
from nncore.data.readers.matlab import UNREAD, check_unpacked, dense, from_cells
from nncore.engine.arrays import Array


def load_hdf5(data: bytes, matlab: bool = False) -> dict[str, Array]:
    import h5py

    nodes: dict[str, Any] = {}
    arrays: dict[str, Array] = {}
    with h5py.File(io.BytesIO(data)) as file:
        file.visititems(nodes.__setitem__)
        # External and virtual data sets would read other files on this machine.
        nodes = {
            name: node
            for name, node in nodes.items()
            if isinstance(node, h5py.Dataset) and not node.external and not node.is_virtual and node.shape
        }
        check_unpacked(sum(node.nbytes for node in nodes.values()))
        # MATLAB keeps the contents of its cells apart, under #refs#.
        cells = {node.id: _array(node, matlab) for name, node in nodes.items() if name.startswith("#refs#")}
        for name, node in nodes.items():
            if name.startswith("#"):
                continue
            if h5py.check_ref_dtype(node.dtype):
                limits.ROWS.check(node.size)
                arrays |= from_cells(name, [cells.get(file[each].id, UNREAD) for each in node[...].ravel()])
            else:
                arrays[name] = _array(node, matlab)
        for name in [name.removesuffix("/jc") for name in arrays if matlab and name.endswith("/jc")]:
            parts = (arrays.pop(f"{name}/{part}").ravel() for part in ("data", "ir", "jc"))
            arrays[name] = _sparse(int(file[name].attrs["MATLAB_sparse"]), *parts)
    return arrays


def _array(node: Any, matlab: bool) -> Array:
    import h5py

    if h5py.check_string_dtype(node.dtype):
        return node.asstr("utf-8", "replace")[...].astype(str)
    array = node[...].T if matlab else node[...]
    if node.attrs.get("MATLAB_class") == b"char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
    return array


def _sparse(rows: int, values: Array, indices: Array, starts: Array) -> Array:
    from scipy.sparse import csc_array

    return dense(csc_array((values, indices.astype(np.int64), starts.astype(np.int64)), (rows, len(starts) - 1)))
