"""Whether a gradient is right: nudge every weight, plant a mistake, find a hidden one, and check your own."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import NamedTuple

import numpy as np
import streamlit as st

from nncore import limits
from nncore.display import arithmetic, markup, pictures
from nncore.engine.arrays import Array
from nncore.gradients.check import Problem
from nncore.gradients.fast import work_per_example
from nncore.gradients.mistakes import MISTAKES, NO_MISTAKE
from nncore.gradients.nudging import cost_changes, steepest_weight
from nncore.gradients.report import GradientReport
from nncore.lab.tasks import check_model, errors_by_epsilon
from nncore.models.checking import problem_for
from nncore.models.formats import ready_made
from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.ui.charts import gradients as charts
from nncore.ui.components import panels, station, widgets, worst_weights
from nncore.ui.components.lesson import Lesson, Question, View, has_predicted
from nncore.ui.lessons import my_gradient, mystery

EPSILONS = 10.0 ** np.arange(-11, 1)
NUDGES = [0.01, 0.1, 0.25, 0.5, 1, 1.5, 2]
TITLES = {name: mistake.title for name, mistake in MISTAKES.items()}


class Checked(NamedTuple):
    """The check of the network on the pad."""

    report: GradientReport
    problem: Problem
    shape: tuple[int, ...]  # Of one example.
    name: str
    planted: bool


def _planted() -> str:
    """The mistake lives in the address, so that a lecture can link to one. Streamlit would put its title there."""
    titles = {NO_MISTAKE: "None", **TITLES}
    bug = st.query_params.get("bug", NO_MISTAKE)
    if bug not in titles:
        widgets.notice(f"This link names a mistake that is not known, {bug[:40]!r}, so none is planted.", problem=True)
        bug = NO_MISTAKE
    binding = widgets.bound("bug", bug, lambda chosen: st.query_params.update(bug=chosen))
    st.selectbox("Planted mistake", titles, list(titles).index(bug), titles.__getitem__, width=280, **binding)
    return bug


def _checked() -> Checked:
    """Shows the controls of the check, and makes it."""
    workspace = widgets.workspace()
    shown = workspace.snapshot.on_the_pad
    bug = _planted()
    words = "Mistakes in the penalty show only above 0."
    l2 = widgets.number("Penalty λ", "check:lambda", 3.0, 0.0, 1000.0, step=1.0, format="%g", help=words, width=130)
    limits.CHECK_WORK.check(work_per_example(shown.model.network.architecture) / 1e9)
    model = replace(shown.model, recipe=shown.model.recipe.but(smoothing=0))  # The cost of the lessons has none.
    data = workspace.data_for(model)
    if st.session_state.get("checked", [None])[0] != (shown.model, bug, l2):
        report = widgets.worked_out(partial(check_model, model, data, bug, l2), "Nudging every weight…")
        problem = problem_for(model, data.open() if data else None, l2, bug)
        st.session_state["checked"] = (shown.model, bug, l2), report, problem
    _, report, problem = st.session_state["checked"]
    cost = f", with the {MISTAKES[bug].head} cost" if bug in MISTAKES and MISTAKES[bug].head else ""
    return Checked(report, problem, model.transform.shape, f"{shown.name}, {model.shape}{cost}", bug != NO_MISTAKE)


def nudge_in_words(nudge: float, up: float, down: float, backprop: float) -> str:
    rise, fall, slope = arithmetic.worked(
        lambda up, down: (up - down) / (2 * nudge), up, down, result=(up - down) / (2 * nudge)
    )
    working = f"({rise} − {arithmetic.bracketed(fall)}) ÷ {2 * nudge:g} = **{slope}**"
    return (
        f"Nudge one weight up by {nudge:g}, and the cost changes by {rise}. Nudge it down, and it changes by {fall}."
        f"  \nSo its slope is about {working}. Backprop says **{arithmetic.number(backprop)}**."
        "  \nThe check nudges every weight in this way, by far less. Each is a dot in the second chart."
    )


def _check() -> None:
    with st.container(horizontal=True, gap="medium"):
        nudge = widgets.slider("Nudge one weight by", "check:nudge", NUDGES, 1, width=240)
        report, problem, _, name, planted = _checked()
    place, span = steepest_weight(report), np.linspace(-1.1, 1.1, 45) * NUDGES[-1]
    up, down = cost_changes(problem, place, np.array([nudge, -nudge]))
    left, right = st.columns(2)
    with left:
        curve = cost_changes(problem, place, span)
        widgets.chart("nudge", charts.nudged(span, curve, nudge, up, down, report.analytic[place]), 280)
    with right:
        widgets.chart("scatter", charts.scatter(report), 280)
    st.markdown(nudge_in_words(nudge, up, down, report.analytic[place]))
    widgets.mount("verdict", panels.verdict(report, name, planted))


def first_layer_tiles(report: GradientReport) -> tuple[Array, Array]:
    """The slopes by nudging, and how far backprop's are from them. A difference that passes the check counts as 0."""
    gaps = np.where(report.wrong, report.analytic - report.numerical, 0)
    slopes, gaps = (report.architecture.split(flat)[0].weights for flat in (report.numerical, gaps))
    return slopes, gaps


