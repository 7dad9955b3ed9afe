"""How a network learns, on Stephen Welch's study-and-sleep network."""

import numpy as np
import streamlit as st

from nncore.classics import welch
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.gradients.check import Problem, check
from nncore.recipes.presets import preset
from nncore.ui.charts import learning
from nncore.ui.charts import welch as charts
from nncore.ui.components import panels, station, widgets
from nncore.ui.components.diagram import Diagram
from nncore.ui.components.lesson import Lesson, Question, View, has_predicted

WEIGHTS = [f"{source} → hidden {unit}" for unit in (1, 2, 3) for source in ("sleep", "study")]
WEIGHTS += [f"hidden {unit} → score" for unit in (1, 2, 3)]
LAST_SEED = 99
DESCENT_STEPS = 2000


def _controls() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, gap="medium")


def _seed(name: str = "welch:seed", default: int = 0) -> int:
    words = "Each seed gives other random weights to start from."
    return int(widgets.number("Seed", name, default, 0, LAST_SEED, help=words, width=125))


def _hours() -> Array:
    sleep = st.slider("Hours of sleep", 0.0, 12.0, 8.0, 0.5, "%g", width=145)
    study = st.slider("Hours of study", 0.0, 7.0, 3.0, 0.5, "%g", width=145)
    return np.array([[sleep, study]])


def _one_weight() -> None:
    with _controls():
        slider = st.container(width=330)
        index = widgets.choice("Which weight", "welch:weight", dict(enumerate(WEIGHTS)), 8, width=170)
        seed = _seed()
    start, most = welch.start(seed), charts.WEIGHT_RANGE
    began = round(float(start.parameters[index]), 2)
    value = slider.slider("Move the weight", -most, most, began, 0.01, key=f"weight-{seed}-{index}")
    network = start.copy()
    network.parameters[index] = value
    left, right = st.columns(2)
    with left:
        widgets.chart("answers", charts.answers(network), 340)
    with right:
        widgets.chart("one-weight", charts.one_weight(start, index, value, has_predicted("welch", "One weight")), 340)
    st.markdown(
        "This network has nine weights, and guesses a test score from hours of sleep and study. Its **cost** is one "
        "number for how wrong its guesses are. To learn is to find weights that make the cost small."
    )


def _matrix(name: str, values: Array) -> str:
    rows = r" \\ ".join(" & ".join(f"{value:z.2f}" for value in row) for row in values)
    return rf"\underset{{{name}}}{{\left[\begin{{smallmatrix}} {rows} \end{{smallmatrix}}\right]}} \allowbreak "


def _matrices(network: Network) -> list[str]:
    inputs, targets, _ = welch.examples()
    lines = []
    for number, (layer, activity) in enumerate(zip(network.layers, network.forward(inputs), strict=True), 1):
        given, made = ("X", "a_1") if number == 1 else ("a_1", r"\hat y")
        product = _matrix(given, activity.inputs) + _matrix(f"W_{number}", layer.weights.T)
        lines.append(rf"{product} = {_matrix(f'z_{number}', activity.z)} \xrightarrow{{\sigma}} ")
        lines[-1] += _matrix(made, activity.a)
    lines[-1] += rf"\quad {_matrix('y', targets)} \quad {{J = {welch.cost(network):.7f}}}"
    return lines


def _forward() -> None:
    with _controls():
        hours, network = _hours(), welch.start(_seed())
    inputs = welch.scaled(hours)
    values = [inputs[0], *(activity.a[0] for activity in network.forward(inputs))]
    names = [["sleep ÷ 10", "study ÷ 5"], ["hidden 1", "hidden 2", "hidden 3"], ["score ÷ 100"]]
    widgets.mount("forward", Diagram(network, names, values, [None] * 3, height=240).svg())
    with st.container(key="matrices"):
        if has_predicted("welch", "Forward"):
            words = "Matrices do the same for all three students at once, with a row for each."
            st.markdown("\n\n".join([words, *(f"${line}$" for line in _matrices(network))]))
        else:
            st.markdown(
                "A guess flows from left to right. Each neuron multiplies its inputs by the weights on their wires, "
                "adds them up, and squashes the sum to between 0 and 1. These weights are still random."
            )


def _gradient() -> None:
    with _controls():
        most = charts.STEP_RANGE
        step = st.slider(
            "Move all nine weights by this many times their slopes", -most, most, 0.0, 0.5, "%g", width=420
        )
        network = welch.start(_seed())
    gradient = welch.gradient(network)
    report = check(Problem(network, welch.examples(), 0.0), gradient)
    left, right = st.columns(2)
    with left:
        widgets.chart("slopes", charts.slopes(report, WEIGHTS), 320)
    with right:
        widgets.chart("along", charts.along_gradient(network, step, has_predicted("welch", "The gradient")), 320)
    st.markdown(
        "A weight's **slope** is how fast the cost rises with that weight. The nine slopes together are the "
        "**gradient**. Calculus gives them all at once, and nudging each weight checks them:"
    )
    widgets.mount("verdict", panels.verdict(report))


