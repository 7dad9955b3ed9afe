"""Classic ways to get backprop wrong.

Each mistake feeds the correct backward pass something wrong, or spoils its result. None has a copy of it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from nncore.engine.activations import Activation
from nncore.engine.arrays import Array, Batch
from nncore.engine.backprop import Backward, backward
from nncore.engine.heads import HEADS, error
from nncore.engine.network import Activity, Network

NO_MISTAKE = "none"


class Mistake(NamedTuple):
    """A wrong backward pass, to plant in a run or to recognise in a gradient."""

    title: str  # A few plain words, for a menu.
    description: str
    backward: Backward
    head: str | None = None  # The only cost under which it makes a difference, if there is one.


def _with_slope(slope: Callable[[Activation, Array], Array]) -> Backward:
    """`slope` is given the true activation and a unit's output a."""

    def wrong(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
        right = network.architecture.activation
        architecture = replace(network.architecture, activation=right._replace(slope=lambda z, a: slope(right, a)))
        return backward(Network(architecture, network.parameters), activities, y, decay)

    return wrong


def _reshaped(
    network: Network, activities: list[Activity], y: Array, decay: float, order: Literal["C", "F"] = "C"
) -> Array:
    scrambled = network.copy()
    for weights, _ in scrambled.layers[1:]:
        weights[:] = weights.reshape(weights.T.shape, order=order).T.copy()
    gradient = backward(scrambled, activities, y)
    for slopes, layer in zip(network.architecture.split(gradient), network.layers, strict=True):
        slopes.weights[:] += decay * layer.weights  # The penalty still sees the weights as they are.
    return gradient


def _missing_mean(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    return len(y) * backward(network, activities, y, decay)


def _wrong_sign(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    return -backward(network, activities, y, decay)


def _penalised_bias(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    return backward(network, activities, y) + decay * network.parameters


def _missing_penalty(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    return backward(network, activities, y)


def _rashid(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    architecture = network.architecture
    plain_error = replace(architecture, head=architecture.head._replace(delta=error))
    gradient = backward(Network(plain_error, network.parameters), activities, y, decay)
    # The last layer alone gets the true delta: a backward pass through just that layer.
    top = replace(architecture, sizes=architecture.sizes[-2:])
    gradient[-top.count :] = backward(Network(top, network.parameters[-top.count :]), activities[-1:], y, decay)
    return gradient


MISTAKES = {
    "missing-slope": Mistake(
        "The hidden slope is left out",
        "The hidden deltas are not multiplied by the activation's slope.",
        _with_slope(lambda right, a: np.ones_like(a)),
    ),
    "slope-ratio": Mistake(
        "The slope divides by 1 − s",
        "The sigmoid's slope is written s / (1 - s) instead of s (1 - s).",
        _with_slope(lambda right, a: a / np.maximum(1 - a, 1e-7)),
    ),
    "slope-of-output": Mistake(
        "The slope is taken at a, not z",
        "The slope is taken at the unit's output a instead of at its sum z.",
        _with_slope(lambda right, a: right.slope(a, right.function(a))),
    ),
    "reshape": Mistake(
        "Reshaped, not transposed", "The weights are reshaped instead of transposed on the way back.", _reshaped
    ),
    "missing-mean": Mistake(
        "Not divided by m", "The examples' gradients are summed, but not divided by m.", _missing_mean
    ),
    "wrong-sign": Mistake("The sign is flipped", "The sign is flipped: y - a where a - y belongs.", _wrong_sign),
    "penalised-bias": Mistake(
        "The biases are penalised", "The penalty's gradient is added to the biases too.", _penalised_bias
    ),
    "missing-penalty": Mistake(
        "The penalty is left out", "The penalty is in the cost, but not in the gradient.", _missing_penalty
    ),
    "rashid": Mistake(
        "The output slope is not passed back",
        "The error goes back to the hidden layer without the output sigmoid's slope.",
        _rashid,
        head="squared-error",
    ),
}


def backward_with(bug: str) -> Backward:
    """The backward pass with that mistake in it, or the right one for NO_MISTAKE."""
    return backward if bug == NO_MISTAKE else MISTAKES[bug].backward


def signatures(network: Network, batch: Batch, decay: float) -> list[tuple[str, Array]]:
    """Each mistake's name, and what it adds to the true gradient of this problem."""
    activities, found = network.forward(batch.x, batch.masks), []
    reshape_in_octave = MISTAKES["reshape"]._replace(backward=partial(_reshaped, order="F"))
    # Code with a wrong sign or a missing mean may or may not apply it to the penalty too.
    for decay_used in {decay, 0.0}:
        right = backward(network, activities, batch.y, decay_used)
        for name, mistake in [*MISTAKES.items(), ("reshape", reshape_in_octave)]:
            if mistake.head is None or network.architecture.head == HEADS[mistake.head]:
                found.append((name, mistake.backward(network, activities, batch.y, decay_used) - right))
    return found
