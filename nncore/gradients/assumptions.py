"""Works out from a student's numbers how they were made: their order, the set-up, the cost and λ.

Every gradient in question is `data + λ * penalty`. So for each set-up and order, each number allows a range of λ, and
the numbers fit if those ranges overlap.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from nncore import limits
from nncore.engine.arrays import Array
from nncore.engine.backprop import gradient_of
from nncore.engine.heads import HEADS
from nncore.engine.network import Network
from nncore.gradients.check import roundest
from nncore.gradients.columns import Column
from nncore.gradients.mistakes import signatures
from nncore.gradients.report import RELATIVE
from nncore.gradients.student import ARCHITECTURE, COUNT, EXAMPLES, FIRST_LAYER, Order, SetUp, course_problem

EXACT = 1000  # The score of a fit that explains every number. A rough fit scores less than COUNT + 1.
RECOGNISABLE = 0.9  # A rough fit must score this, which is a cosine, or the course's own way is assumed.


class Layout(NamedTuple):
    """An order in which to list the 38 slopes."""

    words: str
    places: Array  # For each entry of the engine's flat vector, its place in the list.


class Cost(NamedTuple):
    words: str
    head: str = "cross-entropy"
    factor: float = 1.0


class Fit(NamedTuple):
    """The assumptions under which some numbers make the most sense."""

    set_up: SetUp
    layout: Layout
    l2: float
    score: float  # The higher, the better they are explained.
    cost: Cost | None = None  # The one whose gradient they are, if any.


STATED_COST = Cost("the cross-entropy")
COSTS = [
    STATED_COST,
    Cost("softmax outputs with their cross-entropy", "softmax"),
    Cost("half the squared error", "squared-error"),
    Cost("the squared error", "squared-error", 2),
    Cost("the squared error, averaged over the outputs too", "squared-error", 2 / 3),
    Cost("the cross-entropy, averaged over the outputs too", factor=1 / 3),
    Cost("the cross-entropy, summed over the examples instead of averaged", factor=EXAMPLES),
    Cost("softmax outputs with their cross-entropy, summed over the examples", "softmax", EXAMPLES),
    Cost("half the squared error, summed over the examples", "squared-error", EXAMPLES),
]
ORDERS: dict[Order, str] = {"F": "column by column", "C": "row by row"}
SET_UPS = [SetUp(fill, first, shift) for first in (1, 0) for shift in (0, -1, 1) for fill in ORDERS]


def _layouts() -> Iterator[Layout]:
    """A transposed matrix listed by rows is the matrix listed by columns, so it needs no layout of its own."""
    (w1, b1), (w2, b2) = ARCHITECTURE.split(np.arange(COUNT))
    blocks = {"W1": w1, "b1": b1, "W2": w2, "b2": b2, "Theta1": np.c_[b1, w1], "Theta2": np.c_[b2, w2]}
    blocks |= {"Theta1 with its biases last": np.c_[w1, b1], "Theta2 likewise": np.c_[w2, b2]}
    sequences = [
        "Theta1, Theta2",
        "W1, b1, W2, b2",
        "b1, W1, b2, W2",
        "W1, W2, b1, b2",
        "b1, b2, W1, W2",
        "Theta1 with its biases last, Theta2 likewise",
        "Theta2, Theta1",
        "W2, b2, W1, b1",
        "b2, W2, b1, W1",
        "W2, W1, b2, b1",
    ]
    for sequence, order in product(sequences, ORDERS):
        listed = np.concatenate([blocks[name].ravel(order) for name in sequence.split(", ")])
        transposed = " (or transposed, row by row)" if order == "F" and "W1" in sequence else ""
        yield Layout(f"{sequence}, each {ORDERS[order]}{transposed}", np.argsort(listed))


LAYOUTS = list(_layouts())
_PLACES = np.array([layout.places for layout in LAYOUTS])


class _Candidate(NamedTuple):
    """A gradient that the numbers may be: `data + λ * penalty`."""

    data: Array
    penalty: Array
    cost: Cost | None  # None for a mistake.


@cache
def _candidates(set_up: SetUp) -> list[_Candidate]:
    """The gradient of each cost, the stated one first, and then that of each mistake."""
    plain, penalised = course_problem(0, set_up), course_problem(1, set_up)
    data = gradient_of(*plain)
    penalty = gradient_of(*penalised) - data
    found = []
    for cost in COSTS:
        network = Network(replace(ARCHITECTURE, head=HEADS[cost.head]), plain.network.parameters)
        found.append(_Candidate(cost.factor * gradient_of(network, plain.batch), penalty, cost))
    for (_, at_zero), (_, at_one) in zip(signatures(*plain), signatures(*penalised), strict=True):
        found.append(_Candidate(data + at_zero, penalty + at_one - at_zero, None))
    return found


def fit(column: Column, l2: float | None = None) -> Fit:
    """The stated cost is preferred to another, and that to a mistake. `l2` is preferred to another λ."""
    values, slack = column.values[_PLACES], column.slack[_PLACES]  # (layouts, 38)
    slack = slack + RELATIVE * np.abs(values)
    for rank, alike in enumerate(zip(*map(_candidates, SET_UPS), strict=True)):
        data = np.array([[each.data] for each in alike])  # (set-ups, 1, 38)
        penalty = np.array([[each.penalty] for each in alike])
        low, high = _lambda_range(values - data, penalty, slack)
        fits = low <= high
        holds_l2 = fits & (low <= l2) & (l2 <= high) if l2 is not None else np.zeros_like(fits)
        if fits.any():
            best = np.unravel_index(np.argmax(holds_l2 if holds_l2.any() else fits), fits.shape)
            found = l2 if l2 is not None and holds_l2.any() else roundest(low[best], high[best])
            score = EXACT + 1 / (1 + rank) + holds_l2.any() * (rank == 0)
            return Fit(SET_UPS[best[0]], LAYOUTS[best[1]], found, score, alike[0].cost)
    return _rough_fit(values, slack, l2)


@np.errstate(all="ignore")
def _lambda_range(gap: Array, penalty: Array, slack: Array) -> tuple[Array, Array]:
    """The λ for which `λ * penalty` is within `slack` of `gap` all along the last axis. Empty if low > high."""
    # Where there is no penalty the ends are infinite: of opposite signs if the entry fits, and of one sign if not.
    ends = (gap - slack) / penalty, (gap + slack) / penalty
    low, high = np.minimum(*ends).max(axis=-1), np.maximum(*ends).min(axis=-1)
    return np.maximum(low, 0), np.minimum(high, limits.LARGEST_LAMBDA)


@np.errstate(all="ignore")
def _rough_fit(values: Array, slack: Array, l2: float | None) -> Fit:
    """For an unknown mistake: the assumptions under which most numbers are right, or else the direction is."""
    best = Fit(SET_UPS[0], LAYOUTS[0], l2 or 0.0, RECOGNISABLE)
    for set_up, (index, layout) in product(SET_UPS, enumerate(LAYOUTS)):
        data, penalty, _ = _candidates(set_up)[0]
        given = values[index]
        for guess in _likely_lambdas(given, data, penalty) if l2 is None else [l2]:
            right = data + guess * penalty
            agreeing = np.count_nonzero((np.abs(given - right) <= slack[index]) & (given != 0))
            cosine = abs(given @ right) / (np.linalg.norm(given) * np.linalg.norm(right))
            score = cosine + agreeing * (agreeing >= ARCHITECTURE.sizes[-1])  # One or two may agree by chance.
            if score > best.score:
                best = Fit(set_up, layout, guess, score)
    return best


def _likely_lambdas(given: Array, data: Array, penalty: Array) -> list[float]:
    """0, what each layer suggests by itself, and what all do if they are off by one factor."""
    guesses = [0.0]
    for layer in (slice(FIRST_LAYER), slice(FIRST_LAYER, None)):
        guesses.append((given - data)[layer] @ penalty[layer] / (penalty[layer] @ penalty[layer]))
    of_data, of_penalty = np.linalg.lstsq(np.c_[data, penalty], given, rcond=None)[0]
    guesses.append(of_penalty / of_data)
    return [float(f"{round(guess, 2):.2g}") for guess in guesses if 0 <= guess <= limits.LARGEST_LAMBDA]
