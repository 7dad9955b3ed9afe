"""The variables in a MATLAB or Octave file, as plain arrays. A struct's fields are named struct/field."""

import io
import math
import re
import struct
import zlib
from typing import Any

import numpy as np

from nncore import limits
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.files import decode

UNREAD = np.empty(0, object)  # In place of a variable of a kind that is not read, so that it can be named.

_OCTAVE_TEXT = b"# Created by Octave"
_HEADER, _COMPRESSED = 128, 15  # In version 5: the length of the header, and the tag of a compressed variable.


def is_mat(data: bytes) -> bool:
    return data.startswith((b"MATLAB", b"Octave-1-", _OCTAVE_TEXT, b"# name: ")) or _is_version_4(data)


def _is_version_4(data: bytes) -> bool:
    """It has no signature, but starts with a type, a shape, a flag, and the length of the name that follows."""
    name = re.match(rb"[A-Za-z]\w*\0", data[20:100])
    return name is not None and any(struct.unpack_from(f"{order}i", data, 16)[0] == name.end() for order in "<>")


def load_binary(data: bytes) -> dict[str, Array]:
    """Versions 4 to 7."""
    from scipy.io import loadmat, whosmat

    if data.startswith(b"Octave-1-"):
        raise InputError("It is in Octave's own binary format, which is not read; save it with `save -v7`.")
    if data.startswith(b"MATLAB"):
        _check_compressed(data)
    listed = whosmat(io.BytesIO(data))
    check_unpacked(sum(math.prod(shape) * (1 if "int8" in kind else 8) for _, shape, kind in listed))
    arrays: dict[str, Array] = {}
    for name, value in loadmat(io.BytesIO(data)).items():
        if not name.startswith("__"):
            arrays |= _plain(name, value)
    return arrays


def check_unpacked(size: int) -> None:
    limits.UNPACKED.check(size / limits.MEGABYTE)


def _check_compressed(data: bytes) -> None:
    """A cell or a struct does not declare how much it holds, so that is measured first."""
    order, start, size = "<" if data[_HEADER - 2 : _HEADER] == b"IM" else ">", _HEADER, 0
    while start + 8 <= len(data):
        tag, length = struct.unpack_from(f"{order}II", data, start)
        if tag == _COMPRESSED:
            stream, rest = zlib.decompressobj(), data[start + 8 : start + 8 + length]
            while block := stream.decompress(rest, 10 * limits.MEGABYTE):
                size, rest = size + len(block), stream.unconsumed_tail
                check_unpacked(size)
        start += 8 + length


def _plain(name: str, value: Any) -> dict[str, Array]:
    if hasattr(value, "toarray"):
        return {name: dense(value)}
    if type(value) is not np.ndarray:  # An object of a class, such as a table, or a function.
        return {name: UNREAD}
    if value.dtype.names and value.size == 1:
        fields = [_plain(f"{name}/{field}", value[field].item()) for field in value.dtype.names]
        return {path: array for each in fields for path, array in each.items()}
    if value.dtype.kind == "O":
        return from_cells(name, list(value.ravel(order="F")))
    return {name: UNREAD if value.dtype.names else value}


def from_cells(name: str, cells: list[Any]) -> dict[str, Array]:
    """Cells of one word or number each are one array. Cells of matrices, such as W{1} and W{2}, become W1 and W2."""
    if not all(type(cell) is np.ndarray and cell.dtype.kind in "biufU" for cell in cells):
        return {name: UNREAD}
    if all(cell.size == 1 for cell in cells):
        return {name: np.array([cell.item() for cell in cells])}
    if len(cells) > limits.LAYERS.most + 1:
        return {name: UNREAD}
    return {f"{name}{number}": cell for number, cell in enumerate(cells, 1)}


def dense(matrix: Any) -> Array:
    """Of one of SciPy's sparse matrices."""
    limits.CELLS.check(math.prod(matrix.shape))
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # Indices out of range would be written outside the array.
    return matrix.toarray()


def load_text(data: bytes) -> dict[str, Array]:
    """What Octave's `save` writes unless it is told otherwise."""
    arrays: dict[str, Array] = {}
    for name, block in _blocks(decode(data).replace("\r\n", "\n"), r"\w+"):
        if block.startswith("# type: cell"):
            arrays |= from_cells(name, [_text_value(cell) for _, cell in _blocks(block, "<cell-element>")])
        else:
            arrays[name] = _text_value(block)
    return arrays


def _blocks(text: str, name: str) -> list[tuple[str, str]]:
    _, *parts = re.split(rf"(?m)^# name: ({name})\n", text)
    return list(zip(parts[::2], parts[1::2], strict=True))


def _text_value(block: str) -> Array:
    head = re.match(r"(# \w+: .*\n)*", block)
    assert head
    said, body = dict(re.findall(r"# (\w+): (.*)", head[0])), block[head.end() :]
    kind = said["type"].removeprefix("global ")
    if kind in ("string", "sq_string"):
        return np.array(re.findall(r"(?m)^# length: \d+\n(.*)", block))
    if not re.fullmatch(r"(sparse )?(float |bool |u?int\d+ )?(matrix|scalar)|bool", kind):
        return UNREAD
    numbers = np.fromstring(body, sep=" ")
    if "ndims" in said:
        count = int(said["ndims"])
        return numbers[count:].reshape(numbers[:count].astype(int), order="F")
    shape = int(said.get("rows", 1)), int(said.get("columns", 1))
    if "nnz" not in said:
        return numbers.reshape(shape)
    from scipy.sparse import coo_array

    rows, columns, values = numbers.reshape(int(said["nnz"]), 3).T
    return dense(coo_array((values, (rows.astype(int) - 1, columns.astype(int) - 1)), shape))
