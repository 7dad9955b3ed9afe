"""Backpropagation: by hand, on the test network of Ng's course, and from weights that are all equal."""

import numpy as np
import streamlit as st

from nncore.engine import backprop
from nncore.engine.gradcheck import numerical_gradient, relative_difference
from nncore.gradients.student import course_problem
from nncore.recipes.presets import preset
from nncore.ui.charts import gradients as charts
from nncore.ui.components import by_hand, station, widgets
from nncore.ui.components.diagram import Diagram
from nncore.ui.components.lesson import Lesson, Question, View


def _walk() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        first_input = widgets.slider("Input x₁", "walk:input", list(by_hand.FIRST_INPUTS), 2, width=150)
        walk = by_hand.Walk(first_input)
        steps = walk.steps()
        at, go_to = st.session_state.setdefault("walk", 0), st.session_state.update
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Back", "repeats-back", on_click=go_to, kwargs={"walk": max(at - 1, 0)}, disabled=at == 0)
            onward = "Next step" if at + 1 < len(steps) else "Start again"
            st.button(onward, "repeats-next", on_click=go_to, kwargs={"walk": (at + 1) % len(steps)}, type="primary")
            st.caption(f"Step {at + 1} of {len(steps)}", width="content")
    step = steps[at]
    widgets.mount("diagram", walk.diagram(step).svg())
    with st.container(key="working"):
        st.markdown("\n\n".join([step.words, *(f"${' = '.join(sides)}$" for sides in step.equations)]))


def _test_network() -> None:
    with st.container(horizontal=True, gap="medium"):
        example = widgets.slider("Example", "test-network:example", [1, 2, 3, 4, 5], 1, width=150)
        l2 = widgets.slider("Penalty λ", "test-network:lambda", [0, 1, 3], 0, width=150)
    problem = course_problem(l2)
    network, (x, y, _), _ = problem
    activities = network.forward(x[[example - 1]])
    values = [x[example - 1], *(activity.a[0] for activity in activities)]
    deltas = [None, *(delta[0] for delta in backprop.deltas_of(network, activities, y[[example - 1]]))]
    gradient = backprop.gradient_of(*problem)
    left, right = st.columns([5, 4])
    with left:
        widgets.mount("test-network", Diagram(network, [None] * 3, values, deltas, height=420, delta_decimals=5).svg())
    with right:
        widgets.chart("course-slopes", charts.slopes(network.architecture, gradient), 330)
    st.markdown(
        "Andrew Ng's course tests backpropagation on this 3-5-3 network. Its gradient is the mean of five "
        f"examples' slopes, plus those of a penalty on large weights. The cost is {backprop.cost(*problem):.6f}, "
        f"the gradient's length is {np.linalg.norm(gradient):.6f}, and nudging agrees with it to a relative "
        f"difference of {relative_difference(gradient, numerical_gradient(*problem)):.0e}."
    )


def _symmetry() -> None:
    recipe = preset("zero-weights")
    sides = {"zero": ("From zero", recipe), "random": ("From random weights", recipe.but(initialisation="uniform"))}
    with st.container(key="two-runs"):
        with st.container(key="beside-train-both", horizontal=True):
            station.take_to_draw_page(recipe)
        station.side_by_side(sides, ["tiles", "accuracy"], "150px")


WHICH_WAY = Question(
    "Output C should be 1, but it will come out lower. What will learning do to the weight from A to C?",
    ("Raise it", "Lower it", "Leave it alone"),
    "Raise it",
    "A's value is positive, so a larger weight lifts C. Backpropagation finds the direction and the amount for every "
    "weight, in one trip back through the network.",
    (r"\delta_C = a_C - y_C", r"\partial J / \partial w_{AC} = \delta_C \, a_A"),
)
PENALISED = Question(
    "λ sets how much large weights add to the cost. Raise it from 0 to 3. Whose slopes change?",
    ("Only the weights'", "Only the biases'", "Both"),
    "Only the weights'",
    "The penalty counts the weights and leaves the biases out. With m examples, each weight w adds this to the cost, "
    "and so this to its own slope:",
    (r"\frac{\lambda}{2m} w^2 \quad\text{and}\quad \frac{\lambda}{m} w",),
)
ALIKE = Question(
    "In the first run, every weight starts at 0. Each tile shows the weights of one hidden neuron. "
    "What will those 25 tiles look like after training?",
    ("Still blank", "All the same", "All different"),
    "All the same",
    "Neurons that start equal compute the same value, get the same delta and take the same step, for ever. "
    "They are one neuron 25 times over. That is why weights start at random.",
)

LESSON = Lesson(
    "4. How does backpropagation work?",
    [
        View("One example, there and back", _walk, WHICH_WAY),
        View("Ng's test network", _test_network, PENALISED),
        View("Zero or random start", _symmetry, ALIKE),
    ],
)
