"""The one reader behind the page, the command line and Python. A file is known by its bytes, not its name."""

import gzip
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from nncore import limits
from nncore.data.readers import arrays, drawings
from nncore.data.readers.contents import Contents, Hints
from nncore.errors import InputError
from nncore.files import PathLike, decode, open_zip, read_bytes, reading

Files = Mapping[str, Callable[[], bytes]]  # By name, with "/" between folders.

_CLUTTER = re.compile(r"(^|/)(\.|__MACOSX|thumbs\.db|desktop\.ini|readme|licen[cs]e)", re.IGNORECASE)
_BINARY = (".mat", ".npz", ".npy", ".h5", ".hdf5", ".zip", "ubyte", *drawings.SUFFIXES)
_NO_HINTS = Hints()


def read_path(path: PathLike, hints: Hints = _NO_HINTS) -> Contents:
    """The examples in a file or a folder."""
    path = Path(path)
    if path.is_dir():
        found = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        found = {name: file for name, file in found.items() if not _CLUTTER.search(name)}
    else:
        found = {path.name: path}
        # MNIST keeps its labels in a second file.
        labels = path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1"))
        if "idx3" in path.name and labels.is_file():
            found[labels.name] = labels
    return read_files({name: partial(read_bytes, file) for name, file in found.items()}, path.name, hints)


def read_files(files: Files, name: str, hints: Hints = _NO_HINTS) -> Contents:
    """The examples in files that belong together. `name` is for messages."""
    with reading(name):
        contents = _several(files, hints, nested=False)
        if not len(contents):
            raise InputError("There are no examples in it.")
    contents.name = name
    labels = contents.labels
    course = {str(number) for number in range(1, 11)}
    if contents.shape == (20, 20) and labels is not None and {"10"} <= set(labels) <= course:
        contents.labels = np.where(labels == "10", "0", labels)
        contents.notes.append("Label 10 was read as the digit 0, as in Ng's course.")
    return contents


def _several(files: Files, hints: Hints, nested: bool) -> Contents:
    if not files:
        raise InputError("There are no files in it.")
    pictures = sorted(name for name in files if name.lower().endswith(drawings.SUFFIXES))
    if len(pictures) > 1:
        return _picture_folders({name: files[name] for name in pictures})
    idx: arrays.Arrays = {}
    parts, size = {}, 0
    for name in sorted(files):
        data = files[name]()
        with reading(name):
            data = _unzipped(data)
            size += len(data)
            limits.UNPACKED.check(size / limits.MEGABYTE)
            if arrays.is_idx(data):
                array = arrays.load_idx(data)
                part = "test" if arrays.split_named(name) == arrays.TEST else "train"
                idx[f"{part} {'labels' if array.ndim == 1 else 'images'}"] = array
            else:
                parts[name] = _one(name, data, hints, nested)
    return arrays.read_arrays(idx, hints) if idx else _joined(parts)


def _unzipped(data: bytes) -> bytes:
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
    if data.startswith(b"PK"):
        return _zip(data, hints, nested)
    if data.startswith((b"MATLAB", b"# Created by Octave")):
        return arrays.read_arrays(arrays.load_mat(data), hints, matlab=True)
    if data.startswith(b"\x89HDF"):
        return arrays.read_arrays(arrays.load_hdf5(data), hints)
    if data.startswith(b"\x93NUMPY"):
        return arrays.read_arrays({"x": arrays.load_npy(data)}, hints)
    if data[4:12] in (b"ftypheic", b"ftypheix", b"ftypmif1"):
        raise InputError("HEIC pictures are not read; save it as JPEG or PNG.")
    surely_text = name.lower().endswith((".csv", ".tsv", ".txt")) and b"\0" not in data[:1000]  # "BMI" starts a BMP.
    if not surely_text and drawings.is_picture(data):
        return Contents(drawings=[partial(drawings.open_picture, data, name)])
    if name.lower().endswith(_BINARY):
        raise InputError("The file is damaged, or is not the kind of file that its name says.")
    text = decode(data)
    if re.search(r'^\s*\[?\s*\{|"strokes"\s*:', text[:1000]):
        return drawings.read_strokes(text)
    from nncore.data.readers.table import read_table  # Brings in pandas, which is slow to import.

    return read_table(text, hints)


def _zip(data: bytes, hints: Hints, nested: bool) -> Contents:
    archive = open_zip(data)
    names = [name for name in archive.namelist() if not name.endswith("/") and not _CLUTTER.search(name)]
    if names and all(name.endswith(".npy") for name in names):
        return arrays.read_arrays(arrays.load_npz(data), hints)
    if "[Content_Types].xml" in names or "content.xml" in names:
        raise InputError("Spreadsheet files are not read; save the sheet as CSV.")
    if nested:
        raise InputError("A zip inside a zip is not read; unpack it first.")
    return _several({name: partial(archive.read, name) for name in names}, hints, nested=True)


def _picture_folders(files: Files) -> Contents:
    """A picture's class is the folder that it is in. Folders above may be named train, val and test."""

    def opened(name: str) -> drawings.Image.Image:
        with reading(name):
            return drawings.open_picture(files[name](), name)

    limits.ROWS.check(len(files))
    folders = [PurePosixPath(name).parent for name in files]
    contents = Contents(drawings=[partial(opened, name) for name in files])
    if len({folder.name for folder in folders}) > 1:
        if loose := next((name for name in files if "/" not in name), None):
            raise InputError(f"{loose} is not in a class's folder, as the other pictures are.")
        contents.labels = np.array([folder.name for folder in folders])
        contents.split = np.array([arrays.split_named(folder.parent.name) for folder in folders])
    return contents


def _joined(parts: dict[str, Contents]) -> Contents:
    """Files of one kind, such as a train.csv and a test.csv."""
    first, *rest = parts.values()
    if not rest:
        return first
    kinds = {(part.shape, part.columns, part.labels is None or part.labels.dtype.kind) for part in parts.values()}
    if len(kinds) > 1:
        raise InputError(f"{' and '.join(parts)[:100]} do not hold the same kind of examples; give one at a time.")
    values = [part.values for part in parts.values() if part.values is not None]
    labels = [part.labels for part in parts.values() if part.labels is not None]
    return replace(
        first,
        values=np.concatenate(values) if values else None,
        labels=np.concatenate(labels) if labels else None,
        drawings=[drawing for part in parts.values() for drawing in part.drawings],
        split=np.concatenate([np.full(len(part), arrays.split_named(name)) for name, part in parts.items()]),
    )
