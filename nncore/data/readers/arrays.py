"""Files of named arrays (.npz, .mat, HDF5) and MNIST's IDX format."""

import io
import math
import re
import struct
from dataclasses import replace

import numpy as np

from nncore import limits
from nncore.data.bundled import TEST, VALIDATION
from nncore.data.readers.contents import UNSPLIT, Contents, Hints, check_size
from nncore.data.readers.labels import as_labels
from nncore.data.readers.pixels import from_pictures, from_rows
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.files import decode, open_zip

Arrays = dict[str, Array]

_INPUTS = ("x", "images", "image", "pictures", "data", "features", "inputs")
_LABELS = ("y", "labels", "label", "targets", "target")
_CLASS_NAMES = ("list_classes", "classes", "class_names")
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def load_npz(data: bytes) -> Arrays:
    with open_zip(data) as archive:
        return {name.removesuffix(".npy"): load_npy(archive.read(name)) for name in archive.namelist()}


def load_npy(data: bytes) -> Array:
    if b"'|O'" in data[:200]:
        raise InputError("It holds pickled Python objects, which are never opened; save plain arrays.")
    return np.load(io.BytesIO(data), allow_pickle=False)


def load_mat(data: bytes) -> Arrays:
    if data.startswith(b"#"):
        return _load_octave_text(decode(data))
    if data.startswith(b"MATLAB 7.3"):
        return {name: array.T for name, array in load_hdf5(data).items()}
    from scipy.io import loadmat, whosmat

    plain = [entry for entry in whosmat(io.BytesIO(data)) if re.match("double|single|u?int|logical|char", entry[2])]
    _check_unpacked(sum(math.prod(shape) * (1 if "int8" in kind else 8) for _, shape, kind in plain))
    arrays = loadmat(io.BytesIO(data), variable_names=[name for name, _, _ in plain])
    return {name: array for name, array in arrays.items() if isinstance(array, np.ndarray)}


def _load_octave_text(text: str) -> Arrays:
    """What Octave's `save` writes unless it is told otherwise."""
    blocks = re.findall(r"# name: (\w+)\s+# type: matrix\s+# rows: (\d+)\s+# columns: (\d+)([^#]*)", text)
    return {name: np.fromstring(body, sep=" ").reshape(int(rows), int(columns)) for name, rows, columns, body in blocks}


def load_hdf5(data: bytes) -> Arrays:
    import h5py

    found = {}

    def visit(name: str, node: object) -> None:
        # External and virtual data sets would read other files on this machine.
        if isinstance(node, h5py.Dataset) and not node.external and not node.is_virtual and node.shape:
            found[name] = node

    with h5py.File(io.BytesIO(data)) as file:
        file.visititems(visit)
        _check_unpacked(sum(node.nbytes for node in found.values()))
        return {name: node[...] for name, node in found.items()}


def is_idx(data: bytes) -> bool:
    return len(data) > 3 and data[:2] == b"\0\0" and data[2] in _IDX_TYPES and 1 <= data[3] <= 4


def load_idx(data: bytes) -> Array:
    shape = struct.unpack_from(f">{data[3]}I", data, 4)
    return np.frombuffer(data, _IDX_TYPES[data[2]], offset=4 + 4 * data[3]).reshape(shape)


def _check_unpacked(size: int) -> None:
    limits.UNPACKED.check(size / limits.MEGABYTE)


def split_named(name: str) -> int:
    """TEST, VALIDATION or UNSPLIT, going by the name of a file, a folder or an array."""
    name = name.lower()
    return TEST if re.search("test|t10k", name) else VALIDATION if re.search("(?<!e)val(?!u)", name) else UNSPLIT


def read_arrays(arrays: Arrays, hints: Hints, matlab: bool = False) -> Contents:
    """Finds inputs and labels by their names: X and y, x_train and y_train, train_set_x, images and labels..."""
    named = {
        (
            re.sub(r"train(ing)?|test|t10k|val(id(ation)?)?|set|idx\d|ubyte|gz|[\W_]", "", name.lower()),
            split_named(name),
        ): array
        for name, array in arrays.items()
    }
    inputs, labels, split = [], [], []
    for part in (UNSPLIT, VALIDATION, TEST):
        x, y = (next((named[n, part] for n in names if (n, part) in named), None) for names in (_INPUTS, _LABELS))
        if x is not None:
            if y is not None:
                x, y = _aligned(x, y)
                labels.append(y)
            inputs.append(x)
            split.append(np.full(len(x), part))
    if not inputs:
        hint = "; these are a network's weights (use --model)" if "Theta1" in arrays else ""
        raise InputError(f"No inputs named X or images were found, only: {', '.join(arrays)[:100] or 'nothing'}{hint}.")

    contents = _inputs(np.concatenate(inputs) if len(inputs) > 1 else inputs[0], hints, matlab)
    contents.split = np.concatenate(split)
    if len(labels) == len(inputs) and hints.label_column != "none":
        y = np.concatenate(labels)
        _check_finite(y, "labels")
        names = next((arrays[name].astype(str) for name in _CLASS_NAMES if name in arrays), None)
        if names is not None and y.dtype.kind in "iu" and 0 <= y.min() <= y.max() < len(names):
            y = names[y]
        contents.labels = as_labels(y, hints, not contents.is_table)
    return contents


def _aligned(x: Array, y: Array) -> tuple[Array, Array]:
    if y.ndim == 2 and min(y.shape) > 1:
        if not np.isin(y, (0, 1)).all():
            raise InputError(f"The labels have {y.shape[1]} columns; one is needed, or rows of 0s with one 1.")
        y = y.argmax(axis=1 if len(y) > y.shape[1] or len(y) == len(x) else 0)
    y = y.ravel()
    if len(x) != len(y) and x.shape[-1] == len(y):
        x = np.moveaxis(x, -1, 0)
    if len(x) != len(y):
        raise InputError(f"There are {len(x):,} examples but {len(y):,} labels.")
    return x, y


def _check_finite(values: Array, what: str) -> None:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values.reshape(len(values), -1)))[0] + 1
        raise InputError(f"Row {row}, column {column} of the {what} is not a number.")


def _inputs(x: Array, hints: Hints, matlab: bool) -> Contents:
    if x.dtype.kind not in "biuf" or not x.size:
        raise InputError("The inputs are empty, or are not numbers.")
    check_size(len(x), x[0].size)
    _check_finite(x, "inputs")
    x = x.astype(np.uint8) if x.dtype.kind == "b" else x
    if x.ndim == 4:
        x = np.moveaxis(x, 3, 1) if x.shape[3] <= 4 else x
        x = x[:, :3] if x.shape[1] >= 3 else x[:, 0]
    if x.ndim > 2:
        return from_pictures(x, hints)
    contents = from_rows(x.reshape(len(x), -1), hints)
    if matlab and hints.layout == "auto" and not contents.is_table and not _stands_upright(contents):
        contents = from_rows(x, replace(hints, layout="columns"))
        contents.notes.append("Pixels were read column by column, as MATLAB and Octave store them.")
    return contents


def _stands_upright(contents: Contents) -> bool:
    """Characters are taller than wide, which gives away a .mat file that was saved row by row from Python."""
    assert contents.values is not None
    if contents.shape == (20, 20):  # The course's own layout.
        return False
    ink = contents.values[:: len(contents) // 500 + 1].reshape(-1, *contents.shape[-2:]).mean(axis=0)
    distance = (np.arange(len(ink)) - len(ink) / 2) ** 2
    return bool(ink.sum(axis=1) @ distance > 1.2 * ink.sum(axis=0) @ distance)
