"""The 3-5-3 test network of Ng's course, and the check of a student's own functions on it."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple

import numpy as np

from nncore import limits
from nncore.arguments import checked, described
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.arrays import Array, Batch
from nncore.engine.backprop import weight_decay
from nncore.engine.gradcheck import central_differences, numerical_gradient
from nncore.engine.heads import HEADS
from nncore.engine.network import Architecture, Network
from nncore.errors import InputError
from nncore.gradients.check import Problem, diagnosed
from nncore.gradients.report import GradientReport

Order = Literal["F", "C"]  # Column by column, as Octave unrolls; row by row, as NumPy does.

ARCHITECTURE = Architecture((3, 5, 3), ACTIVATIONS["sigmoid"], HEADS["cross-entropy"])
COUNT = ARCHITECTURE.count
FIRST_LAYER = 20  # How many of them belong to the first layer.
EXAMPLES = 5

SET_UP = """import numpy as np
def sines(*shape):
    n = np.arange(1, np.prod(shape) + 1)
    s = np.sin(n) / 10
    return s.reshape(shape, order="F")
Theta1, Theta2 = sines(5, 4), sines(3, 6)
X, y = sines(5, 3), np.arange(1, 6) % 3
"""  # For a student to copy.


class SetUp(NamedTuple):
    """How the test network is filled. The defaults are the course's; ports of it differ."""

    fill: Order = "F"
    first: int = 1  # The sines are sin(first), sin(first + 1) and so on.
    shift: int = 0  # Added to each label, as when labels from 1 meet an index from 0.

    def sines(self, rows: int, columns: int) -> Array:
        return np.sin(self.first + np.arange(rows * columns)).reshape((rows, columns), order=self.fill) / 10

    @property
    def labels(self) -> Array:
        """From 0; the course adds 1."""
        return (np.arange(1, EXAMPLES + 1) + self.shift) % 3


COURSE = SetUp()
LABELS = COURSE.labels


def places(order: Order) -> Array:
    """For each entry of the course's unrolled vector, its place in the engine's flat vector."""
    layers = ARCHITECTURE.split(np.arange(COUNT))
    return np.concatenate([np.column_stack([biases, weights]).ravel(order) for weights, biases in layers])


def course_problem(l2: float = 0.0, set_up: SetUp = COURSE) -> Problem:
    """The course's test network with its five examples."""
    parameters = np.empty(COUNT)
    parameters[places("F")] = np.concatenate([set_up.sines(5, 4).ravel("F"), set_up.sines(3, 6).ravel("F")])
    batch = Batch(set_up.sines(5, 3), np.eye(3)[set_up.labels])
    return Problem(Network(ARCHITECTURE, parameters), batch, weight_decay(checked_lambda(l2), EXAMPLES))


def checked_lambda(l2: float | str) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= float(l2) <= limits.LARGEST_LAMBDA:
            return float(l2)
    raise InputError(f"lambda must be a number from 0 to {limits.LARGEST_LAMBDA:,}, not {str(l2)[:40]!r}.")


@checked
def check_functions(
    cost: Annotated[Callable[..., float], "a function cost(theta, X, y, l2)"],
    gradient: Annotated[Callable[..., Array], "a function gradient(theta, X, y, l2)"],
    l2: float = 0.0,
    order: Annotated[Order, '"C" for rows or "F" for columns'] = "C",
) -> GradientReport:
    """Checks `gradient(theta, X, y, l2)` against `cost(theta, X, y, l2)`, with labels y from 0."""
    l2 = checked_lambda(l2)
    problem, place = course_problem(l2), places(order)
    theta = problem.network.parameters[place]

    def call(function: Callable[..., Array | float], at: Array) -> Array:
        usage = f"{'cost' if function is cost else 'gradient'}(theta, X, y, l2)"
        try:
            returned = function(at.copy(), problem.batch.x.copy(), LABELS.copy(), l2)
        except Exception as error:
            raise InputError(f"{usage} {failure(error)}") from error
        try:
            return np.ravel(returned).astype(float)
        except (TypeError, ValueError):
            raise InputError(f"{usage} returned {described(returned)}, which is no flat array of numbers.") from None

    if len(analytic := call(gradient, theta)) != COUNT:
        raise InputError(f"The gradient has {len(analytic)} numbers, and the test network has {COUNT} weights.")
    if (count := len(call(cost, theta))) != 1:
        raise InputError(f"The cost function gives {count} numbers, and it must give one.")
    numerical = central_differences(lambda at: call(cost, at)[0], theta)
    if not np.isfinite(numerical).all():
        raise InputError("The cost function does not give a finite number.")
    back = np.argsort(place)
    report = GradientReport(ARCHITECTURE, analytic[back], numerical[back])
    if report.passed:  # A cost and a gradient can agree with each other and both be wrong.
        report = replace(report, numerical=numerical_gradient(*problem))
        if not report.passed:
            report = replace(report, notes=("Your gradient fits your own cost, but that is not the course's cost.",))
    return diagnosed(problem, report)


def failure(error: Exception) -> str:
    """The end of a sentence about a student's function that raised this."""
    theirs = traceback.extract_tb(error.__traceback__)[1:]  # The first is our own call.
    where = f" in line {theirs[0].lineno}" if theirs else ""
    return f"raised {type(error).__name__}{where}: {str(error).strip().rstrip('.') or 'no message'}."
