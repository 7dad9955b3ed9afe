"""The 3-5-3 test network of Ng's course, and the check of a student's own functions on it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from nncore import limits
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


def check_functions(
    cost: Callable[..., float], gradient: Callable[..., Array], l2: float = 0.0, order: Order = "C"
) -> GradientReport:
    """Checks `gradient(theta, X, y, l2)` against `cost(theta, X, y, l2)`, with labels y from 0."""
    problem, place = course_problem(l2), places(order)
    theta = problem.network.parameters[place]

    def call(function: Callable[..., Array | float], at: Array) -> Array:
        return np.ravel(function(at.copy(), problem.batch.x.copy(), LABELS.copy(), l2)).astype(float)

    if len(analytic := call(gradient, theta)) != COUNT:
        raise InputError(f"The gradient has {len(analytic)} numbers, and the test network has {COUNT} weights.")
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
