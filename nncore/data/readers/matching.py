"""A table for a network that already exists: its columns and words must be matched to those that it learnt from."""

import difflib
import re

import numpy as np

from nncore.data.readers.cells import gaps_in
from nncore.data.readers.columns import why_not_an_input
from nncore.data.readers.contents import Contents, Hints
from nncore.data.readers.label_column import SURE_NAMES, Label, column_named, given_label, label_at, one_hot_label
from nncore.data.readers.labels import as_labels, as_words, spelt_as
from nncore.data.readers.numbers import table_type
from nncore.data.readers.text import Sheet
from nncore.engine.arrays import Array
from nncore.errors import InputError, NeedsCorrection
from nncore.ink.transform import Transform


def matched_table(sheet: Sheet, hints: Hints, transform: Transform) -> Contents:
    """Its values are the transform's columns, in their order."""
    everything = list(range(len(sheet.names)))
    label = None if hints.label_column == "auto" else given_label(sheet, everything, hints.label_column)
    sources = transform.sources
    if sheet.has_header and not all(map(_is_unnamed, sources)):
        places = [_named(sheet, name) for name in sources]
    else:
        places, label = _by_position(sheet, hints, transform, label)
    if hints.label_column == "auto" and label is None:
        label = _label_among(sheet, [index for index in everything if index not in set(places)], hints, transform)

    notes = list(sheet.notes)
    inputs: dict[str, Array] = {}
    for source, index in zip(sources, places, strict=True):
        column = sheet.columns[index]
        if source in transform.words:
            inputs |= _word_inputs(source, as_words(column), list(transform.words[source]), notes)
        elif column.dtype.kind == "U":
            word = str(column[~gaps_in(column)][0])
            raise InputError(f"The network takes numbers for {source}, but this file has words such as {word[:30]!r}.")
        else:
            inputs[source] = column
    values = np.array([inputs[name] for name in transform.names], np.float64).T
    contents = Contents(values.astype(table_type(values)), transform.shape, columns=transform.names, notes=notes)
    if label and not gaps_in(label.values).all():
        contents.label_column, contents.labels = label.name, as_labels(label.values, hints, pictures=False)
    contents.notes += notes_on_unknown_classes(contents, hints)
    return contents


def notes_on_unknown_classes(contents: Contents, hints: Hints) -> list[str]:
    """A warning, if some labels are none of the classes of the network that is to read them."""
    if contents.labels is None or not hints.classes:
        return []
    unknown = set(spelt_as(contents.labels, hints.classes).tolist()) - {"", *hints.classes}
    if not unknown:
        return []
    return [f"The network has no class {', '.join(sorted(unknown))[:80]}, so it gets those rows wrong."]


def _is_unnamed(name: str) -> bool:
    return re.fullmatch(r"column \d+", name) is not None


def _named(sheet: Sheet, name: str) -> int:
    index = column_named(sheet, name)
    if index is None:
        close = difflib.get_close_matches(name, sheet.names, n=1)
        hint = f" Is it the one named {close[0]!r}?" if close else ""
        raise InputError(f"The network needs a column named {name!r}, and there is none.{hint}")
    return index


def _by_position(
    sheet: Sheet, hints: Hints, transform: Transform, label: Label | None
) -> tuple[list[int], Label | None]:
    """Where the file or the network has no names for its columns."""
    sources, width = transform.sources, len(sheet.names)
    free = [index for index in range(width) if not label or index not in label.columns]
    if len(free) == len(sources):
        return free, label
    if all(map(_is_unnamed, (*sources, transform.label))):
        *places, at = (int(name.split()[1]) - 1 for name in (*sources, transform.label))
        if width > max(*places, at):  # It is laid out as the training file was.
            return places, label
        # One column short, it lacks either the label or an ID, in which case the label is at or before its place.
        is_short = width == max(*places, at) and label is None and bool(hints.classes)
        if is_short and not any(_holds_classes(each, hints.classes) for each in sheet.columns[max(at - 1, 0) : at + 1]):
            return [place - (place > at) for place in places], None
    used = [index for index in free if not why_not_an_input(sheet, index)]
    if len(free) == len(sources) + 1 and label is None and _learnt_from_the_id(sheet, hints, transform):
        used = free
    if len(used) > len(sources) and label is None and hints.label_column == "auto":
        block = one_hot_label(sheet, used)
        if block and len(used) - len(block.columns) == len(sources):
            label = block
        elif len(used) == len(sources) + 1:
            label = _label_at_an_end(sheet, used, hints, transform)
        used = [index for index in used if not label or index not in label.columns]
    if len(used) != len(sources):
        raise InputError(f"It has {len(used):,} columns of inputs, but the network takes {len(sources):,}.")
    return used, label