def _descent() -> None:
    with _controls():
        rate = widgets.slider("Learning rate", "welch:rate", [0.3, 1, 3, 10, 30, 100], 3, width=300)
        seed = _seed()
    descent, descent_path = welch.descended(rate, DESCENT_STEPS, seed)
    bfgs, bfgs_path = welch.trained(seed=seed)
    paths = {"Gradient descent": descent_path, "BFGS": bfgs_path}
    for column, draw in zip(st.columns(2), (charts.surface, charts.race), strict=True):
        with column:
            widgets.chart(draw.__name__, draw(welch.start(seed), paths), 320)
    st.markdown(
        f"**Gradient descent** steps against the gradient, again and again. After {len(descent_path) - 1:,} steps its "
        f"cost is {welch.cost(descent.network):.2g}. **BFGS** also estimates how the ground curves, and sizes its own "
        f"steps. After {len(bfgs_path) - 1} its cost is {welch.cost(bfgs.network):.2g}. The map is one flat slice "
        "through the nine weights, with the shadows of both paths. Darker is lower."
    )


def _predict() -> None:
    with _controls():
        hours, seed = _hours(), _seed()
    network = welch.trained(seed=seed)[0].network
    examples, real = welch.students("train", 3)
    widgets.chart("predictions", charts.predictions(network, {"The three students": examples, "You": hours}), 350)
    guesses = ", ".join(f"{score:.1f}" for score in welch.scores(network, examples))
    st.markdown(
        f"**The trained network predicts {welch.scores(network, hours)[0]:.0f} for you.** For the three students, who "
        f"scored {', '.join(f'{score:.0f}' for score in real)}, it now says {guesses}."
    )
    station.take_to_draw_page(preset("welch").but(seed=seed))


def _overfitting() -> None:
    with _controls():
        l2 = widgets.slider("Penalty λ", "welch:lambda", [0.0, 1e-5, 1e-4, 4e-4, 4e-3, 4e-2], 0.0, width=300)
        seed = _seed("welch:overfitting-seed", 3)
    run = welch.with_fourth_example(l2, seed)
    marks = {"Training": welch.students("train")[0], "Validation": welch.students("validation")[0]}
    left, right = st.columns(2)
    with left:
        widgets.chart("bent", charts.predictions(run.network, marks), 330)
    with right:
        widgets.chart("overfit-cost", learning.curves(run, "cost"), 330)
    st.markdown(
        "Now it trains on four students, and four others are held back for validation. It misses a training score by "
        f"at most **{welch.worst_miss(run.network, 'train'):.1f}** points (cost {run.kept.train_cost:.2g}), and a "
        f"validation score by at most **{welch.worst_miss(run.network, 'validation'):.1f}** "
        f"(cost {run.kept.validation_cost:.2g})."
    )
    station.take_to_draw_page(welch.fourth_example_recipe(l2, seed))


ONE_IS_NOT_ENOUGH = Question(
    "Move the weight, and watch the cost. Can one weight alone make all three guesses right?",
    ("Yes", "No"),
    "No",
    "The curve shows every value, and it stays above 0. Weights must move together. But 1,000 values for each of nine "
    "make 10²⁷ networks to try: at a billion a second, over twice the age of the universe.\n\n"
    "With each score y and guess ŷ divided by 100, the cost is:",
    (r"J = \tfrac12 \textstyle\sum (y - \hat y)^2",),
)
NOTHING_IN = Question(
    "These neurons have no biases. With no sleep and no study, what does each hidden neuron put out?",
    ("0", "0.5", "It depends on its weights"),
    "0.5",
    "Any weight times 0 is 0, and the sigmoid σ squashes a sum of 0 to 0.5. Set both sliders to 0 to see it.",
    (r"\sigma(z) = 1 / (1 + e^{-z})", r"\hat y = \sigma(\sigma(X W_1) \, W_2)"),
)
DOWNHILL = Question(
    "Which way should a small step go, to lower the cost?",
    ("With the gradient (+)", "Against the gradient (−)"),
    "Against the gradient (−)",
    "The gradient points uphill. So each weight w moves against its slope, times a **learning rate** α. "
    "The slopes describe only the ground nearby, so a longer step is not always better.",
    (r"w \leftarrow w - \alpha \, \frac{\partial J}{\partial w}",),
)
TOO_FAST = Question(
    "At seed 0, a learning rate of 30 ends lower than one of 3. Where does a rate of 100 end?",
    ("Lower still", "Higher than both"),
    "Higher than both",
    "Its first step overshoots the valley. It lands on a flat shelf where every guess is nearly 100, and where the "
    "slopes are too small to bring it back in time. The start matters too: from seed 2, even BFGS stops short.",
)
ONLY_GUESSING = Question(
    "Seeds 1 and 5 both learn the three scores. How far apart are their guesses for no sleep and 7 hours of study?",
    ("Under 5 points", "About 20 points", "Over 50 points"),
    "Over 50 points",
    "Many networks fit three students, and nothing in the data chooses between them. Far from its examples, a network "
    "is only guessing.",
)
WHICH_COST = Question(
    "λ makes large weights costly. At seed 3, raise it from 0 to 0.0004. Which cost falls?",
    ("The training cost", "The validation cost", "Both"),
    "The validation cost",
    "Without the penalty, this network bends to pass through its four examples, and does worse on new ones. That is "
    "**overfitting**. With m examples, the penalty adds this to the cost:",
    (r"\frac{\lambda}{2m} \textstyle\sum w^2",),
)

LESSON = Lesson(
    "3. How does it learn?",
    [
        View("One weight", _one_weight, ONE_IS_NOT_ENOUGH),
        View("Forward", _forward, NOTHING_IN),
        View("The gradient", _gradient, DOWNHILL),
        View("Descent and BFGS", _descent, TOO_FAST),
        View("Predict", _predict, ONLY_GUESSING),
        View("Overfitting", _overfitting, WHICH_COST),
    ],
)
