"""Backpropagation step by step, on the test network of Ng's course."""

from collections.abc import Iterator
from typing import NamedTuple

import streamlit as st

from nncore.engine import backprop
from nncore.engine.arrays import Array, Batch
from nncore.engine.gradcheck import numerical_gradient
from nncore.engine.network import Network
from nncore.gradients.student import course_problem
from nncore.recipes.presets import preset
from nncore.ui.components import station, widgets
from nncore.ui.components.diagram import diagram
from nncore.ui.components.lesson import Lesson, View

RATE = 0.5


class Step(NamedTuple):
    words: str
    formulas: list[str]
    lit: tuple[int, int] = (-1, 0)  # The (layer, unit) to pick out,
    side: int = 0  # with the connections into it (-1) or out of it (1).


def _products(left: Array, right: Array) -> str:
    terms = [rf"({a:.3f})({b:.3f})" for a, b in zip(left, right, strict=True)]
    return r" \\ &\quad + ".join(" + ".join(terms[start : start + 2]) for start in range(0, len(terms), 2))


class Walk:
    """One example's numbers, all from the engine's own passes, told for hidden unit j and output k."""

    def __init__(self, network: Network, x: Array, y: Array, j: int, k: int) -> None:
        self.network, self.x, self.y, self.j, self.k = network, x, y, j, k
        activities = network.forward(x)
        self.gradient = Network(network.architecture, backprop.backward(network, activities, y))
        self.values = [x[0], *(activity.a[0] for activity in activities)]
        self.deltas = [delta[0] for delta in backprop.deltas_of(network, activities, y)]
        self.cost = backprop.cost(network, Batch(x, y))

    def steps(self) -> list[Step]:
        return [self.start(), *self.forward(), self.costed(), *self.backward(), *self.learn()]

    def start(self) -> Step:
        x, y = (", ".join(f"{value:.3g}" for value in row[0]) for row in (self.x, self.y))
        words = "Choose a shape and small, unequal starting weights. One example goes into the inputs."
        return Step(words, [f"x &= ({x})", f"y &= ({y})"])

    def forward(self) -> Iterator[Step]:
        for layer, unit, given, made, words in (
            (0, self.j, "x", "h", "Each hidden unit sums its weighted inputs and its bias, and squashes the sum."),
            (1, self.k, "h", "a", "The outputs do the same with the hidden units' values."),
        ):
            weights, biases = self.network.layers[layer]
            z, n = self.network.weighted_sums(self.network.layers[layer], self.values[layer])[unit], unit + 1
            formulas = [
                rf"z_{n} &= \textstyle\sum_i w_{{{n}i}}\, {given}_i + b_{n}",
                rf"&= {_products(weights[unit], self.values[layer])} + ({biases[unit]:.3f}) = {z:.4f}",
                rf"{made}_{n} &= \sigma(z_{n}) = {self.values[layer + 1][unit]:.4f}",
            ]
            yield Step(f"**Forward.** {words}", formulas, (layer + 1, unit), -1)

    def costed(self) -> Step:
        pairs = zip(self.values[2], self.y[0], strict=True)
        terms = " ".join(rf"-\log({a:.3f})" if y else rf"-\log(1 - {a:.3f})" for a, y in pairs)
        formula = r"J &= \textstyle\sum_k -y_k \log a_k - (1 - y_k) \log(1 - a_k)"
        words = "**Cost.** The right output should be 1, and the others 0."
        return Step(words, [formula, f"&= {terms}", f"&= {self.cost:.4f}"])

    def backward(self) -> Iterator[Step]:
        j, k, (hidden, output) = self.j, self.k, self.deltas
        a, n = self.values[2][k], k + 1
        yield Step(
            "**Backward.** A unit's delta is how fast the cost rises with its sum z. At an output, it is the error.",
            [rf"\delta_{n} &= a_{n} - y_{n} = {a:.4f} - {self.y[0, k]:.0f} = {output[k]:.4f}"],
            (2, k),
        )
        h, n, weights = self.values[1][j], j + 1, self.network.layers[1].weights[:, j]
        formulas = [
            rf"\delta_{n} &= \big(\textstyle\sum_k w_{{k{n}}}\, \delta_k\big)\; h_{n} (1 - h_{n})",
            rf"&= \big({_products(weights, output)}\big) \times {h:.3f} \times {1 - h:.3f}",
            f"&= {hidden[j]:.5f}",
        ]
        words = "**Backward.** A hidden unit collects the deltas above it through the same weights, times its slope."
        yield Step(words, formulas, (1, j), 1)

    def learn(self) -> Iterator[Step]:
        network, j, name = self.network, self.j, f"w_{{{self.j + 1}1}}"
        weight, slope = network.layers[0].weights[j, 0], self.gradient.layers[0].weights[j, 0]
        numerical = network.architecture.split(numerical_gradient(network, Batch(self.x, self.y)))[0].weights[j, 0]
        formulas = [
            rf"\partial J / \partial {name} &= ({self.deltas[0][j]:.5f})({self.x[0, 0]:.3f}) = {slope:.8f}",
            rf"\frac{{J(w + \varepsilon) - J(w - \varepsilon)}}{{2 \varepsilon}} &= {numerical:.8f}",
        ]
        words = "**Gradient and check.** A weight's slope is its unit's delta times its input. Nudging it must agree."
        yield Step(words, formulas, (1, j), -1)
        moved = Network(network.architecture, network.parameters - RATE * self.gradient.parameters)
        formulas = [
            rf"{name} &\leftarrow {weight:.5f} - {RATE}\,({slope:.5f}) = {moved.layers[0].weights[j, 0]:.5f}",
            rf"J &: {self.cost:.4f} \to {backprop.cost(moved, Batch(self.x, self.y)):.4f}",
        ]
        words = "**Optimise.** Every weight moves against its slope, and the cost falls. Training repeats this."
        yield Step(words, formulas, (1, j), -1)


