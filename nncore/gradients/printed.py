"""Reads the matrices out of what NumPy, Octave, MATLAB or a spreadsheet printed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from nncore import limits
from nncore.engine.arrays import Array
from nncore.errors import InputError

FEWEST_TO_TELL = 3  # Fewer numbers than this often end in 0 by chance, and so look rounder than they are.

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_TOKEN = re.compile(rf"(?P<word>[^\W\d]\w*(?:\.\w+)*)|(?P<number>{_NUMBER})|(?P<bracket>[][])|(?P<sign>[=:])")
_CLUTTER = re.compile(
    r"\b(?:in|out) ?\[\d*\]|(?<=\w)[\[(]\d+(?:, ?\d+)?[])]"  # Out[3], grad(12)
    r"|\([1-9]\d*,(?: ?\d+)?\)|\b\d+ ?[x×] ?\d+\b"  # Shapes.
    r"|\bdtype[=:] ?[\w.]+|\blength: \d+|\bdevice='[\w:]+'|\b(?:np\.|numpy\.)?float\d+"
    r"|\bsize\(\[[\d, ]*\]\)|\[\d+,\d+\] =|^# [a-z ]+: \d+\s*$"  # PyTorch's sizes; Octave's cells and headers.
    r"|^ *[1-9]\d?\.(?= +[-+]?\d\.\d+(?:e[-+]\d+)?\s*$)"  # The 12. of a numbered list.
    r"|\b(?:[ijkl]|row|col|column|layer|index) ?= ?\d+(?![\d.e])"  # i=3
    r"|(?<![\d.-])\d+(?:\.\d+\.\d+|-\d\d-\d\d|:\d\d:\d\d)(?![\d.])",  # Versions, dates and times.
    re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # A terminal's codes.
_NUMBERED_PAIR = re.compile(r"(?<!\w)\(\d+, ((?:np\.float\d+\()?-?\d\.\d+(?:e[-+]\d+)?)\)+")  # From enumerate.
_SCALE = re.compile(rf"({_NUMBER}) *\*|common scale factor is ({_NUMBER})")
_COLUMNS = re.compile(r"columns? (\d+)(?: (?:through|and|to) \d+)?:?")
# "∂J/∂w" and "finite difference" do name slopes.
_NO_SLOPE = re.compile(
    r"(?<!finite )\b(?:relative|diff|difference|cost|loss|j|lambda|λ|epsilon|eps|norm|should)\b(?! ?/)"
)
_SMALL_WITH_COMMA = re.compile(r"(?<![\d.])\d,\d{3}")
_WITH_POINT = re.compile(r"\d\.\d")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(\d+),(?=\d+(?![\d,]))")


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


def matrices_in(text: str) -> list[Array]:
    """The numbers of each matrix, row by row, without labels, indices and remarks."""
    limits.GRADIENT_TEXT.check(len(text))
    text = _COLOUR.sub("", text).lower().replace("\u2212", "-")
    text = _NUMBERED_PAIR.sub(r"\1", text)
    if "." not in text or len(_SMALL_WITH_COMMA.findall(text)) > len(_WITH_POINT.findall(text)):
        text = _DECIMAL_COMMA.sub(r"\1.", text)
    return [matrix.values() for matrix in _matrices(_CLUTTER.sub(" ", text))]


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
