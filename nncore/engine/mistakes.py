"""Classic ways to get backprop wrong, and telling them apart.

Each mistake feeds the correct backward pass something wrong, or spoils its result. None has a copy of it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from nncore.engine import backprop
from nncore.engine.activations import Activation
from nncore.engine.arrays import Array
from nncore.engine.backprop import Differentiate, backward, differentiate
from nncore.engine.gradcheck import GradientReport
from nncore.engine.heads import HEADS
from nncore.engine.network import Network


class Mistake(NamedTuple):
    description: str
    differentiate: Differentiate
    head: str | None = None  # The only cost under which it makes a difference, if there is one.


def _with_slope(slope: Callable[[Activation, Array], Array]) -> Differentiate:
    def wrong(network: Network, inputs: Array, targets: Array, decay: float, gradient: Network) -> Array:
        right = network.architecture.activation
        architecture = replace(network.architecture, activation=right._replace(slope=lambda a: slope(right, a)))
        return differentiate(Network(architecture, network.parameters), inputs, targets, decay, gradient)

    return wrong


def _scaled(factor: Callable[[Array], float]) -> Differentiate:
    def wrong(network: Network, inputs: Array, targets: Array, decay: float, gradient: Network) -> Array:
        z = differentiate(network, inputs, targets, decay, gradient)
        gradient.parameters[...] *= factor(inputs)
        return z

    return wrong


def _reshaped(
    network: Network, inputs: Array, targets: Array, decay: float, gradient: Network, order: Literal["C", "F"] = "C"
) -> Array:
    scrambled = network.copy()
    for weights, _ in scrambled.layers[1:]:
        weights[...] = weights.reshape(weights.T.shape, order=order).T.copy()
    head = network.architecture.head
    activations, z = network.forward(inputs)
    backward(scrambled, activations, head.delta(head.output(z), targets) / len(inputs), gradient)
    backprop.add_penalty(network, decay, gradient)
    return z


def _penalised_bias(network: Network, inputs: Array, targets: Array, decay: float, gradient: Network) -> Array:
    z = differentiate(network, inputs, targets, 0.0, gradient)
    gradient.parameters[...] += decay * network.parameters
    return z


def _missing_penalty(network: Network, inputs: Array, targets: Array, decay: float, gradient: Network) -> Array:
    return differentiate(network, inputs, targets, 0.0, gradient)


def _rashid(network: Network, inputs: Array, targets: Array, decay: float, gradient: Network) -> Array:
    head = network.architecture.head
    activations, z = network.forward(inputs)
    outputs = head.output(z)
    backward(network, activations, (outputs - targets) / len(inputs), gradient)
    # The last layer alone gets the true delta: a backward pass through just that layer.
    top = replace(network.architecture, sizes=network.architecture.sizes[-2:])
    backward(
        Network(top, network.parameters[-top.count :]),
        activations[-1:],
        head.delta(outputs, targets) / len(inputs),
        Network(top, gradient.parameters[-top.count :]),
    )
    backprop.add_penalty(network, decay, gradient)
    return z


MISTAKES = {
    "missing-slope": Mistake(
        "The hidden deltas are not multiplied by the activation's slope.",
        _with_slope(lambda right, a: np.ones_like(a)),
    ),
    "slope-ratio": Mistake(
        "The sigmoid's slope is written s / (1 - s) instead of s (1 - s).",
        _with_slope(lambda right, a: a / np.maximum(1 - a, 1e-7)),
    ),
    "slope-of-output": Mistake(
        "The slope is taken at the unit's output a instead of at its sum z.",
        _with_slope(lambda right, a: right.slope(right.function(a))),
    ),
    "reshape": Mistake("The weights are reshaped instead of transposed on the way back.", _reshaped),
    "missing-mean": Mistake("The examples' gradients are summed, but not divided by m.", _scaled(len)),
    "wrong-sign": Mistake("The sign is flipped: y - a where a - y belongs.", _scaled(lambda inputs: -1)),
    "penalised-bias": Mistake("The penalty's gradient is added to the biases too.", _penalised_bias),
    "missing-penalty": Mistake("The penalty is in the cost, but not in the gradient.", _missing_penalty),
    "rashid": Mistake(
        "The error goes back to the hidden layer without the output sigmoid's slope.",
        _rashid,
        head="squared-error",
    ),
}


def signatures(network: Network, inputs: Array, targets: Array, decay: float) -> list[tuple[str, Array]]:
    """What each mistake adds to the true gradient of this problem."""
    found = []
    in_octave = MISTAKES["reshape"]._replace(differentiate=partial(_reshaped, order="F"))
    for name, mistake in [*MISTAKES.items(), ("reshape", in_octave)]:
        if mistake.head and network.architecture.head is not HEADS[mistake.head]:
            continue
        # Code with a wrong sign or a missing mean may or may not apply it to the penalty too.
        for used in {decay, 0.0}:
            wrong = backprop.gradient_of(network, inputs, targets, used, mistake.differentiate)
            found.append((name, wrong - backprop.gradient_of(network, inputs, targets, used)))
    return found


def diagnose(report: GradientReport, known: list[tuple[str, Array]]) -> str | None:
    """Names the mistake whose signature is the gap between the two gradients, if exactly one's is."""
    if report.passed:
        return None
    names = set()
    for name, signature in known:
        size = np.nanmax(np.abs(report.analytic))  # A mistake that magnifies the gradient magnifies its rounding.
        if replace(report, analytic=report.analytic - signature, slack=report.slack + 1e-9 * size).passed:
            names.add(name)
    return names.pop() if len(names) == 1 else None
