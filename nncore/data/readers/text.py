"""Delimited text, as people and spreadsheets save it, into named columns of numbers or words."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from clevercsv import Detector

from nncore import limits
from nncore.data.readers.cells import decimal_mark, is_missing, is_word, starts_comment, tidy_word, to_number
from nncore.data.readers.contents import Hints, check_size
from nncore.data.readers.heading import Heading, find_heading
from nncore.engine.arrays import Array
from nncore.errors import InputError

SAMPLE = 60  # Lines that decide the layout.
SNIFFED_LINES, SNIFFED_LENGTH = 20, 1000  # Of those, what the separator is found from.
SEPARATORS = ",;\t| "
BLOCK_CELLS = 2_000_000
MOST_BAD_CELLS = 20  # A column with more cells that are not numbers is one of words.
MOST_GRADES = 10  # So is one with this few different cells, if those that are not numbers recur.
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")
_PADDED = re.compile(r"[\d.]  +[-\d?]")  # Numbers that are lined up with spaces.

Line = tuple[int, str]  # With its number in the file.


@dataclass
class Sheet:
    """A missing cell is NaN in a column of numbers, and "" in one of words. No two names are the same."""

    names: list[str]
    has_header: bool
    columns: list[Array]
    rows: list[int]  # The line of the file that each is from.
    notes: list[str]


def read_sheet(text: str, hints: Hints, separator: str | None = None) -> Sheet:
    lines = _whole_rows(_filled_lines(text))
    separator = separator or _separator([line for _, line in lines[:SAMPLE]])
    if separator == " ":
        lines = [(number, line.replace("\t", " ")) for number, line in lines]
    elif separator == "\t" and "\t\t" in text:
        lines = _without_padding(lines)
    sample = [_cells(line, separator) for _, line in lines[:SAMPLE]]
    heading = find_heading(sample, hints)
    body, notes = _body(lines, heading, separator)
    check_size(len(body), heading.width)

    decimal = decimal_mark(sample[heading.first :], separator)
    given = [] if heading.header is None else [tidy_word(name.lstrip("# ")) for name in sample[heading.header]]
    if len(given) == heading.width - 1 and _has_row_names(sample[heading.first :]):
        given.insert(0, "")
    given += [""] * (heading.width - len(given))
    columns, rows = _parse(body, separator, heading.width, decimal)
    return _sheet(given, heading.header is not None, columns, rows, notes, decimal, hints)


def sheet_of(names: list[str], columns: list[Array], hints: Hints, has_header: bool = True) -> Sheet:
    """From columns that were never text, such as a DataFrame's."""
    count = len(columns[0])
    narrowed = [_narrowed(column, count * len(columns)) for column in columns]
    return _sheet([tidy_word(name) for name in names], has_header, narrowed, list(range(1, count + 1)), [], ".", hints)


def _sheet(
    given: list[str],
    has_header: bool,
    columns: list[Array],
    rows: list[int],
    notes: list[str],
    decimal: str,
    hints: Hints,
) -> Sheet:
    """Names each column, and settles whether it holds numbers or words."""
    # A separator at the end of each line makes a column with neither name nor values.
    kept = [
        at for at, column in enumerate(columns) if given[at] or column.dtype.kind in "iu" or not pd.isna(column).all()
    ]
    names = _distinct_names([given[at] or f"column {at + 1}" for at in kept])
    worded = {name.casefold() for name in hints.network.words} if hints.network else set()
    cleaned = [
        _clean(columns[at], decimal, rows, at, name, has_words=name.casefold() in worded)
        for at, name in zip(kept, names, strict=True)
    ]
    return Sheet(names, has_header, cleaned, rows, notes)


