"""What a model makes of a drawing or a file, and how often it is right."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from PIL import Image

from nncore.arguments import checked
from nncore.data.dataset import Dataset
from nncore.data.examples import CHUNK
from nncore.data.notes import tell
from nncore.data.own import notes_on, values_for
from nncore.data.readers import Data, read_data
from nncore.data.readers.contents import Contents, Hints, Target, hints_from
from nncore.data.readers.drawings import plain_picture
from nncore.data.targets import per_class
from nncore.display import notebook
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.ink.character import Box, Character
from nncore.ink.drawing import as_strokes, characters_of
from nncore.ink.transform import Transform
from nncore.lists import SliceableList
from nncore.models.formats import AnyModel, as_model
from nncore.models.model import Model

# A character is refused if no output reaches this. On the validation data that is about 2 % of real
# digits for the classic network.
REFUSAL_THRESHOLD = 0.4
# Digits that touch have more strokes side by side than most single ones, and a network is seldom sure of them.
# So the threshold rises between these numbers of crossings, up to this.
CROWDED, CROWDED_THRESHOLD = (1.6, 1.8), 0.9
LONGEST_POINT = 7  # Numbers. The smallest picture is 8 pixels wide.

Source = Data | Contents | Image.Image


@dataclass(frozen=True)
class Reading:
    """A model's answer to one example. A drawing may hold several characters."""

    label: str | None  # None for a blank. If not recognised, the nearest guess. A space parts lines.
    confidence: float | None
    recognised: bool
    value: float | None = None  # Where the network predicts a number.
    inputs: Array = field(default_factory=lambda: np.empty((0, 0)), repr=False, compare=False)  # (characters, features)
    outputs: Array = field(default_factory=lambda: np.empty((0, 0)), repr=False, compare=False)  # (characters, classes)
    boxes: tuple[Box, ...] = field(default=(), repr=False, compare=False)  # Where each character was found, if sought.
    crowded: bool = False  # Refused only because a character may be two digits that touch.
    transform: Transform | None = field(default=None, repr=False, compare=False)  # How to picture the inputs.

    def __repr__(self) -> str:
        if self.confidence is None or self.label is None:
            return f"<Reading: {self.label or 'blank'}>"
        refusal = "" if self.recognised else ", not recognised"
        return f"<Reading: {self.label!r}, confidence {self.confidence:.1%}{refusal}>"

    def _repr_html_(self) -> str:
        """What the network saw of each character."""
        if not self.transform or self.transform.kind == "table":
            return notebook.output(self)
        seen = self.inputs[: notebook.MOST_ROWS]
        return notebook.output(self, notebook.examples(seen, [""] * len(seen), self.transform))

    def as_json(self) -> dict[str, Any]:
        """What `digitlab predict --json` prints."""
        confidence = None if self.confidence is None else round(self.confidence, 4)
        number = {} if self.value is None else {"value": self.value}
        return {"label": self.label, "confidence": confidence, "recognised": self.recognised} | number


class Readings(SliceableList[Reading]):
    """A list with a reading for each example."""

    def __repr__(self) -> str:
        labels = ", ".join(repr(reading.label) for reading in self[: notebook.MOST_PICTURES])
        return f"<Readings of {len(self):,}: {labels}{', …' if len(self) > notebook.MOST_PICTURES else ''}>"

    def _repr_html_(self) -> str:
        if len(self) == 1:
            return self[0]._repr_html_()
        first = self[: notebook.MOST_PICTURES]
        transform = first[0].transform if first else None
        if not transform or transform.kind == "table" or any(len(reading.inputs) != 1 for reading in first):
            return notebook.output(self, notebook.table([reading.as_json() for reading in first], len(self)))
        captions = [f"{reading.label}{'' if reading.recognised else '?'}" for reading in first]
        return notebook.output(self, notebook.examples((reading.inputs[0] for reading in first), captions, transform))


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
            confidence = min(max(float(said.max(axis=1).min()), 0), 1)
            label = _label(model, said, [0] * count)
            recognised = confidence >= REFUSAL_THRESHOLD
            readings.append(Reading(label, confidence, recognised, None, seen, said, transform=model.transform))
        else:
            low, high = model.transform.target
            value = low + float(said[0, 0]) * (high - low)
            readings.append(Reading(f"{value:.6g}", None, True, value, seen, said, transform=model.transform))
    return readings


