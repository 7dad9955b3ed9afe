"""Stephen Welch's study-and-sleep network."""

import numpy as np
import streamlit as st

from nncore.classics import welch
from nncore.data.bundled import bundled
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.gradients.check import Problem, check
from nncore.ui.charts import gradients, learning
from nncore.ui.charts import welch as charts
from nncore.ui.components import panels, widgets
from nncore.ui.components.lesson import Lesson, View

WEIGHTS = [f"{source} → hidden {unit}" for unit in (1, 2, 3) for source in ("sleep", "study")]
WEIGHTS += [f"hidden {unit} → score" for unit in (1, 2, 3)]


def _matrix(name: str, values: Array) -> str:
    rows = r" \\ ".join(" & ".join(f"{value:.2f}" for value in row) for row in values)
    return rf"\underset{{{name}}}{{\begin{{bmatrix}} {rows} \end{{bmatrix}}}}"


def _hours(part: str, count: int = 4) -> Array:
    data = bundled("welch")
    return np.asarray(getattr(data, part)[:count].arrays()[0] * data.transform.scale)


def _forward(seed: int) -> None:
    network, (inputs, targets, _) = welch.start(seed), welch.examples()
    below, above = network.forward(inputs)
    sums, hidden, z = below.z, below.a, above.z
    first, second = network.layers
    st.markdown(
        "Each row is a student: (3, 5) hours scored 75, (5, 1) scored 82 and (10, 2) scored 93. Hours are divided by "
        "the largest in their column, and scores by 100. The weights are still random, so the answers are poor."
    )
    st.latex(
        _matrix("X", inputs)
        + _matrix("W_1", first.weights.T)
        + "="
        + _matrix("z_1", sums)
        + r"\xrightarrow{\sigma}"
        + _matrix("a_1", hidden)
    )
    st.latex(
        _matrix("a_1", hidden)
        + _matrix("W_2", second.weights.T)
        + "="
        + _matrix("z_2", z)
        + r"\xrightarrow{\sigma}"
        + _matrix(r"\hat y", network.outputs(inputs))
        + r"\quad"
        + _matrix("y", targets)
        + rf"\quad \allowbreak {{J = {welch.cost(network):.7f}}}"
    )


def _one_weight(seed: int) -> None:
    st.markdown(
        "For one weight, just try many values. But 1,000 values for each of nine weights is 10²⁷ networks: at a "
        "billion a second, twice the age of the universe. And the cost is no simple bowl: it has flat shelves."
    )
    name = st.selectbox("Weight", WEIGHTS, 8, width=220)
    widgets.chart("one-weight", charts.one_weight(welch.start(seed), WEIGHTS.index(name), f"Weight {name}"), 280)


def _gradient(seed: int) -> None:
    network = welch.start(seed)
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(
            "The gradient points uphill. A step with it raises the cost; "
            "a step against it lowers it, unless it is too long."
        )
        widgets.chart("along", charts.along_gradient(network, st.slider("Step", 0.0, 30.0, 3.0, 0.5)), 260)
    with right:
        report = check(Problem(network, welch.examples(), 0.0), welch.gradient(network))
        st.markdown("Is backprop's gradient right? Nudge each weight both ways, and compare.")
        widgets.mount("verdict", panels.verdict(report))
        widgets.chart("scatter", gradients.scatter(report), 300)


def _descent(seed: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        rate = widgets.slider("Rate of descent", "welch:rate", [0.3, 1, 3, 10, 30, 100], 3, width=260)
        st.caption(
            "BFGS also estimates how the surface curves, so it needs far fewer steps. "
            "Some seeds end in a worse valley. The map is one flat slice through nine "
            "dimensions, with the paths' shadows on it.",
            width="stretch",
        )
    paths = {"Gradient descent": welch.descended(rate, 2000, seed)[1], "BFGS": welch.trained(seed=seed)[1]}
    for column, draw in zip(st.columns(2, gap="medium"), (charts.surface, charts.race), strict=True):
        with column:
            widgets.chart(draw.__name__, draw(welch.start(seed), paths), 340)


def _predict(seed: int) -> None:
    network: Network = welch.trained(seed=seed)[0].network
    left, right = st.columns([1, 2], gap="medium")
    with left:
        hours = np.array(
            [
                [
                    st.slider("Your hours of sleep", 0.0, 12.0, 8.0, 0.5),
                    st.slider("Your hours of study", 0.0, 7.0, 3.0, 0.5),
                ]
            ]
        )
        st.metric("Predicted score", f"{welch.scores(network, hours)[0]:.0f}")
        fitted = ", ".join(f"{score:.1f}" for score in welch.scores(network, _hours("train", 3)))
        st.caption(f"For the three examples it now says {fitted}. Far from them, it is only guessing.")
    with right:
        widgets.chart("predictions", charts.predictions(network, {"Examples": _hours("train", 3), "You": hours}), 360)


def _overfitting(seed: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        l2 = widgets.slider("λ", "welch:lambda", [0.0, 1e-5, 1e-4, 4e-4, 4e-3, 4e-2], 0.0, width=260)
        run = welch.with_fourth_example(l2, seed + 3)
        st.caption(
            f"Add a fourth student, and hold four others back. At λ = 0 the network bends to fit "
            f"all four exactly; λ = 0.0004 cures it. "
            f"Training cost {run.kept.train_cost:.2g}, held-back cost {run.kept.validation_cost:.2g}.",
            width="stretch",
        )
    left, right = st.columns(2, gap="medium")
    with left:
        widgets.chart(
            "bent",
            charts.predictions(run.network, {"Training": _hours("train"), "Validation": _hours("validation")}),
            340,
        )
    with right:
        widgets.chart("overfit-cost", learning.curves(run, "cost"), 340)


LESSON = Lesson("3. How does it learn?", [View("Forward", lambda: _forward(0))])