def _filled_lines(text: str) -> list[Line]:
    lines = enumerate((match[1] for match in _LINE.finditer(text.replace("\0", ""))), 1)
    filled = (each for each in lines if each[1].strip(' \t,;|"\u00a0\ufeff\x1a') and not each[1].startswith("```"))
    numbered = list(islice(filled, limits.ROWS.most + SAMPLE))
    if next(filled, None):
        limits.ROWS.check(max(text.count("\n"), text.count("\r")))
    if not numbered:
        raise InputError("The file has no rows.")
    for _, line in numbered[:SAMPLE]:
        if len(line) > limits.COLUMNS.most:
            limits.COLUMNS.check(max(*map(line.count, "\t;|,"), line.count(" ") // 20))  # Spaces also pad.
    return numbered


def _separator(lines: list[str]) -> str:
    """From the later lines, which lie below any title."""
    later = [line.strip(" ")[:SNIFFED_LENGTH] for line in lines[len(lines) // 3 :][-SNIFFED_LINES:]]
    if all(_PADDED.search(line) for line in later):
        return " "
    dialect = Detector().detect("\n".join(later), delimiters=list(SEPARATORS))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _without_padding(lines: list[Line]) -> list[Line]:
    """Two tabs are one, if that is what makes all the rows equally long. Otherwise a missing cell lies between them."""
    closed = [(number, re.sub(r"\t+", "\t", line.strip("\t"))) for number, line in lines]
    before, after = ({line.count("\t") for _, line in each} for each in (lines, closed))
    return closed if len(before) > 1 and len(after) == 1 else lines


def _has_row_names(rows: list[list[str]]) -> bool:
    """R's write.table starts each row with its number or name, and leaves that column out of the header."""
    firsts = [row[0] for row in rows]
    are_names = all(map(str.isdecimal, firsts)) or all(map(is_word, firsts))
    return are_names and len(set(firsts)) == len(firsts) and any(row[-1] for row in rows)


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [
            cell.strip() for cell in next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
        ]
    except csv.Error:  # The separator leaves it as one enormous cell.
        return [line]


def _body(lines: list[Line], heading: Heading, separator: str) -> tuple[list[Line], list[str]]:
    """The rows of data, and a note of any others that might have been."""

    def is_comment(line: str) -> bool:
        """#ff0000 can be a word in the first column."""
        if not starts_comment(line):
            return False
        return not heading.starts_with_words or line[1:2] == " " or line.count(separator) < heading.width - 1

    names = None if heading.header is None else lines[heading.header][1]  # Files that were joined repeat them.
    below = [(number, line) for number, line in lines[heading.first :] if line != names]
    body = [(number, line) for number, line in below if not is_comment(line)]
    notes = []
    if above := heading.first - (heading.header is not None):
        notes.append(f"Left out {above:,} {'line' if above == 1 else 'lines'} above the table.")
    if comments := len(below) - len(body):
        notes.append(f"Left out {comments:,} {'comment' if comments == 1 else 'comments'} starting with #.")
    if not body:
        raise InputError("No table was found: there are no rows of data.")
    return body, notes


def _distinct_names(names: list[str]) -> list[str]:
    """An input that stands for a word is called column=word, so a column's own name must have no equals sign."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in (name.replace("=", "＝") for name in names):
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _whole_rows(lines: list[Line]) -> list[Line]:
    """A cell in quotation marks can run over several lines."""
    rows: list[Line] = []
    is_open = False
    for number, line in lines:
        if is_open:
            rows[-1] = rows[-1][0], f"{rows[-1][1]} {line}"
            is_open = line.count('"') % 2 == 0
        else:
            rows.append((number, line))
            is_open = line.count('"') % 2 == 1 and re.search(r'(^|[,;\t| ])"[^"]*(""[^"]*)*$', line) is not None
    return rows


def _parse(body: list[Line], separator: str, width: int, decimal: str) -> tuple[list[Array], list[int]]:
    """The columns, and each row's line. In blocks, each narrowed at once: pandas gives every pixel eight bytes."""
    blocks, size = [], max(BLOCK_CELLS // width, 100)
    for start in range(0, len(body), size):
        part = body[start : start + size]
        # The first line names one spare column, which catches long rows.
        lines = separator.join(map(str, range(width + 1))) + "\n" + "".join(line.strip(" ") + "\n" for _, line in part)
        try:
            frame = pd.read_csv(
                io.StringIO(lines),
                sep=separator,
                decimal="." if separator == "," else decimal,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
                index_col=False,
                usecols=lambda _: True,
            )
        except pd.errors.ParserError:
            raise InputError(f"A quotation mark at or after row {part[0][0]} is never closed.") from None
        columns = [column.to_numpy() for _, column in frame.items()]
        if (long := np.flatnonzero(pd.notna(columns.pop()))).size:
            raise InputError(f"Row {part[long[0]][0]} has more than the {width} cells of the rows above it.")
        blocks.append([_narrowed(column, len(body) * width) for column in columns])
    return [_joined(parts) for parts in zip(*blocks, strict=True)], [number for number, _ in body]


def _joined(parts: tuple[Array, ...]) -> Array:
    mixed = len({part.dtype.kind == "b" for part in parts}) > 1  # True must not turn into 1 in some blocks only.
    return np.concatenate(parts, dtype=object if mixed else None)


def _narrowed(column: Array, cells: int) -> Array:
    if column.dtype.kind == "i" and column.min() >= 0 and column.max() <= 255:
        return column.astype(np.uint8)
    if column.dtype.kind == "f" and cells > 1_000_000 and 1e-30 < np.nan_to_num(np.abs(column)).max() < 1e7:
        return column.astype(np.float32)
    return column


def _clean(column: Array, decimal: str, rows: list[int], index: int, name: str, has_words: bool) -> Array:
    """A column is numbers if most of its cells are, and words otherwise. A cell that does not fit is named."""
    if column.dtype.kind in "iu":
        return column
    if column.dtype.kind == "f":
        cells, bad = column, np.isinf(column)
    else:
        cells = np.array(["" if pd.isna(cell) else tidy_word(str(cell)) for cell in column], object)
        distinct, where = np.unique(cells, return_inverse=True)
        numbers = np.array([to_number(cell, decimal) for cell in distinct])[where]
        missing = np.array([is_missing(cell) for cell in distinct])[where]
        bad = ~np.isfinite(numbers) & ~missing
        are_grades = len(distinct) <= MOST_GRADES and bad.sum() > 2 * len(set(cells[bad]))  # Such as 0, 1, 2 and 3+.
        are_many = bad.sum() > 0.4 * (~missing).sum() or bad.sum() >= MOST_BAD_CELLS
        if are_grades or are_many or (has_words and bad.any()):
            return _words(distinct)[where]
        column = numbers
    if bad.any():
        named = "" if name == f"column {index + 1}" else f" ({name[:30]})"
        cell = str(cells[bad.argmax()])[:30]
        raise InputError(f"Row {rows[bad.argmax()]}, column {index + 1}{named} holds {cell!r}, which is not a number.")
    return column


def _words(distinct: Array) -> Array:
    """With "" for each spelling of a missing cell. Among codes such as EU and AS, NA is a code too."""
    words = [cell for cell in distinct if is_word(cell)]
    are_codes = all(len(word) == 2 and word.isupper() for word in words)
    is_sign = "+" in words
    kept = {"NA"} if are_codes else {"-"} if is_sign else set()
    return np.array(["" if is_missing(cell) and cell not in kept else cell for cell in distinct], str)
