"""The form from which a student makes the file to hand in."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from nncore.display import markup
from nncore.lab.items import Item
from nncore.lab.written import NAME
from nncore.ui.components import files, widgets
from nncore.ui.components.wording import run_names, sweep_name
from nncore.ui.handin import form
from nncore.ui.handin.document import document, file_name
from nncore.ui.lessons.my_gradient import verdict_of
from nncore.ui.web import current

ROWS_IN_VIEW, LIST_HEIGHT = 6, 220  # A longer list scrolls, within so many pixels.


def show() -> None:
    writing, choosing = st.columns([3, 2], gap="large")
    with writing:
        _writing()
    with choosing, st.container(gap="xsmall"):
        _choosing()
        files.download_after_typing("Download the file to hand in", "hand-in", _file)
        st.caption("It is one HTML file, which opens without Digit Lab. To get a PDF, open it and print it.")


def _file() -> tuple[str, str]:
    workspace = widgets.workspace()
    address = current.hosting().link_address(st.context.url or "")
    return file_name(form.written(workspace.snapshot, NAME)), document(workspace, address)


def _binding(choice: str, value: object) -> dict[str, Any]:
    return widgets.bound(choice, value, partial(widgets.workspace().choose, choice))


def _writing() -> None:
    workspace, snapshot = widgets.workspace(), widgets.snapshot()
    with st.container(key="kept-as-typed"):
        name = form.written(snapshot, NAME)
        st.text_input("Your name", name, form.LONGEST_NAME, **_binding(NAME, name))
        count = form.box_count(snapshot)
        for number in range(1, count + 1):
            choice = form.answer_choice(number)
            text = form.written(snapshot, choice)
            st.text_area(f"Answer {number}", text, "content", form.LONGEST_ANSWER, **_binding(choice, text))
    if count < form.MOST_BOXES:
        st.button("Add an answer", on_click=widgets.attempt(workspace.choose, form.BOXES, count + 1))


def _choosing() -> None:
    snapshot = widgets.snapshot()
    names = run_names(snapshot.runs)
    _tick_list("Runs", {run: names[number] for number, run in snapshot.runs.items()})
    _tick_list("Sweeps", {sweep: sweep_name(sweep) for sweep in snapshot.sweeps.values()})
    st.markdown("**Test scores**")
    _tick("Include them; my choice of settings is final", form.TEST)
    st.markdown("**The verdict on your gradient**")
    verdict = verdict_of(snapshot) or "There is none yet. Paste yours into “Check my gradient”, in the course."
    st.html(markup.text(verdict, "lab-caption"))


def _tick_list(title: str, names: Mapping[Item, str]) -> None:
    st.markdown(f"**{title} to include**")
    with st.container(height=LIST_HEIGHT if len(names) > ROWS_IN_VIEW else "content", gap="xsmall"):
        for item in reversed(list(names)):
            _tick(files.plain(names[item]), form.item_choice(item))
        if not names:
            st.html(markup.text("There are none yet.", "lab-caption"))


def _tick(label: str, choice: str) -> None:
    ticked = form.is_ticked(widgets.snapshot(), choice)
    st.checkbox(label, ticked, **_binding(choice, ticked))
