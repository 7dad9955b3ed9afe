"""What a cell of a table holds: a number as people write them, a word, or nothing."""

import re
import unicodedata

import numpy as np

from nncore.engine.arrays import Array
from nncore.errors import InputError

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-"}
_DIGITS = r"(\d{1,3}([., ']\d{3})+|\d+)"
_NUMBER = re.compile(rf"[-+]?({_DIGITS}([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d*|\d{1,3}([. ']\d{3})+),\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
_TIDY = str.maketrans({"\u2212": "-", "\u2019": "'", "\u200b": None})
LONGEST_WORD = 100
DECIDING_COLUMNS = 1000  # Of a very wide table, these show what the decimal mark is.


def _bare(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).translate(_TIDY).strip(" \t'$€£%")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_bare(cell)))


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def starts_comment(line: str) -> bool:
    """#DIV/0! is a spreadsheet's error, and no comment."""
    return line.startswith("#") and not re.match(r"#(N/A|[A-Z/0]+[!?])", line)


def tidy_word(cell: str) -> str:
    """Text that looks the same is the same, however its accents and spaces are encoded."""
    return " ".join(unicodedata.normalize("NFKC", cell).replace("\u200b", "").split())[:LONGEST_WORD]


def decimal_mark(rows: list[list[str]], separator: str) -> str:
    cells = [_bare(cell) for row in rows for cell in row[:DECIDING_COLUMNS] if "," in cell or "." in cell]
    commas = [cell for cell in cells if _DECIMAL_COMMA.fullmatch(cell)]
    if any(not _THOUSANDS.fullmatch(cell) for cell in commas):
        return ","
    if commas and separator != "," and not any("." in cell and is_number(cell) for cell in cells):
        if separator == ";":  # Semicolons are chosen because the comma is the decimal mark.
            return ","
        raise InputError(f"In {commas[0]} the comma could mark decimals or thousands; save the numbers without it.")
    return "."


def to_number(cell: str, decimal: str) -> float:
    """NaN if it is none."""
    grouping = "[., ']".replace(decimal, "")
    cell = re.sub(rf"(?<=\d){grouping}(?=\d{{3}}(\D|$))", "", _bare(cell))
    try:
        return float(cell.replace(decimal, "."))
    except ValueError:
        return np.nan


def gaps_in(column: Array) -> Array:
    """A column of words has "" for a missing cell, and one of numbers has NaN."""
    return column == "" if column.dtype.kind == "U" else np.isnan(column)


def distinct_values(column: Array) -> Array:
    return np.unique(column[~gaps_in(column)])
