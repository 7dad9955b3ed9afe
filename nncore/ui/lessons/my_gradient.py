"""The view in which students check their own gradient."""

from pathlib import Path

import numpy as np
import streamlit as st

from nncore import limits
from nncore.files import decode, reading
from nncore.gradients import student
from nncore.ui.charts import gradients as charts
from nncore.ui.components import files, panels, widgets, worst_weights


def _take_text(received: dict[str, Path]) -> None:
    for name, file in received.items():
        with reading(name):
            limits.GRADIENT_TEXT.check(file.stat().st_size)
            widgets.workspace().choose("mine:text", decode(file.read_bytes()))


def show() -> None:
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
        worst_weights.show(report, 5)
