"""Compare runs, and look inside one."""

import statistics
from collections.abc import Sequence
from typing import Any

import streamlit as st

from nncore.lab.live import LiveRun
from nncore.lab.workspace import NamedModel
from nncore.recipes.recipe import SETTINGS
from nncore.spreadsheet import to_csv
from nncore.training.states import State
from nncore.ui.charts import learning
from nncore.ui.components import widgets
from nncore.ui.components.widgets import attempt
from nncore.ui.pages import inside


def differing(runs: Sequence[LiveRun]) -> list[str]:
    return [name for name in SETTINGS if len({run.recipe[name] for run in runs}) > 1]


def names_of(runs: Sequence[LiveRun]) -> dict[int, str]:
    """A run is named by the settings in which it differs from most of the others."""
    texts = [run.recipe.texts() for run in runs]
    varied = differing(runs)
    usual = {name: statistics.mode(each[name] for each in texts) for name in varied}
    names = {}
    for run, text in zip(runs, texts, strict=True):
        own = varied if len(varied) <= 2 else [name for name in varied if text[name] != usual[name]]
        words = [f"{SETTINGS[name].label} {text[name]}" for name in own[:3]] + ["…"] * (len(own) > 3)
        detail = run.name or ", ".join(words + ["continued"] * run.continued)
        names[run.number] = f"Run {run.number}" + (detail and f": {detail}")
    return names


def _table(runs: Sequence[LiveRun], names: dict[int, str], settings_shown: Sequence[str]) -> list[dict[str, Any]]:
    return [
        {"Run": names[run.number], "State": run.state}
        | {title: getattr(run.kept, name) for title, name in learning.MEASURES.items()}
        | {"Seconds": run.history[-1].seconds}
        | {SETTINGS[name].label: run.recipe.plain()[name] for name in settings_shown}
        for run in runs
    ]


def _curves(runs: Sequence[LiveRun], names: dict[int, str]) -> list[dict[str, Any]]:
    return [{"run": names[run.number]} | point._asdict() for run in runs for point in list(run.history)]


def show() -> None:
    st.header("Runs")
    space = widgets.workspace()
    runs = [run for run in space.runs if run.moments]
    if not runs:
        widgets.notice("Every run that you train is kept here, to compare and to look inside.")
        st.button("Train one now", on_click=attempt(widgets.train_and_watch, space.recipe), type="primary")
        widgets.last_problem()
        return
    live = any(run.state == State.RUNNING for run in runs)
    st.fragment(_compare, run_every=1 if live else None)(live)
    names, by_number = names_of(runs), {run.number: run for run in runs}
    st.subheader("Inside a run")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        # Names change as runs come and go, and a widget must not keep an old one.
        chosen = st.session_state.get("inspected")
        numbers = list(reversed(by_number))
        number = st.selectbox(
            "Run", numbers, numbers.index(chosen) if chosen in numbers else 0, names.__getitem__, width=380
        )
        st.session_state["inspected"] = number
        run = by_number[number]
        _actions(run)
    widgets.last_problem()
    inside.show(run)


def _compare(was_live: bool) -> None:
    runs = [run for run in widgets.workspace().runs if run.moments]
    if not runs or (was_live and not any(run.state == State.RUNNING for run in runs)):
        st.rerun()
    names = names_of(runs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measures = [name for name in learning.MEASURES if runs[-1].dataset.classes or "cost" in name]
        measure = st.selectbox("Show", measures, width=220)
        along = st.segmented_control("Against", list(learning.ALONG), default="Epoch", required=True)
        st.space("stretch")
        widgets.download("Table as CSV", "runs.csv", lambda: to_csv(_table(runs, names, list(SETTINGS))))
        widgets.download("Curves as CSV", "curves.csv", lambda: to_csv(_curves(runs, names)))
    place = st.container()
    formats = {title: "percent" if "accuracy" in title else "%.4g" for title in (*learning.MEASURES, "Seconds")}
    picked = st.dataframe(
        _table(runs, names, differing(runs)),
        column_config={title: st.column_config.NumberColumn(format=style) for title, style in formats.items()},
        on_select="rerun",
        key="table",
        hide_index=True,
    ).selection.rows
    st.caption("Tick rows to choose the curves; otherwise the last eight are shown. Click a heading to sort.")
    shown = [runs[row] for row in picked if row < len(runs)] or runs[-8:]
    with place:  # Without the untrained start, which would squash the differences.
        widgets.chart(
            "overlay", learning.overlay({names[run.number]: run.history[1:] for run in shown}, measure, along)
        )


def _actions(run: LiveRun) -> None:
    space, key = widgets.workspace(), f"name-{run.number}"

    def to_pad() -> None:
        space.show(None if run is space.main.run else NamedModel(f"Run {run.number}", run.model))
        widgets.go("draw")

    st.text_input(
        "Name", run.name, 60, key, on_change=lambda: setattr(run, "name", st.session_state[key].strip()), width=200
    )
    st.button("Put on the pad", on_click=to_pad)
    st.button(
        "Train further",
        on_click=attempt(widgets.train_and_watch, run.recipe.after_changes(), start=run.model),
        help="A new run with these settings, from these weights.",
    )
    with st.popover("Delete", key=f"delete-{run.number}"):
        st.button(f"Delete run {run.number} for good", on_click=space.delete, args=(run,), type="primary")
