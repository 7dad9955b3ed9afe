"""A well-known PyTorch version of Ng's network, whose penalty is far heavier than it looks."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from nncore.classics.ng import PYTORCH_RUNS, pytorch_recipe
from nncore.lab.items import Kind, SweepItem
from nncore.recipes.recipe import Recipe
from nncore.training.states import State
from nncore.ui.components import files, station, widgets
from nncore.ui.components.lesson import Lesson, Question, View, has_predicted
from nncore.ui.components.sweeps import progress

RECIPES = tuple(run.recipe for run in PYTORCH_RUNS)
ITS_PENALTY = "Its penalty"


def _its_penalty() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        lm = widgets.slider("Its penalty, lm", "pytorch:lm", [0, 0.005, 0.1, 1], 1, width=200)
        batch = widgets.slider("Digits in each step (batch)", "pytorch:batch", [250, 300, 500, 1000], 250, width=200)
        recipe = pytorch_recipe(lm, batch)
        station.take_to_draw_page(recipe)
    station.experiment("pytorch", recipe, ["accuracy", "tiles"], "300px")
    if has_predicted("pytorch", ITS_PENALTY):
        st.caption(f"With batches of {batch:,}, its lm = {lm:g} is Ng's λ = {recipe.l2:.3g}.")


def _its_runs() -> None:
    sweep = _sweep()
    if sweep is None:
        start = widgets.attempt(widgets.workspace().sweep, RECIPES, ["lambda", "batch-size", "epochs"])
        st.button("Repeat its runs here", on_click=start, type="primary")
    widgets.messages()
    st.fragment(_table, run_every=1 if sweep and sweep.state == State.RUNNING else None)()
    files.recently_deleted(Kind.SWEEP)


def _sweep() -> SweepItem | None:
    return next((each for each in widgets.snapshot().sweeps.values() if each.recipes == RECIPES), None)


def _table() -> None:
    if sweep := _sweep():
        progress(sweep)
    results: dict[Recipe, Mapping[str, Any]] = {cell.recipe: cell.result for cell in sweep.cells} if sweep else {}
    rows = [
        {
            "Run": run.name,
            "True λ": f"{run.recipe.l2:.0f}",
            "It reports (training)": f"{run.reported:.2f}%" if run.reported else "–",
        }
        | {
            f"Here ({title})": f"{100 * results[run.recipe][f'{part}_accuracy']:.2f}%" if run.recipe in results else "–"
            for part, title in (("train", "training"), ("validation", "validation"))
        }
        for run in PYTORCH_RUNS
    ]
    st.table(rows)


PENALTY = Question(
    "A well-known PyTorch version of Ng's network falls from 96% to 66% when its penalty `lm` goes from 0 to 1. "
    "With batches of 250, which λ is its `lm = 1`?",
    ("λ = 1", "λ = 10", "λ = 200"),
    "λ = 200",
    "It divides the penalty by the batch size, not by all m = 5,000 digits. Its `BCELoss` also averages over the ten "
    "outputs, which shrinks the rest of the cost tenfold.",
    (r"\lambda = \mathit{lm} \times 10 \times \frac{m}{\text{batch}}",),
)
BATCHES = Question(
    "With batches of 300 instead of 250, it reports 74% instead of 66%. What do batches of 300 give if the true λ "
    "stays at 200?",
    ("About 66%", "About 74%", "About 96%"),
    "About 66%",
    "The larger batch helped only because it lowered λ. A **control** is a run that changes one thing alone, and "
    "the last two rows are controls. The second shows that a true λ of 1 does next to no harm.",
)

LESSON = Lesson(
    "Going deeper: a penalty in PyTorch",
    [View(ITS_PENALTY, _its_penalty, PENALTY), View("Its runs", _its_runs, BATCHES)],
)
