"""The gradient lab: check every weight, plant a mistake, or check your own numbers."""

from functools import partial

import numpy as np
import streamlit as st

from nncore import limits
from nncore.gradients.fast import work_per_example
from nncore.gradients.mistakes import MISTAKES, NO_MISTAKE
from nncore.lab.tasks import check_model, errors_by_epsilon
from nncore.recipes.presets import preset
from nncore.ui.charts import gradients as charts
from nncore.ui.components import panels, pictures, station, widgets, worst_weights
from nncore.ui.components.lesson import Lesson, View
from nncore.ui.lessons import my_gradient

EPSILONS = 10.0 ** np.arange(-11, 1)


def _describe(bug: str) -> None:
    st.caption(MISTAKES[bug].description if bug in MISTAKES else "The backward pass as it should be.")


def _check() -> None:
    workspace = widgets.workspace()
    shown = workspace.snapshot.on_the_pad
    model = shown.model
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = "Mistakes in the penalty show only above 0."
        l2 = widgets.number("λ", "check:lambda", 3.0, 0.0, 1000.0, step=1.0, format="%g", help=words, width=130)
        # It lives in the address, so that a lecture can link to one mistake.
        bug = st.selectbox("Planted mistake", [NO_MISTAKE, *MISTAKES], key="bug", width=180, bind="query-params")
        _describe(bug)
    limits.CHECK_WORK.check(work_per_example(model.network.architecture) / 1e9)
    if st.session_state.get("checked", [None])[0] != (model, bug, l2):
        data = workspace.data_for(model)
        report = widgets.worked_out(partial(check_model, model, data, bug, l2), "Nudging every weight…")
        errors = widgets.worked_out(partial(errors_by_epsilon, model, data, EPSILONS), "Trying other nudges…")
        st.session_state["checked"] = (model, bug, l2), report, errors
    _, report, errors = st.session_state["checked"]
    widgets.mount("verdict", panels.verdict(report, f"{shown.name}, {model.shape}", bug != NO_MISTAKE))

    first, second, third = st.columns(3)
    with first:
        widgets.chart("scatter", charts.scatter(report), 280)
        widgets.chart("epsilon", charts.error_by_epsilon(EPSILONS, errors), 280)
    with second:
        widgets.chart("differences", charts.differences(report), 280)
        worst_weights.show(report, 10, height=250)
    with third:
        gaps = report.architecture.split(np.nan_to_num(report.analytic - report.numerical))[0].weights
        picture, limit = pictures.tiles(gaps, model.transform.shape)
        key = panels.colour_key(limit, "backprop − numerical", len(model.transform.shape) == 3)
        sheet = panels.sheet(
            "Differences in the first layer", picture, "The differences, laid over each unit's tile", key
        )
        widgets.mount("gaps", panels.cell(sheet, "420px"))
        st.caption("Rounding alone gives faint noise, around 1e-11. A mistake gives large differences with a pattern.")


def _train() -> None:
    st.markdown("A wrong gradient often still points downhill, so the curves can look fine. Only the check tells.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bug = widgets.choice("Planted mistake", "wrong:bug", {name: name for name in MISTAKES}, "reshape", width=180)
        _describe(bug)
    recipe = preset("zero-weights").but(initialisation="uniform", l2=1, output=MISTAKES[bug].head or "cross-entropy")
    station.side_by_side(
        {"right": ("Correct backprop", recipe), "wrong": ("With the mistake", recipe.but(bug=bug))},
        ["accuracy", "check"],
    )


LESSON = Lesson(
    "5. Is the gradient right?",
    [
        View("Check every weight", _check),
        View("Learn with a mistake", _train),
        View("Check my gradient", my_gradient.show),
    ],
)
