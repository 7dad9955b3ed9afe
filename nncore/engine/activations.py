"""What a hidden unit does to its weighted sum z, with the slope of that function beside it.

A slope is given both z and the unit's output a = f(z), and uses whichever makes the formula simpler.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nncore.engine.arrays import Array

LEAK = 0.01  # The slope of a leaky ReLU below zero.


class Activation(NamedTuple):
    """Both functions work on each number of an array by itself, so they keep its shape."""

    function: Callable[[Array], Array]  # z -> a
    slope: Callable[[Array, Array], Array]  # z, a -> da/dz
    has_kink: bool = False  # No slope exists at z = 0, so the gradient check must not step across it.


@np.errstate(over="ignore")  # Far below zero exp overflows to infinity, which still gives the right answer, 0.
def sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


def sigmoid_slope(z: Array, a: Array) -> Array:
    return a * (1 - a)


def tanh_slope(z: Array, a: Array) -> Array:
    return 1 - a**2


def relu(z: Array) -> Array:
    return np.maximum(z, 0)


def relu_slope(z: Array, a: Array) -> Array:
    return z > 0  # True counts as 1, and False as 0.


def leaky_relu(z: Array) -> Array:
    return np.maximum(z, LEAK * z)


def leaky_relu_slope(z: Array, a: Array) -> Array:
    return np.where(z > 0, 1, LEAK).astype(z.dtype)


def gelu(z: Array) -> Array:
    return z * normal_cdf(z)


def gelu_slope(z: Array, a: Array) -> Array:
    return normal_cdf(z) + z * normal_pdf(z)


def normal_cdf(z: Array) -> Array:
    """The chance that a standard normal number is below z."""
    from scipy.special import ndtr  # SciPy is slow to import, and only GELU needs it.

    return ndtr(z)


def normal_pdf(z: Array) -> Array:
    return np.exp(-(z**2) / 2) / (2 * np.pi) ** 0.5


ACTIVATIONS = {
    "sigmoid": Activation(sigmoid, sigmoid_slope),
    "tanh": Activation(np.tanh, tanh_slope),
    "relu": Activation(relu, relu_slope, has_kink=True),
    "leaky-relu": Activation(leaky_relu, leaky_relu_slope, has_kink=True),
    "gelu": Activation(gelu, gelu_slope),
}
