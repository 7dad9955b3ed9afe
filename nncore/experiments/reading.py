"""What a model makes of a drawing or a file, and how often it is right."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from nncore.data.dataset import natural_order
from nncore.data.own import labels_of, values_for
from nncore.data.readers import read_path
from nncore.data.readers.contents import Contents, Hints
from nncore.data.readers.drawings import plain_picture
from nncore.engine.arrays import CHUNK, Array
from nncore.errors import InputError
from nncore.experiments.model import Model
from nncore.files import PathLike
from nncore.ink.drawing import as_strokes

# A character is refused if no output reaches this. On the validation data that is about 2 % of real
# digits for the classic network.
DOUBT = 0.4

Source = PathLike | Contents | Image.Image | Sequence[Any]


@dataclass(frozen=True)
class Reading:
    label: str | None  # None for a blank. If not recognised, the nearest guess.
    confidence: float | None
    recognised: bool
    value: float | None = None  # Where the network predicts a number.
    inputs: Array = field(default_factory=lambda: np.empty((0, 0)), repr=False, compare=False)  # A row a character.
    outputs: Array = field(default_factory=lambda: np.empty((0, 0)), repr=False, compare=False)  # A column a class.

    def as_json(self) -> dict[str, Any]:
        confidence = self.confidence and round(self.confidence, 4)
        number = {} if self.value is None else {"value": self.value}
        return {"label": self.label, "confidence": confidence, "recognised": self.recognised} | number


def class_outputs(model: Model, inputs: Array) -> Array:
    """One column for each class, also where one output stands for two."""
    with np.errstate(all="ignore"):
        parts = [model.network.outputs(inputs[start : start + CHUNK]) for start in range(0, max(len(inputs), 1), CHUNK)]
    outputs = np.nan_to_num(np.concatenate(parts))
    return np.column_stack([1 - outputs, outputs]) if outputs.shape[1] < len(model.classes) else outputs


def read_values(model: Model, values: Array, counts: Sequence[int]) -> list[Reading]:
    """`values` has a row for each character, and `counts` says how many of them each drawing has."""
    inputs = model.transform.inputs(values)
    outputs, readings = class_outputs(model, inputs), []
    for end, count in zip(np.cumsum(counts).tolist(), counts, strict=True):
        seen, said = inputs[end - count : end], outputs[end - count : end]
        if not count:
            readings.append(Reading(None, 0.0, False))
        elif model.classes:
            names = [model.classes[index] for index in said.argmax(axis=1)]
            confidence = min(max(float(said.max(axis=1).min()), 0), 1)
            label = ("" if max(map(len, names)) == 1 else " ").join(names)
            readings.append(Reading(label, confidence, confidence >= DOUBT, None, seen, said))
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
    return read_path(source, hints_for(model, Hints(**hints)))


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


def evaluate(model: Model, source: Source, **hints: Any) -> dict[str, Any]:
    """Accuracy counts the best guess, recognised or not. `confusion` maps true label -> answer -> count."""
    contents = _contents(model, source, hints)
    labels, readings = labels_of(contents).tolist(), predict(model, contents)
    result: dict[str, Any] = {"name": contents.name, "examples": len(labels)}
    if isinstance(labels[0], str) != bool(model.classes):
        raise InputError(f"{contents.name} and the network differ on whether the labels are classes or numbers.")
    if not model.classes:
        errors = np.array([reading.value for reading in readings]) - labels
        return result | {"root_mean_square_error": float(np.sqrt(np.mean(errors**2)))}
    pairs = Counter(zip(labels, (reading.label or "blank" for reading in readings), strict=True))
    confusion: dict[str, dict[str, int]] = {}
    for truth, answer in sorted(pairs, key=lambda pair: [natural_order(name) for name in pair]):
        confusion.setdefault(truth, {})[answer] = pairs[truth, answer]
    return result | {
        "accuracy": sum(row.get(truth, 0) for truth, row in confusion.items()) / len(labels),
        "recognised": sum(reading.recognised for reading in readings) / len(labels),
        "by_class": {truth: row.get(truth, 0) / sum(row.values()) for truth, row in confusion.items()},
        "confusion": confusion,
    }


def evidence(model: Model, inputs: Array) -> Array:
    """For each pixel of one character: how much the answer's z falls if that pixel's ink is wiped away."""
    inked = np.flatnonzero(inputs > model.transform.offset + 0.02)[:CHUNK]
    wiped = np.tile(inputs, (len(inked) + 1, 1))
    wiped[np.arange(len(inked)), inked] = model.transform.offset
    with np.errstate(all="ignore"):
        _, z = model.network.forward(wiped)
        answer = z[:, z[-1].argmax()] if z.shape[1] > 1 else z[:, 0] * np.sign(z[-1, 0])
        result = np.zeros(len(inputs))
        result[inked] = answer[-1] - answer[:-1]
    return np.nan_to_num(result)
