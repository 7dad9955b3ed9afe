"""Backpropagation step by step, on the test network of Ng's course."""

from typing import NamedTuple

import streamlit as st

from nncore.engine import backprop
from nncore.engine.arrays import Array
from nncore.engine.gradcheck import numerical_gradient
from nncore.engine.network import Network
from nncore.experiments.presets import preset
from nncore.experiments.student import course_problem
from nncore.ui import bench, settings, widgets
from nncore.ui.diagram import diagram

TITLE = "3. Backpropagation step by step"


class Step(NamedTuple):
    words: str
    formulas: list[str]
    forward: int  # How many layers have their values, counted from the inputs,
    back: int  # and how many their deltas, counted from the outputs.
    lit: tuple[int, int]
    side: int


def show() -> None:
    st.header(TITLE)
    widgets.tabs({"One example, there and back": _walk, "Zero or random start": _symmetry})


def _products(left: Array, right: Array) -> str:
    terms = [rf"({a:.3f})({b:.3f})" for a, b in zip(left, right, strict=True)]
    return r" \\ &\quad + ".join(" + ".join(terms[start : start + 2]) for start in range(0, len(terms), 2))


def _steps(network: Network, x: Array, y: Array, j: int, k: int) -> tuple[list[Step], list[Array], list[Array]]:
    """For hidden unit j and output k. Every number comes from the engine's own passes."""
    (w1, b1), (w2, b2) = network.layers
    gradient, outputs = network.copy(), network.outputs(x)
    activations, z2 = network.forward(x)
    d1, d2 = (
        each[0]
        for each in backprop.backward(network, activations, network.architecture.head.delta(outputs, y), gradient)
    )
    z1, h, a = network.weighted_sums(network.layers[0], x)[0], activations[1][0], outputs[0]
    cost, slope = backprop.cost(network, x, y), gradient.layers[0].weights[j, 0]
    numerical = network.architecture.split(numerical_gradient(network, x, y, 0.0))[0].weights[j, 0]
    after = backprop.cost(Network(network.architecture, network.parameters - 0.5 * gradient.parameters), x, y)
    hidden, output = f"_{{{j + 1}}}", f"_{{{k + 1}}}"
    steps = [
        Step("Choose a shape and small, unequal starting weights. One example goes into the inputs.",
             [rf"x &= ({', '.join(f'{v:.3f}' for v in x[0])})", rf"y &= ({', '.join(f'{v:.0f}' for v in y[0])})"], 1, 0, (-1, 0), 0),
        Step("**Forward.** Each hidden unit sums its weighted inputs and its bias, and squashes the sum.",
             [rf"z{hidden} &= \textstyle\sum_i w_{{{j + 1}i}}\, x_i + b{hidden}", rf"&= {_products(w1[j], x[0])} + ({b1[j]:.3f}) = {z1[j]:.4f}",
              rf"h{hidden} &= \sigma(z{hidden}) = {h[j]:.4f}"], 2, 0, (1, j), -1),
        Step("**Forward.** The outputs do the same with the hidden units' values.",
             [rf"z{output} &= \textstyle\sum_j w_{{{k + 1}j}}\, h_j + b{output}", rf"&= {_products(w2[k], h)} + ({b2[k]:.3f}) = {z2[0, k]:.4f}",
              rf"a{output} &= \sigma(z{output}) = {a[k]:.4f}"], 3, 0, (2, k), -1),
        Step("**Cost.** The right output should be 1, and the others 0.",
             [r"J &= \textstyle\sum_k -y_k \log a_k - (1 - y_k) \log(1 - a_k)",
              "&= " + " ".join(rf"-\log({v:.3f})" if t else rf"-\log(1 - {v:.3f})" for v, t in zip(a, y[0], strict=True)), f"&= {cost:.4f}"], 3, 0, (-1, 0), 0),
        Step("**Backward.** A unit's delta is how fast the cost rises with its sum z. At an output, it is the error.",
             [rf"\delta{output} &= a{output} - y{output} = {a[k]:.4f} - {y[0, k]:.0f} = {d2[k]:.4f}"], 3, 1, (2, k), 0),
        Step("**Backward.** A hidden unit collects the deltas above it through the same weights, times its own slope.",
             [rf"\delta{hidden} &= \big(\textstyle\sum_k w_{{k{j + 1}}}\, \delta_k\big)\; h{hidden} (1 - h{hidden})",
              rf"&= \big({_products(w2[:, j], d2)}\big) \times {h[j]:.3f} \times {1 - h[j]:.3f}", f"&= {d1[j]:.5f}"], 3, 2, (1, j), 1),
        Step("**Gradient and check.** A weight's slope is its unit's delta times its input. Nudging it must agree.",
             [rf"\partial J / \partial w_{{{j + 1}1}} &= \delta{hidden}\, x_1 = ({d1[j]:.5f})({x[0, 0]:.3f}) = {slope:.8f}",
              rf"\frac{{J(w + \varepsilon) - J(w - \varepsilon)}}{{2 \varepsilon}} &= {numerical:.8f}"], 3, 2, (1, j), -1),
        Step("**Optimise.** Every weight moves against its slope, and the cost falls. Training is this, many times over.",
             [rf"w_{{{j + 1}1}} &\leftarrow {w1[j, 0]:.5f} - 0.5\,({slope:.5f}) = {w1[j, 0] - 0.5 * slope:.5f}", rf"J &: {cost:.4f} \to {after:.4f}"], 3, 2, (1, j), -1),
    ]  # fmt: skip
    return steps, [x[0], h, a], [d1, d2]


def _walk() -> None:
    network, inputs, targets, _ = course_problem()
    left, right = st.columns(2, gap="medium")
    with right:
        controls = st.container(horizontal=True, vertical_alignment="center")
        words = st.container(height=280, border=False)
        with st.container(horizontal=True):
            example, j, k = (
                st.selectbox(name, range(count), format_func=lambda n: str(n + 1), width=120)
                for name, count in (("Example", 5), ("Hidden unit", 5), ("Output", 3))
            )
    steps, values, deltas = _steps(network, inputs[example : example + 1], targets[example : example + 1], j, k)
    at = st.session_state.setdefault("walk", 0)
    with controls:
        st.button("Back", on_click=st.session_state.update, kwargs={"walk": max(at - 1, 0)}, disabled=at == 0)
        st.button("Next", on_click=st.session_state.update, kwargs={"walk": (at + 1) % len(steps)}, type="primary")
        st.caption(f"Step {at + 1} of {len(steps)}")
    step = steps[at]
    with words:
        st.markdown(step.words)
        st.latex(r"\begin{aligned}" + r" \\ ".join(step.formulas) + r"\end{aligned}")
    with left:
        shown = [value if layer < step.forward else None for layer, value in enumerate(values)]
        known = [None, *(delta if layer >= 2 - step.back else None for layer, delta in enumerate(deltas))]
        widgets.mount("diagram", diagram(network, shown, known, step.lit, step.side))
        st.caption("Orange weights are positive and blue ones negative; thicker is larger. Biases are not drawn.")


def _symmetry() -> None:
    st.markdown(
        "Units that start equal compute the same value, get the same delta and take the same step, for ever. "
        "From zero, 25 hidden units are one unit 25 times over."
    )
    recipe = preset("zero-weights")
    sides = {"zero": ("From zero", recipe), "random": ("From random weights", recipe.but(initialisation="uniform"))}
    bench.side_by_side(sides, ["tiles", "accuracy"])
    settings.carry(recipe)
