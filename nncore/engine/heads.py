"""The top of a network: its outputs, their cost, and the delta that starts the backward pass.

z is the last layer's weighted sums, a the outputs and y the targets, each (examples, outputs).
Costs are computed from z, so they stay finite where an output has rounded to 0 or 1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nncore.engine.activations import sigmoid, sigmoid_slope
from nncore.engine.arrays import Array


class Head(NamedTuple):
    """An output function and the cost that goes with it. A larger z must give a larger output."""

    output: Callable[[Array], Array]  # z -> a
    cost: Callable[[Array, Array], Array]  # z, y -> each output's share of its example's cost
    delta: Callable[[Array, Array, Array], Array]  # z, a, y -> the slope of the example's cost with respect to z
    sums_to_one: bool = False  # The outputs compete, so every class needs one of its own.


def cross_entropy(z: Array, y: Array) -> Array:
    """-y log(a) - (1 - y) log(1 - a) with a = sigmoid(z), which simplifies to log(1 + exp(z)) - y z."""
    softplus = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))  # log(1 + exp(z)), in a form that cannot overflow.
    return softplus - y * z


def error(z: Array, a: Array, y: Array) -> Array:
    return a - y


def softmax(z: Array) -> Array:
    powers = np.exp(z - z.max(axis=1, keepdims=True))  # The shift cancels out, and keeps exp from overflowing.
    return powers / powers.sum(axis=1, keepdims=True)


def softmax_cost(z: Array, y: Array) -> Array:
    """-y log(a) with a = softmax(z)."""
    z = z - z.max(axis=1, keepdims=True)
    log_a = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
    return -y * log_a


def softmax_delta(z: Array, a: Array, y: Array) -> Array:
    """The usual a - y where the targets sum to 1, and no push at all where they are all 0."""
    return a * y.sum(axis=1, keepdims=True) - y


def squared_error(a: Array, y: Array) -> Array:
    return (a - y) ** 2 / 2


def sigmoid_squared_error(z: Array, y: Array) -> Array:
    return squared_error(sigmoid(z), y)


def sigmoid_squared_error_delta(z: Array, a: Array, y: Array) -> Array:
    return (a - y) * sigmoid_slope(z, a)


def identity(z: Array) -> Array:
    return z


HEADS = {
    "cross-entropy": Head(sigmoid, cross_entropy, error),
    "softmax": Head(softmax, softmax_cost, softmax_delta, sums_to_one=True),
    "squared-error": Head(sigmoid, sigmoid_squared_error, sigmoid_squared_error_delta),
    "linear": Head(identity, squared_error, error),
}
