"""The gradient lab: check every weight, plant a mistake, or check your own numbers."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from nncore import limits
from nncore.files import decode, reading
from nncore.gradients import student
from nncore.gradients.fast import work_per_example
from nncore.gradients.mistakes import MISTAKES, NO_MISTAKE
from nncore.gradients.report import GradientReport
from nncore.lab.tasks import check_model, errors_by_epsilon
from nncore.recipes.presets import preset
from nncore.ui.charts import gradients as charts
from nncore.ui.components import files, panels, pictures, station, widgets
from nncore.ui.components.lesson import Lesson, View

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
        st.dataframe(worst(report), hide_index=True, height=250, column_config=_DIGITS)
    with third:
        gaps = report.architecture.split(np.nan_to_num(report.analytic - report.numerical))[0].weights
        picture, limit = pictures.tiles(gaps, model.transform.shape)
        key = panels.colour_key(limit, "backprop − numerical", len(model.transform.shape) == 3)
        sheet = panels.sheet(
            "Differences in the first layer", picture, "The differences, laid over each unit's tile", key
        )
        widgets.mount("gaps", panels.cell(sheet, "420px"))
        st.caption("Rounding alone gives faint noise, around 1e-11. A mistake gives large differences with a pattern.")


_DIGITS = {name: st.column_config.NumberColumn(format="%.4g") for name in ("Backprop", "Numerical", "Difference")}


def worst(report: GradientReport, count: int = 10) -> list[dict[str, Any]]:
    layers = report.architecture.split(np.arange(len(report.analytic)))
    rows = []
    for place in np.argsort(-np.nan_to_num(report.differences))[:count]:
        number, (weights, biases) = [(n, layer) for n, layer in enumerate(layers, 1) if place >= layer.weights[0, 0]][
            -1
        ]
        unit, source = divmod(place - weights[0, 0], weights.shape[1])
        where = (
            f"unit {place - biases[0] + 1}, bias" if unit >= len(weights) else f"unit {unit + 1}, input {source + 1}"
        )
        values = report.analytic[place], report.numerical[place], report.differences[place]
        rows.append({"Worst weights": f"Layer {number}, {where}"} | dict(zip(_DIGITS, values, strict=True)))
    return rows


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


def _take_text(received: dict[str, Path]) -> None:
    for name, file in received.items():
        with reading(name):
            limits.GRADIENT_TEXT.check(file.stat().st_size)
            widgets.workspace().choose("mine:text", decode(file.read_bytes()))


def _mine() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(
            "Run your own backprop on the test network of Ng's course, and paste the 38 numbers as Octave or NumPy "
            "printed them: one or two columns, unrolled by columns or by rows."
        )
        l2 = widgets.number("The λ that you used", "mine:lambda", 0.0, 0.0, 1000.0, step=1.0, format="%g", width=180)
        text, binding = widgets.remembered("mine:text", "")
        st.text_area("Your gradient", text, height=200, max_chars=limits.GRADIENT_TEXT.most, **binding)
        st.button("Check", type="primary")
        files.uploader("Or fill the box from a text file", "gradient", _take_text)
        widgets.messages()
    with right, widgets.problems_shown():
        if not text.strip():
            st.markdown("The test network is 3-5-3, with five examples. In NumPy:")
            st.code(student.SET_UP, "python")
            return
        report = student.check_numbers(text, l2)
        widgets.mount("my-verdict", panels.verdict(report))
        st.caption(
            f"Your numbers are taken as exact to within {np.max(report.slack):.1g}, "
            "the precision that they were printed with."
        )
        widgets.chart("my-scatter", charts.scatter(report), 260)
        st.dataframe(worst(report, 5), hide_index=True, column_config=_DIGITS)


LESSON = Lesson(
    "5. Is the gradient right?",
    [View("Check every weight", _check), View("Learn with a mistake", _train), View("Check my gradient", _mine)],
)
