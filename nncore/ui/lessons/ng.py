"""Andrew Ng's digit network."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from nncore.classics.ng import PYTORCH_RUNS
from nncore.lab.items import Kind, SweepItem
from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.training.states import State
from nncore.ui.components import files, station, widgets
from nncore.ui.components.lesson import Lesson, View
from nncore.ui.components.sweeps import progress

RECIPES = tuple(run.recipe for run in PYTORCH_RUNS)


def show() -> None:
    st.markdown(
        "400 pixels in, 25 hidden units, ten outputs, sigmoids throughout, on the 5,000 digits of Andrew Ng's course. "
        "The cost has two parts: how wrong the outputs are, and a penalty on large weights. Train at λ = 0 and again "
        "at λ = 10: the tiles turn from noise to strokes, and the gap between training and validation narrows."
    )
    st.latex(
        r"J = \frac1m \sum_{i,k} \big[{-y_{ik} \log a_{ik}} - {(1 - y_{ik}) \log (1 - a_{ik})}\big] "
        r"+ \frac{\lambda}{2m} \sum w^2"
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        l2 = widgets.slider("λ", "ng:lambda", [0, 0.3, 1, 3, 10, 30, 200], 1, width=280)
        iterations = widgets.slider("Iterations of L-BFGS", "ng:iterations", [10, 50, 100, 200, 400], 100, width=280)
        recipe = preset("ng").but(l2=l2, epochs=iterations)
        station.take_to_draw_page(recipe)
    station.experiment("ng", recipe, ["cost", "accuracy", "tiles"])

    st.subheader("Why a PyTorch version collapses at “λ = 1”")
    st.markdown(
        "A well-known port falls from 96 % to 66 % when its `lm` goes from 0 to 1, and seems to recover with larger "
        "batches. But it divides the penalty by the batch size, not by m, and `BCELoss` shrinks the rest of the cost "
        "tenfold. So its `lm = 1` is λ = 200, and its batch size is one more way to change λ. The two controls show it."
    )
    sweep = _sweep()
    if sweep is None:
        start = widgets.attempt(widgets.workspace().sweep, RECIPES, ["lambda", "batch-size", "epochs"])
        st.button("Repeat its runs here", on_click=start)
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
            "It reports (training)": f"{run.reported:.2f} %" if run.reported else "–",
        }
        | {
            f"Here ({title})": f"{100 * results[run.recipe][f'{part}_accuracy']:.2f} %"
            if run.recipe in results
            else "–"
            for part, title in (("train", "training"), ("validation", "held out"))
        }
        for run in PYTORCH_RUNS
    ]
    st.table(rows)


LESSON = Lesson("6. How does it read digits?", [View("Train it", show)])
