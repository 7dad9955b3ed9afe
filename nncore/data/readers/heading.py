"""Where a table begins: below any titles, and perhaps with a row of names."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from nncore.data.readers.cells import is_missing, is_number, is_word, starts_comment
from nncore.data.readers.contents import Hints
from nncore.errors import InputError

LOOKED_AT = 200  # Columns. More would tell nothing new.
YEARS = range(1800, 2200)

Row = list[str]


class Heading(NamedTuple):
    header: int | None  # The index of the row of names, if there is one.
    first: int  # That of the first row of data.
    width: int
    starts_with_words: bool  # Whether the first column holds words.


def _length(row: Row) -> int:
    """Without the empty cells at its end."""
    return next((index + 1 for index in reversed(range(len(row))) if row[index]), 0)


def find_heading(rows: list[Row], hints: Hints) -> Heading:
    """`rows` are the file's first. Those furthest down show what a row of data is like."""
    later = rows[len(rows) // 2 :]
    usual = Counter(map(_length, reversed(later))).most_common(1)[0][0]
    if usual < (1 if len(hints.columns) == 1 else 2):
        raise InputError("No table was found: it needs rows of at least two columns.")
    typical = [row[:LOOKED_AT] for row in later if _length(row) > usual / 2]
    numeric = [_mostly_numbers([row[at] for row in typical if at < len(row)]) for at in range(min(usual, LOOKED_AT))]

    def is_wide(row: Row) -> bool:
        return sum(map(bool, row)) >= min(2, usual) and len(row) > usual / 2

    def is_data(row: Row) -> bool:
        cells = [cell for cell, is_numeric in zip(row, numeric, strict=False) if is_numeric]
        if not cells:
            return _length(row) > usual / 2 and not any(numeric)
        if not is_wide(row) or (starts_comment(row[0]) and numeric[0]):
            return False
        numbers, words = sum(map(is_number, cells)), sum(map(is_word, cells))
        return numbers > words or (numbers == words > 0 and _length(row) == usual > 2)  # A row with a bad cell.

    first = next((index for index, row in enumerate(rows) if is_data(row)), len(rows))
    full = [index for index in range(first) if sum(map(bool, rows[index])) >= max(min(2, usual), usual - 1)]
    # Of a title, the names and a row of units, the names are the first full row.
    header = next((index for index in full if sum(map(bool, rows[index])) >= sum(map(bool, rows[full[-1]]))), None)
    if hints.header == "no":
        header, first = None, first if header is None else header
    elif (
        header is None
        and first < len(rows)
        and (hints.header == "yes" or _is_header(rows[first], rows[first + 1 :], hints))
    ):
        header, first = first, first + 1
    if first >= len(rows) or (len(rows) == 1 and not any(numeric) and not hints.columns):
        raise InputError("No table was found: there are no rows of data.")
    width = max(len(row) for row in rows[first if header is None else header : first + 1])
    return Heading(header, first, max(width, usual), not numeric[0])


def _mostly_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, filled)) >= len(filled)


def _is_header(row: Row, below: list[Row], hints: Hints) -> bool:
    """For a first row that could be data: its names are numbers, or the table holds only words."""
    if hints.columns and {name.casefold() for name in hints.columns} <= {cell.casefold() for cell in row}:
        return True
    if not below:
        return False
    numbers = {at: cell for at, cell in enumerate(row) if is_number(cell)}
    if not numbers:
        return not any(_recurs(row, at, below) for at in range(min(len(row), LOOKED_AT)))
    if not all(cell.isdecimal() for cell in numbers.values()):
        return False
    values = [int(cell) for cell in numbers.values()]
    # pandas calls columns without names 0, 1, 2 and so on.
    starts = (0, 1) if len(values) > 8 else (0,) if len(values) > 2 else ()
    if len(values) >= len(row) - 2 and any(values == list(range(start, start + len(values))) for start in starts):
        return True
    if len(values) < 2 or not all(a < b for a, b in pairwise(values)) or not all(value in YEARS for value in values):
        return False
    under = [other[at] for other in below for at in numbers if at < len(other)]
    return sum(cell.isdecimal() and int(cell) in YEARS for cell in under) < len(under) / 4


def _recurs(row: Row, at: int, below: list[Row]) -> bool:
    return any(other[at].casefold() == row[at].casefold() for other in below if at < len(other))
