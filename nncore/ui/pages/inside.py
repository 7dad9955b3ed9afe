"""The lower half of the Runs page: one run, looked at from several sides."""

import numpy as np
import streamlit as st

from nncore.data.bundled import validation_by_source
from nncore.data.dataset import DIGITS
from nncore.data.examples import Examples
from nncore.data.targets import has_class
from nncore.ink.transform import CENTRED
from nncore.lab.live import LiveRun
from nncore.lab.workspace import NamedModel
from nncore.models import inspection
from nncore.models.inspection import layer_health
from nncore.models.model import Model
from nncore.models.prediction import REFUSAL_THRESHOLD, class_outputs
from nncore.models.scoring import score
from nncore.training.advice import REMARKS, symptom
from nncore.ui.charts import learning
from nncore.ui.components import bench, panels, pictures, settings, widgets

GALLERY = 24


def show(run: LiveRun) -> None:
    if remark := symptom(run):
        widgets.notice(REMARKS[remark], problem=True)
    views = {
        "Cost": _cost,
        "History": _history,
        "Mistakes": _mistakes,
        "Layers": _layers,
        "Scores": _scores,
        "Export": _export,
    }
    widgets.tabs(views, run)


def _cost(run: LiveRun) -> None:
    left, right = st.columns(2)
    with left:
        widgets.chart("run-cost", learning.cost_and_penalty(run))
    if run.dataset.classes:
        with right:
            widgets.chart("run-accuracy", learning.curves(run, "accuracy"))


def _history(run: LiveRun) -> None:
    points = [run.history[index] for index in list(run.moments.indices)]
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
    widgets.workspace().bench("past").own = NamedModel(f"Run {run.number} at step {point.step:,}", model)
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
    answers, classes = inspection.answers(model, run.examples("validation")), model.classes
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
    health = layer_health(run.model, run.examples("train"))
    st.caption(
        "A unit is saturated or dead if its slope is below 0.005 on nearly all examples: it has stopped learning."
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
    return f"{np.mean(class_outputs(model, inputs).max(axis=1) < REFUSAL_THRESHOLD):.1%} refused"


def _export(run: LiveRun) -> None:
    widgets.model_downloads(run.model, f"run-{run.number}")
    if run.continued:
        widgets.notice("This run started from a trained network. Its recipe alone starts from random weights.")
    settings.share(run.recipe)
    st.caption("To save a chart as a picture, point at it and press the camera.")
