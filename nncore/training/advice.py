"""What the curves of a run say about its settings. These are rules of thumb."""

from collections.abc import Sequence

import numpy as np

from nncore.engine.backprop import backward
from nncore.engine.initialisers import initialise
from nncore.gradients.mistakes import NO_MISTAKE, backward_with
from nncore.models.inspection import distinct_units
from nncore.recipes.recipe import Recipe
from nncore.training.progress import Point
from nncore.training.run import Trained
from nncore.training.states import State
from nncore.training.sweep import Cell, ranked

POOR_ACCURACY = 0.8  # Of what the training labels allow.
POOR_COST = 0.3  # Of the first cost, where there is no accuracy.
SMALL_GAP, LARGE_GAP = 0.03, 0.08  # Between training and validation accuracy.
WORTH_STOPPING = 0.01  # The least fall of the validation accuracy from its peak that early stopping can win back.
HEAVY_PENALTY = 0.15  # Of the training cost.
CRUSHED = 0.1  # Of the first penalty: the weights have all but gone.
SMALL_JUMPS, LARGE_JUMPS = 0.02, 0.08  # The mean rise of the cost from one epoch to the next, as a share of it.
SMOOTH = 0.002  # The same, for a cost that falls so evenly that a higher rate is safe.
SLOW_FALL, FAST_FALL = 0.005, 0.03  # The share of the cost that goes in the second half of a run.
STEADY = 0.15  # The second half's fall, as a share of the first's. A cosine schedule alone brings it to 0.22.
NARROW = 3  # A layer of no more neurons than this holds back most tasks.

REMARKS = {
    State.DIVERGED: "Diverged: the cost blew up, so the run stopped and kept its last finite weights. "
    "Lower the learning rate or λ.",
    State.STALLED: "Stalled: no step along the gradient lowers the cost, because the gradient is wrong. "
    "The gradient check shows where.",
    "mistake": "It went badly, and its backprop has a planted mistake. Take that out before you blame a setting.",
    "symmetry": "All hidden neurons are still identical: equal weights get equal gradients. Start from random weights.",
    "rate-too-high": "The learning rate looks too high: the cost jumps about instead of settling.",
    "rate-too-low": "The cost was still falling when the run ended. Train for longer; a higher learning rate "
    "may get there sooner.",
    "too-short": "The cost was still falling when the run ended. Train for longer.",
    "overfitting": "Overfitting: the cost on new examples has turned upwards. Try early stopping or more λ.",
    "too-little-data": "Overfitting: it does much better on its training examples than on new ones. "
    "More data helps most; a little more λ may.",
    "too-much-lambda": "Underfitting: λ holds the weights too small to fit even the training examples. Lower it.",
    "too-much-smoothing": "Underfitting: the penalties keep it from fitting even the training examples. "
    "Lower the smoothing and λ.",
    "no-hidden-layer": "More training will hardly help on new examples. "
    "A hidden layer may, since without one its boundary or fit is straight.",
    "no-hidden-layer-or-lambda": "Underfitting: it does poorly even on its training examples. "
    "Try a hidden layer and, if λ is large, less of it.",
    "too-narrow": "Underfitting: it does poorly even on its training examples. Try more hidden neurons.",
    "underfitting": "Underfitting: it does poorly even on its training examples. "
    "Try more epochs or neurons, another learning rate, or ReLU in place of sigmoids.",
}


def symptom(run: Trained) -> str | None:
    """Which of REMARKS a run that has ended shows, if any."""
    if run.outcome == State.STALLED:
        return run.outcome
    if run.outcome == State.DIVERGED:
        return "mistake" if _has_mistake(run) else run.outcome
    if run.outcome not in (State.FINISHED, State.STOPPED_EARLY) or len(run.history) < 2:
        return None
    recipe = run.recipe
    if recipe.initialisation == "zero" and recipe.hidden and recipe.hidden[0] > 1 and distinct_units(run.model) == 1:
        return "symmetry"
    epochs = [point for point in run.history if point.epoch.is_integer() and point.step <= run.kept.step]
    found = _symptom_of_curves(recipe, epochs)
    return "mistake" if found and _has_mistake(run) else found


def _has_mistake(run: Trained) -> bool:
    """Whether a planted mistake changes this network's gradient. Some need a hidden layer, or a penalty."""
    if run.recipe.bug == NO_MISTAKE:
        return False
    network = initialise(run.model.network.architecture, "glorot", 0, float)
    activities = network.forward(np.random.default_rng(0).random((2, network.architecture.sizes[0])))
    targets, decay = np.zeros((2, network.architecture.sizes[-1])), 1.0 if run.recipe.l2 else 0.0
    planted = backward_with(run.recipe.bug)(network, activities, targets, decay)
    return not np.allclose(planted, backward(network, activities, targets, decay))


