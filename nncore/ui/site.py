"""The pages, and what is common to them all."""

from collections.abc import Callable
from importlib import import_module

import streamlit as st

from nncore.errors import InputError
from nncore.ui import lessons
from nncore.ui.components import widgets

# Address: (title, module). The first is the main page.
PAGES = {
    "draw": ("Draw", "pages.draw"),
    "runs": ("Runs", "pages.runs"),
    "sweep": ("Sweep", "pages.sweep"),
    "gradients": ("Gradient lab", "pages.gradients"),
    "files": ("Files", "pages.files"),
}
_STYLE = f"<style>{(widgets.STATIC / 'lab.css').read_text()}</style>"


def _page(module: str) -> Callable[[], None]:
    return lambda: import_module(f"nncore.ui.{module}").show()


def show() -> None:
    st.set_page_config("Digit Lab", "✏️", layout="wide")
    st.html(_STYLE)
    pages = {
        path: st.Page(_page(module), title=title, url_path=path, default=path == "draw")
        for path, (title, module) in PAGES.items()
    }
    taught = [st.Page(lesson.show, title=lesson.TITLE, url_path=path) for path, lesson in lessons.discover().items()]
    page = st.navigation({"": list(pages.values()), "Lessons": taught}, position="top")
    if destination := st.session_state.pop("destination", None):
        st.switch_page(pages[destination])
    try:
        widgets.workspace()
        with st.container(key="unseen-presence"):
            widgets.mount("presence", "")
        page.run()
    except InputError as error:
        widgets.notice(str(error), problem=True)
