"""The pages, and what is common to them all."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import zip_longest

import streamlit as st

from nncore.display import markup
from nncore.errors import InputError
from nncore.lab.lab import LabFull
from nncore.ui import lessons
from nncore.ui.components import files, lesson, station, widgets
from nncore.ui.web.transfers import WORKSPACE_ADDRESS

# Address: (title, module). The first is the main page.
PAGES = {
    "draw": ("Draw", "pages.draw"),
    "symbols": ("Symbols", "pages.symbols"),
    "class": ("Class", "pages.classroom"),
    "runs": ("Runs", "pages.runs"),
    "sweep": ("Sweep", "pages.sweep"),
    "files": ("Files", "pages.files"),
}


def _page(module: str) -> Callable[[], None]:
    return lambda: import_module(f"nncore.ui.{module}").show()


def _note_refresh() -> None:
    st.session_state["refreshing"] = True


def show() -> None:
    st.set_page_config("Digit Lab", "✏️", layout="wide")
    pages = {
        path: st.Page(_page(module), title=title, url_path=path, default=path == "draw")
        for path, (title, module) in PAGES.items()
    }
    course = list(lessons.course().items())
    taught = {
        path: st.Page(partial(lesson.show, path, each, following), title=each.title, url_path=path)
        for (path, each), following in zip_longest(course, course[1:])
    }
    page = st.navigation({"": list(pages.values()), "Course": list(taught.values())}, position="top")
    if destination := st.session_state.pop("destination", None):
        st.switch_page((pages | taught)[destination])
    if not st.session_state.pop("refreshing", False):
        widgets.drop_seen_message()
    try:
        # When the workspace moves on, in another tab perhaps, the browser asks for this script to run again.
        # The Draw and Symbols pages need none of that: the live socket draws all of them.
        revision = None if page in (pages["draw"], pages["symbols"]) else widgets.workspace().keeper.revision
        banner = station.frame("site", markup.part("banner"), data_revision=revision)
        widgets.workspace()
        with st.container(key="unseen-presence"):
            widgets.mount("presence", banner, on_event=_note_refresh)
        page.run()
    except InputError as error:
        widgets.notice(str(error), problem=True)
        if isinstance(error, LabFull):
            files.link_button("Download your work", WORKSPACE_ADDRESS, primary=True)
