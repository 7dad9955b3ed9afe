"""What the columns of a table mean: which is the label, and whether the rest are pixels or features."""

import re

import numpy as np

from nncore import limits
from nncore.data.dataset import natural_order
from nncore.data.readers.contents import Contents, Hints, check_size
from nncore.data.readers.labels import as_labels, is_classes
from nncore.data.readers.pixels import from_rows, picture_shape
from nncore.data.readers.text import Sheet, read_sheet
from nncore.engine.arrays import Array
from nncore.errors import AmbiguousLabel, InputError

_LABEL_NAMES = ("label", "labels", "class", "target", "digit", "species", "outcome", "y")
_ROW_NAMES = re.compile(r"((image|row|passenger|sample)[ _]?)?id|index|unnamed: 0|column 1")


def read_table(text: str, hints: Hints) -> Contents:
    sheet = read_sheet(text)
    notes = [f"Left out {name}, which is empty." for name in sheet.empty]
    needed = {name.lower().partition("=")[0] for name in (hints.label_column, *hints.columns, *_LABEL_NAMES)}
    for index, name in enumerate(sheet.names):
        if name.lower() not in needed and _says_nothing(sheet, index):
            notes.append(f"Left out {name}, which only names or annotates the rows.")
            sheet.names[index] = ""
    label = _label_index(sheet, hints)
    names, columns = [], []
    for index, (name, column) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
        if index == label or not name:
            continue
        if column.dtype.kind != "U":
            names.append(name)
            columns.append(column)
        elif len(words := np.unique(column)) > limits.MOST_CATEGORIES:
            notes.append(f"Left out {name}, which is free text.")
        else:
            notes.append(f"{name} holds words; each becomes an input of its own.")
            check_size(len(column), len(names) + len(words))
            names += [f"{name}={word}" for word in words]
            columns += [(column == word).astype(np.uint8) for word in words]
    if not columns:
        raise InputError("The table has no column of inputs.")

    if len({_stem(name) for name in names}) == 1:  # pixel0, pixel1, ... belong in that order.
        order = sorted(range(len(names)), key=lambda index: natural_order(names[index]))
        names, columns = [names[index] for index in order], [columns[index] for index in order]
    contents = from_rows(np.ascontiguousarray(np.array(columns).T), hints)
    contents.notes += notes
    contents.columns = tuple(names) if contents.is_table else ()
    if label is not None:
        contents.label_column = sheet.names[label]
        contents.labels = as_labels(sheet.columns[label], hints, not contents.is_table)
    return contents


def _says_nothing(sheet: Sheet, index: int) -> bool:
    column = sheet.columns[index]
    if sheet.has_header and _ROW_NAMES.fullmatch(sheet.names[index].lower()):
        return len(np.unique(column)) == len(column)
    return column.dtype.kind == "U" and len(column) > 5 and len(np.unique(column)) in (1, len(column))


def _label_index(sheet: Sheet, hints: Hints) -> int | None:
    names = [name.lower() for name in sheet.names]
    used = [index for index, name in enumerate(names) if name]
    if not used:
        raise InputError("The table has no column of inputs.")
    first, last = used[0], used[-1]
    wanted = hints.label_column.strip().lower()
    if wanted != "auto":
        places = {"none": None, "first": first, "last": last} | {str(index + 1): index for index in used}
        places |= {names[index]: index for index in used if not names[index].isdigit()}
        if wanted not in places:
            raise InputError(f"There is no column {hints.label_column!r} to take the labels from.")
        return places[wanted]

    for name in _LABEL_NAMES:
        # Beside a column x and more, y is a coordinate.
        if name in names and not (name == "y" and "x" in names and len(used) > 2):
            return names.index(name)
    inputs = {name.lower().partition("=")[0] for name in hints.columns}
    if inputs and sheet.has_header and inputs <= set(names):
        return next((index for index in reversed(used) if names[index] not in inputs), None)
    if len(used) == len(inputs) or any(name.lower() in _LABEL_NAMES for name in sheet.empty):
        return None
    if hints.layout != "table":
        if picture_shape(len(used)) and sheet.columns[last].dtype.kind != "U":
            return None
        if picture_shape(len(used) - 1):
            return _label_beside_pixels(sheet, first, last)
    if sheet.empty and not is_classes(sheet.columns[last]):
        raise AmbiguousLabel(
            f"The column {sheet.empty[-1][:30]} is empty; say which holds the labels (--label-column)."
        )
    alone = [index for index in used if is_classes(sheet.columns[index])] == [first]
    return first if alone and hints.target != "number" and len(sheet.columns[first]) > 3 else last


def _label_beside_pixels(sheet: Sheet, first: int, last: int) -> int:
    """The label is the end that is named unlike its neighbour, or else the end that is no corner pixel."""
    stems = [_stem(name) for name in sheet.names]
    odd = [end for end, beside in ((first, first + 1), (last, last - 1)) if stems[end] != stems[beside]]
    if len(odd) == 1:
        return odd[0]
    front, back = _likeness(sheet.columns[first]), _likeness(sheet.columns[last])
    if front >= 2 * back or back > 2 * front:
        return first if front >= back else last
    raise AmbiguousLabel(
        "The first and the last column could both be the label; say which (--label-column first or last)."
    )


def _stem(name: str) -> str:
    return re.sub(r"\d+", "", name)


def _likeness(column: Array) -> float:
    """How much a column looks like labels: small whole numbers, seldom 0."""
    if column.dtype.kind == "U":
        return 10.0
    small = (column == np.round(column)).all() and column.max() < 100
    return float(np.mean(column != 0)) if small else 0.0
