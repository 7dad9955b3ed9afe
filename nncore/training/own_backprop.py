"""A student's own gradient function: it is checked, and then trains a network in place of our backward pass."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np

from nncore.arguments import checked
from nncore.data.dataset import Dataset
from nncore.data.readers import Data
from nncore.engine import backprop
from nncore.engine.arrays import Array
from nncore.engine.network import Activity, Network
from nncore.errors import InputError
from nncore.gradients.check import check
from nncore.gradients.mistakes import NO_MISTAKE
from nncore.gradients.report import GradientReport
from nncore.gradients.student import failure
from nncore.gradients.verdict import verdict
from nncore.models.checking import problem_for
from nncore.recipes.recipe import SETTINGS, Recipe
from nncore.training.run import AnyRecipe, OnPoint, Run, prepare
from nncore.training.states import State

SIGNATURE = "gradient(Theta1, Theta2, X, Y, l2)"
Gradient = Callable[[Array, Array, Array, Array, float], Sequence[Array]]
AnyFunction = Annotated[Callable[..., Sequence[Array]], f"a function {SIGNATURE}"]

CHECKED_LAMBDA = 3.0  # Large enough for a mistake in the penalty to show.
# The function is told none of these, so it can only be right for the course's own.
FIXED = {"activation": "sigmoid", "output": "cross-entropy", "biases": True, "dropout": 0, "bug": NO_MISTAKE}


@checked
def check_backprop(gradient: AnyFunction, l2: float = CHECKED_LAMBDA) -> GradientReport:
    """Checks `gradient(Theta1, Theta2, X, Y, l2)` on the 400-25-10 network: at λ = 0 and, if that passes, at `l2`."""
    return _checked(gradient, _random_start(*prepare(None, None, {})), SETTINGS["lambda"].parse(l2))


@checked
def train_with_backprop(
    gradient: AnyFunction,
    recipe: AnyRecipe | None = None,
    data: Dataset | Data | None = None,
    *,
    on_point: OnPoint | None = None,
    **settings: Any,
) -> Run:
    """As `train`, but every step uses `gradient(Theta1, Theta2, X, Y, l2)`. A wrong one is refused with the verdict."""
    recipe, dataset = prepare(recipe, data, settings)
    _refuse_other_networks(recipe)
    has_penalty = recipe.l2 or any(change.setting == "lambda" for change in recipe.changes)
    l2 = CHECKED_LAMBDA if has_penalty else 0.0
    if not (report := _checked(gradient, _random_start(recipe, dataset), l2)).passed:
        raise InputError(f"Your gradient did not pass the check, so nothing was trained. {verdict(report)}")
    run = Run(recipe, dataset).train(on_point=on_point, backward=partial(_backward, gradient))
    # The model carries its recipe, which describes it truly only if the gradient stayed right as the weights grew.
    if run.outcome != State.DIVERGED and not (report := _checked(gradient, run, l2)).passed:
        raise InputError(f"Your gradient is right for small weights, but not for the trained ones. {verdict(report)}")
    return run


def _refuse_other_networks(recipe: Recipe) -> None:
    if len(recipe.hidden) != 1:
        raise InputError("Theta1 and Theta2 make a network with one hidden layer; set hidden to one number.")
    for name, value in FIXED.items():
        if recipe[name] != value:
            wanted = SETTINGS[name].text(value)
            raise InputError(f"Your gradient is for the network and cost of Ng's course; set {name} to {wanted}.")


def _random_start(recipe: Recipe, dataset: Dataset) -> Run:
    """The biases are random too. At zero, a penalty on them would not show."""
    return Run(recipe.but(initialisation="uniform"), dataset)


@np.errstate(all="ignore")
def _checked(gradient: Gradient, run: Run, l2: float) -> GradientReport:
    """Without the penalty first, so that a mistake in backprop itself is named alone."""
    for each in sorted({0.0, l2}):
        problem = problem_for(run.model, run.dataset, each)
        report = check(problem, backprop.gradient_of(*problem, partial(_backward, gradient)))
        if not report.passed:
            break
    return report


def _backward(gradient: Gradient, network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    """The student's function as a backward pass. It gets copies, so nothing that it changes can reach the run."""
    theta1, theta2 = (np.column_stack([biases, weights]).astype(float) for weights, biases in network.layers)
    x, shapes = activities[0].inputs, [theta1.shape, theta2.shape]
    l2 = decay * len(x)  # It divides λ by the size of the batch, where we divide by that of the training set.
    try:
        returned = gradient(theta1, theta2, x.astype(float), y.astype(float), l2)
    except Exception as error:
        given = f"Theta1 {_size(shapes[0])}, Theta2 {_size(shapes[1])}, X {_size(x.shape)} and Y {_size(y.shape)}"
        raise InputError(f"{SIGNATURE} was called with {given}, and {failure(error)}") from error
    flat = np.empty_like(network.parameters)
    for (dw, db), slopes in zip(network.architecture.split(flat), _matrices(returned, shapes), strict=True):
        db[:], dw[:] = slopes[:, 0], slopes[:, 1:]
    return flat


def _matrices(returned: object, shapes: Sequence[tuple[int, ...]]) -> list[Array]:
    wanted = f"Your gradient must return two matrices of numbers, {' and '.join(map(_size, shapes))} like the Thetas"
    if not isinstance(returned, tuple | list):
        what = f"one array of {_size(returned.shape)}" if isinstance(returned, np.ndarray) else repr(returned)[:40]
        raise InputError(f"{wanted}, but it returned {what}.")
    if len(returned) != 2:
        things = "only 1 thing" if len(returned) == 1 else f"{len(returned):,} things"
        raise InputError(f"{wanted}, but it returned {things}.")
    try:
        matrices = [np.asarray(each, float) for each in returned]
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}, but what it returned is not made of numbers.") from error
    if [each.shape for each in matrices] != shapes:
        raise InputError(f"{wanted}, but it returned {' and '.join(_size(each.shape) for each in matrices)}.")
    return matrices


def _size(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape)) if len(shape) > 1 else f"{shape[0]:,} in a row" if shape else "a single value"
