"""Try many settings at once."""

import numpy as np
import streamlit as st

from nncore.lab.live_sweep import LiveSweep
from nncore.recipes.plan import plan
from nncore.recipes.recipe import SETTINGS, Recipe
from nncore.spreadsheet import to_csv
from nncore.training import sweep as sweeps
from nncore.training.advice import why_no_best
from nncore.ui.charts import sweeps as charts
from nncore.ui.components import settings, widgets

SUGGESTED = {
    "learning-rate": "0.003, 0.03, 0.3",
    "lambda": "0, 7, 100",
    "hidden": "10, 25, 50",
    "train-size": "300, 3000, 30000",
}


def show() -> None:
    st.header("Sweep")
    space = widgets.workspace()
    form, results = st.columns([1, 2.4], gap="medium")
    with form:
        _form()
    with results:
        if not space.sweeps:
            widgets.notice("Choose the settings to vary, and press Start. Results appear here as they finish.")
            return
        index = len(space.sweeps) - 1
        if index:
            titles = [
                f"{n}: {', '.join(SETTINGS[name].label for name in each.varied)}"
                for n, each in enumerate(space.sweeps, 1)
            ]
            index = st.selectbox("Sweep", range(index + 1), index, titles.__getitem__)
        sweep = space.sweeps[index]
        st.fragment(_results, run_every=None if sweep.outcome else 1)(sweep, sweep.outcome)


def _values(name: str) -> str:
    setting, now = SETTINGS[name], widgets.workspace().recipe.texts()[name]
    with st.container(border=True, gap="xsmall"):
        scale = "List"
        if setting.high or name == "hidden":
            scale = st.segmented_control(
                setting.label, ["List", "Linear", "Log"], default="List", required=True, key=f"scale-{name}"
            )
        if scale == "List":
            start = SUGGESTED.get(name) or ", ".join(setting.choices or [now])
            return st.text_input(
                f"{setting.label} values",
                start,
                key=f"values-{name}",
                persist_state="session",
                label_visibility="collapsed" if setting.high or name == "hidden" else "visible",
            )
        ends = [end.strip() for end in SUGGESTED.get(name, "1, 10").split(",") if end.strip() != "0"]
        with st.container(horizontal=True, wrap=False, gap="xsmall"):
            parts = [
                st.text_input(part, start, key=f"{part}-{name}")
                for part, start in (("From", ends[0]), ("To", ends[-1]), ("Count", "4"))
            ]
        return ":".join([scale[:3].lower(), *parts])


def _form() -> None:
    space = widgets.workspace()
    names = st.multiselect(
        "Vary", [name for name in SETTINGS if name not in ("seed", "changes")], ["learning-rate", "lambda"],
        lambda name: SETTINGS[name].label, key="vary", persist_state="session",
    )  # fmt: skip
    vary = {name: _values(name) for name in names}
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        seeds = st.number_input("Seeds", 1, 20, 3, help="Each combination is trained this many times.")
        draws = st.number_input("Random draws", 0, None, 0, help="Try this many random combinations; 0 tries them all.")
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        settings.popover()
        st.caption("for all that is not varied")
    with widgets.problems_shown():
        recipes = plan(space.recipe, vary, seeds, draws)
        if st.button(f"Start {len(recipes)} runs", "start", type="primary", width="stretch"):
            space.sweep(recipes, names)


def _results(sweep: LiveSweep, outcome: str | None) -> None:
    widgets.sweep_progress(sweep, outcome)
    cells, varied = list(sweep.cells), sweep.varied
    found = sweeps.choices(cells)
    scores, curves, table = st.tabs(["Scores", "Curves", "Table"], key="sweep-view", on_change="rerun")
    if scores.open:
        with scores:
            _scores(sweep, found)
    if curves.open:
        with curves:
            ranked = sweeps.ranked(cells)[:8]
            st.caption("The best eight combinations: the mean over seeds, in a band from the worst seed to the best.")
            widgets.chart("sweep-curves", charts.curves({_words(each.recipe, varied): each for each in ranked}), 380)
    if table.open:
        with table:
            rows = [cell.row(varied) for cell in cells]
            st.dataframe(rows, hide_index=True, height=340)
            widgets.download("Table as CSV", "sweep.csv", lambda: to_csv(rows))
    if choice := sweeps.best(cells):
        _best(choice, varied)
    elif cells and sweep.outcome:
        widgets.notice(why_no_best(cells), problem=True)


def _scores(sweep: LiveSweep, found: list[sweeps.Choice]) -> None:
    varied, recipes = sweep.varied, sweep.recipes
    grid = np.prod([len({recipe[name] for recipe in recipes}) for name in varied]) <= len(
        {tuple(r[name] for name in varied) for r in recipes}
    )
    if len(varied) == 1:
        figures = [charts.spread(found, recipes, varied[0])]
    elif len(varied) == 2 and grid:
        figures = [charts.spread(found, recipes, *varied), charts.heat_map(found, recipes, *varied)]
    else:
        figures = [charts.cloud(found, recipes, name) for name in varied]
    for index, figure in enumerate(figures):
        if index % 3 == 0:
            columns = st.columns(min(len(figures), 3))
        with columns[index % 3]:
            widgets.chart(f"sweep-{index}", figure, 360)


def _words(recipe: Recipe, varied: list[str]) -> str:
    return ", ".join(f"{SETTINGS[name].label} {recipe.texts()[name]}" for name in varied)


def _best(choice: sweeps.Choice, varied: list[str]) -> None:
    space, style = widgets.workspace(), ".2%" if choice.measure == "accuracy" else ".4g"

    def said(part: str) -> str:
        if not (scores := choice.scores(part)):
            return f"This data has no {part} examples."
        spread = f" (mean of {len(scores)} seeds, from {min(scores):{style}} to {max(scores):{style}})" * (
            len(scores) > 1
        )
        return f"{part.title()} {choice.measure} {np.mean(scores):{style}}{spread}."

    widgets.notice(f"Best: {_words(choice.recipe, varied)}. {said('validation')}")
    with st.container(horizontal=True), widgets.problems_shown():
        if st.button("Adopt it", type="primary", help="Make these your settings, and train them on the Draw page."):
            space.recipe = choice.recipe
            widgets.train_and_watch(choice.recipe, pace="Flat out")
            st.rerun()
        if st.button("Show the test score"):
            st.session_state["tested"] = choice.recipe
    if st.session_state.get("tested") == choice.recipe:
        widgets.notice(said("test"))
