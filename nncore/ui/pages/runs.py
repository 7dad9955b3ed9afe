"""Compare runs, and look inside one."""

import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from nncore.data.bundled import validation_by_source
from nncore.data.dataset import DIGITS
from nncore.engine.arrays import Examples
from nncore.engine.scoring import has_class, score
from nncore.experiments import insight
from nncore.experiments.export import to_csv
from nncore.experiments.live import LiveRun
from nncore.experiments.model import Model
from nncore.experiments.reading import DOUBT, class_outputs
from nncore.experiments.recipe import SETTINGS
from nncore.ink.transform import CENTRED
from nncore.ui import bench, panels, pictures, settings, widgets
from nncore.ui.charts import learning
from nncore.ui.widgets import attempt
from nncore.ui.workspace import Named

GALLERY = 24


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
    live = any(run.state == "running" for run in runs)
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
    if remark := insight.symptom(run):
        widgets.notice(insight.REMARKS[remark], problem=True)
    views = {
        "Cost": _cost,
        "History": _history,
        "Mistakes": _mistakes,
        "Layers": _layers,
        "Scores": _scores,
        "Export": _export,
    }
    widgets.tabs(views, run)


def _compare(was_live: bool) -> None:
    runs = [run for run in widgets.workspace().runs if run.moments]
    if not runs or (was_live and not any(run.state == "running" for run in runs)):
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
        space.show(Named(f"Run {run.number}", run.model))
        widgets.go("draw")

    st.text_input(
        "Name", run.name, 60, key, on_change=lambda: setattr(run, "name", st.session_state[key].strip()), width=200
    )
    st.button("Put on the pad", on_click=to_pad)
    st.button(
        "Train further",
        on_click=attempt(widgets.train_and_watch, run.recipe.settled(), start=run.model),
        help="A new run with these settings, from these weights.",
    )
    with st.popover("Delete", key=f"delete-{run.number}"):
        st.button(f"Delete run {run.number} for good", on_click=space.delete, args=(run,), type="primary")


def _cost(run: LiveRun) -> None:
    left, right = st.columns(2)
    with left:
        widgets.chart("run-cost", learning.cost_and_penalty(run))
    if run.dataset.classes:
        with right:
            widgets.chart("run-accuracy", learning.curves(run, "accuracy"))


def _history(run: LiveRun) -> None:
    points = [run.history[index] for index in list(run.moments)]
    moment = len(points) - 1
    if moment:
        moment = st.select_slider(
            "Moment",
            range(len(points)),
            moment,
            lambda at: f"step {points[at].step:,} (epoch {points[at].epoch:.2f})",
            key=f"moment-{run.number}",
        )
    model, point = run.model_at(moment), points[moment]
    widgets.workspace().bench("past").own = Named(f"Run {run.number} at step {point.step:,}", model)
    with st.container(horizontal=True, wrap=False, gap="medium", key="stage"):
        bench.reader("past", model)
        with st.container():
            bench.board("past", ["tiles"], "460px", model.transform.reads_ink, columns=1)
            picture = pictures.tiles(model.network.layers[0].weights, model.transform.shape)[0]
            widgets.download(
                "Grid as a picture",
                "weights.png",
                lambda: pictures.png(picture.resize([6 * n for n in picture.size], 0)),
            )


def _mistakes(run: LiveRun) -> None:
    model = run.model
    if not model.classes:
        widgets.notice("This network predicts a number, so it has no classes to confuse. See its cost instead.")
        return
    answers, classes = insight.answers(model, run.examples("validation")), model.classes
    left, right = st.columns(2)
    with left:
        clicked = widgets.chart(
            "confusion", learning.confusion(answers.confusion(len(classes)), classes), 400, clickable=True
        )
    if clicked:
        st.session_state["said"], st.session_state["truth"] = (classes[int(index)] for index in clicked)
    with right:
        with st.container(horizontal=True):
            truth = st.selectbox("True class", classes, None, key="truth", placeholder="Any")
            said = st.selectbox("Read as", classes, None, key="said", placeholder="Any other")
        chosen = answers.said != answers.truth if said is None else answers.said == classes.index(said)
        chosen &= truth is None or answers.truth == classes.index(truth)
        st.caption(f"{chosen.sum():,} validation examples, the most confident first. Click a cell to see its own.")
        rows = answers.most_confident(chosen, GALLERY)
        captions = [
            f"{classes[answers.truth[row]]} → {classes[answers.said[row]]} {answers.confidence[row]:.0%}"
            for row in rows
        ]
        if model.transform.kind == "table":
            values = answers.inputs[rows] * model.transform.scale + model.transform.mean
            names = model.transform.names
            st.dataframe({"Answer": captions} | dict(zip(names, values.T, strict=True)), hide_index=True)
        else:
            widgets.mount("gallery", panels.gallery(answers.inputs[rows], captions, model.transform))


def _layers(run: LiveRun) -> None:
    health = insight.layer_health(run.model, run.examples("train"))
    st.caption(
        "A unit is saturated or dead if its slope is below 0.01 on nearly all examples: it has stopped learning."
    )
    for column, stuck in zip(st.columns(2), (False, True)[: 1 + (len(health) > 1)], strict=False):
        with column:
            widgets.chart(f"layers-{stuck}", learning.layers(health, stuck))


def _scores(run: LiveRun) -> None:
    model = run.model
    if (model.transform, model.classes) == (CENTRED, DIGITS):
        st.caption("Validation examples by source. A network that saw only MNIST stumbles on pen-drawn styles.")
        st.table(
            [{"Source": title, "Result": _result(model, part)} for title, part in validation_by_source().items()],
            width="content",
        )
    st.caption("Choose between runs on validation data. Look at the test data once, for the run that you chose.")
    if st.button("Show the test score"):
        result = run.score("test")
        words = result and (f"cost {result.cost:.4g}" if result.accuracy is None else f"accuracy {result.accuracy:.2%}")
        widgets.notice(
            f"Test {words}, on {len(run.dataset.test):,} examples." if result else "This data has no test examples."
        )


def _result(model: Model, examples: Examples) -> str:
    inputs, targets = examples.arrays()
    if has_class(targets).any():
        return f"{score(model.network, examples).accuracy:.1%} read correctly"
    return f"{np.mean(class_outputs(model, inputs).max(axis=1) < DOUBT):.1%} refused"


def _export(run: LiveRun) -> None:
    widgets.model_downloads(run.model, f"run-{run.number}")
    if run.continued:
        widgets.notice("This run started from a trained network. Its recipe alone starts from random weights.")
    settings.share(run.recipe)
    st.caption("To save a chart as a picture, point at it and press the camera.")
