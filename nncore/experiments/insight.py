"""Looking inside a run: what its curves say, where it errs, and how its layers fare."""

from typing import NamedTuple

import numpy as np

from nncore.engine.arrays import Array, Examples
from nncore.engine.backprop import gradient_of
from nncore.engine.optimizers import SCIPY_METHODS
from nncore.engine.scoring import best_class, has_class
from nncore.experiments.model import Model
from nncore.experiments.reading import class_outputs
from nncore.experiments.run import Run

REMARKS = {
    "diverged": "Diverged: the cost blew up, so the run stopped and kept its last finite weights. "
    "Lower the learning rate or λ.",
    "symmetry": "All hidden units are still identical: equal weights get equal gradients. Start from random weights.",
    "rate-too-high": "The learning rate looks too high: the cost jumps about instead of settling.",
    "rate-too-low": "The learning rate looks too low: the cost was still falling slowly when the run ended.",
    "overfitting": "Overfitting: the network does much better on its training examples than on new ones. "
    "Try more data, more λ or early stopping.",
    "too-much-lambda": "Underfitting: λ holds the weights too small to fit even the training examples. Lower it.",
    "underfitting": "Underfitting: the network does poorly even on its training examples. "
    "Try more units or epochs, or with many layers, ReLU.",
}


def distinct_units(model: Model) -> int:
    return len(np.unique(model.network.layers[0].weights, axis=0))


def symptom(run: Run) -> str | None:
    """Which of REMARKS a run that has ended shows, if any. These are rules of thumb."""
    if run.outcome == "diverged":
        return "diverged"
    if run.outcome in (None, "stopped") or len(run.history) < 2:
        return None
    recipe, last = run.recipe, run.kept
    if recipe.initialisation == "zero" and recipe.hidden[:1] > (1,) and distinct_units(run.model) == 1:
        return "symmetry"
    points = [point for point in run.history if point.epoch.is_integer() and point.step <= last.step]
    costs = np.array([point.train_cost for point in points]) + 1e-12
    best_validation = min(point.validation_cost for point in points)
    poor = costs[-1] > 0.3 * costs[0] if last.train_accuracy is None else last.train_accuracy < 0.8
    has_rate = recipe.optimizer not in SCIPY_METHODS

    gap = 1 if last.train_accuracy is None else last.train_accuracy - (last.validation_accuracy or 0)
    if not poor and gap > 0.03 and last.validation_cost > max(1.1 * best_validation, 3 * last.train_cost, 1e-3):
        return "overfitting"
    if not poor and last.train_accuracy is not None and gap > 0.08:
        return "overfitting"
    if poor and last.penalty > 0.15 * last.train_cost:
        return "too-much-lambda"
    rises = np.diff(np.log(costs))[1:].clip(0)
    if has_rate and (
        costs[-1] > costs[0] or (len(rises) and rises.mean() > (0.02 if poor else 0.08) and costs[-1] > 0.01 * costs[0])
    ):
        return "rate-too-high"
    if poor and has_rate and len(costs) > 2 and not rises.any() and costs[-1] < 0.995 * costs[len(costs) // 2]:
        return "rate-too-low"
    return "underfitting" if poor else None


class Answers(NamedTuple):
    """A model's answers to those examples that have a class."""

    inputs: Array
    truth: Array
    said: Array
    confidence: Array

    def confusion(self, classes: int) -> Array:
        return np.bincount(self.truth * classes + self.said, minlength=classes**2).reshape(classes, classes)

    def most_confident(self, chosen: Array, count: int) -> Array:
        rows = np.flatnonzero(chosen)
        return rows[np.argsort(-self.confidence[rows], kind="stable")[:count]]


def answers(model: Model, examples: Examples) -> Answers:
    inputs, targets = examples[has_class(examples.targets[examples.rows])].arrays()
    outputs = class_outputs(model, inputs)
    return Answers(inputs, best_class(targets), outputs.argmax(axis=1), outputs.max(axis=1))


class LayerHealth(NamedTuple):
    gradient: float  # Root mean square of the slopes of its weights.
    stuck: float | None  # Share of its units that pass almost no gradient back: saturated, or dead.


def layer_health(model: Model, examples: Examples) -> list[LayerHealth]:
    network, (inputs, targets) = model.network, examples[:500].arrays()
    with np.errstate(all="ignore"):
        slopes = network.architecture.split(gradient_of(network, inputs, targets).astype(float))
        hidden = network.forward(inputs)[0][1:]
        stuck = [float(np.mean((network.architecture.activation.slope(a) < 0.01).mean(axis=0) > 0.98)) for a in hidden]
    sizes = [float(np.sqrt(np.mean(weights**2))) for weights, _ in slopes]
    return [LayerHealth(*pair) for pair in zip(sizes, [*stuck, None], strict=True)]
