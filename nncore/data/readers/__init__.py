"""The one reader behind the page, the command line and Python."""

import gzip
import io
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from numpy.typing import ArrayLike

from nncore import limits
from nncore.arguments import check_path
from nncore.data.readers import arrays, drawings, kinds, matlab, names
from nncore.data.readers.contents import UNSPLIT, Contents, Hints
from nncore.data.readers.digits import settle_digits
from nncore.data.readers.folders import is_picture_name, picture_folders
from nncore.data.readers.hdf5 import load_hdf5
from nncore.data.readers.joining import hints_like, input_count, joined
from nncore.data.readers.names import Files
from nncore.errors import InputError
from nncore.files import PathLike, decode, open_zip, read_bytes, reading
from nncore.ink.transform import Transform

Data = PathLike | ArrayLike | Sequence[Any]  # A DataFrame is array-like too, and (X, y) is a sequence.

_BINARY = (".mat", ".npz", ".npy", ".h5", ".hdf5", ".zip", "ubyte", *drawings.SUFFIXES)
_NPY = b"\x93NUMPY"
_NO_HINTS = Hints()


def read_path(path: PathLike, hints: Hints = _NO_HINTS) -> Contents:
    """The examples in a file or a folder."""
    path = Path(path)
    if path.is_dir():
        found = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        found = {name: file for name, file in found.items() if not names.is_clutter(name)}
    else:
        found = {file.name: file for file in (path, *_labels_beside(path))}
    return read_files({name: partial(read_bytes, file) for name, file in found.items()}, path.name, hints)


def _labels_beside(path: Path) -> list[Path]:
    """MNIST keeps its labels in a second file, and so does whoever saves X.npy and y.npy."""
    name = path.name.replace("images", "labels").replace("idx3", "idx1")
    if "idx3" not in path.name and path.suffix != ".npy":
        return []
    spellings = [re.sub("(?<![a-zA-Z])[xX](?![a-zA-Z])", letter, name) for letter in "yY"]
    return [path.with_name(each) for each in spellings if each != path.name and path.with_name(each).is_file()][:1]


def read_files(files: Files, name: str, hints: Hints = _NO_HINTS) -> Contents:
    """The examples in files that belong together. `name` is for messages."""
    with reading(name):
        return finished(_several(files, hints, nested=False), name, hints)


def read_data(data: Data, hints: Hints, transform: Transform | None = None) -> Contents:
    """The examples in a file, a folder, arrays or a DataFrame. `transform` is that of the network to read them."""
    if isinstance(data, str | os.PathLike):
        check_path(data)
        return read_path(data, hints)
    from nncore.data.readers.memory import read_memory  # Brings in pandas, which is slow to import.

    return read_memory(data, hints, transform)


def finished(contents: Contents, name: str, hints: Hints) -> Contents:
    """The last step of every reader."""
    if not len(contents):
        raise InputError("There are no examples in it.")
    settle_digits(contents, hints)
    contents.name = name
    return contents


def _several(files: Files, hints: Hints, nested: bool) -> Contents:
    if not files:
        raise InputError("There are no files in it.")
    if sum(map(is_picture_name, files)) > 1:
        return picture_folders(files)
    halves: arrays.Arrays = {}  # From files that hold one array each: the inputs, or the labels.
    parts: dict[str, Contents] = {}
    size, notes = 0, []
    for name in sorted(files, key=lambda name: (arrays.split_named(name), "train" not in name.lower(), name)):
        if parts and "submission" in PurePosixPath(name).name.lower():
            notes.append(f"Left out {name}, which only shows how to hand in answers.")
            continue
        with reading(name):
            data = unzipped(files[name]())
            size += len(data)
            limits.UNPACKED.check(size / limits.MEGABYTE)
            if arrays.is_idx(data):
                array = arrays.load_idx(data)
                halves[f"{name}/{'labels' if array.ndim == 1 else 'images'}"] = array
            elif data.startswith(_NPY) and len(files) > 1 and arrays.role_named(name) in arrays.INPUTS + arrays.LABELS:
                halves[name] = arrays.load_npy(data)
            elif parts and arrays.split_named(name) != UNSPLIT:
                parts[name] = _held_out(name, data, next(iter(parts.values())), hints, nested)
            else:
                parts[name] = _one(name, data, hints, nested)
    if halves and parts:
        notes.append(f"Left out {arrays.listed(parts)}: the examples are those in the files of arrays.")
    contents = arrays.read_arrays(halves, hints) if halves else joined(parts)
    contents.notes += notes
    return contents


def _held_out(name: str, data: bytes, training: Contents, hints: Hints, nested: bool) -> Contents:
    """A test file is read as its training file was. A contest's has the same inputs, but no labels."""
    if hints.network:
        return _one(name, data, hints, nested)
    if training.columns and training.labels is not None:
        return _one(name, data, hints_like(training, hints), nested)
    for label_column in (training.label_column, "none") if training.label_column else ():
        with suppress(InputError):
            part = _one(name, data, replace(hints, label_column=label_column), nested)
            if input_count(part) == input_count(training):
                return part
    return _one(name, data, hints, nested)


def unzipped(data: bytes) -> bytes:
    """Any file may be gzipped."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    size = 0
    with gzip.open(io.BytesIO(data)) as stream:  # Measured first: what gzip declares cannot be trusted.
        while block := stream.read(10 * limits.MEGABYTE):
            size += len(block)
            limits.UNPACKED.check(size / limits.MEGABYTE)
    return gzip.decompress(data)


def _one(name: str, data: bytes, hints: Hints, nested: bool) -> Contents:
    if not data.strip():
        raise InputError("The file is empty.")
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip(data, hints, nested)
    if matlab.is_mat(data):
        return arrays.read_arrays(arrays.load_mat(data), hints, from_matlab=True)
    if data.startswith(b"\x89HDF"):
        return arrays.read_arrays(load_hdf5(data), hints)
    if data.startswith(_NPY):
        return arrays.read_arrays({"x": arrays.load_npy(data)}, hints)
    surely_text = name.lower().endswith((".csv", ".tsv", ".txt")) and b"\0" not in data[:1000]  # "BMI" starts a BMP.
    if not surely_text and drawings.is_picture(data):
        return Contents(drawings=[partial(drawings.open_picture, data, name)])
    if kind := kinds.unread_kind(data):
        raise InputError(kind)
    if name.lower().endswith(_BINARY):
        raise InputError("The file is damaged, or is not the kind of file that its name says.")
    text = decode(data)
    if re.search(r'^\s*\[?\s*\{|"strokes"\s*:', text[:1000]):
        return drawings.read_strokes(text)
    from nncore.data.readers.table import read_table  # Brings in pandas, which is slow to import.

    return read_table(text, hints)


def _zip(data: bytes, hints: Hints, nested: bool) -> Contents:
    archive = open_zip(data)
    members = names.members(archive)
    if "xl/workbook.xml" in members:
        from nncore.data.readers.table import read_workbook

        return read_workbook(data, hints)
    if kind := kinds.unread_zip_kind(members):
        raise InputError(kind)
    if members and all(name.endswith(".npy") for name in archive.namelist()):
        return arrays.read_arrays(arrays.load_npz(data), hints)
    if nested:
        raise InputError("A zip inside a zip is not read; unpack it first.")
    return _several({name: partial(archive.read, member) for name, member in members.items()}, hints, nested=True)
