"""Which column of a table holds the labels. It is guessed only where one reading is clearly right."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nncore.data.readers.cells import distinct_values, gaps_in
from nncore.data.readers.contents import Hints
from nncore.data.readers.labels import is_classes
from nncore.data.readers.pixels import picture_shape
from nncore.data.readers.text import Sheet
from nncore.engine.arrays import Array
from nncore.errors import InputError, NeedsCorrection

SURE_NAMES = {"label", "labels", "target", "digit", "outcome", "y"}  # Wherever they stand.
END_NAMES = {"class", "species"}  # Sure at either end. In the middle of the Titanic's table, class is a ticket's.
# What people commonly predict. Such a column is never taken unasked, unless it is the last.
LIKELY_NAMES = {
    *END_NAMES,
    *("survived", "churn", "churned", "exited", "attrition", "diagnosis", "disease", "stroke", "default", "fraud"),
    *("passed", "result", "grade", "quality", "sold", "approved", "spam", "price", "saleprice", "mpg", "category"),
}
# These, such as is_fraud or median_house_value, are likelier than a last column that is not a yes or a no.
LIKELY_ENDING = re.compile(r"(.*[ _.-])?(label|target|class|outcome|fraud|churn|price|value|(?<!marital.)status)")
FIRST_NAMES = {"type", "kind", "variety", "letter"}  # Likely in the first column only.
INPUT_NAMES = {"sex", "gender", "male", "female", "season", "year", "month", "day", "rooms", "bedrooms", "x"}
FEW_CLASSES = 10
MOST_CANDIDATES = 6
MOST_GAPS = 0.3  # A last column with more missing cells is hardly the label.


class Label(NamedTuple):
    name: str
    columns: list[int]  # Several, if they are one-hot.
    values: Array


def label_at(sheet: Sheet, index: int) -> Label:
    return Label(sheet.names[index], [index], sheet.columns[index])


def column_named(sheet: Sheet, wanted: str) -> int | None:
    """Whatever its case, unless that is all that tells two columns apart."""
    if wanted in sheet.names:
        return sheet.names.index(wanted)
    alike = [index for index, name in enumerate(sheet.names) if name.casefold() == wanted.casefold()]
    return alike[0] if len(alike) == 1 else None


def chosen_column(sheet: Sheet, wanted: str, purpose: str) -> int:
    """One that a user gave by its name, or by its number from 1."""
    index = column_named(sheet, wanted)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(sheet.names):
        numbered = column_named(sheet, f"column {int(wanted)}")  # An empty column has a number too.
        index = int(wanted) - 1 if numbered is None else numbered
    if index is None:
        raise InputError(f"There is no column {wanted[:40]!r} {purpose}; there are {', '.join(sheet.names)[:200]}.")
    return index


def given_label(sheet: Sheet, used: list[int], wanted: str) -> Label | None:
    """The one that the user asked for. `used` are the columns that are not left out."""
    word = wanted.lower()
    if column_named(sheet, wanted) is None:
        if word == "none":
            return None
        blocks = [block for block in (one_hot_label(sheet, used), one_hot_label(sheet, used[::-1])) if block]
        for block in blocks:
            if (
                wanted == block.name
                or (word == "last" and used[-1] in block.columns)
                or (word == "first" and used[0] in block.columns)
            ):
                return block
        if word in ("first", "last"):
            return label_at(sheet, used[0] if word == "first" else used[-1])
    return label_at(sheet, chosen_column(sheet, wanted, "to take the labels from"))


def one_hot_label(sheet: Sheet, used: list[int]) -> Label | None:
    """The columns at the end of `used` that hold a single 1 in every row, as one label."""
    total, block = np.zeros(len(sheet.rows)), []
    for index in reversed(used[1:]):
        column = _ones(sheet.columns[index])
        if column is None or (total + column).max() > 1:
            return None
        total += column
        block.append(index)
        if total.min() == 1:
            break
    else:
        return None
    # Beside pixels, a class that no row has still has its column.
    for extra in range(min(FEW_CLASSES, len(used) - len(block))):
        others = used[len(used) - len(block) - extra : len(used) - len(block)]
        if picture_shape(len(used) - len(block) - extra) and not any(sheet.columns[at].any() for at in others):
            block += others
            break
    if len(block) < (2 if len(sheet.rows) >= 20 else 3):
        return None
    block.sort()
    names = [sheet.names[index] for index in block]
    classes = one_hot_classes(names)
    values = np.array(classes)[np.argmax(np.array([_ones(sheet.columns[index]) for index in block]), axis=0)]
    return Label(f"{names[0]} to {names[-1]}", block, values)


def one_hot_classes(names: list[str]) -> list[str]:
    """What one-hot columns stand for: cat and dog, for is_cat and is_dog."""
    prefix = re.sub(r"[^\W_]+$", "", os.path.commonprefix(names))  # noqa: RUF071 - of words, not of paths
    numbered = all(re.fullmatch(r"column \d+|\d+", name) for name in names)
    return [str(number) for number in range(len(names))] if numbered else [name[len(prefix) :] for name in names]


def _ones(column: Array) -> Array | None:
    """Where a column of 0 and 1, or of False and True as pandas writes them, is on. None for any other column."""
    off, on = ("False", "True") if column.dtype.kind == "U" else (0, 1)
    return column == on if ((column == off) | (column == on)).all() else None


def guessed_label(sheet: Sheet, used: list[int], hints: Hints) -> Label | None:
    """None if the table has none. Raises NeedsCorrection if there are several likely ones."""
    names = {index: sheet.names[index].casefold() for index in range(len(sheet.names))}
    has_x = "x" in names.values() and len(used) > 2  # Then y is a coordinate.
    sure = [
        index
        for index, name in names.items()
        if (name in SURE_NAMES and not (name == "y" and has_x)) or (name in END_NAMES and index in (used[0], used[-1]))
    ]
    if len(sure) > 1:
        raise _question(sheet, sure, "More than one column is named like a label")
    if sure == used[:1] and names[used[0]] in END_NAMES:  # Beside survived or price, it may be an input.
        sure += [index for index in used[1:] if names[index] in LIKELY_NAMES]
        if len(sure) > 1:
            raise _question(sheet, sure, "More than one column could hold the labels")
    if sure:
        return label_at(sheet, sure[0])

    block = one_hot_label(sheet, used)
    if hints.layout != "table" and sheet.columns[used[len(used) // 2]].dtype.kind != "U":
        for each in (block, one_hot_label(sheet, used[::-1])):
            if each and picture_shape(len(used) - len(each.columns)):
                return each
        if picture_shape(len(used)) and "U" not in (
            sheet.columns[used[0]].dtype.kind,
            sheet.columns[used[-1]].dtype.kind,
        ):
            return None
        if picture_shape(len(used) - 1):
            return label_at(sheet, _beside_pixels(sheet, used))

    last = block or label_at(sheet, used[-1])
    inputs = [index for index in used if index not in last.columns]
    if last.name.casefold() in LIKELY_NAMES and used[-1] == len(sheet.names) - 1:
        return last
    rivals = _rivals(sheet, inputs, last, hints)
    if last.name.casefold() in LIKELY_NAMES and not rivals:
        return last
    # A table that ends with a name, or with a column full of gaps, does not keep its label last.
    ends_otherwise = used[-1] != len(sheet.names) - 1 or gaps_in(last.values).mean() > MOST_GAPS
    if inputs and (rivals or ends_otherwise):
        others = [index for index in inputs if _has_few_classes(sheet.columns[index])]
        candidates: list[int | Label] = [*rivals, last, inputs[0], *others]
        raise _question(sheet, candidates, "More than one column could hold the labels")
    return last


def _rivals(sheet: Sheet, inputs: list[int], last: Label, hints: Hints) -> list[int]:
    """The columns that could as well be meant as the last."""
    names = {index: sheet.names[index].casefold() for index in inputs}
    rivals = [index for index in inputs if names[index] in LIKELY_NAMES]
    if len(distinct_values(last.values)) > 2 and not LIKELY_ENDING.fullmatch(last.name.casefold()):
        rivals += [index for index in inputs if LIKELY_ENDING.fullmatch(names[index])]
    if len(last.columns) > 1 and sheet.has_header:  # pandas.get_dummies puts one-hot inputs behind the label.
        rivals += [index for index in inputs if len(distinct_values(sheet.columns[index])) == 2]
    if inputs and hints.target != "number" and _first_rivals_last(sheet, inputs, last):
        rivals.append(inputs[0])
    return rivals


def _has_few_classes(column: Array) -> bool:
    return is_classes(column) and 1 < len(distinct_values(column)) <= FEW_CLASSES


def _first_rivals_last(sheet: Sheet, inputs: list[int], last: Label) -> bool:
    """Many tables keep their label first."""
    first, name = sheet.columns[inputs[0]], sheet.names[inputs[0]].casefold()
    is_words = first.dtype.kind == "U"
    if len(first) < 6 or not (is_words or _has_few_classes(first)):
        return False
    if name in FIRST_NAMES or not is_classes(last.values):
        return name not in INPUT_NAMES or is_words
    if is_words and sheet.has_header:  # An ordinary input, unless the last column looks more like a count.
        return last.values.dtype.kind != "U" and not _has_few_classes(last.values)
    if is_words:  # Words that the next column has too, and the last has not, are those of inputs.
        words, beside = set(first.tolist()), inputs[1:2]
        return words == set(last.values.tolist()) or not any(words == set(sheet.columns[at].tolist()) for at in beside)
    if name in INPUT_NAMES or len(distinct_values(first)) > len(distinct_values(last.values)):
        return False
    if last.values.dtype.kind == "U" and all(sheet.columns[index].dtype.kind != "U" for index in inputs):
        return sheet.has_header  # Without names to go by, the only column of words is the label.
    return any(not is_classes(sheet.columns[index]) or sheet.columns[index].dtype.kind == "U" for index in inputs[1:])


def _question(sheet: Sheet, candidates: Sequence[int | Label], cause: str) -> NeedsCorrection:
    names = [each.name if isinstance(each, Label) else sheet.names[each] for each in candidates]
    return NeedsCorrection(cause, "label_column", list(dict.fromkeys(names))[:MOST_CANDIDATES])


def _beside_pixels(sheet: Sheet, used: list[int]) -> int:
    """The label is the end that is named unlike its neighbour, or else the end that is no corner pixel."""
    first, last = used[0], used[-1]
    odd = [
        end
        for end, beside in ((first, used[1]), (last, used[-2]))
        if stem(sheet.names[end]) != stem(sheet.names[beside])
    ]
    if len(odd) == 1:
        return odd[0]
    front, back = _likeness(sheet.columns[first]), _likeness(sheet.columns[last])
    if max(front, back) >= 2 * min(front, back):
        return first if front >= back else last
    raise _question(sheet, [first, last], "The first and the last column could both be the label")


def stem(name: str) -> str:
    return re.sub(r"\d+", "", name)


def _likeness(column: Array) -> float:
    """How much a column looks like labels: small whole numbers, seldom as blank as a corner pixel."""
    if column.dtype.kind == "U":
        return 10.0
    column = column[~gaps_in(column)]
    small = (column == np.round(column)).all() and column.max(initial=0) < 100
    return float(np.mean(column > 0)) if small and len(column) else 0.0
