"""What the curves of a run say about its settings."""

from collections.abc import Sequence

import numpy as np

from nncore.models.inspection import distinct_units
from nncore.training.run import Run
from nncore.training.states import State
from nncore.training.sweep import Cell

REMARKS = {
    "diverged": "Diverged: the cost blew up, so the run stopped and kept its last finite weights. "
    "Lower the learning rate or λ.",
    "stalled": "Stalled: the gradient says that the cost can fall, but no step along it lowers the cost. "
    "Check the gradient; with ReLU, a kink can also be in the way.",
    "symmetry": "All hidden units are still identical: equal weights get equal gradients. Start from random weights.",
    "rate-too-high": "The learning rate looks too high: the cost jumps about instead of settling.",
    "rate-too-low": "The learning rate looks too low: the cost was still falling slowly when the run ended.",
    "overfitting": "Overfitting: the network does much better on its training examples than on new ones. "
    "Try more data, more λ or early stopping.",
    "too-much-lambda": "Underfitting: λ holds the weights too small to fit even the training examples. Lower it.",
    "underfitting": "Underfitting: the network does poorly even on its training examples. "
    "Try more units or epochs, or with many layers, ReLU.",
}


def symptom(run: Run) -> str | None:
    """Which of REMARKS a run that has ended shows, if any. These are rules of thumb."""
    if run.outcome in (State.DIVERGED, State.STALLED):
        return run.outcome.value
    if run.outcome not in (State.FINISHED, State.STOPPED_EARLY) or len(run.history) < 2:
        return None
    recipe, last = run.recipe, run.kept
    if recipe.initialisation == "zero" and recipe.hidden and recipe.hidden[0] > 1 and distinct_units(run.model) == 1:
        return "symmetry"
    points = [point for point in run.history if point.epoch.is_integer() and point.step <= last.step]
    costs = np.array([point.train_cost for point in points]) + 1e-12
    best_validation = min(point.validation_cost for point in points)
    poor = costs[-1] > 0.3 * costs[0] if last.train_accuracy is None else last.train_accuracy < 0.8
    has_rate = not recipe.ignores("learning-rate")

    gap = 1 if last.train_accuracy is None else last.train_accuracy - (last.validation_accuracy or 0)
    if not poor and gap > 0.03 and last.validation_cost > max(1.1 * best_validation, 3 * last.train_cost, 1e-3):
        return "overfitting"
    if not poor and last.train_accuracy is not None and gap > 0.08:
        return "overfitting"
    if poor and last.penalty > 0.15 * last.train_cost:
        return "too-much-lambda"
    rises = np.diff(np.log(costs))[1:].clip(0)
    jumpy = len(rises) > 0 and rises.mean() > (0.02 if poor else 0.08) and costs[-1] > 0.01 * costs[0]
    if has_rate and (costs[-1] > costs[0] or jumpy):
        return "rate-too-high"
    if poor and has_rate and len(costs) > 2 and not rises.any() and costs[-1] < 0.995 * costs[len(costs) // 2]:
        return "rate-too-low"
    return "underfitting" if poor else None


def why_no_best(cells: Sequence[Cell]) -> str:
    """For a sweep in which every combination has a run that went wrong."""
    wrong = [cell.result["outcome"] for cell in cells if (outcome := cell.result["outcome"]) and outcome.went_wrong]
    count = "Every run" if len(wrong) == len(cells) else "In every combination, a run"
    if State.DIVERGED in wrong:
        how = "diverged or stalled" if State.STALLED in wrong else "diverged"
        return f"{count} {how}, so there is no best one. Lower the learning rate or λ."
    return f"{count} stalled, so there is no best one. Check the gradient."
