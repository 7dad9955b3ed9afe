"""What the curves of a run say about its settings. These are rules of thumb."""

from collections.abc import Sequence

import numpy as np

from nncore.engine.arrays import Array
from nncore.models.inspection import distinct_units
from nncore.training.progress import Point
from nncore.training.run import Trained
from nncore.training.states import State
from nncore.training.sweep import Cell

POOR_ACCURACY = 0.8  # Of what the training labels allow.
POOR_COST = 0.3  # Of the first cost, where there is no accuracy.
SMALL_GAP, LARGE_GAP = 0.03, 0.08  # Between training and validation accuracy.
HEAVY_PENALTY = 0.15  # Of the training cost.
SMALL_JUMPS, LARGE_JUMPS = 0.02, 0.08  # The mean rise of the cost from one epoch to the next, as a share of it.

REMARKS = {
    State.DIVERGED: "Diverged: the cost blew up, so the run stopped and kept its last finite weights. "
    "Lower the learning rate or λ.",
    State.STALLED: "Stalled: no step along the gradient lowers the cost, because the gradient is wrong. "
    "The gradient check shows where.",
    "symmetry": "All hidden units are still identical: equal weights get equal gradients. Start from random weights.",
    "rate-too-high": "The learning rate looks too high: the cost jumps about instead of settling.",
    "rate-too-low": "The cost was still falling when the run ended. Train for longer, or raise the learning rate.",
    "overfitting": "Overfitting: the network does much better on its training examples than on new ones. "
    "Try more data, more λ or early stopping.",
    "too-much-lambda": "Underfitting: λ holds the weights too small to fit even the training examples. Lower it.",
    "underfitting": "Underfitting: the network does poorly even on its training examples. "
    "Try more units or epochs, or with many layers, ReLU.",
}


def symptom(run: Trained) -> str | None:
    """Which of REMARKS a run that has ended shows, if any."""
    if run.outcome in (State.DIVERGED, State.STALLED):
        return run.outcome
    if run.outcome not in (State.FINISHED, State.STOPPED_EARLY) or len(run.history) < 2:
        return None
    recipe, last = run.recipe, run.kept
    if recipe.initialisation == "zero" and recipe.hidden and recipe.hidden[0] > 1 and distinct_units(run.model) == 1:
        return "symmetry"
    points = [point for point in run.history if point.epoch.is_integer() and point.step <= last.step]
    costs = np.array([point.train_cost for point in points]) + 1e-12
    if last.train_accuracy is None:
        poor = costs[-1] > POOR_COST * costs[0]
    else:
        poor = last.train_accuracy < POOR_ACCURACY * (1 - recipe.label_noise)

    if not poor and _overfits(last, min(point.validation_cost for point in points)):
        return "overfitting"
    if poor and last.penalty > HEAVY_PENALTY * last.train_cost:
        return "too-much-lambda"
    about_rate = None if recipe.ignores("learning-rate") else _rate_symptom(costs, poor)
    return about_rate or ("underfitting" if poor else None)


def _overfits(last: Point, best_validation_cost: float) -> bool:
    got_worse = last.validation_cost > max(1.1 * best_validation_cost, 3 * last.train_cost, 1e-3)
    if last.train_accuracy is None or last.validation_accuracy is None:
        return got_worse
    gap = last.train_accuracy - last.validation_accuracy
    return gap > (SMALL_GAP if got_worse else LARGE_GAP)


def _rate_symptom(costs: Array, poor: bool) -> str | None:
    """`costs` has the training cost after each epoch, from the start on."""
    rises = np.diff(np.log(costs))[1:].clip(0)
    jumpy = len(rises) > 0 and rises.mean() > (SMALL_JUMPS if poor else LARGE_JUMPS)
    solved = costs[-1] < 0.01 * costs[0]  # A cost near zero jumps about harmlessly.
    if costs[-1] > costs[0] or (jumpy and not solved):
        return "rate-too-high"
    still_falling = len(costs) > 2 and not rises.any() and costs[-1] < 0.995 * costs[len(costs) // 2]
    return "rate-too-low" if poor and still_falling else None


def why_no_best(cells: Sequence[Cell]) -> str:
    """For a sweep in which every combination has a run that went wrong."""
    outcomes = [cell.result["outcome"] for cell in cells]
    wrong = [outcome for outcome in outcomes if outcome and outcome.went_wrong]
    count = "Every run" if len(wrong) == len(cells) else "In every combination, a run"
    if State.DIVERGED in wrong:
        how = "diverged or stalled" if State.STALLED in wrong else "diverged"
        return f"{count} {how}, so there is no best one. Lower the learning rate or λ."
    return f"{count} stalled, so there is no best one. Check the gradient."
