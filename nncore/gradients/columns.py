"""Finds the gradient, or two of them, among the numbers that a student gave, and how exact each number is."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.gradients.printed import FEWEST_TO_TELL, matrices_in
from nncore.gradients.student import COUNT, COURSE, FIRST_LAYER

LARGEST = 1e100  # Past this, squares overflow.
SINGLE_PRECISION = 1e-7  # How far float32 arithmetic may move a slope of the test network.
ROUNDING = 0.55  # Of the last digit. A little over half, as a number may be rounded first and printed afterwards.
ROUNDED_AWAY = 1e-3  # At three decimals, the first layer's weights can round to nothing but zeros.
SCIENTIFIC_BELOW = 1e-4  # NumPy prints a smaller number with an exponent, and so with more decimals.
MOST_STRAYS = COUNT // 2  # More than this may be a second gradient, which must not go unjudged.
FOUR_DECIMALS = 1e-4

_ELLIPSIS = re.compile(r"(?<![a-z.])(?<![a-z] )(\.\.\.|…|⋮)", re.IGNORECASE)


class Column(NamedTuple):
    """One gradient, in the order in which it was given."""

    values: Array
    slack: Array  # How far rounding may have moved each value.


class Found(NamedTuple):
    readings: list[list[Column]]  # Each is one way to read the numbers, as one column or as two.
    notes: list[str]  # Sentences on what was left out.


def find_columns(given: Any) -> Found:
    """`given` is printed text, an array, or a list or dictionary of arrays."""
    everything = matrices_in(given) if isinstance(given, str) else _from_arrays(given)
    matrices = _without_strays(everything) if isinstance(given, str) else everything
    if _count(matrices) not in (COUNT, 2 * COUNT, 3 * COUNT):
        if isinstance(given, str) and _ELLIPSIS.search(given):
            raise InputError(
                'Some numbers were left out where "..." stands. In NumPy, print(grad.tolist()) shows them all.'
            )
        raise _wrong_count(_count(matrices))
    values = np.concatenate(matrices)
    if not np.isfinite(values).all():
        raise InputError("The numbers include NaN or Inf: look for log(0) or a division by 0.")
    if np.abs(values).max() > LARGEST:
        raise InputError("The numbers are too large to be a gradient of the test network.")
    sources = np.repeat(np.arange(len(matrices)), [len(matrix) for matrix in matrices])
    notes = []
    if strays := _count(everything) - len(values):
        notes.append(f"Apart from the gradient, the text has {_numbers(strays)}, which played no part.")
    if len(values) == 3 * COUNT:
        kept = _without_differences(values)
        values, sources = values[kept], sources[kept]
        notes.append("The third column was taken to be the difference of the other two.")
    splits = _splits(sources)
    for parts in splits:
        slopes = [part for part in parts if not _is_set_up(values[part])]
        if len(parts) == 2 and len(slopes) == 1:
            notes.append("The weights themselves were given too, and were left out.")
            splits = [slopes]
            break
    return Found([[_column(values[part], sources[part]) for part in parts] for parts in splits], notes)


def _splits(sources: Array) -> list[list[Array]]:
    """Two gradients may stand side by side, follow each other, or take turns matrix by matrix."""
    places = np.arange(len(sources))
    if len(places) == COUNT:
        return [[places]]
    firsts = [places % 2 == 0, places < COUNT, sources % 2 == 0]
    return [[places[first], places[~first]] for first in firsts if first.sum() == COUNT]


def _without_differences(values: Array) -> Array:
    """True for the first two of three columns."""
    first, second, third = values.reshape(COUNT, 3).T
    if not np.allclose(np.abs(third), np.abs(first - second), rtol=0.1, atol=2 * FOUR_DECIMALS):
        raise _wrong_count(len(values))
    return np.arange(len(values)) % 3 < 2


def _from_arrays(given: Any) -> list[Array]:
    if isinstance(given, Mapping):
        given = list(given.values())
    if isinstance(given, list | tuple) and not all(map(np.isscalar, given)):
        return [matrix for each in given for matrix in _from_arrays(each)]
    try:
        return [np.ravel(np.asarray(given, float))]
    except (TypeError, ValueError, OverflowError):
        raise InputError("A gradient must be text, an array of numbers, or a list or dictionary of arrays.") from None


def _without_strays(matrices: list[Array]) -> list[Array]:
    """Leaves out what else a console shows, if one or two gradients remain. How well they fit plays no part."""
    printed = [matrix for matrix in matrices if len(matrix)]
    results = [matrix for matrix in printed if not _is_set_up(matrix) and not _is_whole_numbers(matrix)]
    for candidates in (printed, results):
        for shortest in (2, 1, FEWEST_TO_TELL):  # A lone number is most likely the cost.
            kept = [matrix for matrix in candidates if len(matrix) >= shortest]
            if _count(kept) in (COUNT, 2 * COUNT) and _count(candidates) - _count(kept) <= MOST_STRAYS:
                return kept
    return printed


def _is_set_up(matrix: Array) -> bool:
    """Whether this is X, a Theta or both Thetas. Each holds the first few sines."""
    sizes = [FIRST_LAYER, COUNT - FIRST_LAYER] if len(matrix) == COUNT else [len(matrix)]
    sines = np.concatenate([COURSE.sines(size, 1).ravel() for size in sizes])
    return len(matrix) > FEWEST_TO_TELL and np.allclose(np.sort(matrix), np.sort(sines), rtol=0, atol=FOUR_DECIMALS)


def _is_whole_numbers(matrix: Array) -> bool:
    """Such as the labels, or a size. Zeros alone may be slopes."""
    return len(matrix) <= MOST_STRAYS and bool(matrix.any()) and all(value.is_integer() for value in matrix)


def _count(matrices: list[Array]) -> int:
    return sum(map(len, matrices))


def _numbers(count: int) -> str:
    return "1 number" if count == 1 else f"{count:,} numbers"


def _wrong_count(count: int) -> InputError:
    advice = " Give the gradient alone." if count > COUNT else ""
    if count > 2 * COUNT:
        advice = " Give one check at a time, and leave out any further column."
    return InputError(f"Found {_numbers(count)}; the test network has {COUNT} weights, in one or two columns.{advice}")


def _column(values: Array, sources: Array) -> Column:
    """`sources` says which matrix each value came from. Each matrix, and each layer, may have its own precision."""
    if values.any() and _on_grid(values, 0.1):
        raise InputError("The numbers have one decimal at most, which is too few to judge. Print four or more.")
    # Numbers that were printed one by one are taken together, apart from the tiny ones.
    pools = np.where((values != 0) & (np.abs(values) < SCIENTIFIC_BELOW), -2, -1)
    sources = np.where(np.bincount(sources)[sources] < FEWEST_TO_TELL, pools, sources)
    groups = 2 * sources + (np.arange(COUNT) >= FIRST_LAYER)
    steps, coarsest = np.zeros(COUNT), 0.0
    for group in np.unique(groups[values != 0]):
        steps[groups == group] = _last_digits(values[groups == group])
        coarsest = max(coarsest, steps[groups == group].min())
    # Zeros alone do not show how they were rounded. A -0 among them does show that they were, and not just left at 0.
    zeros = steps == 0
    steps[zeros] = max(coarsest, ROUNDED_AWAY) if np.signbit(values[zeros]).any() else coarsest
    return Column(values, ROUNDING * steps + SINGLE_PRECISION)


def _last_digits(values: Array) -> Array:
    """What the last digit of each value is worth. Rounding keeps either some decimals or some significant digits.

    The values tell this better than their text, in which zeros at the end may have been dropped or added.
    """
    decimals = next((count for count in range(1, 12) if _on_grid(values, 10.0**-count)), 12)
    leading = 10.0 ** np.floor(np.log10(np.maximum(np.abs(values), 1e-30)) + SINGLE_PRECISION)
    further = next((count for count in range(8) if _on_grid(values, leading / 10**count)), 8)
    return np.maximum(10.0**-decimals, leading / 10**further)


def _on_grid(values: Array, step: Array | float) -> bool:
    return np.allclose(np.round(values / step) * step, values, rtol=SINGLE_PRECISION, atol=0)