def read_characters(model: Model, characters: Sequence[Character], values: Array | None = None) -> Reading:
    """The answer to one drawing, with its lines and boxes. Pass the glyphs' `values` if they are already known."""
    if values is None:
        values = model.transform.of_glyphs([character.glyph for character in characters])
    [reading] = read_values(model, values, [len(characters)])
    if characters and model.classes:
        reading = replace(reading, label=_label(model, reading.outputs, [character.line for character in characters]))
    if reading.recognised and model.reads_digits and _may_be_touching(characters, reading.outputs):
        reading = replace(reading, recognised=False, crowded=True)
    return replace(reading, boxes=tuple(character.box for character in characters))


def _may_be_touching(characters: Sequence[Character], outputs: Array) -> bool:
    crossings = [character.crossings for character in characters]
    thresholds = np.interp(crossings, CROWDED, (REFUSAL_THRESHOLD, CROWDED_THRESHOLD))
    return bool((outputs.max(axis=1) < thresholds).any())


def _label(model: Model, outputs: Array, lines: Sequence[int]) -> str:
    """Such as "123 456", for two lines. Names longer than one character each get a space too."""
    names = [model.classes[index] for index in outputs.argmax(axis=1)]
    if max(map(len, names)) > 1:
        return " ".join(names)
    by_line = groupby(zip(lines, names, strict=True), key=lambda pair: pair[0])
    return " ".join("".join(name for _, name in line) for _, line in by_line)


def contents_for(model: Model, source: Source, hints: dict[str, Any]) -> Contents:
    if isinstance(source, Contents):
        return source
    corrections = hints_for(model, hints_from(hints))
    if isinstance(source, Dataset):
        raise InputError(
            "A Dataset is prepared for training; give the file, DataFrame or arrays that it was made from."
        )
    if isinstance(source, Image.Image):
        return Contents(drawings=[partial(plain_picture, source)], name="The picture")
    if isinstance(source, np.ndarray) and source.ndim == 3 and source.shape[2] == 2 and model.transform.reads_ink:
        source = list(source)  # Strokes of equal length, as (strokes, points, 2).
    if isinstance(source, list | tuple) and _are_strokes(source, model):
        return Contents(drawings=[partial(as_strokes, source)], name="The drawing")
    return read_data(source, corrections, model.transform)


def _are_strokes(items: Sequence[Any], model: Model) -> bool:
    """Whether each item is a list of points. A point may have a time and a pressure too; a row of pixels is longer."""

    def is_list(value: Any) -> bool:
        return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)

    def is_stroke(item: Any) -> bool:
        return is_list(item) and (not len(item) or (is_list(item[0]) and len(item[0]) <= LONGEST_POINT))

    if model.transform.kind == "table" and (not items or isinstance(items, tuple)):  # (X, y), with y one-hot.
        return False
    return all(map(is_stroke, items))


def hints_for(model: Model, hints: Hints) -> Hints:
    """A network for tables settles what would otherwise be guessed from the file."""
    if model.transform.kind != "table":
        return hints
    target: Target = "classes" if model.classes else "number"
    return replace(hints, layout="table", target=target, network=model.transform, classes=model.classes)


@checked
def predict(model: AnyModel, source: Source, **hints: Any) -> Readings:
    """Reads each example of a file, a DataFrame or an array; or one row, picture or list of strokes."""
    model = as_model(model)
    contents = contents_for(model, source, hints)
    if contents is not source:
        tell(contents.name, notes_on(contents, with_label=False))
    if contents.values is None and model.transform.reads_ink:
        return Readings(
            read_characters(model, characters_of(drawing(), model.transform.reads_whole))
            for drawing in contents.drawings
        )
    return Readings(read_values(model, *values_for(contents, model.transform)))
