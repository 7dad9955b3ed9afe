"""The app's own elements in Streamlit's script, and the few helpers that every page uses."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
import streamlit as st

from nncore.display import markup
from nncore.errors import InputError
from nncore.lab.snapshot import Snapshot
from nncore.lab.worker import Turn
from nncore.lab.workspace import Workspace
from nncore.models.model import Model
from nncore.recipes.recipe import Recipe
from nncore.ui.charts import Figure
from nncore.ui.web import current

STATIC = Path(__file__).parent.parent / "static"


def visitor() -> str:
    return current.visitor_of(st.context.cookies)


def workspace() -> Workspace:
    return current.lab().enter(visitor())


def snapshot() -> Snapshot:
    return workspace().snapshot


@cache
def _component() -> Callable[..., Any]:
    return st.components.v2.component("digitlab", js=(STATIC / "mount.js").read_text("utf-8"), isolate_styles=False)


def mount(
    key: str, html: str, slots: Mapping[str, Any] | None = None, on_event: Callable[[], None] | None = None
) -> Any:
    """Shows our own HTML and fills its slots. Returns what it told Streamlit since the last run, if anything."""
    data = msgspec.json.encode({"html": html, "slots": slots or {}}).decode()
    return _component()(key=key, data=data, on_event_change=on_event or (lambda: None)).get("event")


def chart(name: str, figure: Figure, height: int = 320, clickable: bool = False) -> Any:
    """Unlike st.plotly_chart, this updates in place, so it keeps its zoom and never flickers."""
    return mount(name, markup.slot(name, "chart", style=f"--height:{height}px", clickable=clickable), {name: figure})


def notice(words: str, problem: bool = False) -> None:
    """st.error would render a file's name as Markdown."""
    st.html(markup.notice(words, problem))


@contextmanager
def problems_shown() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        notice(str(error), problem=True)


@dataclass
class _Message:
    words: str
    problem: bool
    seen: bool = False


def say(words: str, problem: bool = False) -> None:
    """What came of an action. `messages` shows it until the visitor's next one."""
    st.session_state["message"] = _Message(words, problem)


def drop_seen_message() -> None:
    message = st.session_state.get("message")
    if message and message.seen:
        del st.session_state["message"]


def messages() -> None:
    message = st.session_state.get("message")
    with st.container(key="message-box" if message else "unseen-message"):  # Always there, so nothing below it moves.
        if message:
            notice(message.words, message.problem)
            message.seen = True


def attempt(action: Callable[..., object], *arguments: Any, **named: Any) -> Callable[[], None]:
    """A callback for a widget. If it is refused, `messages` says why."""

    def callback() -> None:
        try:
            action(*arguments, **named)
        except InputError as error:
            say(str(error), problem=True)

    return callback


def button(label: str, action: Callable[[], object], **more: Any) -> None:
    """For an action that uses a value beside it, or whose refusal is shown outside its fragment.

    The click may be what ends the typing, and a callback would still act on the value from before that.
    """
    if st.button(label, **more):
        attempt(action)()
        st.rerun()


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


def remembered(name: str, default: Any, allowed: Any = None) -> tuple[Any, dict[str, Any]]:
    """What a control that the workspace remembers is set to, and the arguments that tie a widget to that."""
    value = snapshot().choices.get(name, default)
    if allowed is not None and value not in allowed:
        value = default
    return value, bound(name, value, partial(workspace().choose, name))


def choice(label: str, name: str, options: Mapping[Any, str], default: Any, **more: Any) -> Any:
    """A remembered select box. `options` maps each value to its words."""
    values = list(options)
    value, _ = remembered(name, default, values)
    # Streamlit knows an option by its words, so with other words it must be another widget.
    binding = bound(f"{name}-{hash(tuple(options.values()))}", value, partial(workspace().choose, name))
    st.selectbox(label, values, values.index(value), options.__getitem__, **binding, **more)
    return value


def slider(label: str, name: str, values: list[float], default: float, **more: Any) -> Any:
    """A remembered slider over a few values."""
    value, binding = remembered(name, default, values)
    st.select_slider(label, values, value, "{:g}".format, **binding, **more)
    return value


def number(label: str, name: str, default: Any, low: Any, high: Any, **more: Any) -> Any:
    """A remembered number."""
    value, binding = remembered(name, default)
    st.number_input(label, low, high, value, **binding, **more)
    return value


def text_box(label: str, name: str, default: str, **more: Any) -> str:
    """A remembered line of text."""
    value, binding = remembered(name, default)
    st.text_input(label, value, 1000, **binding, **more)
    return str(value)


def go(path: str) -> None:
    """Moves to another page at the start of Streamlit's next run."""
    st.session_state["destination"] = path


def train_and_watch(recipe: Recipe, start: Model | None = None) -> None:
    workspace().train(recipe, start=start)
    go("draw")


def tabs(views: Mapping[str, Callable[..., None]], *arguments: Any) -> None:
    """Only the open tab is computed, and a link can name it."""
    for tab, view in zip(
        st.tabs(list(views), key="view", on_change="rerun", bind="query-params"), views.values(), strict=True
    ):
        if tab.open:
            with tab, problems_shown():
                view(*arguments)


def worked_out(task: Callable[[Turn], Any], words: str) -> Any:
    """Waits while a worker does it. If the visitor leaves or changes something, the work ends there."""
    result, heartbeat = workspace().call(task), st.empty()
    try:
        with st.spinner(words):
            while not wait([result], 0.2).done:
                heartbeat.empty()  # Streamlit can only stop a script where it draws something.
        return result.result()
    finally:
        result.cancel()
