"""What kind of numbers a file holds."""

import numpy as np

from nncore import limits
from nncore.engine.arrays import Array
from nncore.errors import InputError


def is_whole(values: Array) -> bool:
    return bool((values == np.round(values)).all())


def table_type(values: Array) -> type[np.floating]:
    """Large tables are float32, which is quicker, unless their numbers lie outside its range."""
    largest = largest_in_columns(values)
    fits_float32 = ((largest == 0) | ((largest > 1e-30) & (largest < 1e30))).all()
    return np.float32 if values.size >= 1_000_000 and fits_float32 else np.float64


def largest_in_columns(values: Array) -> Array:
    """The largest size of number in each column. Missing cells are passed over."""
    largest = np.nan_to_num(np.fmax(np.fmax.reduce(values).astype(float), -np.fmin.reduce(values).astype(float)))
    if largest.max() > limits.LARGEST_NUMBER:
        raise InputError(f"It holds a number as large as {largest.max():.3g}; the limit is {limits.LARGEST_NUMBER:g}.")
    return largest
