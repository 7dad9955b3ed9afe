"""Whether rows of numbers are pictures, and how their pixels are laid out."""

import math

import numpy as np

from nncore.data.readers.contents import Contents, Hints
from nncore.data.readers.numbers import is_whole, table_type
from nncore.engine.arrays import Array
from nncore.errors import InputError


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
        if wanted or (low > -0.3 and high < 1.3) or (low >= 0 and high <= 255 and is_whole(values[:100])):
            return from_pictures(values.reshape(-1, *shape), hints)
    return Contents(values.astype(table_type(values)), (values.shape[1],))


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
