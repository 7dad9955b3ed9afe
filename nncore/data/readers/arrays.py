"""Files of named arrays (.npz, .mat, HDF5) and MNIST's IDX format."""

import io
import re
import struct
from collections.abc import Iterable

import numpy as np

from nncore.data.bundled import TEST, VALIDATION
from nncore.data.readers import matlab
from nncore.data.readers.contents import UNSPLIT, Contents, Hints, check_size
from nncore.data.readers.hdf5 import load_hdf5
from nncore.data.readers.labels import as_labels
from nncore.data.readers.pixels import from_pictures, from_rows
from nncore.engine.arrays import Array
from nncore.errors import InputError, NeedsCorrection
from nncore.files import open_zip

Arrays = dict[str, Array]

INPUTS = ("x", "images", "image", "pictures", "data", "features", "inputs")
LABELS = ("y", "labels", "label", "targets", "target")
_CLASS_NAMES = ("list_classes", "classes", "class_names")
_WEIGHTS = re.compile(r"(theta|w|weights_?)1|nn_params", re.IGNORECASE)
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_MOST_NAMED = 5  # In a sentence; the rest are counted.


def load_npz(data: bytes) -> Arrays:
    with open_zip(data) as archive:
        arrays = {name.removesuffix(".npy"): load_npy(archive.read(name)) for name in archive.namelist()}
    if {"format", "shape", "data"} <= set(arrays):  # From scipy.sparse.save_npz.
        from scipy.sparse import load_npz as load_sparse

        return {"x": matlab.dense(load_sparse(io.BytesIO(data)))}
    return arrays


def load_npy(data: bytes) -> Array:
    if b"'|O'" in data[:200]:
        raise InputError("It holds pickled Python objects, which are never opened; save plain arrays.")
    return np.load(io.BytesIO(data), allow_pickle=False)


def load_mat(data: bytes) -> Arrays:
    if data.startswith(b"#"):
        return matlab.load_text(data)
    return load_hdf5(data, matlab=True) if data.startswith(b"MATLAB 7.3") else matlab.load_binary(data)


def is_idx(data: bytes) -> bool:
    return len(data) > 3 and data[:2] == b"\0\0" and data[2] in _IDX_TYPES and 1 <= data[3] <= 4


def load_idx(data: bytes) -> Array:
    shape = struct.unpack_from(f">{data[3]}I", data, 4)
    return np.frombuffer(data, _IDX_TYPES[data[2]], offset=4 + 4 * data[3]).reshape(shape)


def listed(names: Iterable[str]) -> str:
    """Some names, for a sentence."""
    names = list(names)
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(name[:60] for name in names[:_MOST_NAMED]) + more


def split_named(path: str) -> int:
    """TEST, VALIDATION or UNSPLIT, going by the name of a file, a folder or an array. The innermost name counts."""
    for name in reversed(path.lower().split("/")):
        if "train" in name:
            break
        if re.search("(?<!con)(?<!la)test|t10k", name):
            return TEST
        if re.search("(?<![eo])val(?!u)", name):
            return VALIDATION
    return UNSPLIT


def role_named(path: str) -> str:
    """What is left of an array's name without its part: x for x_train, train_set_x and train/x."""
    part = r"train(ing)?|test(ing)?|t10k|val(id(ation)?)?|set|idx\d|ubyte|\.gz|\.npy"
    for name in reversed(path.lower().split("/")):
        if words := re.findall("[a-z0-9]+", re.sub(part, " ", name)):
            return next((word for word in (*LABELS, *INPUTS) if word in words), "".join(words))
    return ""


def read_arrays(arrays: Arrays, hints: Hints, from_matlab: bool = False) -> Contents:
    """Finds inputs and labels by their names: X and y, x_train and y_train, train_set_x, images and labels..."""
    pairs = _pairs(arrays)
    labelled = {part: (x, y) for part, (x, y) in pairs.items() if y}
    notes = []
    if labelled and hints.label_column != "none":
        notes = [f"Left out {x}, which has no labels." for x, y in pairs.values() if not y]
    else:
        labelled = {}
    examples = {
        part: _aligned(arrays[x], arrays[y] if y else None, from_matlab) for part, (x, y) in (labelled or pairs).items()
    }
    inputs = [x for x, _ in examples.values()]
    if len({x.shape[1:] for x in inputs}) > 1:
        raise InputError(f"The examples in {listed(x for x, _ in pairs.values())} differ in size.")
    contents = _inputs(np.concatenate(inputs) if len(inputs) > 1 else inputs[0], hints)
    contents.from_matlab = from_matlab and inputs[0].ndim == 2
    contents.split = np.concatenate([np.full(len(x), part) for part, (x, _) in examples.items()])
    if labelled:
        labels = np.concatenate([y for _, y in examples.values() if y is not None])
        contents.labels = as_labels(_by_name(labels, arrays), hints, not contents.is_table)
    used = {name for pair in pairs.values() for name in pair} | set(_CLASS_NAMES)
    if unused := [name for name in arrays if name not in used]:
        notes.append(f"Left out {listed(unused)}: only one set of inputs and labels is read.")
    contents.notes += notes
    return contents


