"""A network is a shape and one flat vector of parameters. This is its forward pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nncore.engine.activations import Activation
from nncore.engine.arrays import Array
from nncore.engine.heads import Head


class Layer(NamedTuple):
    """One layer's parameters, or one number for each of them, such as its slope."""

    weights: Array  # (units, inputs)
    biases: Array  # (units,); empty in a network without biases.


class Activity(NamedTuple):
    """What one layer did in a forward pass. The backward pass needs all of it again."""

    inputs: Array  # (examples, inputs)
    z: Array  # The weighted sums, (examples, units).
    a: Array  # The activations f(z), (examples, units).
    mask: Array | None = None  # Under dropout, the next layer was given a * mask.


@dataclass(frozen=True)
class Architecture:
    """All that there is to say about a network, apart from the values of its parameters."""

    sizes: tuple[int, ...]  # Inputs, each hidden layer, outputs.
    activation: Activation
    head: Head
    biases: bool = True
    dot: Callable[..., Array] = np.ndarray.dot  # The matrix product, as a @ b but quicker for small arrays.

    @property
    def count(self) -> int:
        """How many parameters there are, biases included."""
        weights = sum(units * inputs for inputs, units in pairwise(self.sizes))
        return weights + sum(self.sizes[1:]) if self.biases else weights

    def split(self, flat: Array) -> list[Layer]:
        """A flat vector, such as the parameters or a gradient, layer by layer. Writing to a layer writes to it."""
        layers, start = [], 0
        for inputs, units in pairwise(self.sizes):
            middle = start + units * inputs
            end = middle + units if self.biases else middle
            layers.append(Layer(flat[start:middle].reshape(units, inputs), flat[middle:end]))
            start = end
        return layers


@dataclass(frozen=True, eq=False)
class Network:
    """Optimizers and the gradient check see the flat `parameters`; the formulas see them as `layers`."""

    architecture: Architecture
    parameters: Array  # (architecture.count,)

    @cached_property
    def layers(self) -> list[Layer]:
        return self.architecture.split(self.parameters)

    def forward(self, x: Array, masks: Sequence[Array] = ()) -> list[Activity]:
        """The forward pass of the inputs x, (examples, inputs). The last layer's `a` is the network's answer."""
        activities = []
        for index, layer in enumerate(self.layers[:-1]):
            z = self.weighted_sums(layer, x)
            a = self.architecture.activation.function(z)
            mask = masks[index] if masks else None
            activities.append(Activity(x, z, a, mask))
            x = a if mask is None else a * mask
        z = self.weighted_sums(self.layers[-1], x)
        activities.append(Activity(x, z, self.architecture.head.output(z)))
        return activities

    def weighted_sums(self, layer: Layer, x: Array) -> Array:
        """z = x Wᵀ + b, (examples, units)."""
        z = self.architecture.dot(x, layer.weights.T)
        if self.architecture.biases:
            z += layer.biases
        return z

    def outputs(self, x: Array) -> Array:
        """The network's answers, (examples, outputs)."""
        return self.forward(x)[-1].a

    def copy(self, dtype: Any = None) -> "Network":
        return Network(self.architecture, np.array(self.parameters, dtype))

    def __reduce__(self) -> tuple[Any, ...]:
        # For pickle and deepcopy: a copied `layers` would no longer be views of the copied parameters.
        return Network, (self.architecture, self.parameters)