def _tiles(report: GradientReport, shape: tuple[int, ...]) -> None:
    slopes, gaps = first_layer_tiles(report)
    right, limit = pictures.tiles(slopes, shape)
    wrong, limit = pictures.tiles(gaps, shape, limit or None)
    key = markup.colour_key(limit, "", len(shape) == 3)
    sheets = {"Layer 1's slopes, by nudging": right, "Backprop's error, on the same scale": wrong}
    cells = "".join(panels.cell(panels.sheet(title, picture, title, key), "240px") for title, picture in sheets.items())
    widgets.mount("gaps", f'<div class="board of-2">{cells}</div>')


def _differences() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        report, _, shape, name, _ = _checked()
        count = f"{report.wrong.sum():,} of {report.checked:,} slopes are wrong"
        st.html(f"<b>{count}</b><br>{escape(name)}", width=320)
    _tiles(report, shape)
    left, right = st.columns([2, 3])
    with left:
        widgets.chart("differences", charts.differences(report), 190)
    with right:
        worst_weights.show(report, 10, height=180)


def _epsilon() -> None:
    if "epsilon-errors" not in st.session_state:
        task = partial(errors_by_epsilon, ready_made("classic"), None, EPSILONS)
        st.session_state["epsilon-errors"] = widgets.worked_out(task, "Trying other nudges…")
    errors = st.session_state["epsilon-errors"]
    epsilon = widgets.slider("The nudge, ε", "check:epsilon", EPSILONS.tolist(), 0.1, width=400)
    at = EPSILONS.tolist().index(epsilon)
    widgets.chart(
        "epsilon", charts.error_by_epsilon(EPSILONS, errors, at, has_predicted("gradients", "How small?")), 340
    )
    st.markdown(
        "The chart shows how far nudging is from a correct backprop, in the last layer of the ready-made classic. "
        f"With this nudge the relative difference is **{errors['float64'][at]:.0e}** if numbers are kept to about 16 "
        f"digits (float64), and **{errors['float32'][at]:.0e}** with about 7 (float32)."
    )


def recipe_for(bug: str) -> Recipe:
    """The correct run to set beside one with that mistake."""
    return preset("zero-weights").but(initialisation="uniform", l2=1, output=MISTAKES[bug].head or "cross-entropy")


def _train() -> None:
    with st.container(key="two-runs"):
        with st.container(key="beside-train-both", horizontal=True):
            bug = widgets.choice(
                "Planted mistake", "wrong:bug", TITLES, "reshape", width=300, label_visibility="collapsed"
            )
        recipe = recipe_for(bug)
        sides = {"right": ("Correct backprop", recipe), "wrong": ("With the mistake", recipe.but(bug=bug))}
        station.side_by_side(sides, ["accuracy", "check"], "150px")


