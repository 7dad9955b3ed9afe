"""What a model makes of a drawing or a file, and how often it is right."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NotRequired, TypedDict

import numpy as np
from PIL import Image

from nncore.data.dataset import natural_order
from nncore.data.examples import CHUNK
from nncore.data.own import labels_of, values_for
from nncore.data.readers import read_path
from nncore.data.readers.contents import Contents, Hints, hints_from
from nncore.data.readers.drawings import plain_picture
from nncore.data.targets import per_class
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.files import PathLike
from nncore.ink.drawing import as_strokes
from nncore.models.model import Model

# A character is refused if no output reaches this. On the validation data that is about 2 % of real
# digits for the classic network.
REFUSAL_THRESHOLD = 0.4

Source = PathLike | Contents | Image.Image | Sequence[Any]


@dataclass(frozen=True)
class Reading:
    """A model's answer to one example. A drawing may hold several characters."""

    label: str | None  # None for a blank. If not recognised, the nearest guess.
    confidence: float | None
    recognised: bool
    value: float | None = None  # Where the network predicts a number.
    inputs: Array = field(default_factory=lambda: np.empty((0, 0)), repr=False, compare=False)  # (characters, features)
    outputs: Array = field(default_factory=lambda: np.empty((0, 0)), repr=False, compare=False)  # (characters, classes)

    def as_json(self) -> dict[str, Any]:
        """What `digitlab predict --json` prints."""
        confidence = None if self.confidence is None else round(self.confidence, 4)
        number = {} if self.value is None else {"value": self.value}
        return {"label": self.label, "confidence": confidence, "recognised": self.recognised} | number


def class_outputs(model: Model, inputs: Array) -> Array:
    """The answers, (examples, classes), to inputs (examples, features); for a number to predict, one column."""
    with np.errstate(all="ignore"):
        parts = [model.network.outputs(inputs[start : start + CHUNK]) for start in range(0, max(len(inputs), 1), CHUNK)]
    outputs = np.nan_to_num(np.concatenate(parts))
    return per_class(outputs) if model.classes else outputs


def read_values(model: Model, values: Array, counts: Sequence[int]) -> list[Reading]:
    """`values` has a row for each character, and `counts` says how many of them each drawing has."""
    inputs = model.transform.inputs(values)
    if not np.isfinite(inputs).all():
        row, column = np.argwhere(~np.isfinite(inputs))[0]
        name = model.transform.names[column]
        raise InputError(f"In example {row + 1}, {name} lies too far beyond what the network was trained on.")
    outputs, readings = class_outputs(model, inputs), []
    for end, count in zip(np.cumsum(counts).tolist(), counts, strict=True):
        seen, said = inputs[end - count : end], outputs[end - count : end]
        if not count:
            readings.append(Reading(None, 0.0, False))
        elif model.classes:
            names = [model.classes[index] for index in said.argmax(axis=1)]
            confidence = min(max(float(said.max(axis=1).min()), 0), 1)
            label = ("" if max(map(len, names)) == 1 else " ").join(names)
            readings.append(Reading(label, confidence, confidence >= REFUSAL_THRESHOLD, None, seen, said))
        else:
            low, high = model.transform.target
            value = low + float(said[0, 0]) * (high - low)
            readings.append(Reading(f"{value:.6g}", None, True, value, seen, said))
    return readings


def _contents(model: Model, source: Source, hints: dict[str, Any]) -> Contents:
    if isinstance(source, Contents):
        return source
    if isinstance(source, Image.Image):
        return Contents(drawings=[partial(plain_picture, source)], name="The picture")
    if isinstance(source, Sequence) and not isinstance(source, str):
        return Contents(drawings=[partial(as_strokes, source)], name="The drawing")
    return read_path(source, hints_for(model, hints_from(hints)))


def hints_for(model: Model, hints: Hints) -> Hints:
    """A network for tables settles what would otherwise be guessed from the file."""
    if model.transform.kind != "table":
        return hints
    return replace(
        hints, layout="table", columns=model.transform.names, target="classes" if model.classes else "number"
    )


def predict(model: Model, source: Source, **hints: Any) -> list[Reading]:
    """Reads each example of a file, or one Pillow picture, or one list of strokes."""
    return read_values(model, *values_for(_contents(model, source, hints), model.transform))


class Evaluation(TypedDict):
    """A model's score on a labelled file. Accuracy counts the best guess, whether or not it was recognised."""

    name: str
    examples: int
    accuracy: NotRequired[float]
    recognised: NotRequired[float]
    by_class: NotRequired[dict[str, float]]
    confusion: NotRequired[dict[str, dict[str, int]]]  # True label -> answer -> count.
    root_mean_square_error: NotRequired[float]  # In place of the four above, for a number to predict.


def evaluate(model: Model, source: Source, **hints: Any) -> Evaluation:
    """Scores the model on every example of a labelled file."""
    contents = _contents(model, source, hints)
    labels, readings = labels_of(contents).tolist(), predict(model, contents)
    if isinstance(labels[0], str) != bool(model.classes):
        raise InputError(f"{contents.name} and the network differ on whether the labels are classes or numbers.")
    if not model.classes:
        errors = np.array([reading.value for reading in readings]) - labels
        error = float(np.hypot.reduce(errors / math.sqrt(len(errors))))  # Unlike a sum of squares, it cannot overflow.
        return Evaluation(name=contents.name, examples=len(labels), root_mean_square_error=abs(error))
    pairs = Counter(zip(labels, (reading.label or "blank" for reading in readings), strict=True))
    confusion: dict[str, dict[str, int]] = {}
    for truth, answer in sorted(pairs, key=lambda pair: [natural_order(name) for name in pair]):
        confusion.setdefault(truth, {})[answer] = pairs[truth, answer]
    return Evaluation(
        name=contents.name,
        examples=len(labels),
        accuracy=sum(row.get(truth, 0) for truth, row in confusion.items()) / len(labels),
        recognised=sum(reading.recognised for reading in readings) / len(labels),
        by_class={truth: row.get(truth, 0) / sum(row.values()) for truth, row in confusion.items()},
        confusion=confusion,
    )
