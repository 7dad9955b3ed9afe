"""Classic ways to get backprop wrong.

Each mistake feeds the correct backward pass something wrong, or spoils its result. None has a copy of it.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from nncore.engine.activations import Activation
from nncore.engine.arrays import Array, Batch
from nncore.engine.backprop import Backward, backward
from nncore.engine.heads import HEADS, error
from nncore.engine.network import Activity, Layer, Network

NO_MISTAKE = "none"
SCALED_BLOCK = "scaled-block"  # Planted in one way, but recognised in any block and by any factor.


class Mistake(NamedTuple):
    """A wrong backward pass, to plant in a run or to recognise in a gradient."""

    title: str  # A few plain words, for a menu.
    description: str
    backward: Backward
    head: str | None = None  # The only cost under which it makes a difference, if there is one.
    variants: tuple[Backward, ...] = ()  # Other ways to make it, which are recognised but not planted.


def _with_slope(slope: Callable[[Activation, Array, Array], Array]) -> Backward:
    """`slope` is given the true activation, a unit's sum z and its output a."""

    def wrong(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
        right = network.architecture.activation
        architecture = replace(network.architecture, activation=right._replace(slope=partial(slope, right)))
        return backward(Network(architecture, network.parameters), activities, y, decay)

    return wrong


def _with_weights(spoil: Callable[[Layer], Array]) -> Backward:
    """The deltas go back through the weights that `spoil` makes of each layer."""

    def wrong(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
        spoilt = network.copy()
        for layer in spoilt.layers[1:]:
            layer.weights[:] = spoil(layer).copy()
        return backward(spoilt, activities, y) + _penalty(network, decay)

    return wrong


def _penalty(network: Network, decay: float) -> Array:
    """The penalty's share of the true gradient."""
    slopes = decay * network.parameters
    for layer in network.architecture.split(slopes):
        layer.biases[:] = 0
    return slopes


def _reshaped(layer: Layer, order: Literal["C", "F"] = "C") -> Array:
    return layer.weights.reshape(layer.weights.T.shape, order=order).T


def _without_last_column(layer: Layer) -> Array:
    shifted = np.roll(layer.weights, 1, axis=1)
    shifted[:, 0] = layer.biases if layer.biases.size else 0
    return shifted


def _one_example(network: Network, activities: list[Activity], y: Array, decay: float, row: int = -1) -> Array:
    alone = [
        Activity(x[[row]], z[[row]], a[[row]], None if mask is None else mask[[row]]) for x, z, a, mask in activities
    ]
    return backward(network, alone, y[[row]]) / len(y) + _penalty(network, decay)


def _output_slope(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    architecture = replace(network.architecture, head=HEADS["squared-error"])
    return backward(Network(architecture, network.parameters), activities, y, decay)


def _spared_row(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    penalty = decay * network.parameters
    for weights, biases in network.architecture.split(penalty):
        weights[0] = biases[:1] = 0
    return backward(network, activities, y) + penalty


def _half_penalty(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    return backward(network, activities, y, decay / 2)


def _undivided_penalty(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    return backward(network, activities, y, decay * len(y))


def _scaled_block(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
    gradient = backward(network, activities, y, decay)
    network.architecture.split(gradient)[0].weights[:] *= 2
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
        _with_slope(lambda right, z, a: np.ones_like(a)),
    ),
    "slope-ratio": Mistake(
        "The slope divides by 1 − s",
        "The sigmoid's slope is written s / (1 - s) instead of s (1 - s).",
        _with_slope(lambda right, z, a: a / np.maximum(1 - a, 1e-7)),
    ),
    "slope-of-output": Mistake(
        "The slope is taken at a, not z",
        "The slope is taken at the neuron's output a instead of at its sum z.",
        _with_slope(lambda right, z, a: right.slope(a, right.function(a))),
    ),
    "reshape": Mistake(
        "Reshaped, not transposed",
        "The weights are reshaped instead of transposed on the way back.",
        _with_weights(_reshaped),
        variants=(_with_weights(partial(_reshaped, order="F")),),
    ),
    "missing-mean": Mistake(
        "Not divided by m", "The examples' gradients are summed, but not divided by m.", _missing_mean
    ),
    "wrong-sign": Mistake("The sign is flipped", "The output delta is written y - a where a - y belongs.", _wrong_sign),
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
    "sigmoid-for-slope": Mistake(
        "The sigmoid stands in for its slope",
        "The hidden deltas are multiplied by the output a instead of by the slope a (1 - a).",
        _with_slope(lambda right, z, a: a),
    ),
    "slope-of-sum": Mistake(
        "The slope is written z (1 − z)",
        "The formula a (1 - a) is given the neuron's sum z instead of its output a.",
        _with_slope(lambda right, z, a: z * (1 - z)),
    ),
    "output-slope": Mistake(
        "An extra slope on the output delta",
        "The output delta is multiplied by the sigmoid's slope, but with cross-entropy it is just a - y.",
        _output_slope,
        head="cross-entropy",
    ),
    "wrong-end": Mistake(
        "The wrong end of Theta is dropped",
        "On the way back, the last column of weights is dropped instead of the first, which holds the biases.",
        _with_weights(_without_last_column),
    ),
    "no-accumulation": Mistake(
        "Only one example counts",
        "Each example's gradient replaces the one before it instead of being added to it.",
        _one_example,
        variants=(partial(_one_example, row=0),),
    ),
    "spared-row": Mistake(
        "The penalty spares a row, not a column",
        "The first row of each Theta is left out of the penalty instead of the first column, which holds the biases.",
        _spared_row,
    ),
    "half-penalty": Mistake(
        "The penalty's slope is halved",
        "The gradient uses λ / 2m, as the cost does, but the 2 cancels and leaves λ / m.",
        _half_penalty,
    ),
    "undivided-penalty": Mistake(
        "λ is not divided by m",
        "The gradient adds λ times each weight, where λ / m times it belongs.",
        _undivided_penalty,
    ),
    SCALED_BLOCK: Mistake(
        "Scaled by a constant factor",
        "The slopes for some of the weights or biases are all multiplied by one number.",
        _scaled_block,
    ),
}


def titles(names: Iterable[str]) -> str:
    """Those mistakes, for the middle of a sentence."""
    return "; or ".join(MISTAKES[name].title[0].lower() + MISTAKES[name].title[1:] for name in names)


def backward_with(bug: str) -> Backward:
    """The backward pass with that mistake in it, or the right one for NO_MISTAKE."""
    return backward if bug == NO_MISTAKE else MISTAKES[bug].backward


def signatures(network: Network, batch: Batch, decay: float) -> list[tuple[str, Array]]:
    """Each mistake's name, and what it adds to the true gradient of this problem."""
    activities, found = network.forward(batch.x, batch.masks), []
    # Code with a wrong sign or a missing mean may or may not apply it to the penalty too.
    for decay_used in (decay, 0.0):
        right = backward(network, activities, batch.y, decay_used)
        for name, mistake in MISTAKES.items():
            if mistake.head is None or network.architecture.head == HEADS[mistake.head]:
                for wrong in (mistake.backward, *mistake.variants):
                    found.append((name, wrong(network, activities, batch.y, decay_used) - right))
    return found
