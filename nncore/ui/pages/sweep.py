"""Try many settings at once."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from nncore import limits
from nncore.display import markup
from nncore.lab.items import Kind, SweepItem
from nncore.lab.snapshot import MAIN
from nncore.recipes.plan import plan
from nncore.recipes.recipe import SETTINGS, Recipe
from nncore.spreadsheet import to_csv
from nncore.training import sweep as sweeps
from nncore.training.advice import why_no_best
from nncore.training.states import State
from nncore.ui.charts import sweeps as charts
from nncore.ui.components import files, station, widgets
from nncore.ui.components.sweeps import progress
from nncore.ui.components.wording import score_in_words, settings_in_words, sweep_name

SUGGESTED = {
    "learning-rate": "0.003, 0.03, 0.3",
    "lambda": "0, 7, 100",
    "hidden": "10, 25, 50",
    "train-size": "300, 3000, 30000",
}
SCALES = {"list": "A list", "lin": "Even steps", "log": "Even ratios (log)"}


def show() -> None:
    st.header("Sweep")
    snapshot = widgets.snapshot()
    form, results = st.columns([1, 2.4], gap="medium")
    with form:
        _form(snapshot.settings)
    with results:
        widgets.messages()
        if snapshot.sweeps:
            titles = {number: sweep_name(each) for number, each in reversed(list(snapshot.sweeps.items()))}
            number = widgets.choice("Sweep", "sweep", titles, max(titles), label_visibility="collapsed")
            st.fragment(_results, run_every=1 if snapshot.sweeps[number].state == State.RUNNING else None)(number)
        else:
            widgets.notice("Choose the settings to vary, and press Start. Results appear here as they finish.")
        files.recently_deleted(Kind.SWEEP)
    with st.expander("Change the settings that are not varied"):
        widgets.mount("settings", station.frame(MAIN, markup.part("settings") + markup.part("message")))


def _values(name: str, base: Recipe) -> str:
    setting = SETTINGS[name]
    with st.container(border=True, gap="xsmall"):
        has_range = bool(setting.high) or name == "hidden"
        scale = widgets.choice(setting.label, f"scale:{name}", SCALES, "list") if has_range else "list"
        if scale == "list":
            start = SUGGESTED.get(name) or ", ".join(setting.choices or [base.texts()[name]])
            visibility = "collapsed" if has_range else "visible"
            return widgets.text_box(f"{setting.label} values", f"values:{name}", start, label_visibility=visibility)
        ends = [end.strip() for end in SUGGESTED.get(name, "1, 10").split(",") if end.strip() != "0"]
        with st.container(horizontal=True, wrap=False, gap="xsmall"):
            starts = {"From": ends[0], "To": ends[-1], "Count": "4"}
            return ":".join(
                [scale, *(widgets.text_box(part, f"{part}:{name}", start) for part, start in starts.items())]
            )


def _form(base: Recipe) -> None:
    options = [name for name in SETTINGS if name not in ("seed", "changes", "points")]
    names, binding = widgets.remembered("vary", ["learning-rate", "lambda"])
    st.multiselect("Vary", options, names, lambda name: SETTINGS[name].label, **binding)
    vary = {name: _values(name, base) for name in names}
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        seeds = widgets.number("Seeds", "seeds", 3, 1, 20, help="Each combination is trained this many times.")
        words = "Try this many random combinations; 0 tries them all."
        draws = widgets.number("Random draws", "draws", 0, 0, limits.SWEEP.most, help=words)
    st.html(markup.text(_fixed_in_words(base, names), "lab-caption"))
    with widgets.problems_shown():
        recipes = plan(base, vary, seeds, draws)
        label = f"Start {len(recipes)} {'run' if len(recipes) == 1 else 'runs'}"
        start = partial(widgets.workspace().sweep, recipes, names)
        widgets.button(label, start, key="start", type="primary", width="stretch")


def _fixed_in_words(recipe: Recipe, varied: Sequence[str]) -> str:
    always = ("data", "hidden", "learning-rate", "lambda", "epochs")
    names = [name for name in dict.fromkeys([*always, *recipe.differences(Recipe())]) if name not in varied]
    return f"Not varied: {settings_in_words(recipe, names)}; the rest as usual."


def _rows(sweep: SweepItem) -> list[dict[str, Any]]:
    """The varied settings and the scores, and then every other setting, so that the table explains itself."""
    return [cell.row(sweep.varied) | cell.recipe.plain() for cell in sweep.cells]


def _results(number: int) -> None:
    sweep = widgets.snapshot().sweeps.get(number)
    if sweep is None:
        return
    progress(sweep)
    st.html(markup.text(_fixed_in_words(sweep.recipes[0], sweep.varied), "lab-caption"))
    cells, varied = sweep.cells, sweep.varied
    scores, curves, table = st.tabs(["Scores", "Curves", "Table"], key="sweep-view", on_change="rerun")
    if scores.open:
        with scores:
            _scores(sweep, sweeps.choices(cells))
    if curves.open:
        with curves:
            ranked = {settings_in_words(each.recipe, varied): each for each in sweeps.ranked(cells)[:8]}
            validated = all(each.part == "validation" for each in ranked.values())
            which = "The best eight combinations" if validated else "The eight with the lowest training cost"
            st.caption(f"{which}: the mean over seeds, in a band from the worst seed to the best.")
            widgets.chart("sweep-curves", charts.curves(ranked), 380)
    if table.open:
        with table:
            st.dataframe(_rows(sweep), hide_index=True, height=340)
            files.download("Table as CSV", "sweep.csv", lambda: to_csv(_rows(sweep)))
    if choice := sweeps.best(cells):
        _best(choice, sweep)
    elif sweeps.ranked(cells) or (cells and sweep.state == State.FINISHED):
        widgets.notice(why_no_best(cells), problem=True)


def _scores(sweep: SweepItem, found: list[sweeps.Choice]) -> None:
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


def _best(choice: sweeps.Choice, sweep: SweepItem) -> None:
    best = "Best" if sweep.state == State.FINISHED else "Best so far"
    widgets.notice(f"{best}: {settings_in_words(choice.recipe, sweep.varied)}. {score_in_words(choice, 'validation')}")
    with st.container(horizontal=True):
        words = "Make these your settings, and train them on the Draw page."
        widgets.button("Adopt it", partial(widgets.train_and_watch, choice.recipe), type="primary", help=words)
        if st.button("Show the test score"):
            st.session_state["tested"] = sweep.number, choice.recipe
    if st.session_state.get("tested") == (sweep.number, choice.recipe):
        widgets.notice(score_in_words(choice, "test"))
