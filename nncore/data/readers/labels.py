"""Whether a column holds classes or a number to predict. A missing label is "" or NaN."""

import numpy as np

from nncore.data.readers.cells import gaps_in
from nncore.data.readers.contents import Hints
from nncore.data.readers.numbers import is_whole, largest_in_columns
from nncore.engine.arrays import Array
from nncore.errors import InputError

MOST_NUMBERED_CLASSES = 20


def is_classes(labels: Array) -> bool:
    """Whether a column looks like classes rather than a measured number."""
    if labels.dtype.kind not in "iuf":
        return True
    known = labels[~gaps_in(labels)]
    return is_whole(known) and len(np.unique(known)) <= min(MOST_NUMBERED_CLASSES, max(2, len(known) // 2))


def as_words(column: Array) -> Array:
    """Numbers as the text that a person would write: 3, not 3.0."""
    if column.dtype.kind not in "iuf":
        return np.char.strip(column.astype(str))
    distinct, where = np.unique(column, return_inverse=True)
    return np.array(["" if np.isnan(number) else str(number + 0).removesuffix(".0") for number in distinct], str)[where]


def as_labels(labels: Array, hints: Hints, pictures: bool) -> Array:
    """Text for classes, floats for numbers."""
    if labels.dtype.kind not in "iuf":
        if hints.target == "number":
            raise InputError("The labels are text, so they cannot be a number to predict.")
        return one_spelling(as_words(labels), letters_keep_case=pictures)
    classes = is_classes(labels) or (pictures and is_whole(labels[~gaps_in(labels)]))
    if hints.target == "number" or (hints.target == "auto" and not classes):
        largest_in_columns(labels)
        return labels.astype(np.float64)
    return as_words(labels)


def one_spelling(words: Array, letters_keep_case: bool = False) -> Array:
    """Cat and cat are one word, spelt the commoner way. Of pictures, though, an A is not an a."""
    distinct, where, counts = np.unique(words, return_inverse=True, return_counts=True)
    keys = [word if letters_keep_case and len(word) == 1 else word.casefold() for word in distinct]
    spelling = {keys[index]: distinct[index] for index in np.argsort(counts, kind="stable")}
    return np.array([spelling[key] for key in keys], str)[where]


def spelt_as(labels: Array, classes: tuple[str, ...]) -> Array:
    """Each label as the class that it is, whatever its case and with or without a full stop; otherwise as it was."""

    def bare(name: str) -> str:
        return name.casefold().removesuffix(".")

    spelling = {bare(name): name for name in classes}
    distinct, where = np.unique(labels, return_inverse=True)
    spelt = [label if label in classes else spelling.get(bare(label), label) for label in distinct.tolist()]
    return np.array(spelt, str)[where]
