"""Backpropagation for one example, in steps that a reader can redo with a calculator.

Every number comes from the engine's own passes. The weights are chosen so that, for each of FIRST_INPUTS, working on
with the three decimals that are printed gives the next printed result exactly. A test holds them to that.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nncore.engine import backprop
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.arrays import Array, Batch
from nncore.engine.heads import HEADS
from nncore.engine.network import Architecture, Network
from nncore.ui.components.diagram import Diagram, Wire

ARCHITECTURE = Architecture((2, 2, 2), ACTIVATIONS["sigmoid"], HEADS["cross-entropy"])
NETWORK = Network(ARCHITECTURE, np.array([0.3, -1.2, -0.6, -0.7, -0.2, -0.8, 1.5, -2, -1, 3, 0.4, -0.9]))
FIRST_INPUTS, SECOND_INPUT, TARGETS = (1, 2, 3), -1, (1, 0)
NUDGE = 0.01

NAMES = ("12", "AB", "CD")  # Each neuron has a name of its own, so no symbol means two things.
FIRST_WIRE: Wire = (0, 0), (1, 0)  # From input 1 to A.
SECOND_WIRE: Wire = (1, 0), (2, 0)  # From A to C.


class Step(NamedTuple):
    words: str
    equations: list[list[str]]  # The sides of each, in LaTeX: a symbol, its formula, that in numbers, and the result.
    lit: Iterable[Wire] = ()
    values_shown: int = 3  # In so many layers, from the inputs on.
    deltas_shown: int = 0  # In so many layers, from the outputs back.


def _wires_into(layer: int) -> list[Wire]:
    return [((layer - 1, source), (layer, unit)) for source in range(2) for unit in range(2)]


def _operand(value: float, form: str = ".3f") -> str:
    return f"({value:{form}})" if value < 0 else f"{value:{form}}"


def _products(weights: Array, values: Array, form: str) -> str:
    pairs = zip(weights, values, strict=True)
    return " + ".join(rf"{_operand(weight, 'g')} \times {_operand(value, form)}" for weight, value in pairs)


class Walk:
    """One example's way through NETWORK and back."""

    def __init__(self, first_input: int) -> None:
        self.example = Batch(np.array([[first_input, SECOND_INPUT]], float), np.array([TARGETS], float))
        activities = NETWORK.forward(self.example.x)
        self.sums = [activity.z[0] for activity in activities]
        self.values = [self.example.x[0], *(activity.a[0] for activity in activities)]
        self.deltas = [delta[0] for delta in backprop.deltas_of(NETWORK, activities, self.example.y)]
        self.gradient = Network(ARCHITECTURE, backprop.backward(NETWORK, activities, self.example.y))

    def steps(self) -> list[Step]:
        forward = [self._start(), self._forward(1), self._forward(2), self._cost()]
        return [*forward, self._output_deltas(), self._hidden_deltas(), self._slopes(), self._check(), self._learn()]

    def diagram(self, step: Step) -> Diagram:
        names = [["input x₁", "input x₂"]]
        for layer, (_, biases) in zip(NAMES[1:], NETWORK.layers, strict=True):
            names.append([f"{name}, bias {bias:g}" for name, bias in zip(layer, biases, strict=True)])
        values = [each if layer < step.values_shown else None for layer, each in enumerate(self.values)]
        deltas = [each if 2 - layer <= step.deltas_shown else None for layer, each in enumerate(self.deltas)]
        return Diagram(NETWORK, names, values, [None, *deltas], set(step.lit), 250)

    def _cost_after(self, change: Array) -> float:
        return backprop.cost(Network(ARCHITECTURE, NETWORK.parameters + change), self.example)

    def _start(self) -> Step:
        words = (
            "**Start.** Choose a shape, and weights that differ. Two inputs feed the hidden neurons A and B, which "
            "feed the outputs C and D. The number on a wire is its weight: $w_{1A}$ goes from input 1 to A. "
            "For this example, the outputs should be:"
        )
        return Step(words, [[f"y_{name}", str(y)] for name, y in zip(NAMES[2], TARGETS, strict=True)], values_shown=1)

    def _forward(self, layer: int) -> Step:
        (weights, biases), equations = NETWORK.layers[layer - 1], []
        given, form = ("x", "g") if layer == 1 else ("a", ".3f")
        for unit, name in enumerate(NAMES[layer]):
            terms = " + ".join(f"w_{{{source}{name}}} {given}_{source}" for source in NAMES[layer - 1])
            numbers = f"{_products(weights[unit], self.values[layer - 1], form)} + {_operand(biases[unit], 'g')}"
            z, a = f"{self.sums[layer - 1][unit]:{form}}", f"{self.values[layer][unit]:.3f}"
            equations.append([f"z_{name}", f"{terms} + b_{name}", numbers, z])
            equations.append([f"a_{name}", rf"\sigma(z_{name})", rf"\sigma({z})", a])
        words = (
            "A hidden neuron adds its weighted inputs and its bias, and squashes that with "
            r"${\sigma(z) = 1 / (1 + e^{-z})}$."
            if layer == 1
            else "The outputs do the same with what A and B put out."
        )
        return Step(f"**Forward.** {words}", equations, _wires_into(layer), values_shown=layer + 1)

    def _cost(self) -> Step:
        c, d = self.values[2]
        cost = backprop.cost(NETWORK, self.example)
        sides = ["J", r"-\ln(a_C) - \ln(1 - a_D)", rf"-\ln({c:.3f}) - \ln(1 - {d:.3f})", f"{cost:.3f}"]
        return Step("**Cost.** C should be 1 and D should be 0. The further off they are, the higher J is.", [sides])

    def _output_deltas(self) -> Step:
        equations = [
            [rf"\delta_{name}", f"a_{name} - y_{name}", f"{a:.3f} - {y}", f"{delta:.3f}"]
            for name, a, y, delta in zip(NAMES[2], self.values[2], TARGETS, self.deltas[1], strict=True)
        ]
        words = "**Backward.** A neuron's delta, δ, is how fast J rises with its sum z. At an output, it is the error."
        return Step(words, equations, deltas_shown=1)

    def _hidden_deltas(self) -> Step:
        equations = []
        for unit, name in enumerate(NAMES[1]):
            a, weights = self.values[1][unit], NETWORK.layers[1].weights[:, unit]
            formula = rf"(w_{{{name}C}} \delta_C + w_{{{name}D}} \delta_D) \times a_{name} (1 - a_{name})"
            numbers = rf"({_products(weights, self.deltas[1], '.3f')}) \times {a:.3f} \times (1 - {a:.3f})"
            equations.append([rf"\delta_{name}", formula, numbers, f"{self.deltas[0][unit]:.3f}"])
        words = (
            "**Backward.** A hidden neuron collects the outputs' deltas through its outgoing weights, and multiplies "
            "by the slope of its own squashing, a(1 − a)."
        )
        return Step(words, equations, _wires_into(2), deltas_shown=2)

    def _slopes(self) -> Step:
        equations = []
        for layer, (name, formula, form) in enumerate([("1A", r"\delta_A x_1", "g"), ("AC", r"\delta_C a_A", ".3f")]):
            numbers = rf"{self.deltas[layer][0]:.3f} \times {self.values[layer][0]:{form}}"
            slope = self.gradient.layers[layer].weights[0, 0]
            equations.append([rf"\partial J / \partial w_{{{name}}}", formula, numbers, f"{slope:.3f}"])
        words = (
            "**Gradient.** A weight's slope is the delta at the end of its wire times the value at the start. "
            "A bias's slope is just its neuron's delta. Here are two of the twelve slopes."
        )
        return Step(words, equations, [FIRST_WIRE, SECOND_WIRE], deltas_shown=2)

    def _check(self) -> Step:
        nudge = NUDGE * np.eye(ARCHITECTURE.count)[0]
        up, down = self._cost_after(nudge), self._cost_after(-nudge)
        formula, numbers = rf"(J_+ - J_-) / {2 * NUDGE}", f"({up:.6f} - {down:.6f}) / {2 * NUDGE}"
        slope = [r"\partial J / \partial w_{1A}", formula, numbers, f"{(up - down) / (2 * NUDGE):.3f}"]
        words = (
            f"**Check.** Go forward again with $w_{{1A}}$ raised by {NUDGE}, and then lowered by {NUDGE}, keeping more "
            "decimals. The two costs give the same slope, without any deltas."
        )
        return Step(words, [["J_+", f"{up:.6f}"], ["J_-", f"{down:.6f}"], slope], [FIRST_WIRE], deltas_shown=2)

    def _learn(self) -> Step:
        equations = []
        for name, layer, slopes in zip(("1A", "AC"), NETWORK.layers, self.gradient.layers, strict=True):
            weight, slope = layer.weights[0, 0], slopes.weights[0, 0]
            formula = rf"w_{{{name}}} - \partial J / \partial w_{{{name}}}"
            numbers = f"{weight:g} - {_operand(slope)}"
            equations.append([rf"w_{{{name}}}^\text{{new}}", formula, numbers, f"{weight - slope:.3f}"])
        before, after = backprop.cost(NETWORK, self.example), self._cost_after(-self.gradient.parameters)
        words = (
            "**Learn.** Every weight and bias moves against its slope, here at a learning rate of 1. "
            f"That takes the cost from {before:.3f} to {after:.3f}. Training repeats these steps."
        )
        return Step(words, equations, [FIRST_WIRE, SECOND_WIRE], deltas_shown=2)
