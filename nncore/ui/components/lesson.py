"""The frame of every lesson: its views, the prediction that each asks for, and the way on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

from nncore.ui.components import widgets


class Question(NamedTuple):
    """The texts are Markdown. `because` and `formulas` stay hidden until the visitor has chosen an answer."""

    ask: str
    answers: tuple[str, ...]
    right: str
    because: str
    formulas: tuple[str, ...] = ()  # LaTeX, a line each, and short enough for a phone.


class View(NamedTuple):
    """One tab. Without a question it has the whole width."""

    title: str
    show: Callable[[], None]
    question: Question | None = None


class Lesson(NamedTuple):
    title: str
    views: Sequence[View]


def show(path: str, lesson: Lesson, following: tuple[str, Lesson] | None) -> None:
    """`following` is the address and the lesson to go on to."""
    views = {view.title: view for view in lesson.views}
    with st.container(key="lesson"):
        st.header(lesson.title, anchor=False)
        widgets.tabs(dict.fromkeys(views, _view), path, views, following)


def has_predicted(path: str, view: str) -> bool:
    """For a view that holds its result back until then."""
    return widgets.snapshot().choices.get(_choice_name(path, view)) is not None


def _choice_name(path: str, view: str) -> str:
    return f"prediction:{path}:{view}"


def _view(path: str, views: dict[str, View], following: tuple[str, Lesson] | None) -> None:
    titles = list(views)
    view = views[st.session_state.get("view") or titles[0]]
    if view.question:
        picture, beside = st.columns([7, 3], gap="medium")
        with picture, widgets.problems_shown():
            view.show()
        with beside:
            with st.container(key="question", gap="xsmall"):
                _ask(_choice_name(path, view.title), view.question)
            _lead_on(titles[titles.index(view.title) + 1 :], following)
    else:
        view.show()
        _lead_on(titles[titles.index(view.title) + 1 :], following)


def _ask(name: str, question: Question) -> None:
    workspace = widgets.workspace()
    chosen = workspace.snapshot.choices.get(name)
    st.markdown(f"**Predict.** {question.ask}")
    if chosen not in question.answers:
        for answer in question.answers:
            st.button(
                answer, f"{name}:{answer}", on_click=widgets.attempt(workspace.choose, name, answer), width="stretch"
            )
        return
    if chosen == question.right:
        st.markdown(f"✓ **{chosen}.** {question.because}")
    else:
        st.markdown(f"✗ You said “{chosen}”. The answer: **{question.right}.** {question.because}")
    for formula in question.formulas:
        st.latex(formula)
    st.button("Ask again", on_click=widgets.attempt(workspace.choose, name, None), type="tertiary")


def _lead_on(later_views: list[str], following: tuple[str, Lesson] | None) -> None:
    if later_views:
        title = later_views[0]
        st.button(f"Next: {title} →", f"next:{title}", on_click=st.session_state.update, kwargs={"view": title})
    elif following:
        path, lesson = following
        st.button(f"Next: {lesson.title} →", f"next:{path}", on_click=widgets.go, args=(path,))
