"""The gradient without calculus: nudge each parameter both ways, and see what the cost does.

    slope = (J(θ + ε) - J(θ - ε)) / (2ε)

No derivative is used, so a mistake in backprop cannot hide here. It needs float64: in float32,
rounding drowns the small difference between the two costs.
"""

from collections.abc import Callable

import numpy as np

from nncore.engine import backprop
from nncore.engine.arrays import Array, Batch
from nncore.engine.network import Network

EPSILON = 1e-5


def central_differences(cost: Callable[[Array], float], theta: Array, epsilon: float = EPSILON) -> Array:
    """The slope of `cost` along each entry of the flat vector θ."""
    slopes = np.zeros_like(theta)
    for i in range(len(theta)):
        nudge = np.zeros_like(theta)
        nudge[i] = epsilon
        slopes[i] = (cost(theta + nudge) - cost(theta - nudge)) / (2 * epsilon)
    return slopes


def numerical_gradient(network: Network, batch: Batch, decay: float = 0.0, epsilon: float = EPSILON) -> Array:
    """What backprop's gradient should be. It runs the whole network twice for each parameter, so it is slow."""

    def cost(theta: Array) -> float:
        return backprop.cost(Network(network.architecture, theta), batch, decay)

    return central_differences(cost, network.parameters, epsilon)


def relative_difference(a: Array, b: Array) -> float:
    """|a - b| / (|a| + |b|): near 0 for equal gradients, and 1 for opposite ones."""
    size = np.linalg.norm(a) + np.linalg.norm(b)
    return float(np.linalg.norm(a - b) / size) if size else 0.0