def _walk() -> None:
    network, (inputs, targets, _), _ = course_problem()
    left, right = st.columns(2, gap="medium")
    with right:
        controls = st.container(horizontal=True, vertical_alignment="center")
        words = st.container(height=280, border=False)
        with st.container(horizontal=True):
            example, j, k = (
                st.selectbox(name, range(count), format_func=lambda n: str(n + 1), width=98)
                for name, count in (("Example", 5), ("Hidden unit", 5), ("Output", 3))
            )
    walk = Walk(network, inputs[example : example + 1], targets[example : example + 1], j, k)
    steps = walk.steps()
    at = st.session_state.setdefault("walk", 0)
    with controls:
        st.button(
            "Back", "repeats-back", on_click=st.session_state.update, kwargs={"walk": max(at - 1, 0)}, disabled=at == 0
        )
        st.button(
            "Next",
            "repeats-next",
            on_click=st.session_state.update,
            kwargs={"walk": (at + 1) % len(steps)},
            type="primary",
        )
        st.caption(f"Step {at + 1} of {len(steps)}")
    step = steps[at]
    with words:
        st.markdown(step.words)
        st.latex(r"\begin{aligned}" + r" \\ ".join(step.formulas) + r"\end{aligned}")
    with left:
        # Values appear layer by layer in steps 1 to 3, and deltas, the other way, in steps 5 and 6.
        shown = [value if layer <= at else None for layer, value in enumerate(walk.values)]
        known = [None, *(delta if layer >= 5 - at else None for layer, delta in enumerate(walk.deltas))]
        widgets.mount("diagram", diagram(network, shown, known, step.lit, step.side))
        st.caption("Orange weights are positive and blue ones negative; thicker is larger. Biases are not drawn.")


def _symmetry() -> None:
    st.markdown(
        "Units that start equal compute the same value, get the same delta and take the same step, for ever. "
        "From zero, 25 hidden units are one unit 25 times over."
    )
    recipe = preset("zero-weights")
    sides = {"zero": ("From zero", recipe), "random": ("From random weights", recipe.but(initialisation="uniform"))}
    station.side_by_side(sides, ["tiles", "accuracy"])
    station.take_to_draw_page(recipe)


LESSON = Lesson(
    "4. How does backpropagation work?",
    [View("One example, there and back", _walk), View("Zero or random start", _symmetry)],
)
