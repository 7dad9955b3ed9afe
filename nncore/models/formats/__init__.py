"""Saving and loading models. There is a module for each format; docs/files.md describes them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from nncore.data.bundled import FOLDER
from nncore.data.readers.arrays import load_mat, load_npz
from nncore.errors import InputError
from nncore.files import BUNDLED_PREFIX, PathLike, read_bytes, reading, refuse_two_meanings, write_bytes
from nncore.models.formats.mat import from_mat, to_mat
from nncore.models.formats.npz import from_npz, to_npz
from nncore.models.formats.onnx import to_onnx
from nncore.models.model import Model

READY_MADE = ("classic", "wide")
DEFAULT_MODEL = BUNDLED_PREFIX + "classic"


WRITERS: dict[str, Callable[[Model], bytes]] = {".npz": to_npz, ".mat": to_mat, ".onnx": to_onnx}


def save_model(model: Model, path: PathLike) -> None:
    """The ending picks the format: .mat, .onnx, or else the model file."""
    write_bytes(path, WRITERS.get(Path(path).suffix.lower(), to_npz)(model))


def model_from_bytes(data: bytes, name: str) -> Model:
    """`name` is the file's, for messages."""
    with reading(name, "a model file"):
        return from_mat(load_mat(data)) if data.startswith((b"MATLAB", b"#")) else from_npz(load_npz(data))


@cache
def ready_made(name: str) -> Model:
    """One of READY_MADE. It is loaded once, and cannot be changed."""
    model = load_model(FOLDER / f"{name}.npz")
    model.network.parameters.flags.writeable = False  # Every visitor shares it.
    return model


def load_model(source: PathLike = DEFAULT_MODEL) -> Model:
    """A ready-made network by name, a model file, or weights in the course's .mat layout."""
    if isinstance(source, str) and (name := source.removeprefix(BUNDLED_PREFIX)) in READY_MADE:
        if Path(source).is_file():
            refuse_two_meanings(source, "a ready-made network")
        return ready_made(name)
    if not Path(source).suffix and not Path(source).exists():
        raise InputError(f"{source} is neither a file nor a ready-made network ({', '.join(READY_MADE)}).")
    return model_from_bytes(read_bytes(source), Path(source).name)
