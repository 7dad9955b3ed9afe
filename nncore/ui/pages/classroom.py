"""The class: its wall, how a network reads it, and training on it."""

import time
from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st

from nncore.data.dataset import DIGITS
from nncore.data.splitting import FEWEST_WRITERS
from nncore.display import markup
from nncore.display.markup import part
from nncore.errors import InputError
from nncore.lab.class_items import Class, ClassState
from nncore.lab.class_scores import PersonScore, score_people
from nncore.lab.home import OWNER
from nncore.lab.items import CLASSIC, Key
from nncore.recipes.presets import suggested
from nncore.recipes.recipe import Recipe
from nncore.ui.components import files, station, widgets
from nncore.ui.live import wall
from nncore.ui.live.controls import network_names
from nncore.ui.web import current

MISREAD_SHOWN, PEOPLE_SHOWN = 8, 40
COMPARED = {"class-without": "MNIST alone", "class-with": "MNIST and the class"}  # By station.


def show() -> None:
    views = {"Wall": _wall, "Score a network": _score, "Train on it": _train}
    if widgets.visitor() == OWNER:
        views["Earlier classes"] = _earlier
    with st.container(key="lesson"):
        st.header("Class")
        widgets.tabs(views)


def _wall() -> None:
    side = markup.row([part("invitation"), part("class-controls"), part("message")], "stack")
    widgets.mount("wall", station.frame("class", side + part("wall"), class_="class-page"))


def _with_drawings() -> Class:
    group = current.lab().classroom.current
    if group is None or not group.count:
        raise InputError("There are no drawings yet. They appear on the wall as the class sends them.")
    return group


def _share_right(scores: Sequence[PersonScore]) -> str:
    right, count = sum(each.right for each in scores), sum(each.total for each in scores)
    return f"{right / count:.1%} ({right:,} of {count:,})"


def scores_in_words(name: str, scores: Sequence[PersonScore], drawings: int) -> str:
    strangers, learnt = ([each for each in scores if each.learnt == wanted] for wanted in (False, True))
    if not scores:
        return f"{name} has no output for anything that the class has drawn."
    if not learnt:
        words = f"{name} reads {_share_right(scores)} of the class's drawings rightly."
    else:
        words = f"{name} reads {_share_right(learnt)} rightly for people it has learnt from, which proves little."
        if strangers:
            words += f" For those it has never seen, it reads {_share_right(strangers)}."
    if left_out := drawings - sum(each.total for each in scores):
        words += f" Left out, as it has no output for them: {left_out:,}."
    return words


def _misread_table(scores: Sequence[PersonScore]) -> str:
    cells = []
    for score in scores:
        name = f"<bdi>{escape(score.nickname)}</bdi>{markup.text(' (learnt from)', 'quiet') if score.learnt else ''}"
        drawings = (
            f"<span>{wall.picture(drawing)}<small>{escape(drawing.label)} → {escape(said)}</small></span>"
            for drawing, said in score.misread[:MISREAD_SHOWN]
        )
        tally = markup.text(f"{score.right} of {score.total} right", "quiet")
        cells.append(f"<div><b>{name}</b><br>{tally}{markup.row(drawings, 'all-drawings')}</div>")
    return markup.row(cells, "misread")


def _score() -> None:
    workspace, group = widgets.workspace(), _with_drawings()
    snapshot = workspace.snapshot
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = network_names(snapshot, most_runs=len(snapshot.runs))
        key = widgets.choice("Network", "class:network", names, str(snapshot.on_the_pad.key or CLASSIC), width=360)
        st.button("Score again", help="Takes in the drawings that have come since.")
    shown = snapshot.network(Key.parse(key)) or snapshot.on_the_pad
    model = shown.model
    has_data = snapshot.has_data(model.recipe.data)
    if st.session_state.get("class-scores", [None])[0] != (group, model, has_data):
        data = workspace.data_for(model) if model.recipe.data in snapshot.datasets else None
        scores = widgets.worked_out(partial(score_people, model, data, group.people), "Reading every drawing…")
        st.session_state["class-scores"] = (group, model, has_data), scores
    scores = st.session_state["class-scores"][1]
    name = f"{shown.name} at step {shown.run.kept_step:,}" if shown.run and shown.run.can_go_on else shown.name
    words = scores_in_words(name, scores, group.count)
    if scores and not has_data:
        words += f" It may have learnt from these very drawings: its data, “{model.recipe.data}”, is not here to check."
    widgets.notice(words)
    if misread := [each for each in scores if each.misread]:
        more = f" These are the {PEOPLE_SHOWN} worst read of {len(misread)}." if misread[PEOPLE_SHOWN:] else ""
        st.caption(f"Whose it misreads. Each drawing shows what was meant → what was read.{more}")
        widgets.mount("misread", _misread_table(misread[:PEOPLE_SHOWN]))


