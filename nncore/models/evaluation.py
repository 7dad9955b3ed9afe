"""How often a model is right about a labelled file."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Any, NotRequired, TypedDict

import numpy as np

from nncore.arguments import checked
from nncore.data.dataset import natural_order
from nncore.data.notes import tell
from nncore.data.own import labelled, notes_on
from nncore.data.readers.cells import gaps_in
from nncore.data.readers.contents import Contents
from nncore.data.readers.labels import spelt_as
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.models.formats import AnyModel, as_model
from nncore.models.model import Model
from nncore.models.prediction import Reading, Source, contents_for, predict


class Evaluation(TypedDict):
    """A model's score on a labelled file. Accuracy counts the best guess, whether or not it was recognised."""

    name: str
    examples: int
    accuracy: NotRequired[float]
    recognised: NotRequired[float]
    by_class: NotRequired[dict[str, float]]
    confusion: NotRequired[dict[str, dict[str, int]]]  # True label -> answer -> count.
    root_mean_square_error: NotRequired[float]  # In place of the four above, for a number to predict.


@checked
def evaluate(model: AnyModel, source: Source, **hints: Any) -> Evaluation:
    """Scores the model on every example that has a label: of a file, a DataFrame or `(X, y)`."""
    model = as_model(model)
    contents, given = labelled(contents_for(model, source, hints))
    if not isinstance(source, Contents):
        tell(contents.name, notes_on(contents))
    return _scores(model, contents.name, _labels_for(model, contents.name, given), predict(model, contents))


def evaluate_readings(model: Model, contents: Contents, readings: Sequence[Reading]) -> Evaluation | None:
    """The same, for a file that has been read already. None if it has no labels."""
    if contents.labels is None or (gaps := gaps_in(contents.labels)).all():
        return None
    labels = _labels_for(model, contents.name, contents.labels[~gaps])
    return _scores(model, contents.name, labels, list(compress(readings, ~gaps)))


def _labels_for(model: Model, name: str, given: Array) -> list[Any]:
    if (given.dtype.kind == "U") != bool(model.classes):
        raise InputError(f"{name} and the network differ on whether the labels are classes or numbers.")
    return (spelt_as(given, model.classes) if model.classes else given).tolist()


def _scores(model: Model, name: str, labels: list[Any], readings: Sequence[Reading]) -> Evaluation:
    if not model.classes:
        errors = np.array([reading.value for reading in readings]) - labels
        error = float(np.hypot.reduce(errors / math.sqrt(len(errors))))  # Unlike a sum of squares, it cannot overflow.
        return Evaluation(name=name, examples=len(labels), root_mean_square_error=abs(error))
    pairs = Counter(zip(labels, (reading.label or "blank" for reading in readings), strict=True))
    confusion: dict[str, dict[str, int]] = {}
    for truth, answer in sorted(pairs, key=lambda pair: [natural_order(label) for label in pair]):
        confusion.setdefault(truth, {})[answer] = pairs[truth, answer]
    return Evaluation(
        name=name,
        examples=len(labels),
        accuracy=sum(row.get(truth, 0) for truth, row in confusion.items()) / len(labels),
        recognised=sum(reading.recognised for reading in readings) / len(labels),
        by_class={truth: row.get(truth, 0) / sum(row.values()) for truth, row in confusion.items()},
        confusion=confusion,
    )
