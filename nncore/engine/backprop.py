"""The cost of a network, and backpropagation, which finds the slope of that cost for every weight.

    J = mean of the examples' costs  +  λ / (2m) * sum of the squared weights

Biases are not penalised. The code passes `decay` = λ / m around.
"""

from collections.abc import Callable

import numpy as np

from nncore.engine.arrays import Array, Batch
from nncore.engine.network import Activity, Network

Backward = Callable[[Network, list[Activity], Array, float], Array]  # Any function shaped like `backward`.


def weight_decay(l2: float, m: int) -> float:
    """λ / m. m is the size of the training set, never of a batch, so λ means the same at every batch size."""
    return l2 / m


def weight_penalty(weights: Array, decay: float) -> Array:
    """What each weight adds to J."""
    return decay / 2 * weights**2


def penalty(network: Network, decay: float) -> float:
    return sum(float(weight_penalty(layer.weights, decay).sum()) for layer in network.layers)


def cost_from(network: Network, z: Array, y: Array, decay: float = 0.0) -> float:
    """J, given the last layer's weighted sums z and the targets y, both (examples, outputs)."""
    mean_cost = float(network.architecture.head.cost(z, y).sum(dtype=np.float64)) / len(y)
    return mean_cost + penalty(network, decay) if decay else mean_cost


def cost(network: Network, batch: Batch, decay: float = 0.0) -> float:
    """J on these examples."""
    activities = network.forward(batch.x, batch.masks)
    return cost_from(network, activities[-1].z, batch.y, decay)


def deltas_of(network: Network, activities: list[Activity], y: Array) -> list[Array]:
    """δ = dJ/dz for each layer, (examples, units), found from the outputs back."""
    architecture, output = network.architecture, activities[-1]
    delta = architecture.head.delta(output.z, output.a, y) / len(y)
    deltas = [delta]
    for index in reversed(range(len(activities) - 1)):
        hidden, above = activities[index], network.layers[index + 1]
        # A unit collects the deltas above it through its outgoing weights, times its own slope.
        delta = architecture.dot(delta, above.weights) * architecture.activation.slope(hidden.z, hidden.a)
        if hidden.mask is not None:
            delta *= hidden.mask  # A dropped unit had no say, so it takes no blame.
        deltas.insert(0, delta)
    return deltas


def backward(network: Network, activities: list[Activity], y: Array, decay: float = 0.0) -> Array:
    """The backward pass. Returns the gradient of J: a flat vector with a slope for each parameter."""
    architecture = network.architecture
    deltas = deltas_of(network, activities, y)
    gradient = np.empty_like(network.parameters)
    for index, (dw, db) in enumerate(architecture.split(gradient)):
        delta, inputs = deltas[index], activities[index].inputs
        architecture.dot(delta.T, inputs, out=dw)  # dJ/dW = δᵀ x, (units, inputs)
        if decay:
            dw += decay * network.layers[index].weights  # The slope of the penalty.
        if architecture.biases:
            db[:] = delta.sum(axis=0)  # dJ/db, (units,): a bias is a weight whose input is always 1.
    return gradient


def gradient_of(network: Network, batch: Batch, decay: float = 0.0, backward: Backward = backward) -> Array:
    """The gradient of J on these examples: one pass forward, and one back."""
    activities = network.forward(batch.x, batch.masks)
    return backward(network, activities, batch.y, decay)
