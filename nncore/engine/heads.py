"""The top of a network: its outputs, their cost, and the delta that starts the backward pass.

z is the last layer's weighted sums, a the outputs and y the targets, one example a row.
Costs are computed from z, so they stay finite where an output has rounded to 0 or 1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nncore.engine.activations import relu, sigmoid, sigmoid_slope
from nncore.engine.arrays import Array, row_sums


class Head(NamedTuple):
    output: Callable[[Array], Array]  # z -> a
    cost: Callable[[Array, Array], Array]  # z, y -> one cost for each example
    delta: Callable[[Array, Array], Array]  # a, y -> the slope of that cost with respect to z


def cross_entropy(z: Array, y: Array) -> Array:
    """-y log(a) - (1 - y) log(1 - a) with a = sigmoid(z), summed over the outputs."""
    return row_sums(relu(z) - y * z + np.log1p(np.exp(-np.abs(z))))


def softmax(z: Array) -> Array:
    powers = np.exp(z - z.max(axis=1, keepdims=True))
    return powers / row_sums(powers)[:, None]


def softmax_cost(z: Array, y: Array) -> Array:
    """-y log(a) with a = softmax(z), summed over the outputs."""
    z = z - z.max(axis=1, keepdims=True)
    return row_sums(y * (np.log(row_sums(np.exp(z)))[:, None] - z))


def softmax_delta(a: Array, y: Array) -> Array:
    """The usual a - y where the targets sum to 1, and no push at all where they are all 0."""
    return a * row_sums(y)[:, None] - y


def half_squared_error(a: Array, y: Array) -> Array:
    return 0.5 * row_sums((a - y) ** 2)


HEADS = {
    "cross-entropy": Head(sigmoid, cross_entropy, delta=np.subtract),
    "softmax": Head(softmax, softmax_cost, softmax_delta),
    "squared-error": Head(
        sigmoid,
        cost=lambda z, y: half_squared_error(sigmoid(z), y),
        delta=lambda a, y: (a - y) * sigmoid_slope(a),
    ),
    "linear": Head(lambda z: z, half_squared_error, delta=np.subtract),
}
