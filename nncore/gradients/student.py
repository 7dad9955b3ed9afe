"""Checks a student's own gradient for the 3-5-3 test network of Ng's course."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Literal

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
LABELS = np.arange(1, 6) % 3  # From 0; the course adds 1.

SET_UP = """def sines(rows, columns):
    values = np.sin(np.arange(1, rows * columns + 1)) / 10
    return values.reshape((rows, columns), order="F")

Theta1, Theta2 = sines(5, 4), sines(3, 6)  # Biases first.
X, y = sines(5, 3), np.arange(1, 6) % 3
"""  # For a student to copy.

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_WRAPPING = re.compile(
    r"dtype=[\w.]+|shape=\([\d, ]*\)|(np\.|numpy\.)?(array|matrix|tensor|float\d+)|^[\w ]+[=:]|[][(),;'\"]"
)


def _sines(rows: int, columns: int) -> Array:
    return np.sin(np.arange(1, rows * columns + 1)).reshape((rows, columns), order="F") / 10


def places(order: Order) -> Array:
    """For each entry of the course's unrolled vector, its place in the engine's flat vector."""
    layers = ARCHITECTURE.split(np.arange(COUNT))
    return np.concatenate([np.column_stack([biases, weights]).ravel(order) for weights, biases in layers])


def course_problem(l2: float = 0.0) -> Problem:
    """The course's test network with its five examples."""
    parameters = np.empty(COUNT)
    parameters[places("F")] = np.concatenate([_sines(5, 4).ravel("F"), _sines(3, 6).ravel("F")])
    batch = Batch(_sines(5, 3), np.eye(3)[LABELS])
    return Problem(Network(ARCHITECTURE, parameters), batch, weight_decay(_checked_lambda(l2), len(LABELS)))


def _checked_lambda(l2: float) -> float:
    with suppress(TypeError, ValueError):
        if 0 <= float(l2) <= limits.LARGEST_LAMBDA:
            return float(l2)
    raise InputError(f"lambda must be a number from 0 to {limits.LARGEST_LAMBDA:,}, not {str(l2)[:40]!r}.")


def check_numbers(text: str, l2: float = 0.0) -> GradientReport:
    """Checks 38 printed numbers, in either unrolling order, to the precision that they were printed with."""
    problem = course_problem(l2)
    numerical = numerical_gradient(*problem)

    def best_reading(values: Array, rounding: Array) -> GradientReport:
        backs = (np.argsort(places(order)) for order in ("F", "C"))
        reports = [diagnosed(problem, GradientReport(ARCHITECTURE, values[b], numerical, rounding[b])) for b in backs]
        return min(reports, key=lambda r: (not r.passed, not r.diagnosis, r.wrong.sum(), r.relative_difference))

    # Of two columns one is the student's numerical gradient, so a fault shows in the other.
    return max((best_reading(*column) for column in _columns(text)), key=lambda report: report.wrong.sum())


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
    return diagnosed(problem, report)


def _columns(text: str) -> list[tuple[Array, Array]]:
    """Each column's numbers, and how far rounding may have moved each."""
    limits.GRADIENT_TEXT.check(len(text))
    text = text.lower().replace("\u2212", "-")
    text = text if "." in text else re.sub(r"(?<=\d),(?=\d)", ".", text)
    scale, rows = 1.0, []
    for line in text.splitlines():
        if factor := re.fullmatch(rf"\s*({_NUMBER})\s*\*\s*|.*scale factor\D*?({_NUMBER})\s*", line):
            scale = float(factor[1] or factor[2])
        elif not re.match(r"\s*(relative|cost|j\b|lambda)", line):
            cells = _WRAPPING.sub(" ", line).split()
            if {"nan", "inf", "-inf"} & set(cells):
                raise InputError("The numbers include NaN or Inf: look for log(0) or a division by 0.")
            if cells and all(re.fullmatch(_NUMBER, cell) for cell in cells):
                rows.append(cells)
    cells = [cell for row in rows for cell in row]
    if len(cells) not in (COUNT, 2 * COUNT):
        raise InputError(f"Found {len(cells)} numbers; the test network has {COUNT} weights, in one or two columns.")
    columns = [cells[::2], cells[1::2]] if len(rows[0]) == 2 and len(cells) > COUNT else [cells[:COUNT], cells[COUNT:]]
    columns = [column for column in columns if column and not all(cell.isdigit() for cell in column[1:])] or [
        cells[:COUNT]
    ]
    values = [np.array(column, float) * scale for column in columns]
    if not np.abs(values).max() < 1e100:
        raise InputError("The numbers are too large to be a gradient of the test network.")
    return [(column, _rounding(cells) * scale + 1e-7) for column, cells in zip(values, columns, strict=True)]


def _rounding(cells: list[str]) -> Array:
    """Printing keeps a number of decimals or of significant digits, and may drop zeros at the end."""
    numbers = [Decimal(cell) for cell in cells]
    finest = min(min(int(number.as_tuple().exponent) for number in numbers), -2)
    digits = max(*(len(number.as_tuple().digits) for number in numbers), 2)
    return 0.51 * 10.0 ** np.array([max(finest, n.adjusted() + 1 - digits) if n else finest for n in numbers])
