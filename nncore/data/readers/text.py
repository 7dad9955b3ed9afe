"""Delimited text, as people and spreadsheets save it, into named columns of numbers or words."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from nncore import limits
from nncore.data.readers.contents import check_size
from nncore.engine.arrays import Array
from nncore.errors import InputError

_SAMPLE = 60  # Lines that decide the layout.
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-"}
_NUMBER = re.compile(r"[-+]?(\d[\d.,' ]*|[.,]\d+)([eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d*|\d{1,3}([. ']\d{3})+),\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")
_COMMENT = re.compile(r"```|#(?!N/A|[A-Z/0]+[!?])")  # But #DIV/0! is a cell.
_TIDY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'", "\u200b": None})


@dataclass
class Sheet:
    names: list[str]
    has_header: bool
    columns: list[Array]
    empty: list[str]  # The names of columns that were left out because they have no values.


def read_sheet(text: str) -> Sheet:
    lines = enumerate((match[1] for match in _LINE.finditer(text)), 1)
    filled = ((number, line) for number, line in lines if line.strip(' \t,;|"\u00a0\ufeff\x1a'))
    numbered = list(islice(filled, limits.ROWS.most + _SAMPLE))
    if next(filled, None):
        limits.ROWS.check(max(text.count("\n"), text.count("\r")))
    if not numbered:
        raise InputError("The file has no rows.")
    separator, sample = _split([line for _, line in numbered[:_SAMPLE]])
    header, first = _find_start(sample)
    body = [(number, line) for number, line in numbered[first:] if not _COMMENT.match(line)]
    if header is not None:  # Files that were joined repeat their header.
        body = [(number, line) for number, line in body if line != numbered[header][1]]
    width = max(len(row) for row in sample[first if header is None else header : first + 1])
    check_size(len(body), width)

    decimal = _decimal_mark(sample[first:], separator)
    columns = _parse(body, separator, width, decimal)
    given = [] if header is None else [name.lstrip("# ") for name in sample[header]]
    names = [(given[index] if index < len(given) else "") or f"column {index + 1}" for index in range(width)]
    rows = [number for number, _ in body]
    kept = {index: column for index, column in enumerate(columns) if not pd.isna(column).all()}
    return Sheet(
        [names[index] for index in kept],
        header is not None,
        [_clean(column, decimal, rows, index, names[index]) for index, column in kept.items()],
        [name for index, name in enumerate(given) if name and index not in kept],
    )


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_bare(cell)))


def _bare(cell: str) -> str:
    return cell.translate(_TIDY).strip(" \t'$€£%")


def _split(lines: list[str]) -> tuple[str, list[list[str]]]:
    """The separator that cuts the most lines into equally many cells. Commas may be decimal, so they come late."""
    for line in lines:
        if len(line) > limits.COLUMNS.most:
            limits.COLUMNS.check(max(*map(line.count, "\t;|,"), line.count(" ") // 20))  # Spaces also pad.
    best: tuple[float, str, list[list[str]]] = (0, "", [])
    for separator in "\t;|, ":
        cut = (next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True)) for line in lines)
        try:
            rows = [[cell.strip() for cell in row] for row in cut]
        except csv.Error:  # A line that this separator leaves as one enormous cell.
            continue
        widths = Counter(len(row) for row in rows if len(row) > 1 and any(map(_is_number, row[:20])))
        agreement = max(widths.values(), default=0)
        glued = separator == "," and any(re.search(r",\d+ +[-\d]+,", line[:200]) for line in lines[-1:])
        if agreement > best[0] * 1.5 and not glued:
            best = (agreement, separator, rows)
    if not best[0]:
        raise InputError("No table was found: it needs rows of at least two columns, with numbers.")
    return best[1], best[2]


def _find_start(rows: list[list[str]]) -> tuple[int | None, int]:
    """Which row is the header, if any, and which is the first of the data. What is above them is a title."""
    filled = [sum(map(bool, row)) for row in rows]
    numbers = [sum(map(_is_number, row)) for row in rows]
    usual = Counter(pair for pair in zip(filled[::-1], numbers[::-1], strict=True) if pair[1]).most_common(1)[0][0]
    first = next(
        index
        for index, row in enumerate(rows)
        if filled[index] > max(1, usual[0] / 2)
        and numbers[index] >= usual[1] / 2
        and not (_counts_up(row) and index + 1 < len(rows))
        and not _COMMENT.match(row[0])
    )
    above = [index for index in range(first) if filled[index] >= max(2, usual[0] - 1)]
    # Of a title, the names and a row of units, the names are the first full row.
    return next((index for index in above if filled[index] >= filled[above[-1]]), None), first


def _counts_up(row: list[str]) -> bool:
    """Whether a row is the header 0, 1, 2, ... that pandas gives to columns without names."""
    numbers = [cell for cell in row if cell.isdigit()]
    starts = (0, 1) if len(numbers) > 8 else (0,) if len(numbers) > 2 else ()
    return len(numbers) >= len(row) - 2 and any(numbers == [str(n + k) for n in range(len(numbers))] for k in starts)


def _decimal_mark(rows: list[list[str]], separator: str) -> str:
    cells = [_bare(cell) for row in rows for cell in row if "," in cell or "." in cell]
    commas = [cell for cell in cells if _DECIMAL_COMMA.fullmatch(cell)]
    if any(not _THOUSANDS.fullmatch(cell) for cell in commas):
        return ","
    if commas and separator != "," and not any("." in cell and _is_number(cell) for cell in cells):
        if separator == ";":  # Semicolons are chosen because the comma is the decimal mark.
            return ","
        raise InputError(f"In {commas[0]} the comma could mark decimals or thousands; save the numbers without it.")
    return "."


def _parse(body: list[tuple[int, str]], separator: str, width: int, decimal: str) -> list[Array]:
    """In blocks, each narrowed at once: pandas would hold MNIST's pixels in eight bytes each."""
    blocks, size = [], max(2_000_000 // width, 100)
    for start in range(0, len(body), size):
        part = body[start : start + size]
        lines = "".join(line.strip(" ") + "\n" for _, line in part)
        try:
            frame = pd.read_csv(
                io.StringIO("0" + (separator + "0") * width + "\n" + lines),  # One spare column catches long rows.
                sep=separator,
                decimal="." if separator == "," else decimal,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
                index_col=False,
                on_bad_lines="error",
                header=0,
                usecols=range(width + 1),
            )
        except pd.errors.ParserError:
            raise InputError(f"A quotation mark at or after row {part[0][0]} is never closed.") from None
        columns = [column.to_numpy() for _, column in frame.items()]
        if (long := np.flatnonzero(pd.notna(columns.pop()))).size:
            raise InputError(f"Row {part[long[0]][0]} has more than the {width} cells of the rows above it.")
        blocks.append([_narrowed(column, len(body) * width) for column in columns])
    return [np.concatenate(parts) for parts in zip(*blocks, strict=True)]


def _narrowed(column: Array, cells: int) -> Array:
    if column.dtype.kind == "i" and column.min() >= 0 and column.max() <= 255:
        return column.astype(np.uint8)
    return column.astype(np.float32) if column.dtype.kind == "f" and cells > 1_000_000 else column


def _clean(column: Array, decimal: str, rows: list[int], index: int, name: str) -> Array:
    """A column is numbers if most of its cells are, and words otherwise. A cell that does not fit is named."""
    if column.dtype.kind in "iuf":
        cells, bad = column, ~np.isfinite(column)
    else:
        cells = np.array(["" if pd.isna(cell) else str(cell).strip() for cell in column], object)
        distinct, where = np.unique(cells, return_inverse=True)
        numbers = np.array([_to_number(cell, decimal) for cell in distinct])[where]
        missing = np.array([cell.lower() in _MISSING for cell in distinct])[where]
        if np.isfinite(numbers).sum() > (~missing).sum() * 0.6 and np.isnan(numbers[~missing]).sum() < 20:
            column, bad = numbers, ~np.isfinite(numbers)
        else:
            column, bad = np.array([cell[:100] for cell in cells]), cells == ""
    if bad.any():
        cell = cells[bad.argmax()]
        problem = "is empty" if pd.isna(cell) or cell == "" else f"holds {str(cell)[:30]!r}, which is not a number"
        named = "" if name == f"column {index + 1}" else f" ({name[:30]})"
        raise InputError(f"Row {rows[bad.argmax()]}, column {index + 1}{named} {problem}.")
    return column


def _to_number(cell: str, decimal: str) -> float:
    grouping = "[., ']".replace(decimal, "")
    cell = re.sub(rf"(?<=\d){grouping}(?=\d{{3}}(\D|$))", "", _bare(cell))
    try:
        return float(cell.replace(decimal, "."))
    except ValueError:
        return np.nan
