"""What a model makes of a drawing or a file, and how often it is right."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from PIL import Image

from nncore.data.examples import CHUNK
from nncore.data.notes import tell
from nncore.data.own import notes_on, values_for
from nncore.data.readers import read_path
from nncore.data.readers.contents import Contents, Hints, Target, hints_from
from nncore.data.readers.drawings import plain_picture
from nncore.data.targets import per_class
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.files import PathLike
from nncore.ink.character import Box, Character
from nncore.ink.drawing import as_strokes, characters_of
from nncore.models.model import Model

# A character is refused if no output reaches this. On the validation data that is about 2 % of real
# digits for the classic network.
REFUSAL_THRESHOLD = 0.4
# Digits that touch have more strokes side by side than most single ones, and a network is seldom sure of them.
# So the threshold rises between these numbers of crossings, up to this.
CROWDED, CROWDED_THRESHOLD = (1.6, 1.8), 0.9

Source = PathLike | Contents | Image.Image | Sequence[Any]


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
            confidence = min(max(float(said.max(axis=1).min()), 0), 1)
            label = _label(model, said, [0] * count)
            readings.append(Reading(label, confidence, confidence >= REFUSAL_THRESHOLD, None, seen, said))
        else:
            low, high = model.transform.target
            value = low + float(said[0, 0]) * (high - low)
            readings.append(Reading(f"{value:.6g}", None, True, value, seen, said))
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
    if isinstance(source, Image.Image):
        return Contents(drawings=[partial(plain_picture, source)], name="The picture")
    if isinstance(source, Sequence) and not isinstance(source, str):
        return Contents(drawings=[partial(as_strokes, source)], name="The drawing")
    return read_path(source, hints_for(model, hints_from(hints)))


def hints_for(model: Model, hints: Hints) -> Hints:
    """A network for tables settles what would otherwise be guessed from the file."""
    if model.transform.kind != "table":
        return hints
    target: Target = "classes" if model.classes else "number"
    return replace(hints, layout="table", target=target, network=model.transform, classes=model.classes)


def predict(model: Model, source: Source, **hints: Any) -> list[Reading]:
    """Reads each example of a file, or one Pillow picture, or one list of strokes."""
    contents = contents_for(model, source, hints)
    if contents is not source:
        tell(contents.name, notes_on(contents, with_label=False))
    if contents.values is None and model.transform.reads_ink:
        return [
            read_characters(model, characters_of(drawing(), model.transform.reads_whole))
            for drawing in contents.drawings
        ]
    return read_values(model, *values_for(contents, model.transform))