def _symptom_of_curves(recipe: Recipe, points: Sequence[Point]) -> str | None:
    """`points` has the start, and the ends of epochs up to the network that was kept."""
    first, last = points[0], points[-1]
    if last.train_accuracy is None:
        poor = last.train_cost > POOR_COST * first.train_cost
    else:
        poor = last.train_accuracy < POOR_ACCURACY * (1 - recipe.label_noise)
    if not poor and (overfitting := _overfitting(points)):
        return overfitting
    if not recipe.ignores("learning-rate") and _overshoots(recipe, points, SMALL_JUMPS if poor else LARGE_JUMPS):
        return "rate-too-high"
    return _underfitting(recipe, points) if poor else None


def _overfitting(points: Sequence[Point]) -> str | None:
    last, best = points[-1], min(points, key=lambda point: point.validation_cost or 0)
    if last.validation_cost is None or best.validation_cost is None:
        return None
    rose = last.validation_cost > 1.1 * best.validation_cost
    turned = rose and last.validation_cost > max(3 * last.train_cost, 1e-3)
    if last.train_accuracy is not None and last.validation_accuracy is not None:
        gap = last.train_accuracy - last.validation_accuracy
        if gap <= (SMALL_GAP if turned else LARGE_GAP):
            return None
        peak = max(point.validation_accuracy or 0 for point in points)
        if not rose or peak - last.validation_accuracy < WORTH_STOPPING:
            return "too-little-data"
    elif not turned:
        return None
    # A run that got worse at its training examples too has some other trouble.
    return "overfitting" if last.train_cost <= min(best.train_cost, _middle(points).train_cost) else None


def _overshoots(recipe: Recipe, points: Sequence[Point], jumps: float) -> bool:
    first, last = points[0], points[-1]
    # A penalty may rightly raise the rest of the cost, so it is their sum that must not rise.
    same_penalty = recipe.after_changes().l2 == recipe.l2
    if same_penalty and last.train_cost + last.penalty > 1.01 * (first.train_cost + first.penalty):
        return True
    solved = last.train_cost < 0.01 * first.train_cost  # A cost near zero jumps about harmlessly.
    return _mean_rise(points) > jumps and not solved


def _mean_rise(points: Sequence[Point]) -> float:
    """Of the training cost from one epoch to the next, as a share of it. Falls count as 0."""
    rises = np.diff(np.log([point.train_cost + 1e-12 for point in points]))[1:].clip(0)
    return float(rises.mean()) if len(rises) else 0.0


def _middle(points: Sequence[Point]) -> Point:
    return points[(len(points) - 1) // 2]


def _underfitting(recipe: Recipe, points: Sequence[Point]) -> str:
    """Why a run does poorly even on its training examples."""
    first, middle, last = points[0], _middle(points), points[-1]
    early_fall, late_fall = first.train_cost - middle.train_cost, middle.train_cost - last.train_cost
    late_fall_on_new = late_fall  # Without validation, nothing speaks against training on.
    if middle.validation_cost is not None and last.validation_cost is not None:
        late_fall_on_new = middle.validation_cost - last.validation_cost
    hurry = "too-short" if recipe.ignores("learning-rate") else "rate-too-low"
    final = recipe.after_changes()

    heavy = last.penalty > HEAVY_PENALTY * last.train_cost and late_fall < FAST_FALL * last.train_cost
    crushed = final.l2 >= recipe.l2 and last.penalty < CRUSHED * first.penalty
    # Weights also fade when no weights would help, as with a straight line through XOR.
    if heavy or (crushed and recipe.hidden):
        return "too-much-smoothing" if final.smoothing > final.l2 else "too-much-lambda"
    # If only the training cost is still falling, more of the same will not help on new examples.
    helps = late_fall_on_new > late_fall / 2 > 0 and _mean_rise(points) < SMOOTH
    if helps and late_fall > STEADY * early_fall:
        return hurry
    if recipe.hidden and min(recipe.hidden) <= NARROW:
        return "too-narrow"
    if helps and late_fall > SLOW_FALL * last.train_cost:
        return hurry
    if recipe.hidden:
        return "underfitting"
    return "no-hidden-layer-or-lambda" if final.l2 else "no-hidden-layer"


def why_no_best(cells: Sequence[Cell]) -> str:
    """For a sweep without validation, or one in which every combination has a run that went wrong."""
    if ranked(cells):
        return (
            "There are too few drawings to validate, so there is no score and no best combination. The training cost "
            "shows how well each fits the drawings that it learnt from, not how it reads new ones."
        )
    outcomes = [cell.result["outcome"] for cell in cells]
    wrong = [outcome for outcome in outcomes if outcome and outcome.went_wrong]
    count = "Every run" if len(wrong) == len(cells) else "In every combination, a run"
    if State.DIVERGED in wrong:
        how = "diverged or stalled" if State.STALLED in wrong else "diverged"
        return f"{count} {how}, so there is no best one. Lower the learning rate or λ."
    return f"{count} stalled, so there is no best one. Check the gradient."
