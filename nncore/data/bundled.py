"""The data sets that come with the product. data/README.md says where each is from."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from nncore.data.dataset import DIGITS, Dataset, assemble, stratified_order
from nncore.data.examples import Examples
from nncore.data.targets import one_hot
from nncore.data.toys import TOYS, toy
from nncore.engine.arrays import Array
from nncore.ink.transform import CENTRED, NG, RASHID, Transform, resample

_PACKAGE = Path(__file__).parent.parent
# A wheel carries app.py and data/ inside the package; in a checkout they are beside it.
HOME = _PACKAGE / "_bundle" if (_PACKAGE / "_bundle").is_dir() else _PACKAGE.parent
FOLDER = HOME / "data"

CHANGED = " (changed)"  # After the name of a bundled set that was altered in Python.
IN_MEMORY = " (in memory)"  # Ends the name of data that came from no file.
TRAIN, VALIDATION, TEST = range(3)
SOURCES = {"mnist": "MNIST", "pen": "Pen digits", "generated": "Generated digits", "others": "Not digits"}


def _arrays(file: str, *names: str) -> list[Array]:
    with np.load(FOLDER / file) as arrays:
        return [arrays[name] for name in names]


def _splits(split: Array, labels: Array) -> list[Array]:
    train, validation, test = (np.flatnonzero(split == part) for part in (TRAIN, VALIDATION, TEST))
    return [train[stratified_order(labels[train])], validation, test]


def _drawings(sources: list[str], name: str) -> Dataset:
    """These are stored after the centred transform, two pixels a byte, so that loading is quick."""
    labels, split = (
        np.concatenate(_arrays("drawings.npz", *(f"{source}_{part}" for source in sources)))
        for part in ("labels", "split")
    )
    values, start = np.empty((len(labels), CENTRED.features), np.uint8), 0
    for packed in _arrays("drawings.npz", *(f"{source}_pixels" for source in sources)):
        rows = values[start : (start := start + len(packed))]
        np.right_shift(packed, 4, out=rows[:, :200])
        np.bitwise_and(packed, 15, out=rows[:, 200:])
    return assemble(name, DIGITS, CENTRED, values, one_hot(labels, 10), _splits(split, labels))


def validation_by_source() -> dict[str, Examples]:
    validation = bundled("drawings").validation
    sizes = [len(split) for split in _arrays("drawings.npz", *(f"{source}_split" for source in SOURCES))]
    owners = np.searchsorted(np.cumsum(sizes), validation.rows, side="right")
    return {title: validation[owners == index] for index, title in enumerate(SOURCES.values())}


def course_digits(pictures: Array, labels: Array) -> tuple[Array, Array]:
    """The 5,000 × 400 of Ng's course from MNIST: its first 500 of each digit, sorted, as values 0-255."""
    rows = np.concatenate([np.flatnonzero(labels == digit)[:500] for digit in range(10)])
    return resample(pictures[rows], NG.shape).reshape(-1, 400), labels[rows]


def mnist() -> list[Array]:
    """The original 70,000 pictures of 28×28, their labels and their split."""
    return _arrays("mnist.npz", "images", "labels", "split")


def _ng(name: str) -> Dataset:
    pictures, labels, split = mnist()
    values, known = course_digits(pictures, labels)
    held = np.concatenate([np.flatnonzero(split == VALIDATION)[:2000], np.flatnonzero(split == TEST)])
    values = np.concatenate([values, resample(pictures[held], NG.shape).reshape(-1, 400)], dtype=np.float32)
    labels, split = np.concatenate([known, labels[held]]), np.concatenate([np.full(5000, TRAIN), split[held]])
    return assemble(name, DIGITS, NG, values, one_hot(labels, 10), _splits(split, labels))


def _rashid(name: str) -> Dataset:
    pictures, labels, split = mnist()
    targets = one_hot(labels, 10) * 0.98 + 0.01
    return assemble(name, DIGITS, RASHID, pictures.reshape(-1, 784), targets, _splits(split, labels))


def _cats(others: str, name: str) -> Dataset:
    cats, rest, split = _arrays("cats.npz", "cats", others, "split")
    transform = Transform("photo", (3, 34, 34), gain=1 / 255, offset=-0.5)
    values = np.array([transform.of_photo(Image.fromarray(picture)) for picture in (*rest, *cats)])
    labels = np.repeat([0, 1], len(cats))
    splits = _splits(np.tile(split, 2), labels)
    return assemble(name, ("not a cat", "cat"), transform, values, one_hot(labels, 2), splits)


def _welch(name: str) -> Dataset:
    hours = np.array([(3, 5), (5, 1), (10, 2), (6, 1.5), (4, 5.5), (4.5, 1), (9, 2.5), (6, 2)])
    scores = np.array([75, 82, 93, 70, 70, 89, 85, 75])
    transform = Transform("table", (2,), columns=("sleep", "study"), mean=(0, 0), scale=(10, 5), target=(0, 100))
    splits = [np.arange(4), np.arange(4, 8), np.arange(0)]
    return assemble(name, (), transform, transform.of_table(hours), scores[:, None] / 100, splits)


class Bundled(NamedTuple):
    title: str
    build: Callable[[str], Dataset]


BUNDLED = {
    "drawings": Bundled("MNIST, pen and generated digits, and non-digits", partial(_drawings, list(SOURCES))),
    "digits": Bundled("MNIST, pen and generated digits", partial(_drawings, ["mnist", "pen", "generated"])),
    "mnist": Bundled("MNIST alone", partial(_drawings, ["mnist"])),
    "ng": Bundled("Ng's 5,000 digits", _ng),
    "rashid": Bundled("MNIST at 28×28, as Rashid scales it", _rashid),
    "cats": Bundled("Cats against ships", partial(_cats, "ships")),
    "cats-all": Bundled("Cats against nine other classes", partial(_cats, "anything")),
    "welch": Bundled("Welch's hours of sleep and study", _welch),
    **{name: Bundled(each.title, toy) for name, each in TOYS.items()},
}

_loaded: dict[str, Dataset] = {}
_locks = {name: threading.Lock() for name in BUNDLED}


def bundled(name: str) -> Dataset:
    """Loaded once, even if a whole class asks at the same moment, and shared from then on."""
    with _locks[name]:
        if name not in _loaded:
            _loaded[name] = BUNDLED[name].build(name)
        return _loaded[name]


def is_bundled(dataset: Dataset) -> bool:
    """Whether this is a bundled set itself, which any process can load by its name."""
    return _loaded.get(dataset.name) is dataset


def renamed_if_changed(dataset: Dataset) -> Dataset:
    """A set that was made from a bundled one must not go by its name, or a recipe would promise other data."""
    if dataset.name in BUNDLED and not is_bundled(dataset):
        return replace(dataset, name=dataset.name + CHANGED)
    return dataset
