"""Looking inside a model: where it errs, and how its layers fare."""

from typing import NamedTuple

import numpy as np

from nncore.data.examples import Examples
from nncore.data.targets import best_class, has_class
from nncore.engine.arrays import Array
from nncore.engine.backprop import backward
from nncore.models.model import Model
from nncore.models.prediction import class_outputs

FLAT = 0.005  # A unit whose slope is less than this passes almost no gradient back.
HEALTH_SAMPLE = 500


def distinct_units(model: Model) -> int:
    """How many of the first layer's units have different weights."""
    return len({row.tobytes() for row in model.network.layers[0].weights})


class Answers(NamedTuple):
    """A model's answers to those examples that have a class."""

    inputs: Array  # (examples, features)
    truth: Array  # (examples,), the index of each one's class.
    said: Array  # The index of the class that the model gave.
    confidence: Array  # That class's output.

    def confusion(self, classes: int) -> Array:
        """Counts, (true class, answer)."""
        return np.bincount(self.truth * classes + self.said, minlength=classes**2).reshape(classes, classes)

    def most_confident(self, chosen: Array, count: int) -> Array:
        """The indices of up to `count` of the examples for which `chosen` is true."""
        rows = np.flatnonzero(chosen)
        return rows[np.argsort(-self.confidence[rows], kind="stable")[:count]]


def answers(model: Model, examples: Examples) -> Answers:
    """Asks the model about each of the examples."""
    inputs, targets = examples[has_class(examples.targets[examples.rows])].arrays()
    outputs = class_outputs(model, inputs)
    return Answers(inputs, best_class(targets), outputs.argmax(axis=1), outputs.max(axis=1))


class LayerHealth(NamedTuple):
    gradient: float  # Root mean square of the slopes of its weights.
    stuck: float | None  # Share of its units that pass almost no gradient back: saturated, or dead.


@np.errstate(all="ignore")
def layer_health(model: Model, examples: Examples) -> list[LayerHealth]:
    """For each layer, from the inputs on."""
    network, (inputs, targets) = model.network, examples[:HEALTH_SAMPLE].arrays()
    activities = network.forward(inputs)
    gradient = network.architecture.split(backward(network, activities, targets).astype(float))
    stuck = []
    for hidden in activities[:-1]:
        flat = np.abs(network.architecture.activation.slope(hidden.z, hidden.a)) < FLAT
        stuck.append(float(np.mean(flat.mean(axis=0) > 0.98)))
    sizes = [float(np.sqrt(np.mean(layer.weights**2))) for layer in gradient]
    return [LayerHealth(*pair) for pair in zip(sizes, [*stuck, None], strict=True)]
