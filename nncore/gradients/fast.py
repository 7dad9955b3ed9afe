"""The numerical gradient of engine/gradcheck.py, some thirty times sooner. The tests hold the two together.

The plain way runs the whole network twice for each weight. But a nudged weight changes only its own
unit's sum, and only for examples in which its input is not 0. So all the nudges of one unit go through
as one batch, from that unit on.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from nncore.engine.arrays import Array, Batch
from nncore.engine.backprop import weight_penalty
from nncore.engine.gradcheck import EPSILON
from nncore.engine.network import Activity, Architecture, Network
from nncore.gradients.smoothing import NO_SMOOTHING, Smoothing

FUNCTION_COST = 50  # An activation or a cost takes about as long as this many multiplications.


def fast_numerical_gradient(
    network: Network,
    batch: Batch,
    decay: float,
    epsilon: float = EPSILON,
    first_layer: int = 0,
    on_unit: Callable[[], None] | None = None,
    smoothing: Smoothing = NO_SMOOTHING,
) -> Array:
    """Central differences for every parameter. NaN where a nudge crosses a kink, and below `first_layer`."""
    architecture = network.architecture
    activities = network.forward(batch.x, batch.masks)
    gradient = np.full(architecture.count, np.nan)

    for index in range(first_layer, len(network.layers)):
        dw, db = architecture.split(gradient)[index]
        inputs = activities[index].inputs
        if architecture.biases:  # A bias is a weight whose input is always 1.
            inputs = np.column_stack([inputs, np.ones(len(inputs), inputs.dtype)])
        example, source = np.nonzero(inputs)
        nudge = epsilon * inputs[example, source]
        # A row for each nudge up, and then one for each nudge down.
        rows, nudges = np.tile(example, 2), np.concatenate([nudge, -nudge])
        from_here, y = [_without_inputs(activity, rows) for activity in activities[index:]], batch.y[rows]

        for unit in range(len(dw)):
            if on_unit:
                on_unit()
            differences = _cost_differences(network, from_here, unit, nudges, y)
            slopes = np.bincount(source, differences, inputs.shape[1]) / (2 * epsilon * len(inputs))
            dw[unit] = slopes[: dw.shape[1]]
            if architecture.biases:
                db[unit] = slopes[-1]

        weights = network.layers[index].weights
        dw += (weight_penalty(weights + epsilon, decay) - weight_penalty(weights - epsilon, decay)) / (2 * epsilon)
        if index == 0 and smoothing.strength:
            dw += _smoothing_differences(smoothing, weights, epsilon) / (2 * epsilon)
    return gradient


def work_per_example(architecture: Architecture) -> int:
    """Roughly the operations in a check: for each weight, the rest of the forward pass from its unit on."""
    sizes, total = architecture.sizes, 0
    for index in range(1, len(sizes)):
        later = sizes[index + 1 :] or sizes[-1:]
        rest = FUNCTION_COST * sum(later) + sum(inputs * units for inputs, units in pairwise(later))
        total += 4 * sizes[index - 1] * sizes[index] * rest  # Two nudges, and a multiplication comes with an addition.
    return total


def _smoothing_differences(smoothing: Smoothing, weights: Array, epsilon: float) -> Array:
    """That penalty with each weight nudged up, less that with it nudged down. Only its own four pairs change."""
    tiles = smoothing.tiles(weights)
    framed = np.pad(tiles, ((0, 0), (1, 1), (1, 1)), constant_values=np.nan)  # Past the edge there is no neighbour.
    total = np.zeros_like(tiles)
    for neighbour in (framed[:, :-2, 1:-1], framed[:, 2:, 1:-1], framed[:, 1:-1, :-2], framed[:, 1:-1, 2:]):
        up, down = (smoothing.pair_penalty(tiles + nudge - neighbour) for nudge in (epsilon, -epsilon))
        total += np.where(np.isnan(neighbour), 0, up - down)
    return total.reshape(weights.shape)


def _without_inputs(activity: Activity, rows: Array) -> Activity:
    """Some rows of a layer's activity. Its inputs are left out, as they are large and not needed."""
    mask = None if activity.mask is None else activity.mask[rows]
    return Activity(np.empty(0), activity.z[rows], activity.a[rows], mask)


def _cost_differences(network: Network, from_here: list[Activity], unit: int, nudges: Array, y: Array) -> Array:
    """The cost with a unit's sum nudged up (the first half of the rows), less that with it nudged down.

    `from_here` is the activity before the nudge, from the unit's own layer to the outputs.
    """
    activation, own = network.architecture.activation, from_here[0]
    layers = network.layers[-len(from_here) :]
    nudged = own.z[:, unit] + nudges
    hidden_sums = []
    if len(from_here) == 1:
        z = own.z.copy()
        z[:, unit] = nudged
    else:
        hidden_sums.append(nudged[:, None])
        change = activation.function(nudged) - own.a[:, unit]
        if own.mask is not None:
            change *= own.mask[:, unit]
        z = from_here[1].z + np.dot(change[:, None], layers[1].weights[None, :, unit])
        for hidden, above in zip(from_here[1:-1], layers[2:], strict=True):
            hidden_sums.append(z)
            a = activation.function(z)
            z = network.weighted_sums(above, a if hidden.mask is None else a * hidden.mask)

    half = len(nudges) // 2
    costs = network.architecture.head.cost(z, y)
    differences = (costs[:half] - costs[half:]).dot(
        np.ones(y.shape[1], costs.dtype)
    )  # Far quicker than a sum over rows.
    if activation.has_kink:
        for sums in hidden_sums:
            crossed = (sums[:half] > 0) != (sums[half:] > 0)
            differences[crossed.any(axis=1)] = np.nan
    return differences
