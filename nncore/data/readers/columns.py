"""Columns that must not be inputs, such as row numbers, and columns that give the label away."""

import re

import numpy as np

from nncore import limits
from nncore.data.readers.cells import distinct_values, gaps_in
from nncore.data.readers.numbers import is_whole
from nncore.data.readers.text import Sheet
from nncore.engine.arrays import Array

FEWEST_TO_TELL = 6  # Rows. With fewer, anything can look like a row number or a name.
ENOUGH_TO_BE_SURE = 20
SHORTEST_ID = 10_000  # Whole numbers that are mostly this large, and all different, are not measurements.
SAMPLE = 2000
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-]|row|image|passenger|sample|customer|user|patient|student|record)?(id|uuid)|"
    r"(row|serial|sr|sl?)[ _.]*(number|num|no|nr)\.?|index|idx|unnamed: 0)|.*[a-z]I[dD]"
)
_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2})([ T]\d\d?:.*)?")
_COUNTER_NAME = re.compile(r"(?i:column 1|row|no\.?|nr\.?|number|#|case|obs|observation|sample|key|code)")


def why_not_an_input(sheet: Sheet, index: int) -> str | None:
    """The end of a sentence that begins "Left out ...", if the column is to be left out."""
    name, column = sheet.names[index], sheet.columns[index]
    if column.dtype.kind in "fU" and gaps_in(column).all():
        return "which is empty"
    if sheet.has_header and _ID_NAME.fullmatch(name):
        return "which identifies the rows"
    if column.dtype.kind == "U":
        words = distinct_values(column)
        distinct, filled = len(words), int((~gaps_in(column)).sum())
        if distinct >= FEWEST_TO_TELL and all(map(_DATE.fullmatch, words)):
            return "which is dates"
        if distinct > limits.MOST_CATEGORIES or (distinct == filled >= FEWEST_TO_TELL):
            return "which is names or free text"
        return "which is the same in every row" if distinct == 1 and len(column) == filled >= FEWEST_TO_TELL else None
    is_first = index == 0 and len(sheet.names) > 2
    if is_first and sheet.has_header and name == "column 1" and len(np.unique(column)) == len(column):
        return "which numbers the rows"  # The index that pandas writes.
    if is_first and len(column) >= FEWEST_TO_TELL and is_whole(column):
        return _why_an_id(name, column)
    return None


def _why_an_id(name: str, column: Array) -> str | None:
    """For a first column of whole numbers."""
    numbers = column.astype(np.float64)
    distinct, span = len(np.unique(numbers)), np.ptp(numbers) + 1
    if distinct == len(numbers) == span and numbers.min() in (0, 1):
        return "which numbers the rows"
    if not _COUNTER_NAME.fullmatch(name) or len(numbers) < ENOUGH_TO_BE_SURE:
        return None
    if (np.diff(numbers) > 0).all() and np.median(np.diff(numbers)) <= 5:  # Some rows have been taken out.
        return "which numbers the rows"
    return "which identifies the rows" if distinct > 0.9 * len(numbers) and np.median(numbers) >= SHORTEST_ID else None


def gives_away(column: Array, label: Array) -> bool:
    """Whether the label can be read off this column alone, as `alive` gives away `survived`."""
    step = len(column) // SAMPLE + 1
    column, label = column[::step], label[::step]
    known = ~gaps_in(column) & ~gaps_in(label)
    column, label = column[known], label[known]
    if len(column) < ENOUGH_TO_BE_SURE:
        return False
    values, first, where = np.unique(column, return_index=True, return_inverse=True)
    if len(values) <= len(column) / 4:
        return len(values) > 1 and bool((label == label[first][where]).all()) and len(np.unique(label)) > 1
    if "U" in (column.dtype.kind, label.dtype.kind) or not np.ptp(label):
        return False
    scaled = (each / np.abs(each.astype(float)).max() for each in (column, label))
    return bool(abs(np.corrcoef(*scaled)[0, 1]) > 0.9999)
