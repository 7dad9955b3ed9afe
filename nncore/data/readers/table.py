"""What the columns of a table mean: which is the label, which are left out, and whether the rest are pixels."""

import csv
import io
import itertools
import warnings
from collections.abc import Iterable

import numpy as np

from nncore import limits
from nncore.data.dataset import natural_order
from nncore.data.readers.cells import distinct_values, gaps_in
from nncore.data.readers.columns import gives_away, why_not_an_input
from nncore.data.readers.contents import Contents, Hints, check_size
from nncore.data.readers.label_column import Label, chosen_column, given_label, guessed_label, one_hot_label, stem
from nncore.data.readers.labels import as_labels, as_words, one_spelling
from nncore.data.readers.matching import matched_table
from nncore.data.readers.numbers import table_type
from nncore.data.readers.pixels import from_rows
from nncore.data.readers.text import Sheet, read_sheet
from nncore.engine.arrays import Array
from nncore.errors import InputError


def read_workbook(data: bytes, hints: Hints) -> Contents:
    """The first large sheet of an Excel file, read as if it had been saved as CSV. Smaller ones describe the data."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # It remarks on styles that it does not know.
        sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        texts, sizes = {}, {}
        for sheet in sheets:
            sheet.reset_dimensions()  # What a file declares is often wrong.
            texts[sheet.title], sizes[sheet.title] = _as_csv(sheet.iter_rows(values_only=True))
    if not any(sizes.values()):
        raise InputError("The workbook is empty.")
    title = next(title for title, size in sizes.items() if 2 * size >= max(sizes.values()))
    contents = read_table(texts[title], hints, separator=",")
    contents.notes += [f"Read only the sheet {title}, of {len(sheets)}."] if sheets[1:] else []
    return contents


def _as_csv(rows: Iterable[tuple[object, ...]]) -> tuple[str, int]:
    """The text, and how many cells are filled."""
    text, cells, filled = io.StringIO(), 0, 0
    writer = csv.writer(text, lineterminator="\n")
    for row in itertools.islice(rows, limits.ROWS.most + 1):
        cells, filled = cells + len(row), filled + len(row) - row.count(None)
        limits.WORKBOOK.check(cells)
        writer.writerow(row)
    return text.getvalue(), filled


def read_table(text: str, hints: Hints, separator: str | None = None) -> Contents:
    return read_columns(read_sheet(text, hints, separator), hints)


def read_columns(sheet: Sheet, hints: Hints) -> Contents:
    if hints.network:
        return matched_table(sheet, hints, hints.network)
    reasons = _left_out(sheet, hints)
    used = [index for index in range(len(sheet.names)) if index not in reasons]
    if not used:
        raise InputError("The table has no column of inputs.")
    label = (
        guessed_label(sheet, used, hints)
        if hints.label_column == "auto"
        else given_label(sheet, used, hints.label_column)
    )
    in_label = set(label.columns if label else ())
    notes = sheet.notes + [
        f"Left out {sheet.names[index]}, {why}." for index, why in reasons.items() if index not in in_label
    ]
    inputs = [index for index in used if index not in in_label]
    if label and (twin := _one_hot_twin(sheet, inputs, label)):
        inputs = [index for index in inputs if index not in twin.columns]
        if hints.label_column == "auto" and _is_run_together(label.values):
            label, twin = twin, label
        notes.append(f"Left out {twin.name}, where the label stands again, one-hot.")
    if not inputs:
        raise InputError(f"The table has no column of inputs. {' '.join(notes)}".strip())

    contents = _inputs(sheet, inputs, hints)
    contents.notes[:0] = notes
    if label and not gaps_in(label.values).all():
        contents.label_column, contents.labels = label.name, as_labels(label.values, hints, not contents.is_table)
        if contents.is_table:
            contents.notes += _giveaways(sheet, inputs, label)
    return contents


def _left_out(sheet: Sheet, hints: Hints) -> dict[int, str]:
    """The columns that are no inputs, each with the reason."""
    ignored, kept = (
        {chosen_column(sheet, name, purpose) for name in names}
        for names, purpose in ((hints.ignore, "to leave out"), (hints.keep, "to keep"))
    )
    reasons = {}
    for index in range(len(sheet.names)):
        reason = "as you asked" if index in ignored else None if index in kept else why_not_an_input(sheet, index)
        if reason:
            reasons[index] = reason
    return reasons


def _one_hot_twin(sheet: Sheet, inputs: list[int], label: Label) -> Label | None:
    block = one_hot_label(sheet, inputs)
    return (
        block if block and gives_away(block.values, label.values) and gives_away(label.values, block.values) else None
    )


def _is_run_together(labels: Array) -> bool:
    """Whether they are one-hot cells with nothing between them, such as 0010000000."""
    written = distinct_values(as_words(labels))
    return len(written) > 3 and all(label.strip("0") == "1" for label in written)


def _inputs(sheet: Sheet, inputs: list[int], hints: Hints) -> Contents:
    names, columns, worded = [], [], []
    for index in inputs:
        name, column = sheet.names[index], sheet.columns[index]
        if column.dtype.kind != "U":
            names.append(name)
            columns.append(column)
            continue
        column, gaps = one_spelling(column), gaps_in(column)
        words = distinct_values(column).tolist()
        check_size(len(column), len(names) + len(words))
        worded.append(name)
        names += [f"{name}={word}" for word in words]
        columns += [np.where(gaps, np.nan, column == word) for word in words]
    if len({stem(name) for name in names}) == 1:  # pixel0, pixel1, ... belong in that order.
        order = sorted(range(len(names)), key=lambda index: natural_order(names[index]))
        names, columns = [names[index] for index in order], [columns[index] for index in order]
    values = np.ascontiguousarray(np.array(columns).T)
    gaps = np.isnan(values) if values.dtype.kind == "f" else np.zeros((1, 1), bool)
    if worded:
        contents = Contents(values.astype(table_type(values)), (len(names),))
        contents.notes.append(f"Each word in {', '.join(worded)} becomes an input of its own.")
    elif gaps.any():
        if not from_rows(np.nan_to_num(values), hints).is_table:
            row, column = np.argwhere(gaps)[0]
            raise InputError(f"Row {sheet.rows[row]} lacks a pixel, in {names[column]}.")
        contents = Contents(values.astype(table_type(values)), (len(names),))
    else:
        contents = from_rows(values, hints)
    contents.columns = tuple(names) if contents.is_table else ()
    return contents


def _giveaways(sheet: Sheet, inputs: list[int], label: Label) -> list[str]:
    def comparable(column: Array) -> Array:
        return one_spelling(column) if column.dtype.kind == "U" else column

    labels = comparable(label.values)
    found = [sheet.names[index] for index in inputs if gives_away(comparable(sheet.columns[index]), labels)]
    if not found:
        return []
    names = ", ".join(found)[:200]
    return [f"These columns give the label away: {names}. Leave them out, unless they are known before the label is."]
