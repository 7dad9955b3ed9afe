"""Whether rows of numbers are pictures, and how their pixels are laid out."""

import math

import numpy as np

from nncore.data.readers.contents import Contents, Hints
from nncore.data.readers.numbers import is_whole, table_type
from nncore.engine.arrays import Array
from nncore.errors import InputError

OVERSHOOT = 0.3  # Resampled pictures, such as those of Ng's course, run a little past 0 and 1.
BRIGHTEST_SHIFTED = 3  # MNIST less its mean, divided by its spread, reaches 2.82.
PAPER_TONE = 0.05  # A pixel this near an end of the range, as a share of it, may be bare paper.
PAPER_SHARE = 0.45  # Even tightly framed digits are over half paper. Measurements do not crowd at one end so.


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
    if shape and hints.layout != "table" and (wanted or are_pixels(values)):
        return from_pictures(values.reshape(-1, *shape), hints)
    return Contents(values.astype(table_type(values)), (values.shape[1],))


def are_pixels(values: Array) -> bool:
    """From 0 to 1, whole numbers up to 255, or shifted below 0, as from -1 to 1, with much bare paper."""
    low, high, sample = float(values.min()), float(values.max()), values[:100]
    if low > -OVERSHOOT:
        return high < 1 + OVERSHOOT or (low >= 0 and high <= 255 and is_whole(sample))
    near = PAPER_TONE * (high - low)
    paper = max(np.mean(sample < low + near), np.mean(sample > high - near))
    return bool(low >= -1 - OVERSHOOT and 0 < high < BRIGHTEST_SHIFTED and paper > PAPER_SHARE)


def from_pictures(pictures: Array, hints: Hints) -> Contents:
    """Pictures as (count, rows, columns), or with colour planes after the count."""
    if hints.layout == "columns":
        pictures = pictures.swapaxes(-1, -2)
    values = pictures.reshape(len(pictures), -1)
    if hints.layout == "table":
        return from_rows(values, hints)
    low, high = float(values.min()), float(values.max())
    if low < -OVERSHOOT:
        values = (values.astype(np.float32) - low) * (255 / (high - low or 1))
    elif high > 255 or 1 + OVERSHOOT <= high <= 16:
        values = values * np.float32(255 / high)
    elif high < 1 + OVERSHOOT:
        values = values * np.float32(255)
    if values.dtype != np.uint8:
        overshoots = values.min() < -0.5 or values.max() > 255.5
        values = values.astype(np.float32) if overshoots else values.round().astype(np.uint8)
    return Contents(values, pictures.shape[1:])


def is_light_paper(pictures: Array) -> bool:
    """For grey pictures, (count, rows, columns). A bold character can fill half its frame, but seldom the corners."""
    return bool(np.median(pictures[:, [0, 0, -1, -1], [0, -1, 0, -1]]) > 127)
