"""Reads a gradient as NumPy, Octave, MATLAB or a spreadsheet printed it, and how exact its numbers are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from nncore import limits
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.gradients.student import COUNT, FIRST_LAYER

LARGEST = 1e100  # Past this, squares overflow.
SINGLE_PRECISION = 1e-7  # How far float32 arithmetic may move a slope of the test network.
ROUNDING = 0.55  # Of the last digit. A little over half, as a number may be rounded first and printed afterwards.
ROUNDED_AWAY = 1e-3  # At three decimals, the first layer's weights can round to nothing but zeros.
SCIENTIFIC_BELOW = 1e-4  # NumPy prints a smaller number with an exponent, and so with more decimals.
FEWEST_TO_TELL = 3  # Fewer numbers than this often end in 0 by chance, and so look rounder than they are.

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_TOKEN = re.compile(rf"(?P<word>[^\W\d]\w*)|(?P<number>{_NUMBER})|(?P<bracket>[][])|(?P<sign>[=:])")
_CLUTTER = re.compile(
    r"\b(?:in|out) ?\[\d*\]|(?<=\w)[\[(]\d+(?:, ?\d+)?[])]"  # Out[3], grad(12)
    r"|\([1-9]\d*,(?: ?\d+)?\)|\b\d+ ?[x×] ?\d+\b"  # Shapes.
    r"|\bdtype[=:] ?[\w.]+|\blength: \d+|\bdevice='[\w:]+'|\b(?:np\.|numpy\.)?float\d+"
)
_SCALE = re.compile(rf"({_NUMBER}) *\*|common scale factor is ({_NUMBER})")
_COLUMNS = re.compile(r"columns? (\d+)(?: (?:through|and|to) \d+)?:?")
_NO_SLOPE = re.compile(r"\b(?:relative|diff|difference|cost|loss|j|lambda|λ|epsilon|eps|norm|should)\b")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(\d+),(?=\d+(?![\d,]))")


class Column(NamedTuple):
    """One gradient, in the order in which it was given."""

    values: Array
    slack: Array  # How far rounding may have moved each value.


@dataclass
class _Matrix:
    """Numbers that were printed together, and so to one precision."""

    scale: float = 1.0
    # Octave prints a wide matrix in parts, a few columns at a time. Each part is a list of rows.
    parts: list[list[list[str]]] = field(default_factory=lambda: [[]])

    def values(self) -> Array:
        parts = [part for part in self.parts if part]
        if len({len(part) for part in parts}) > 1:
            raise InputError("A matrix was printed a few columns at a time, and some of its rows are missing.")
        rows = [[cell for piece in pieces for cell in piece] for pieces in zip(*parts, strict=True)]
        if _counts([row[0] for row in rows]):
            rows = [row[1:] for row in rows]
        return np.array([_number(cell) * self.scale for row in rows for cell in row])


def readings(given: Any) -> list[list[Column]]:
    """The ways to read text or arrays: as one column, or as two that stand side by side or follow each other."""
    matrices = _from_text(given) if isinstance(given, str) else _from_arrays(given)
    values = np.concatenate(matrices)
    if not np.isfinite(values).all():
        raise InputError("The numbers include NaN or Inf: look for log(0) or a division by 0.")
    if np.abs(values).max() > LARGEST:
        raise InputError("The numbers are too large to be a gradient of the test network.")
    sources = np.repeat(np.arange(len(matrices)), [len(matrix) for matrix in matrices])
    if len(values) == COUNT:
        return [[_column(values, sources)]]
    side_by_side, in_turn = (slice(0, None, 2), slice(1, None, 2)), (slice(COUNT), slice(COUNT, None))
    return [[_column(values[part], sources[part]) for part in parts] for parts in (side_by_side, in_turn)]


def _from_arrays(given: Any) -> list[Array]:
    try:
        matrices = [
            np.ravel(np.asarray(each, float)) for each in (given if isinstance(given, list | tuple) else [given])
        ]
    except (TypeError, ValueError, OverflowError):
        raise InputError("A gradient must be text, an array of numbers or a list of such arrays.") from None
    if not _is_whole(matrices):
        raise _wrong_count(matrices)
    return matrices


def _from_text(text: str) -> list[Array]:
    limits.GRADIENT_TEXT.check(len(text))
    text = text.lower().replace("\u2212", "-")
    if "." not in text:
        text = _DECIMAL_COMMA.sub(r"\1.", text)
    matrices = [matrix.values() for matrix in _matrices(_CLUTTER.sub(" ", text))]
    without_lone_numbers = [matrix for matrix in matrices if len(matrix) > 1]  # Such as the cost.
    for found in (without_lone_numbers, matrices):
        if _is_whole(found):
            return found
    if re.search(r"(?<![a-z.])(?<![a-z] )(\.\.\.|…|⋮)", text):
        raise InputError(
            'Some numbers were left out where "..." stands. In NumPy, print(grad.tolist()) shows them all.'
        )
    raise _wrong_count(matrices)


def _is_whole(matrices: list[Array]) -> bool:
    return sum(map(len, matrices)) in (COUNT, 2 * COUNT)


def _wrong_count(matrices: list[Array]) -> InputError:
    count = sum(map(len, matrices))
    found = "1 number" if count == 1 else f"{count:,} numbers"
    advice = " Give one check at a time, and leave out any further column." if count > 2 * COUNT else ""
    return InputError(f"Found {found}; the test network has {COUNT} weights, in one or two columns.{advice}")


def _matrices(text: str) -> list[_Matrix]:
    """A matrix ends at a label, at its last bracket, at a blank line, or where the rows change their length."""
    found, depth, after_gap = [_Matrix()], 0, False
    for line in map(str.strip, text.splitlines()):
        if not line:
            after_gap = True
        elif scale := _SCALE.fullmatch(line):
            found.append(_Matrix(_number(scale[1] or scale[2])))
        elif columns := _COLUMNS.fullmatch(line):
            if columns[1] == "1" and found[-1].parts[0]:
                found.append(_Matrix())
            elif found[-1].parts[0]:
                found[-1].parts.append([])
        else:
            for piece in _pieces(line):
                if isinstance(piece, list):
                    rows = found[-1].parts[-1]
                    if rows and not depth and (after_gap or len(piece) != len(rows[-1])):
                        found.append(_Matrix())
                    found[-1].parts[-1].append(piece)
                    continue
                depth = max(depth - (piece == "]"), 0)
                if not depth or piece == "label":
                    found.append(_Matrix())
                depth += piece == "["
            after_gap = False
    return found


def _pieces(line: str) -> Iterator[str | list[str]]:
    """What a line holds, in order: "label", "[", "]", and rows of numbers."""
    for piece in re.split(r"([][])", line):
        if piece in ("[", "]"):
            yield piece
            continue
        cells: list[str] = []
        labelled = in_label = False
        for token in _TOKEN.finditer(piece):
            if token["sign"]:
                in_label = False
                if len(cells) == 1 and cells[0].isdigit():  # The number of a row.
                    cells.clear()
            elif token["word"] and token[0] not in ("nan", "na", "inf", "infinity"):
                labelled = in_label = True
            elif not (in_label and token[0].isdigit()):  # The 1 of "layer 1" is no slope.
                cells.append(token[0])
        if labelled:
            yield "label"
        is_remark = len(cells) < FEWEST_TO_TELL and _NO_SLOPE.search(piece)
        if cells and not is_remark and not _counts(cells):
            yield cells


def _counts(cells: list[str]) -> bool:
    """Whether these only number the rows or the columns of a table."""
    return len(cells) > 1 and any(cells == [str(first + n) for n in range(len(cells))] for first in (0, 1))


def _number(cell: str) -> float:
    value = np.nan if cell == "na" else float(cell)
    digits = cell.partition("e")[0]
    if value in (0, np.inf, -np.inf) and re.search("[1-9]", digits):
        size = "large" if value else "small"
        raise InputError(f"{cell[:40]} is too {size} a number for a computer to have worked out. Is it mistyped?")
    return value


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
