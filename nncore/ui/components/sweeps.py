"""A sweep's progress, with the buttons that steer it."""

import streamlit as st

from nncore.lab.items import SweepItem
from nncore.training.states import State
from nncore.ui.components import files, widgets
from nncore.ui.components.widgets import attempt


def progress(sweep: SweepItem) -> None:
    workspace, number = widgets.workspace(), sweep.number
    with st.container(horizontal=True, vertical_alignment="center"):
        done, total = len(sweep.done), len(sweep.recipes)
        st.progress(
            done / total, f"{done} of {total} runs" + ("" if sweep.state == State.RUNNING else f", {sweep.state}")
        )
        if sweep.state == State.RUNNING:
            words = "The runs that have finished are kept, and it can go on later."
            st.button("Cancel", f"cancel-{number}", words, attempt(workspace.cancel_sweep, number))
            return
        if sweep.state != State.FINISHED:
            widgets.button("Continue", lambda: workspace.resume_sweep(number), key=f"continue-sweep-{number}")
        files.delete_button(sweep)
