"""What a reader found in a file, and the corrections that a user can make to it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np
from PIL import Image

from nncore import limits
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.ink.drawing import Drawing

UNSPLIT = -1  # In `Contents.split`: the file does not say whether the row is for validation or test.

Target = Literal["auto", "classes", "number"]
Layout = Literal["auto", "rows", "columns", "table"]
Frame = Literal["auto", "centred", "photo"]


@dataclass(frozen=True)
class Hints:
    """A user's corrections to how a file is understood."""

    label_column: str = "auto"  # A column's name, its number from 1, "first", "last" or "none".
    target: Target = "auto"
    layout: Layout = "auto"  # Pixels row by row or column by column, or not pixels at all.
    frame: Frame = "auto"  # Treat pictures as drawn characters, or as photos.
    holdout: float = 0.15  # The share for validation, and again for test.
    columns: tuple[str, ...] = ()  # Those of the network that will read the file, if that is known.

    def __post_init__(self) -> None:
        if not 0.01 <= self.holdout <= 0.4:
            raise InputError(f"holdout must be from 0.01 to 0.4, not {self.holdout}.")


def hints_from(corrections: Mapping[str, Any]) -> Hints:
    known = [each.name for each in fields(Hints) if each.name != "columns"]
    if unknown := [name for name in corrections if name not in known]:
        raise InputError(f"There is no correction named {unknown[0][:40]!r}; there are {', '.join(known)}.")
    return Hints(**corrections)


@dataclass
class Contents:
    """Either `values`, one example a row, or `drawings`, which are opened one at a time to save memory."""

    values: Array | None = None
    shape: tuple[int, ...] = ()  # As in Transform. Pixels run from 0 to 255.
    drawings: Sequence[Callable[[], Drawing]] = ()
    labels: Array | None = None  # Text for classes, floats for numbers.
    split: Array | None = None
    columns: tuple[str, ...] = ()
    label_column: str | None = None
    notes: list[str] = field(default_factory=list)
    name: str = ""

    def __len__(self) -> int:
        return len(self.drawings if self.values is None else self.values)

    @property
    def is_table(self) -> bool:
        return len(self.shape) == 1

    def drawing(self, row: int) -> Drawing:
        if self.values is None:
            return self.drawings[row]()
        planes = self.values[row].reshape(self.shape).clip(0, 255).astype(np.uint8)
        return Image.fromarray(planes if planes.ndim == 2 else np.moveaxis(planes, 0, 2))


def check_size(rows: int, columns: int) -> None:
    limits.ROWS.check(rows)
    limits.COLUMNS.check(columns)
    limits.CELLS.check(rows * columns)


def picture_shape(features: int) -> tuple[int, ...] | None:
    """The square picture, grey or colour, of at least 8×8, that has this many values."""
    for planes in (1, 3):
        side = math.isqrt(features // planes)
        if side >= 8 and planes * side * side == features:
            return (side, side) if planes == 1 else (3, side, side)
    return None


def from_rows(values: Array, hints: Hints) -> Contents:
    """Rows of numbers are pictures if they fill a square and lie in the range of pixels."""
    shape, wanted = picture_shape(values.shape[1]), hints.layout in ("rows", "columns")
    if wanted and not shape:
        raise InputError(f"{values.shape[1]} columns do not make a square picture.")
    if shape and hints.layout != "table":
        low, high = values.min(), values.max()
        # Resampled pictures, such as those of Ng's course, overshoot a little.
        if wanted or (low > -0.3 and high < 1.3) or (low >= 0 and high <= 255 and _is_whole(values[:100])):
            return from_pictures(values.reshape(-1, *shape), hints)
    return Contents(values.astype(_table_type(values)), (values.shape[1],))


def _table_type(values: Array) -> type[np.floating]:
    """Large tables are float32, which is quicker, unless their numbers lie outside its range."""
    largest = _largest(values)
    fits_float32 = ((largest == 0) | ((largest > 1e-30) & (largest < 1e30))).all()
    return np.float32 if values.size >= 1_000_000 and fits_float32 else np.float64


def _largest(values: Array) -> Array:
    """The largest size of number in each column."""
    largest = np.maximum(values.max(axis=0).astype(float), -values.min(axis=0).astype(float))
    if largest.max() > limits.LARGEST_NUMBER:
        raise InputError(f"It holds a number as large as {largest.max():.3g}; the limit is {limits.LARGEST_NUMBER:g}.")
    return largest


def from_pictures(pictures: Array, hints: Hints) -> Contents:
    """Pictures as (count, rows, columns), or with colour planes after the count."""
    if hints.layout == "columns":
        pictures = pictures.swapaxes(-1, -2)
    values = pictures.reshape(len(pictures), -1)
    if hints.layout == "table":
        return from_rows(values, hints)
    low, high = float(values.min()), float(values.max())
    if low < -0.3:
        values = (values.astype(np.float32) - low) * (255 / (high - low or 1))
    elif high > 255 or 1.3 <= high <= 16:
        values = values * np.float32(255 / high)
    elif high < 1.3:
        values = values * np.float32(255)
    if values.dtype != np.uint8:
        overshoots = values.min() < -0.5 or values.max() > 255.5
        values = values.astype(np.float32) if overshoots else values.round().astype(np.uint8)
    return Contents(values, pictures.shape[1:])


def is_classes(labels: Array) -> bool:
    """Whether a column looks like classes rather than a measured number."""
    if labels.dtype.kind not in "iuf":
        return True
    distinct = len(np.unique(labels))
    return _is_whole(labels) and distinct <= min(20, max(2, len(labels) // 2))


def as_labels(labels: Array, hints: Hints, pictures: bool) -> Array:
    """Text for classes, floats for numbers."""
    if labels.dtype.kind not in "iuf":
        if hints.target == "number":
            raise InputError("The labels are text, so they cannot be a number to predict.")
        return _one_spelling(np.char.strip(labels.astype(str)))
    classes = is_classes(labels) or (pictures and _is_whole(labels))
    if hints.target == "number" or (hints.target == "auto" and not classes):
        _largest(labels)
        return labels.astype(np.float64)
    whole = _is_whole(labels) and _largest(labels) < 2**53
    return (labels.astype(np.int64) if whole else labels).astype(str)


def _one_spelling(labels: Array) -> Array:
    """Cat and cat are one class, spelt the commoner way. Single letters keep their case: A is not a."""
    distinct, where, counts = np.unique(labels, return_inverse=True, return_counts=True)
    keys = [name.casefold() if len(name) > 1 else name for name in distinct]
    spelling = {keys[index]: distinct[index] for index in np.argsort(counts, kind="stable")}
    return np.array([spelling[key] for key in keys])[where]


def _is_whole(values: Array) -> bool:
    return bool((values == np.round(values)).all())
