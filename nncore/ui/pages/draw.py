"""The main page: draw, train, watch."""

import streamlit as st

from nncore.lab.pacing import PACES
from nncore.lab.workspace import NamedModel
from nncore.models.formats import READY_MADE
from nncore.ui.components import bench, settings, widgets

YOURS = "yours"
ROW_HEIGHT = "clamp(220px, min(50vh - 96px, 85vw), 440px)"  # Two rows fill what the controls leave of the screen.


def show() -> None:
    settings.follow_link()
    st.session_state["whole page"] = True
    shown = _after_buttons()
    st.session_state["drawn for"] = _page_state(shown)
    with st.container(horizontal=True, wrap=False, gap="medium", key="stage"):
        with st.container(width=bench.PAD, gap="xsmall"):
            bench.reader("main", shown.model)
            if shown.model.transform.reads_ink and st.button("Read a picture", width="stretch"):
                _picture()
        with st.container(gap="xsmall"):
            _controls()
            bench.board("main", ["cost", "tiles", "accuracy", "verdict"], ROW_HEIGHT, shown.model.transform.reads_ink)


def _after_buttons() -> NamedModel:
    space = widgets.workspace()
    widgets.attempt(bench.handle_buttons, "main", space.recipe)()
    return space.on_the_pad


def _page_state(shown: NamedModel) -> object:
    """While this stays the same, only the controls need redrawing: the pad follows the network by itself."""
    transform = shown.model.transform
    return transform if transform.reads_ink else (transform, widgets.workspace().main.state)


@st.dialog("Read a picture")
def _picture() -> None:
    bench.picture_reader(widgets.workspace().on_the_pad.model)


@st.fragment
def _controls() -> None:
    space = widgets.workspace()
    main = space.main
    if not st.session_state.pop("whole page", False) and _page_state(_after_buttons()) != st.session_state["drawn for"]:
        st.rerun()
    settings.write_link(space.recipe)

    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        bench.buttons("main", full=True)
        pace = widgets.bound("pace", space.pace, _set_pace)
        st.segmented_control(
            "Pace", list(PACES), default=space.pace, required=True, label_visibility="collapsed", **pace
        )
        st.space("stretch")
        with st.container(horizontal=True, wrap=False, gap="xsmall", width="content"):
            _share()
            settings.popover()

    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="status-row"):
        bench.status("main")
        st.segmented_control(
            "Network on the pad",
            [*READY_MADE, YOURS][: len(READY_MADE) + bool(main.run or main.own)],
            format_func=lambda name: "Yours" if name == YOURS else f"Ready-made {name}",
            default=main.ready or YOURS,
            required=True,
            label_visibility="collapsed",
            **widgets.bound("network", main.ready or YOURS, _set_network),
        )
    widgets.last_problem()


def _share() -> None:
    space, box = widgets.workspace(), st.popover("Share", key="share", on_change="rerun")
    if box.open:
        run = space.main.run  # Mid-run changes make its recipe differ from the settings.
        with box, st.container(width=420):
            settings.share(run.recipe if run and run.recipe.after_changes() == space.recipe else space.recipe)


def _set_pace(pace: str) -> None:
    space = widgets.workspace()
    space.pace = pace
    if space.main.run:
        space.main.run.control.pace = space.pace


def _set_network(choice: str) -> None:
    main = widgets.workspace().main
    main.ready = choice if choice != YOURS else None if main.run or main.own else main.ready
