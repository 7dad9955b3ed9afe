"""The main page: draw, train, watch."""

import streamlit as st

from nncore.experiments.live import PACES
from nncore.experiments.model_file import READY_MADE
from nncore.ui import bench, settings, widgets

YOURS = "yours"
ROW_HEIGHT = "clamp(220px, 50vh - 108px, 420px)"  # Two rows fill what the controls leave of the screen.


def show() -> None:
    settings.follow_link()
    space = widgets.workspace()
    shown = space.main.shown
    assert shown is not None
    st.session_state["reader"] = shown.model.transform
    with st.container(horizontal=True, wrap=False, gap="medium", key="stage"):
        with st.container(width=bench.PAD, gap="xsmall"):
            bench.reader("main", shown.model)
            if shown.model.transform.reads_ink and st.button("Read a picture", width="stretch"):
                _picture()
        with st.container(gap="xsmall"):
            _controls()
            bench.board("main", ["cost", "tiles", "accuracy", "verdict"], ROW_HEIGHT, shown.model.transform.reads_ink)


@st.dialog("Read a picture")
def _picture() -> None:
    if shown := widgets.workspace().main.shown:
        bench.picture_reader(shown.model)


@st.fragment
def _controls() -> None:
    space = widgets.workspace()
    main, shown = space.main, space.main.shown
    assert shown is not None
    # Only the pad follows a network by itself; the other readers are redrawn when its state changes.
    redrawn, st.session_state["state"] = st.session_state.get("state") == main.state, main.state
    if shown.model.transform != st.session_state["reader"] or not (redrawn or shown.model.transform.reads_ink):
        st.rerun()
    settings.write_link(space.recipe)

    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        bench.buttons("main", lambda: space.recipe, full=True)
        st.session_state["pace"] = space.pace
        st.segmented_control(
            "Pace", list(PACES), required=True, key="pace", on_change=_set_pace, label_visibility="collapsed"
        )
        st.space("stretch")
        settings.popover()
        box = st.popover("Share", key="share", on_change="rerun")
        if box.open:
            with box, st.container(width=420):
                # Mid-run changes make a run's recipe differ from the settings.
                settings.share(
                    main.run.recipe if main.run and main.run.recipe.settled() == space.recipe else space.recipe
                )

    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="status-row"):
        bench.status("main")
        st.session_state["network"] = main.ready or YOURS
        st.segmented_control(
            "Network on the pad",
            [*READY_MADE, YOURS][: len(READY_MADE) + bool(main.run or main.own)],
            format_func=lambda name: "Yours" if name == YOURS else f"Ready-made {name}",
            required=True,
            key="network",
            on_change=_set_network,
            label_visibility="collapsed",
        )
    widgets.last_problem()


def _set_pace() -> None:
    space = widgets.workspace()
    space.pace = st.session_state["pace"]
    if space.main.run:
        space.main.run.pace = space.pace


def _set_network() -> None:
    choice, main = st.session_state["network"], widgets.workspace().main
    main.ready = choice if choice != YOURS else None if main.run or main.own else main.ready