OWN_BACKPROP = """import nncore


def gradient(Theta1, Theta2, X, Y, l2):
    # Theta1 is 25×401 and Theta2 10×26, biases first.
    # X is m×400, and Y is m×10, of 0s and 1s.
    ...  # Your forward and backward passes.
    return Theta1_grad, Theta2_grad


print(nncore.verdict(nncore.check_backprop(gradient)))
run = nncore.train_with_backprop(gradient)
nncore.save_model(run.model, "my-backprop.npz")
"""


def _own_backprop() -> None:
    code, words = st.columns(2, gap="medium")
    code.code(OWN_BACKPROP, "python")
    with words:
        st.markdown(
            "**Your own backprop can learn to read your handwriting.**\n\n"
            "1. Copy this into a Python file, and fill in the function. The neurons are sigmoids, and the cost is "
            "that of Ng's course, with `l2` for λ.\n"
            "2. Run it on your own computer, where Digit Lab is installed. This page never runs your code.\n"
            "3. All 10,285 slopes are checked. If they are right, your function trains the network. If not, you are "
            "told what is wrong.\n"
            "4. Upload `my-backprop.npz` under Files, then Networks. It goes on the pad, so draw a digit.\n\n"
            "The manual's page on Python, `docs/api.md`, has the details and a complete example."
        )
        st.link_button("Upload my network", "files?view=Networks")


WHO_IS_FOOLED = Question(
    f"There are two ways to find a slope. Plant the mistake “{TITLES['wrong-sign']}”. Which of them changes?",
    ("Only backprop's", "Only the nudged one", "Both"),
    "Only backprop's",
    "Nudging only runs the network forward and reads the cost J, so a mistake in backprop cannot fool it. It is too "
    "slow to learn with, as it takes two runs for each weight w. With a nudge of ε:",
    (r"\text{slope} \approx \frac{J(w + \varepsilon) - J(w - \varepsilon)}{2 \varepsilon}",),
)
WHICH_LAYER = Question(
    f"The mistake “{TITLES['missing-slope']}” spoils the deltas of hidden neurons. Can it spoil the slopes of the last "
    "layer's weights?",
    ("Yes", "No"),
    "No",
    "Backprop starts at the outputs, and has finished that layer before it meets the mistake. So look for a fault in "
    "the last layer that is wrong. Each tile belongs to one neuron of layer 1, and its error is blank where it passes.",
)
SMALLER = Question(
    "A smaller nudge follows the curve more closely. Is the smallest nudge the most exact?",
    ("Yes", "No"),
    "No",
    "A computer keeps only so many digits. After a tiny nudge the two costs are nearly equal, and their difference "
    "is mostly rounding. The best nudge lies in between. For two gradients a and b, the relative difference is:",
    (r"\frac{\lVert a - b \rVert}{\lVert a \rVert + \lVert b \rVert}",),
)
STILL_LEARNS = Question(
    f"With the mistake “{TITLES['reshape']}”, the hidden layer's slopes are wrong. How many new digits will that "
    "network get right?",
    ("About 10 %, like guessing", "About half", "Over 80 %"),
    "Over 80 %",
    "The last layer's slopes are still right, and it makes the best of what the hidden layer gives it. So a rising "
    "curve does not prove that backprop is right. The check can tell.",
)

LESSON = Lesson(
    "5. Is the gradient right?",
    [
        View("Check every weight", _check, WHO_IS_FOOLED),
        View("Where is it wrong?", _differences, WHICH_LAYER),
        View("How small?", _epsilon, SMALLER),
        View("Learn with a mistake", _train, STILL_LEARNS),
        View("A mystery bug", mystery.show),
        View("Check my gradient", my_gradient.show),
        View("Train with my backprop", _own_backprop),
    ],
)
