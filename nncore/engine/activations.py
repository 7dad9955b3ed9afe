"""What a hidden unit does to its weighted sum z, with the slope of that function beside it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nncore.engine.arrays import Array

_HALF = np.array(0.5, np.float32)  # NumPy would convert a plain 0.5 at every use, which shows in small batches.


class Activation(NamedTuple):
    function: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # Takes the output a = function(z), which backprop has at hand.
    has_kink: bool = False  # No slope exists at z = 0, so the gradient check must not step across it.


def sigmoid(z: Array) -> Array:
    """1 / (1 + exp(-z)), written through tanh, which is faster and cannot overflow."""
    a = np.tanh(_HALF * z)
    a *= _HALF
    a += _HALF
    return a


def sigmoid_slope(a: Array) -> Array:
    return a - a * a


def tanh_slope(a: Array) -> Array:
    return 1 - a * a


def relu(z: Array) -> Array:
    return z.clip(0, np.inf)


def relu_slope(a: Array) -> Array:
    return a > 0


ACTIVATIONS = {
    "sigmoid": Activation(sigmoid, sigmoid_slope),
    "tanh": Activation(np.tanh, tanh_slope),
    "relu": Activation(relu, relu_slope, has_kink=True),
}
