"""A Dataset as plain files, so that it can live on disk instead of in memory."""

import sys
from pathlib import Path

import msgspec
import numpy as np

from nncore.data.dataset import Dataset, assemble
from nncore.data.targets import output_count
from nncore.errors import InputError
from nncore.ink.transform import Transform

_ARRAYS = ("values", "targets", "train", "validation", "test")
FILES = ("about.json", *(f"{name}.npy" for name in _ARRAYS))


def save_dataset(dataset: Dataset, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / FILES[0]).write_bytes(msgspec.json.encode((dataset.classes, dataset.transform)))
    train = dataset.train
    arrays = train.values, train.targets, train.rows, dataset.validation.rows, dataset.test.rows
    for file, array in zip(FILES[1:], arrays, strict=True):
        np.save(folder / file, array, allow_pickle=False)


def open_dataset(folder: Path, name: str) -> Dataset:
    classes, transform = msgspec.json.decode((folder / FILES[0]).read_bytes(), type=tuple[tuple[str, ...], Transform])
    # Mapped, so that every process shares one copy and reads only what it needs. But Windows cannot delete or move
    # a file while any process has it mapped, so there each reads a copy of its own.
    mapped = sys.platform != "win32"
    values, targets = (np.asarray(np.load(folder / file, "r" if mapped else None)) for file in FILES[1:3])
    splits = [np.load(folder / file) for file in FILES[3:]]
    fits = (
        values.shape == (len(targets), transform.features)
        and values.dtype.kind in "uf"
        and targets.dtype in (np.float32, np.float64)
        and targets.shape[1:] == (output_count(len(classes)),)
        and all(
            rows.ndim == 1 and rows.dtype.kind == "i" and ((rows >= 0) & (rows < len(values))).all() for rows in splits
        )
        and len(splits[0]) > 0
    )
    if not fits:
        raise InputError(f"The arrays of {name} do not fit each other.")
    return assemble(name, classes, transform, values, targets, splits)