def _copy(group: Class) -> str:
    with st.spinner("Copying the drawings…"):
        return widgets.workspace().add_drawings(group.title.lower(), group.jsonl())


def _copy_and_say(group: Class) -> None:
    widgets.say(f"Copied {wall.size_in_words(group)}. Choose “{_copy(group)}” under Data, on the Draw page.")


def _train_on(group: Class) -> None:
    widgets.train_and_watch(suggested(widgets.workspace().dataset(_copy(group))))


def _compare(group: Class) -> None:
    workspace, text, name = widgets.workspace(), group.jsonl(), group.title.lower()
    with st.spinner("Copying the drawings…"):
        without = workspace.add_drawings(f"mnist, validated on {name}", text, "mnist", only_to_validate=True)
        both = workspace.add_drawings(f"mnist+{name}", text, "mnist")
    for station_name, data in zip(COMPARED, (without, both), strict=True):
        workspace.train(Recipe(data=data), station_name)


def _train() -> None:
    group, snapshot = _with_drawings(), widgets.snapshot()
    has_writers = sum(bool(person.drawings) for person in group.people) >= FEWEST_WRITERS
    are_digits = all(each.label in DIGITS for person in group.people for each in person.drawings)
    why_not = None if has_writers else f"At least {FEWEST_WRITERS} people must have sent drawings."
    st.markdown(
        "These copy the drawings that have come so far into your own work, without the nicknames. "
        + (why_not or "Some people are kept out of training, and validation shows how well they are read.")
    )
    with st.container(horizontal=True):
        widgets.button("Train on the class", partial(_train_on, group), type="primary", disabled=not has_writers)
        widgets.button(
            "Compare MNIST alone with MNIST and the class",
            partial(_compare, group),
            disabled=not (has_writers and are_digits),
            help=None if are_digits else "MNIST has only digits, and this class has drawn other things.",
        )
        widgets.button("Copy into my work", partial(_copy_and_say, group))
        files.download("Download", f"class-{group.number}.jsonl", lambda: _with_drawings().jsonl())
    widgets.messages()
    without, both = (snapshot.steered(name) for name in COMPARED)
    if without and both and snapshot.has_data(both.recipe.data):
        _comparison(both.recipe.data)


def _comparison(data: str) -> None:
    held = len(widgets.workspace().dataset(data).validation)
    widgets.mount("compared", station.compared(COMPARED, ["accuracy"], "270px", {}))
    words = (
        f"Both are validated on the same {held:,} drawings of “{data}”, by people whom neither learns from. "
        f"One drawing is worth {100 / held:.2g} points."
    )
    st.html(markup.text(words, "lab-caption"))


def _earlier() -> None:
    classroom, visitor = current.lab().classroom, widgets.visitor()
    closed = [each for each in classroom.classes() if each.state == ClassState.CLOSED]
    widgets.messages()
    if not closed:
        widgets.notice("A class that you close is kept here, with its drawings, until you erase it.")
    for group in sorted(closed, key=lambda each: -each.number):
        with st.container(horizontal=True, vertical_alignment="center"):
            opened = time.strftime("%d %B %Y, %H:%M", time.localtime(group.opened))
            st.markdown(f"**{group.title}**, opened on {opened}", width=330)
            is_shown = classroom.current is not None and classroom.current.number == group.number
            back = widgets.attempt(classroom.return_to, visitor, group.number)
            st.button("Put on the wall", f"return-{group.key}", on_click=back, disabled=is_shown)
            with st.popover("Erase…", key=f"erase-{group.key}"):
                st.markdown("This cannot be undone. Copies that anyone has made in their own work stay.")
                erase = widgets.attempt(classroom.erase, visitor, group.number)
                st.button(f"Erase {group.title} for good", on_click=erase)
