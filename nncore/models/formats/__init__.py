"""Saving and loading models. There is a module for each format; docs/files.md describes them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated

from nncore.arguments import FilePath, check_path, checked
from nncore.data.bundled import FOLDER
from nncore.data.notes import tell
from nncore.data.readers import unzipped
from nncore.data.readers.arrays import Arrays, load_mat, load_npy, load_npz
from nncore.data.readers.drawings import is_picture
from nncore.data.readers.kinds import unread_kind, unread_zip_kind
from nncore.data.readers.matlab import is_mat
from nncore.errors import InputError
from nncore.files import BUNDLED_PREFIX, PathLike, open_zip, read_bytes, reading, refuse_two_meanings, write_bytes
from nncore.models.formats.mat import from_mat, to_mat
from nncore.models.formats.npz import from_npz, to_npz
from nncore.models.formats.onnx import from_onnx, is_onnx, to_onnx
from nncore.models.formats.students import Conventions, from_students
from nncore.models.model import Model

READY_MADE = ("classic", "wide")
DEFAULT_MODEL = BUNDLED_PREFIX + "classic"

_MEASURED = Conventions()
_WHAT_IS_READ = "Save the weights as .npz or .mat, with names such as W1, b1, W2 and b2."

WRITERS: dict[str, Callable[[Model], bytes]] = {".npz": to_npz, ".mat": to_mat, ".onnx": to_onnx}


AnyModel = Annotated[Model | PathLike, 'a Model such as run.model, a name such as "classic", or the path of a model']


def as_model(model: AnyModel) -> Model:
    """Loads it if it is a name or a path, and tells what had to be guessed about it."""
    if isinstance(model, Model):
        return model
    loaded = load_model(model)
    tell(str(model), loaded.notes)
    return loaded


@checked
def save_model(model: AnyModel, path: FilePath) -> None:
    """The ending picks the format: .mat, .onnx, or else the model file."""
    check_path(path)
    write_bytes(path, WRITERS.get(Path(path).suffix.lower(), to_npz)(as_model(model)))


def model_from_bytes(data: bytes, name: str, conventions: Conventions = _MEASURED) -> Model:
    """`name` is the file's, for messages."""
    with reading(name, "a model file"):
        data = unzipped(data)
        if is_onnx(data):
            return _uncorrected(from_onnx(data), conventions)
        arrays = _arrays_in(data)
        if "header" in arrays:
            return _uncorrected(from_npz(arrays), conventions)
        if "digitlab" in arrays:
            return _uncorrected(from_mat(arrays), conventions)
        return from_students(arrays, conventions)


def _uncorrected(model: Model, conventions: Conventions) -> Model:
    if conventions != _MEASURED:
        raise InputError("Digit Lab saved this network together with how to use it, so there is nothing to correct.")
    return model


def _arrays_in(data: bytes) -> Arrays:
    if not data:
        raise InputError("The file is empty.")
    if is_mat(data):
        return load_mat(data)
    if data.startswith(b"\x93NUMPY"):
        return {"array": load_npy(data)}
    if data.startswith(b"PK"):
        names = open_zip(data).namelist()
        if all(name.endswith(".npy") for name in names):
            return load_npz(data)
        raise InputError(unread_zip_kind(names) or f"It is a zip of other files, not a network. {_WHAT_IS_READ}")
    if data.startswith(b"\x89HDF"):
        raise InputError(f"It is an HDF5 file, such as Keras saves, which is not read as a network. {_WHAT_IS_READ}")
    kind = "a picture" if is_picture(data) else "of a kind that is not known" if b"\0" in data[:1000] else "text"
    raise InputError(unread_kind(data) or f"It is {kind}, not a network. {_WHAT_IS_READ}")


@cache
def ready_made(name: str) -> Model:
    """One of READY_MADE. It is loaded once, and cannot be changed."""
    model = load_model(FOLDER / f"{name}.npz")
    model.network.parameters.flags.writeable = False  # Every visitor shares it.
    return model


@checked
def load_model(
    source: Annotated[PathLike, 'a name such as "classic", or the path of a model'] = DEFAULT_MODEL,
    *,
    layout: str = "auto",
    zero: str = "auto",
    scale: str = "auto",
    activation: str = "auto",
) -> Model:
    """A ready-made network by name, a file that Digit Lab saved, or the weights of your own digit network.

    How your own weights are to be used is measured on MNIST, and told in the model's `notes`. To correct it, give
    `layout` (pixels by rows or columns), `zero` (that digit's output is first or last), `scale` or `activation`.
    """
    check_path(source)
    conventions = Conventions(layout, zero, scale, activation)
    if isinstance(source, str) and (name := source.removeprefix(BUNDLED_PREFIX)) in READY_MADE:
        if Path(source).is_file():
            refuse_two_meanings(source, "a ready-made network")
        return _uncorrected(ready_made(name), conventions)
    if not Path(source).suffix and not Path(source).exists():
        raise InputError(f"{source} is neither a file nor a ready-made network ({', '.join(READY_MADE)}).")
    return model_from_bytes(read_bytes(source), Path(source).name, conventions)
