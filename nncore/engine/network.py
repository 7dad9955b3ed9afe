"""A network is a shape and one flat vector of parameters. This is its forward pass."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nncore.engine.activations import Activation
from nncore.engine.arrays import Array
from nncore.engine.heads import Head


class Layer(NamedTuple):
    weights: Array  # One row for each unit, one column for each of its inputs.
    biases: Array  # One for each unit; empty in a network without biases.


@dataclass(frozen=True)
class Architecture:
    sizes: tuple[int, ...]  # Inputs, each hidden layer, outputs.
    activation: Activation
    head: Head
    biases: bool = True
    dot: Callable[..., Array] = np.ndarray.dot  # As a @ b, and far faster than it for one example.

    @property
    def count(self) -> int:
        """How many parameters there are, biases included."""
        return sum(units * (inputs + self.biases) for inputs, units in pairwise(self.sizes))

    def split(self, flat: Array) -> list[Layer]:
        """Views of any flat vector (parameters, a gradient, a check's verdicts), layer by layer."""
        layers, start = [], 0
        for inputs, units in pairwise(self.sizes):
            middle = start + units * inputs
            end = middle + units * self.biases
            layers.append(Layer(flat[start:middle].reshape(units, inputs), flat[middle:end]))
            start = end
        return layers


def even_handed_dot(a: Array, b: Array, out: Array | None = None) -> Array:
    """A slower `np.dot` that rounds every unit's sum in the same way.

    BLAS rounds some columns differently from others. Training amplifies that, until units that
    started equal, and in exact arithmetic would stay so, have drifted apart.
    """
    return np.einsum("...j,jk->...k", a, np.ascontiguousarray(b), out=out)


@dataclass(frozen=True, eq=False)
class Network:
    architecture: Architecture
    parameters: Array

    @cached_property
    def layers(self) -> list[Layer]:
        return self.architecture.split(self.parameters)

    def forward(self, inputs: Array) -> tuple[list[Array], Array]:
        """What each layer was given, and the last layer's weighted sums z."""
        activations = [inputs]
        for layer in self.layers[:-1]:
            z = self.weighted_sums(layer, activations[-1])
            activations.append(self.architecture.activation.function(z))
        return activations, self.weighted_sums(self.layers[-1], activations[-1])

    def weighted_sums(self, layer: Layer, inputs: Array) -> Array:
        z = self.architecture.dot(inputs, layer.weights.T)
        if self.architecture.biases:
            z += layer.biases
        return z

    def outputs(self, inputs: Array) -> Array:
        return self.architecture.head.output(self.forward(inputs)[1])

    def copy(self, dtype: Any = None) -> "Network":
        return Network(self.architecture, np.array(self.parameters, dtype))

    def __reduce__(self) -> tuple[Any, ...]:
        # A copied `layers` would no longer be views of the copied parameters.
        return Network, (self.architecture, self.parameters)
