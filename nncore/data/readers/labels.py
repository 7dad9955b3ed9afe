"""Whether a column holds classes or a number to predict."""

import numpy as np

from nncore.data.readers.contents import Hints
from nncore.data.readers.numbers import is_whole, largest_in_columns
from nncore.engine.arrays import Array
from nncore.errors import InputError


def is_classes(labels: Array) -> bool:
    """Whether a column looks like classes rather than a measured number."""
    if labels.dtype.kind not in "iuf":
        return True
    distinct = len(np.unique(labels))
    return is_whole(labels) and distinct <= min(20, max(2, len(labels) // 2))


def as_labels(labels: Array, hints: Hints, pictures: bool) -> Array:
    """Text for classes, floats for numbers."""
    if labels.dtype.kind not in "iuf":
        if hints.target == "number":
            raise InputError("The labels are text, so they cannot be a number to predict.")
        return _one_spelling(np.char.strip(labels.astype(str)))
    classes = is_classes(labels) or (pictures and is_whole(labels))
    if hints.target == "number" or (hints.target == "auto" and not classes):
        largest_in_columns(labels)
        return labels.astype(np.float64)
    whole = is_whole(labels) and largest_in_columns(labels) < 2**53
    return (labels.astype(np.int64) if whole else labels).astype(str)


def _one_spelling(labels: Array) -> Array:
    """Cat and cat are one class, spelt the commoner way. Single letters keep their case: A is not a."""
    distinct, where, counts = np.unique(labels, return_inverse=True, return_counts=True)
    keys = [name.casefold() if len(name) > 1 else name for name in distinct]
    spelling = {keys[index]: distinct[index] for index in np.argsort(counts, kind="stable")}
    return np.array([spelling[key] for key in keys])[where]
