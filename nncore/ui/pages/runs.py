"""Compare runs, and look inside one."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import streamlit as st

from nncore.lab.items import Kind, RunItem
from nncore.lab.snapshot import Snapshot
from nncore.recipes.recipe import SETTINGS
from nncore.spreadsheet import to_csv
from nncore.training.states import State
from nncore.ui.charts import learning
from nncore.ui.components import files, widgets
from nncore.ui.components.widgets import attempt
from nncore.ui.components.wording import run_names
from nncore.ui.pages import inside

USUALLY_PLOTTED = 8
PLOT_HEIGHT = 340  # In pixels, with its axes but without its legend.


def _runs(snapshot: Snapshot) -> dict[int, RunItem]:
    """Those that have begun."""
    return {number: run for number, run in snapshot.runs.items() if run.history}


def _table(runs: Collection[RunItem], names: dict[int, str], settings_shown: Sequence[str]) -> list[dict[str, Any]]:
    return [
        {"Run": names[run.number], "State": run.state.value}
        | {title: getattr(run.kept, name) for title, name in learning.MEASURES.items()}
        | {"Seconds": run.history[-1].seconds}
        | {SETTINGS[name].label: run.recipe.plain()[name] for name in settings_shown}
        for run in runs
    ]


def _curves(runs: Collection[RunItem], names: dict[int, str]) -> list[dict[str, Any]]:
    return [{"run": names[run.number]} | point._asdict() for run in runs for point in run.history]


def show() -> None:
    snapshot = widgets.snapshot()
    runs = _runs(snapshot)
    if not runs:
        st.header("Runs")
        widgets.notice("Every run that you train is kept here, to compare and to look inside.")
        st.button("Train one now", on_click=attempt(widgets.train_and_watch, snapshot.settings), type="primary")
        widgets.messages()
        files.recently_deleted(Kind.RUN)
        return
    names = run_names(snapshot.runs)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.header("Runs", width=90)
        options, newest = {number: names[number] for number in reversed(runs)}, max(runs)
        run = runs[widgets.choice("Run", "inspected", options, newest, width=420)]
        _actions(run)
    widgets.messages()
    with st.container(key="deleted-runs", gap="xsmall"):
        files.recently_deleted(Kind.RUN)
    widgets.tabs({"Compare": _comparison, **inside.VIEWS}, run)


def _comparison(inspected: RunItem) -> None:
    live = any(run.state == State.RUNNING for run in _runs(widgets.snapshot()).values())
    st.fragment(_compare, run_every=1 if live else None)()


def _compare() -> None:
    snapshot = widgets.snapshot()
    runs, names = _runs(snapshot), run_names(snapshot.runs)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        measures = {name: name for name in learning.MEASURES if any(_has(run, name) for run in runs.values())}
        measure = widgets.choice("Show", "measure", measures, next(iter(measures)), width=190)
        along = widgets.choice("Against", "along", {name: name for name in learning.ALONG}, "Epoch", width=120)
    place = st.container()
    ticked = _tickable_table(runs, names, [number for number in snapshot.choices.get("ticked", []) if number in runs])
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        files.download("Table as CSV", "runs.csv", lambda: to_csv(_table(runs.values(), names, list(SETTINGS))))
        files.download("Curves as CSV", "curves.csv", lambda: to_csv(_curves(runs.values(), names)))
        st.caption("Tick rows to choose the curves; otherwise the last eight are shown. Click a heading to sort.")
    measured = [number for number, run in runs.items() if _has(run, measure)]
    shown = [number for number in ticked if number in measured] if ticked else measured[-USUALLY_PLOTTED:]
    with place:  # Without the untrained start, which would squash the differences.
        histories = {names[number]: runs[number].history[1:] for number in shown}
        height = PLOT_HEIGHT + learning.legend_height(histories)
        widgets.chart("overlay", learning.overlay(histories, measure, along), height)
    left_out = [runs[number] for number in ticked or runs if number not in measured]
    if numeric := [run.title for run in left_out if not run.model.classes]:
        controls.caption(f"A run that predicts a number has a cost but no accuracy. Left out: {', '.join(numeric)}.")
    if unscored := [run.title for run in runs.values() if not _has(run, "Validation cost")]:
        controls.caption(f"Too few drawings to validate, so no score on new ones: {', '.join(unscored)}.")


def _has(run: RunItem, measure: str) -> bool:
    return getattr(run.kept, learning.MEASURES[measure]) is not None


def _tickable_table(runs: dict[int, RunItem], names: dict[int, str], ticked: list[int]) -> list[int]:
    """Streamlit knows a ticked row by its place. So the table is a new one whenever its rows, or the ticks, are."""
    numbers, state = list(runs), st.session_state
    if state.get("table-holds") != (numbers, ticked):
        state["table-holds"], state["table-version"] = (numbers, ticked), state.get("table-version", 0) + 1
    key = f"table-{state['table-version']}"

    def tick() -> None:
        chosen = [numbers[row] for row in sorted(state[key].selection.rows)]
        state["table-holds"] = numbers, chosen
        widgets.workspace().choose("ticked", chosen)

    share = st.column_config.NumberColumn(format="percent", step=0.0001)  # The step gives every row two decimals.
    cost, seconds = (st.column_config.NumberColumn(format=style) for style in ("%.4g", "%.2f"))
    columns = {title: share if "accuracy" in title else cost for title in learning.MEASURES} | {"Seconds": seconds}
    differing = [name for name in SETTINGS if len({run.recipe[name] for run in runs.values()}) > 1]
    st.dataframe(
        _table(runs.values(), names, differing),
        column_config=columns,
        on_select=attempt(tick),
        selection_default={"selection": {"rows": [numbers.index(number) for number in ticked]}},
        key=key,
        hide_index=True,
        placeholder="–",
    )
    return ticked


def _actions(run: RunItem) -> None:
    workspace, number = widgets.workspace(), run.number

    def on_the_draw_page(action: Any, *arguments: Any) -> Any:
        def act() -> None:
            action(*arguments)
            widgets.go("draw")

        return attempt(act)

    naming = widgets.bound(f"name-{number}", run.name, partial(workspace.rename_run, number))
    st.text_input("Name", run.name, 60, width=200, **naming)
    st.button("Put on the pad", f"show-{number}", on_click=on_the_draw_page(workspace.show, run.key))
    if run.can_go_on:
        words = "Goes on from where it got to."
        st.button("Continue", f"continue-{number}", words, on_the_draw_page(workspace.resume, number))
    st.button(
        "Train further",
        f"further-{number}",
        "A new run with these settings, from these weights.",
        attempt(widgets.train_and_watch, run.recipe.after_changes(), run.model),
    )
    files.delete_button(run)