def _pairs(arrays: Arrays) -> dict[int, tuple[str, str | None]]:
    """For each part that is there, the names of its inputs and its labels."""
    named: dict[tuple[str, int], str] = {}
    for name in sorted(arrays, key=len):  # X before X_mean, and labels before label_names.
        named.setdefault((role_named(name), split_named(name)), name)
    pairs = {}
    for part in (UNSPLIT, VALIDATION, TEST):
        x, y = (next((named[n, part] for n in names if (n, part) in named), None) for names in (INPUTS, LABELS))
        if x:
            pairs[part] = x, y
    if not pairs and any(map(_WEIGHTS.fullmatch, arrays)):
        raise NeedsCorrection("It holds a network's weights, not examples", "model")
    if not pairs:
        raise InputError(f"No inputs named X or images were found, only: {listed(arrays) or 'nothing'}.")
    for name in (name for pair in pairs.values() for name in pair if name):
        if arrays[name].dtype.kind not in "biufSU" or not arrays[name].ndim:
            raise InputError(f"{name} is not a plain array of numbers or words; save it as one.")
    return pairs


def _by_name(labels: Array, arrays: Arrays) -> Array:
    """Labels that number the file's own list of classes become their names."""
    _check_finite(labels, "labels")
    names = next((arrays[name].ravel() for name in _CLASS_NAMES if name in arrays), None)
    if names is not None and labels.dtype.kind in "iu" and 0 <= labels.min() <= labels.max() < len(names):
        labels = names[labels] if names.dtype.kind == "S" else names[labels].astype(str)
    return np.char.decode(labels, "utf-8", "replace") if labels.dtype.kind == "S" else labels


def _aligned(x: Array, y: Array | None, from_matlab: bool) -> tuple[Array, Array | None]:
    """With the examples along the first axis of each."""
    if _is_stacked_last(x.shape, from_matlab):
        x = np.moveaxis(x, -1, 0)
    if y is None:
        return x, None
    if y.ndim == 2 and min(y.shape) > 1:
        y = single_labels(y)
    y = y.ravel()
    if len(x) != len(y) and x.shape[-1] == len(y):
        x = np.moveaxis(x, -1, 0)
    if len(x) != len(y):
        raise InputError(f"There are {len(x):,} examples but {len(y):,} labels.")
    return x, y


def single_labels(y: Array) -> Array:
    """The place of the 1 in each one-hot row, or in each column if that is how they lie."""
    if not np.isin(y, (0, 1)).all():
        raise InputError(f"The labels have {y.shape[1]} columns; one is needed, or rows of 0s with one 1.")
    by_rows, by_columns = ((y.sum(axis=axis) == 1).all() for axis in (1, 0))
    if not by_rows and not by_columns:
        raise InputError(f"The labels have {y.shape[1]} columns, but not every row has exactly one 1.")
    return y.argmax(axis=1 if by_rows else 0)


def _is_stacked_last(shape: tuple[int, ...], from_matlab: bool) -> bool:
    """Whether these are square pictures as MATLAB keeps them: 28×28×N, 28×28×1×N or 28×28×3×N."""
    if len(shape) < 3 or shape[0] != shape[1]:
        return False
    return shape[2] in (1, 3) if len(shape) == 4 else from_matlab or shape[2] != shape[1]


def _check_finite(values: Array, what: str) -> None:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values.reshape(len(values), -1)))[0] + 1
        raise InputError(f"Row {row}, column {column} of the {what} is not a number.")


def _inputs(x: Array, hints: Hints) -> Contents:
    if x.dtype.kind not in "biuf" or not x.size:
        raise InputError("The inputs are empty, or are not numbers.")
    check_size(len(x), x[0].size)
    _check_finite(x, "inputs")
    x = x.astype(np.uint8) if x.dtype.kind == "b" else x
    if x.ndim == 4:
        x = np.moveaxis(x, 3, 1) if x.shape[3] <= 4 else x
        x = x[:, :3] if x.shape[1] >= 3 else x[:, 0]
    return from_pictures(x, hints) if x.ndim > 2 else from_rows(x.reshape(len(x), -1), hints)