def _learnt_from_the_id(sheet: Sheet, hints: Hints, transform: Transform) -> bool:
    """Digit Lab 1.0 kept a first column of IDs as an input, and did not record which column was the label."""
    first, last = sheet.columns[0], sheet.columns[-1]
    if transform.label or first.dtype.kind == "U" or (hints.classes and not _holds_classes(last, hints.classes)):
        return False
    return bool(abs(first.mean() - transform.mean[0]) < 2 * transform.scale[0])


def _label_at_an_end(sheet: Sheet, used: list[int], hints: Hints, transform: Transform) -> Label:
    ends = [label_at(sheet, used[0]), label_at(sheet, used[-1])]
    fitting = [end for end in ends if _holds_classes(end.values, hints.classes)] if hints.classes else ends
    if len(fitting) == 1:
        return fitting[0]
    was_first = transform.label == "column 1"
    if _is_unnamed(transform.label) or not transform.label:
        return ends[0] if was_first else ends[1]
    raise NeedsCorrection(
        "Without a header, either end could hold the labels", "label_column", [end.name for end in ends]
    )


def _holds_classes(column: Array, classes: tuple[str, ...]) -> bool:
    known = as_words(column[~gaps_in(column)])
    return len(known) > 0 and np.isin(spelt_as(known, classes), classes).mean() >= 0.5


def _label_among(sheet: Sheet, others: list[int], hints: Hints, transform: Transform) -> Label | None:
    """Of the columns that are not inputs. A name or a remark beside each row is not its label."""
    index = column_named(sheet, transform.label)
    if index in others and index is not None:
        return label_at(sheet, index)
    block = one_hot_label(sheet, [0, *others])
    if block and _holds_classes(block.values, hints.classes):
        return block
    named = [index for index in others if sheet.names[index].casefold() in SURE_NAMES]
    if named:
        return label_at(sheet, named[0])
    # Where the label is not in its place, only words can show another column to be it: any numbers might fit.
    if transform.label and sheet.has_header != _is_unnamed(transform.label):
        others = [index for index in others if sheet.columns[index].dtype.kind == "U"]
    if hints.classes:
        fitting = [index for index in others if _holds_classes(sheet.columns[index], hints.classes)]
    else:
        fitting = [index for index in others if sheet.columns[index].dtype.kind != "U"]
    fitting = [
        index for index in fitting if sheet.columns[index].dtype.kind == "U" or not why_not_an_input(sheet, index)
    ]
    return label_at(sheet, fitting[-1]) if fitting else None


def _word_inputs(source: str, column: Array, words: list[str], notes: list[str]) -> dict[str, Array]:
    """A word that the network has never met counts as a missing cell."""
    spelling = {word.casefold(): word for word in words} | {word: word for word in words}
    distinct, where = np.unique(column, return_inverse=True)
    known = np.array([spelling.get(word, spelling.get(word.casefold(), "")) for word in distinct.tolist()])
    if unknown := [word for word, match in zip(distinct.tolist(), known, strict=True) if word and not match]:
        notes.append(f"In {source}, the network does not know {', '.join(unknown)[:80]}; those cells count as missing.")
    return {f"{source}={word}": np.where(known == "", np.nan, known == word)[where] for word in words}
