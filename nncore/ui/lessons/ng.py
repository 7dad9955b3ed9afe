"""Andrew Ng's digit network: the pad and the tiles first, then its cost and how that is brought down."""

import streamlit as st

from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.ui.components import station, widgets
from nncore.ui.components.lesson import Lesson, Question, View

NG = preset("ng")
PLAIN_RATE = 2  # Of 0.5, 1, 2 and 3, the one that gets furthest in 50 steps.


def with_penalty(l2: float) -> Recipe:
    """Twice the course's iterations, so that the penalty has time to show."""
    return NG.but(l2=l2, epochs=2 * NG.epochs)


def plain_descent(steps: int) -> Recipe:
    """Like L-BFGS, it takes all the digits for each step."""
    return NG.but(optimizer="sgd", batch_size=0, learning_rate=PLAIN_RATE, epochs=steps)


def _read() -> None:
    with st.container(horizontal=True, gap="medium"):
        with st.container(width=220):
            station.reader("ng", NG)
        with st.container(key="beside-pad", gap="xsmall"):
            station.experiment("ng", NG, ["tiles", "accuracy"], "300px")
            st.caption(
                "Draw a digit, then train. Andrew Ng's network has 400 pixels, 25 hidden neurons and 10 outputs, "
                "and learns from 5,000 digits. A tile shows one neuron's 400 weights, each in its pixel's place."
            )
            station.take_to_draw_page(NG)


def _penalty() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        l2 = widgets.slider("Penalty on large weights, λ", "ng:lambda", [0.3, 1, 3, 10, 30, 200], 10, width=300)
        station.take_to_draw_page(with_penalty(l2))
    sides = {"ng-free": ("No penalty", with_penalty(0)), "ng-penalty": ("With a penalty", with_penalty(l2))}
    station.side_by_side(sides, ["tiles"], "310px")


def _steps() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        steps = widgets.slider("Steps", "ng:iterations", [10, 50, 100, 200, 400], NG.epochs, width=300)
        station.take_to_draw_page(NG.but(epochs=steps))
    sides = {"ng-plain": ("Gradient descent", plain_descent(steps)), "ng-lbfgs": ("L-BFGS", NG.but(epochs=steps))}
    station.side_by_side(sides, ["cost"], "270px")


TILES = Question(
    "The tiles start as random speckle. What will each show once the network can read?",
    ("One whole digit", "Patches and strokes", "Only speckle, as before"),
    "Patches and strokes",
    "Ink on an orange weight excites the neuron, and ink on a blue one calms it. Each output weighs up all 25 "
    "neurons, and the largest output is the answer.",
    (r"h = \sigma(W_1 x + b_1)", r"a = \sigma(W_2 h + b_2)"),
)
PENALTY = Question(
    "With λ = 10, large weights add to the cost. What does that do to the tiles?",
    ("They get more speckled", "They get smoother", "Nothing"),
    "They get smoother",
    "A weight stays large only if it earns its keep. The cost J adds the error e of all ten outputs a, on all m "
    "digits, to the penalty. y is 1 for the right output, and 0 for the rest.",
    (r"e = -y \ln a - (1 - y) \ln (1 - a)", r"J = \frac1m \sum e + \frac{\lambda}{2m} \sum w^2"),
)
STEPS = Question(
    "Gradient descent steps straight downhill. The method called L-BFGS also judges how the cost curves. "
    "Which has the lower cost after 50 steps?",
    ("Gradient descent", "L-BFGS", "They tie"),
    "L-BFGS",
    "From its last few gradients it picks the direction and length of each step, so it needs no learning rate α. "
    "But each step needs all the digits, so large data sets are learnt by descent on small batches.",
    (r"\text{descent: } w \leftarrow w - \alpha \, \frac{\partial J}{\partial w}",),
)

LESSON = Lesson(
    "6. How does it read digits?",
    [View("Draw and train", _read, TILES), View("The cost", _penalty, PENALTY), View("Faster steps", _steps, STEPS)],
)
