"""A digit network that someone trained with their own code.

Its file does not say how the pixels ran, how they were scaled, what the activation was, or which output is the
digit 0. There are few usual answers, so each is tried on MNIST.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from nncore import limits
from nncore.data.dataset import DIGITS
from nncore.data.readers.arrays import Arrays, listed
from nncore.data.readers.pixels import picture_shape
from nncore.data.targets import one_hot
from nncore.data.yardstick import known_digits
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.arrays import Array
from nncore.engine.heads import HEADS
from nncore.engine.network import Layer
from nncore.errors import InputError
from nncore.ink.transform import NG, RASHID, Transform, resample
from nncore.models.formats.header import Description, assemble_model
from nncore.models.formats.layers import Stack, stacks_in, weight_names
from nncore.models.formats.mat import transposed
from nncore.models.model import Model
from nncore.recipes.presets import PRESETS

READS_DIGITS = 0.5  # An accuracy that chance, or a wrong order of pixels or outputs, does not reach.
# A less usual reading must beat a more usual one by more than luck would. Luck does more for a weak network.
LEAST_LEAD = 0.005  # In accuracy.
LEAD_IN_ERRORS = 0.15  # As a share of the errors that the best reading still makes.
HEAD_LEAD = 0.1  # And an output other than the sigmoid must be this much nearer the truth, in squared error.
UNFRAMED = ((8, 8), (16, 16))  # The public digits of these sizes fill their frame, without MNIST's margin of 4.


class Scale(NamedTuple):
    """inputs = pixels * gain + offset, for pixels from 0 to 255."""

    gain: float
    offset: float
    words: str


_MEAN, _SPREAD = 0.1307, 0.3081  # Of MNIST's pixels, as PyTorch's examples have them.
SCALES = {
    "0..1": Scale(NG.gain, 0.0, "from 0 to 1"),
    "0..255": Scale(1.0, 0.0, "from 0 to 255"),
    "-1..1": Scale(2 / 255, -1.0, "from -1 to 1"),
    "standard": Scale(1 / 255 / _SPREAD, -_MEAN / _SPREAD, "standardised"),
    "-0.5..0.5": Scale(1 / 255, -0.5, "from -0.5 to 0.5"),
    "0..16": Scale(16 / 255, 0.0, "from 0 to 16"),  # Of the public 8×8 digits, and tried only at that size.
    "0.01..1": Scale(RASHID.gain, RASHID.offset, "from 0.01 to 1"),
}
CHOICES = {
    "layout": ("rows", "columns"),
    "zero": ("first", "last"),
    "scale": tuple(SCALES),
    "activation": tuple(ACTIVATIONS),
}
_USUAL_ACTIVATIONS = ("sigmoid", "relu", "tanh")


@dataclass(frozen=True)
class Conventions:
    """How a network was meant to be used. Whatever is "auto" is measured."""

    layout: str = "auto"  # Pixels by rows or by columns.
    zero: str = "auto"  # Whether the first output is the digit 0, or the last.
    scale: str = "auto"
    activation: str = "auto"

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(self)):
            if (value := getattr(self, name)) not in ("auto", *CHOICES[name]):
                raise InputError(f"{name} must be one of {', '.join(CHOICES[name])}, not {str(value)[:40]!r}.")


class _Trial(NamedTuple):
    stack: Stack
    conventions: Conventions
    z: Array  # The last layer's weighted sums for the known digits, (digits, 10), with the digit 0 first.
    accuracy: float


def from_students(arrays: Arrays, given: Conventions) -> Model:
    """The network, read in the way that MNIST favours, with notes that say how."""
    stacks = stacks_in(arrays)
    if not stacks:
        raise InputError(_why_no_network(arrays))
    limits.WEIGHTS.check(sum(layer.weights.size for layer in stacks[0].layers))
    if not all(np.isfinite(part).all() for layer in stacks[0].layers for part in layer):
        raise InputError("Some of its weights are not finite numbers.")
    with np.errstate(all="ignore"):
        chosen = _winner([trial for stack in stacks for trial in _trials(stack, given)])
        reads_digits = chosen.accuracy >= READS_DIGITS
        output = "cross-entropy" if chosen.stack.is_course and not reads_digits else _output(chosen.z)
    if not reads_digits and not chosen.stack.is_named and given == Conventions():
        raise InputError(_why_no_network(arrays))
    notes = [_account(chosen, output)]
    if not reads_digits:
        notes.append("That is under half, so this reading is a guess; the network may be for other pictures.")
    if _shape(chosen.stack) in UNFRAMED:
        notes.append("It is taken to read digits that fill their frame. Drawings get a margin, so it may misread them.")
    if unused := [name for name in arrays if name not in chosen.stack.names]:
        notes.append(f"Left out {listed(unused)}.")
    return replace(_model(chosen, output), notes=tuple(notes))


def _why_no_network(arrays: Arrays) -> str:
    if names := weight_names(arrays):
        shapes = listed(f"{name} ({'×'.join(map(str, arrays[name].shape))})" for name in names)
        return f"Its weights are not those of a plain digit network, with square pictures in and ten outputs: {shapes}."
    return f"It holds no network's weights, such as W1 and b1 or Theta1, only: {listed(arrays) or 'nothing'}."


def _shape(stack: Stack) -> tuple[int, ...]:
    shape = picture_shape(stack.layers[0].weights.shape[1])
    assert shape
    return shape


def _trials(stack: Stack, given: Conventions) -> Iterator[_Trial]:
    """The most usual first."""

    def tried(name: str, usual: tuple[str, ...]) -> tuple[str, ...]:
        return usual if getattr(given, name) == "auto" else (getattr(given, name),)

    layouts = tried("layout", ("columns", "rows") if stack.is_course else ("rows", "columns"))
    zeros = tried("zero", ("last", "first") if stack.is_course else ("first", "last"))
    scales = tried("scale", tuple(name for name in SCALES if name != "0..16" or _shape(stack) == (8, 8)))
    pictures, labels = known_digits()
    pictures = resample(pictures[:, 4:24, 4:24] if _shape(stack) in UNFRAMED else pictures, _shape(stack))
    first, *rest = stack.layers
    for layout in layouts:
        pixels = (pictures.swapaxes(1, 2) if layout == "columns" else pictures).reshape(len(pictures), -1)
        sums = pixels @ first.weights.T  # The slow step, which every scale can share.
        for scale, activation in product(scales, tried("activation", _USUAL_ACTIVATIONS)):
            gain, offset, _ = SCALES[scale]
            z = gain * sums + offset * first.weights.sum(axis=1) + first.biases
            for layer in rest:
                z = ACTIVATIONS[activation].function(z) @ layer.weights.T + layer.biases
            for zero in zeros:
                in_order = np.roll(z, 1, axis=1) if zero == "last" else z
                accuracy = float(np.mean(in_order.argmax(axis=1) == labels))
                yield _Trial(stack, Conventions(layout, zero, scale, activation), in_order, accuracy)


def _winner(trials: list[_Trial]) -> _Trial:
    """The most usual reading that is about as good as the best. Among unusual scales, none is favoured."""
    best = max(trials, key=lambda trial: trial.accuracy)
    near_enough = best.accuracy - max(LEAST_LEAD, LEAD_IN_ERRORS * (1 - best.accuracy))
    scales = (trials[0].conventions.scale, best.conventions.scale)
    return next(trial for trial in trials if trial.accuracy >= near_enough and trial.conventions.scale in scales)


def _output(z: Array) -> str:
    """It changes no answer, only how sure the network seems."""
    truth = one_hot(known_digits()[1], len(DIGITS))
    errors = {
        name: ((HEADS[name].output(z) - truth) ** 2).sum(axis=1).mean() + (0 if name == "cross-entropy" else HEAD_LEAD)
        for name in ("cross-entropy", "softmax", "linear")
    }
    return min(errors, key=errors.__getitem__)


def _model(trial: _Trial, output: str) -> Model:
    layers, conventions, shape = list(trial.stack.layers), trial.conventions, _shape(trial.stack)
    if conventions.layout == "columns":
        layers[0] = Layer(transposed(layers[0].weights, shape), layers[0].biases)
    if conventions.zero == "last":
        layers[-1] = Layer(*(np.roll(part, 1, axis=0) for part in layers[-1]))
    hidden = [len(layer.weights) for layer in layers[:-1]]
    recipe = PRESETS["ng"].recipe.but(hidden=hidden, activation=conventions.activation, output=output)
    gain, offset, _ = SCALES[conventions.scale]
    return assemble_model(Description(recipe, DIGITS, Transform("mnist", shape, gain, offset)), [*layers])


def _account(trial: _Trial, output: str) -> str:
    stack, conventions = trial.stack, trial.conventions
    found = [
        stack.remark,
        f"pixels by {conventions.layout}, {SCALES[conventions.scale].words}",
        f"{conventions.activation} neurons" if len(stack.layers) > 1 else "",
        f"{'sigmoid' if output == 'cross-entropy' else output} outputs with the digit 0 {conventions.zero}",
    ]
    return (
        f"Read {listed(stack.names)} as: {'; '.join(filter(None, found))}. "
        f"That gets {trial.accuracy:.0%} of {len(trial.z):,} MNIST digits right."
    )
