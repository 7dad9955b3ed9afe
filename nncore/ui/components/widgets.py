"""The app's own elements, and the few helpers that every page uses."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import msgspec
import streamlit as st

from nncore.errors import InputError
from nncore.lab import visitors
from nncore.lab.live_sweep import LiveSweep
from nncore.lab.workspace import Workspace
from nncore.models.formats.mat import to_mat, why_not_mat
from nncore.models.formats.npz import to_npz
from nncore.models.formats.onnx import to_onnx, why_not_onnx
from nncore.models.model import Model
from nncore.recipes.recipe import Recipe
from nncore.ui.charts import Figure

STATIC = Path(__file__).parent.parent / "static"


def workspace() -> Workspace:
    secret = visitors.secret_in(st.context.cookies)
    if secret is None:
        raise InputError("Digit Lab keeps your work under one cookie. Allow cookies for this address, and reload.")
    return visitors.workspace_of(secret)


@cache
def _component() -> Callable[..., Any]:
    return st.components.v2.component("digitlab", js=(STATIC / "mount.js").read_text(), isolate_styles=False)


def mount(key: str, html: str, slots: Mapping[str, Any] | None = None) -> Any:
    """Shows our own HTML and fills its slots. Returns what was clicked in it, if anything."""
    data = msgspec.json.encode({"html": html, "slots": slots or {}}).decode()
    return _component()(key=key, data=data, on_event_change=lambda: None).get("event")


def slot(name: str, classes: str = "", more: str = "") -> str:
    return f'<lab-slot name="{name}" class="{classes}" {more}></lab-slot>'


def chart_slot(name: str, height: str, more: str = "") -> str:
    return slot(name, "chart", f'style="--height:{height}" {more}')


def chart(name: str, figure: Figure, height: int = 320, clickable: bool = False) -> Any:
    """Unlike st.plotly_chart, this updates in place, so it keeps its zoom and never flickers."""
    return mount(name, chart_slot(name, f"{height}px", "clickable" * clickable), {name: figure})


def notice(words: str, problem: bool = False) -> None:
    """st.error would render a file's name as Markdown."""
    role, kind = ("alert", "problem") if problem else ("status", "")
    st.html(f'<div class="lab-notice {kind}" role="{role}">{escape(words)}</div>')


@contextmanager
def problems_shown() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        notice(str(error), problem=True)


def attempt(action: Callable[..., object], *arguments: Any, **named: Any) -> Callable[[], None]:
    """A callback for a widget. If it is refused, `last_problem` says why."""

    def callback() -> None:
        try:
            action(*arguments, **named)
        except InputError as error:
            st.session_state["problem"] = str(error)

    return callback


def bound(name: str, value: object, change: Callable[[Any], None]) -> dict[str, Any]:
    """The key and callback for a widget whose value lives in the workspace. Give it that value as its default.

    If the value has changed some other way, the widget gets a new key and the old one is ignored. Otherwise
    a message already on its way from the browser would bring the old value back, as if chosen again.
    """
    state, counter = st.session_state, f"{name}-version"
    if state.get(f"{name}-{state.setdefault(counter, 0)}", value) != value:
        state[counter] += 1
    version = state[counter]
    key = f"{name}-{version}"

    def changed() -> None:
        if state[counter] == version and state[key] is not None:
            change(state[key])

    return {"key": key, "on_change": attempt(changed)}


def last_problem() -> None:
    with st.container(key="problem" if "problem" in st.session_state else "unseen-problem"):
        if problem := st.session_state.pop("problem", None):
            notice(problem, problem=True)


def go(path: str) -> None:
    """Moves to another page at the start of Streamlit's next run."""
    st.session_state["destination"] = path


def train_and_watch(recipe: Recipe, **options: Any) -> None:
    workspace().train(recipe, **options)
    go("draw")


def tabs(views: Mapping[str, Callable[..., None]], *arguments: Any) -> None:
    """Only the open tab is computed, and a link can name it."""
    for tab, view in zip(
        st.tabs(list(views), key="view", on_change="rerun", bind="query-params"), views.values(), strict=True
    ):
        if tab.open:
            with tab, problems_shown():
                view(*arguments)


def uploader(label: str, key: str, take: Callable[[Any], None], **options: Any) -> None:
    """Hands the upload to `take`, then empties the widget so that Streamlit frees its copy."""
    count = st.session_state.setdefault(f"{key}-count", 0)
    if files := st.file_uploader(label, key=f"{key}-{count}", **options):
        st.session_state[f"{key}-count"] += 1
        with st.spinner("Reading…"):
            try:
                take(files)
            except InputError as error:
                st.session_state[f"{key}-problem"] = str(error)
        st.rerun()
    if problem := st.session_state.pop(f"{key}-problem", None):
        notice(problem, problem=True)


def download(label: str, name: str, content: Callable[[], str | bytes], **options: Any) -> None:
    """The file is made only when it is asked for."""
    st.download_button(label, content, name, on_click="ignore", key=f"download-{name}", **options)


def model_downloads(model: Model, stem: str) -> None:
    with st.container(horizontal=True):
        download("Model file (.npz)", f"{stem}.npz", lambda: to_npz(model), type="primary")
        no_onnx, no_mat = why_not_onnx(model), why_not_mat(model)
        download("ONNX", f"{stem}.onnx", lambda: to_onnx(model), disabled=bool(no_onnx), help=no_onnx)
        download(
            "Octave (.mat)",
            f"{stem}.mat",
            lambda: to_mat(model),
            disabled=bool(no_mat),
            help=no_mat or "The layout of Ng's course.",
        )


def sweep_progress(sweep: LiveSweep, outcome_drawn: str | None) -> None:
    """For a fragment that repeats while the sweep runs."""
    if sweep.outcome != outcome_drawn:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        done, total = len(sweep.cells), len(sweep.recipes)
        st.progress(done / total, f"{done} of {total} runs" + (f", {sweep.outcome}" if sweep.outcome else ""))
        if not sweep.outcome:
            st.button("Cancel", on_click=sweep.stop, help="The runs that have finished are kept.")
            return
        with st.popover("Delete"):
            if st.button("Delete this sweep for good", type="primary"):
                workspace().sweeps = [other for other in workspace().sweeps if other is not sweep]
                st.rerun()
