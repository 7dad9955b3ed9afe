"""Checks a gradient against the cost itself, and names the mistake where it can."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from nncore.engine import backprop
from nncore.engine.arrays import Array, Batch
from nncore.engine.gradcheck import EPSILON
from nncore.engine.network import Architecture, Network
from nncore.gradients.fast import fast_numerical_gradient, work_per_example
from nncore.gradients.mistakes import SCALED_BLOCK, signatures
from nncore.gradients.report import ABSOLUTE, GradientReport
from nncore.gradients.smoothing import NO_SMOOTHING, Smoothing

FEWEST_EXAMPLES, MOST_EXAMPLES = 2, 16
OPERATIONS = 4e8  # To aim for in one check.
FEWEST_TO_SCALE = 3  # Any one number is some multiple of another, so that says nothing.

Report = TypeVar("Report", bound=GradientReport)


class Problem(NamedTuple):
    """A cost whose gradient is in question, in float64. Its few examples are its whole training set."""

    network: Network
    batch: Batch
    decay: float


def examples_to_check(architecture: Architecture) -> int:
    """A large network is checked on fewer."""
    return int(np.clip(OPERATIONS / work_per_example(architecture), FEWEST_EXAMPLES, MOST_EXAMPLES))


@np.errstate(all="ignore")
def check(
    problem: Problem, analytic: Array, on_unit: Callable[[], None] | None = None, smoothing: Smoothing = NO_SMOOTHING
) -> GradientReport:
    """Compares the flat gradient `analytic` with the numerical one of the problem's cost plus `smoothing`.

    `on_unit` may pause or end a long check.
    """
    numerical_at = partial(fast_numerical_gradient, *problem, on_unit=on_unit, smoothing=smoothing)
    numerical = numerical_at(EPSILON)
    report = GradientReport(problem.network.architecture, analytic, numerical)
    if report.passed:
        return report
    return diagnosed(problem, replace(report, slack=_numerical_error(problem, numerical, numerical_at(EPSILON / 2))))


def _numerical_error(problem: Problem, numerical: Array, at_half_epsilon: Array) -> Array:
    """With enormous weights the numerical gradient is itself inexact, and backprop must not be blamed for that.

    The error shows in how far it moves when epsilon is halved, and in the cost's own rounding.
    """
    error = np.nan_to_num(np.abs(numerical - at_half_epsilon))
    for weights, biases in problem.network.architecture.split(error):
        largest = max(weights.max(), biases.max(initial=0))
        weights[:] = biases[:] = 4 * largest
    return error + 8 * np.spacing(backprop.cost(problem.network, problem.batch)) / EPSILON


@np.errstate(all="ignore")
def diagnosed(problem: Problem, report: Report) -> Report:
    """Adds the name of the mistake that leaves just this gap between the two gradients, if exactly one does."""
    if report.passed or not report.analytic.any():
        return report
    names = mistakes_that_fit(problem, report)
    if names in ([], [SCALED_BLOCK]) and (factor := _common_factor(problem, report)):
        return replace(report, diagnosis=SCALED_BLOCK, factor=factor)
    return replace(report, diagnosis=names[0]) if len(names) == 1 else replace(report, suspects=tuple(names))


def mistakes_that_fit(problem: Problem, report: GradientReport) -> list[str]:
    """The known mistakes that could have given this gradient, among those that make a difference here."""
    # A mistake that magnifies the gradient magnifies its rounding.
    slack = report.slack + 1e-9 * np.abs(np.nan_to_num(report.analytic)).max()
    names = [
        name
        for name, signature in signatures(*problem)
        if np.abs(signature).max() > ABSOLUTE
        and replace(report, analytic=report.analytic - signature, slack=slack).passed
    ]
    return list(dict.fromkeys(names))


def _common_factor(problem: Problem, report: GradientReport) -> float | None:
    """The number by which all the wrong blocks are multiplied, with their penalty or before it is added."""
    places = np.concatenate([block.places for block in report.wrong_blocks])
    penalty = backprop.gradient_of(*problem) - backprop.gradient_of(problem.network, problem.batch)
    tolerance = report.tolerance[places]
    for unscaled in (0, penalty):
        given, right = (report.analytic - unscaled)[places], (report.numerical - unscaled)[places]
        if np.count_nonzero(np.abs(given) > tolerance) < FEWEST_TO_SCALE:
            continue
        # Each entry allows a range of factors.
        ends = (given - tolerance) / right, (given + tolerance) / right
        low, high = np.minimum(*ends).max(), np.maximum(*ends).min()
        if low <= high and np.isfinite(low + high):
            return roundest(low, high)
    return None


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits in that range."""
    if low <= 0 <= high:
        return 0.0
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return next(number for number in rounded if low <= number <= high)


@np.errstate(all="ignore")
def error_by_epsilon(problem: Problem, epsilons: Array, dtype: Any) -> list[float]:
    """The relative difference in the last layer: truncation spoils a large epsilon, and rounding a small one."""
    x, y, masks = problem.batch
    network = problem.network.copy(dtype)
    batch = Batch(x.astype(dtype), y.astype(dtype), [mask.astype(dtype) for mask in masks])
    analytic, errors = backprop.gradient_of(*problem), []
    for epsilon in epsilons.tolist():
        numerical = fast_numerical_gradient(network, batch, problem.decay, epsilon, len(network.layers) - 1)
        errors.append(GradientReport(network.architecture, analytic, numerical).relative_difference)
    return errors
