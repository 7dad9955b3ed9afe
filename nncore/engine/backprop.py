"""The cost of a network, and backpropagation, which finds the slope of that cost for every weight.

    J = mean of the examples' costs  +  lambda / (2m) * sum of the squared weights

Biases are not penalised. m is the size of the training set, never of a batch, so the code passes
`decay` = lambda / m around.
"""

from collections.abc import Callable

import numpy as np

from nncore.engine.arrays import Array, ones
from nncore.engine.network import Network

# (network, inputs, targets, decay, gradient) -> z. The gradient has a network's shape, so it is one.
Differentiate = Callable[[Network, Array, Array, float, Network], Array]


def penalty(network: Network, decay: float) -> float:
    if not decay:
        return 0.0
    return decay / 2 * sum(float(np.vdot(weights, weights)) for weights, _ in network.layers)


def cost(network: Network, inputs: Array, targets: Array, decay: float = 0.0) -> float:
    _, z = network.forward(inputs)
    return float(network.architecture.head.cost(z, targets).mean()) + penalty(network, decay)


def backward(network: Network, activations: list[Array], delta: Array, gradient: Network) -> list[Array]:
    """The backward pass: fills `gradient`, and returns every layer's deltas.

    A unit's delta is the slope of the cost with respect to its weighted sum z.
    """
    architecture = network.architecture
    dot = architecture.dot
    deltas = [delta]
    for index in range(len(activations) - 1, -1, -1):
        inputs, slopes = activations[index], gradient.layers[index]
        # A weight's slope is its unit's delta times the input that it carries, summed over the examples.
        dot(delta.T, inputs, out=slopes.weights)
        if architecture.biases:
            dot(ones(len(delta), delta.dtype), delta, out=slopes.biases)  # A bias's input is always 1.
        if index > 0:
            # The units below get the deltas back through the same weights, times their own slope.
            delta = dot(delta, network.layers[index].weights)
            delta *= architecture.activation.slope(inputs)
            deltas.append(delta)
    return deltas[::-1]


def differentiate(network: Network, inputs: Array, targets: Array, decay: float, gradient: Network) -> Array:
    """Fills `gradient` with the slopes of J, and returns the z of the forward pass."""
    head = network.architecture.head
    activations, z = network.forward(inputs)
    delta = head.delta(head.output(z), targets)
    if len(inputs) > 1:
        delta /= len(inputs)
    backward(network, activations, delta, gradient)
    add_penalty(network, decay, gradient)
    return z


def add_penalty(network: Network, decay: float, gradient: Network) -> None:
    if decay:
        for (slopes, _), (weights, _) in zip(gradient.layers, network.layers, strict=True):
            slopes += decay * weights


def gradient_of(
    network: Network, inputs: Array, targets: Array, decay: float = 0.0, method: Differentiate = differentiate
) -> Array:
    """The gradient as a new flat vector."""
    gradient = network.copy()
    method(network, inputs, targets, decay, gradient)
    return gradient.parameters
