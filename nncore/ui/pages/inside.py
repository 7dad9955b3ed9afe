"""The views of the Runs page that look at one run, from several sides."""

from urllib.parse import urlsplit

import numpy as np
import streamlit as st
from PIL import Image

from nncore.data.bundled import validation_by_source
from nncore.data.dataset import DIGITS, Part
from nncore.data.examples import Examples
from nncore.data.splitting import TOO_FEW
from nncore.data.targets import has_class
from nncore.display import pictures
from nncore.ink.transform import CENTRED
from nncore.lab.items import RunItem
from nncore.models import inspection
from nncore.models.inspection import layer_health
from nncore.models.model import Model
from nncore.models.prediction import REFUSAL_THRESHOLD, class_outputs
from nncore.models.scoring import score
from nncore.training.advice import REMARKS
from nncore.training.batches import examples_of
from nncore.ui.charts import learning
from nncore.ui.components import files, panels, station, widgets
from nncore.ui.components.share import share
from nncore.ui.live.stations import past_station

GALLERY = 24


def _examples(run: RunItem, part: Part) -> Examples:
    return examples_of(widgets.workspace().dataset(run.recipe.data), part, run.recipe, run.model.network)


def _cost(run: RunItem) -> None:
    if run.symptom:
        widgets.notice(REMARKS[run.symptom], problem=True)
    if run.kept.validation_cost is None:
        widgets.notice(TOO_FEW)
    left, right = st.columns(2)
    with left:
        widgets.chart("run-cost", learning.cost_and_penalty(run))
    if run.model.classes:
        with right:
            widgets.chart("run-accuracy", learning.curves(run, "accuracy"))


def _history(run: RunItem) -> None:
    points = run.moments
    if not points:
        widgets.notice("The past weights of this run could not be saved.")
        return
    pad, beside = st.columns([1, 4], gap="medium") if run.model.transform.kind != "table" else (None, st.container())
    moment = len(points) - 1
    if moment:
        moment = beside.select_slider(
            "Moment",
            range(len(points)),
            moment,
            lambda at: f"step {points[at].step:,} (epoch {points[at].epoch:.2f})",
            key=f"moment-{run.number}",
        )
    model, name = widgets.workspace().model_at(run, moment), past_station(run, moment)
    if model.transform.is_plane:
        with st.container(width=760):  # The plane is square, so this also keeps it above the fold.
            station.board(name, ["boundary", "tiles"], "400px")
        return
    if pad:
        with pad:
            station.reader(name)
    with beside:
        station.board(name, ["tiles"], "340px")
        picture = pictures.tiles(model.network.layers[0].weights, model.transform.shape)[0]
        enlarged = picture.resize((6 * picture.width, 6 * picture.height), Image.Resampling.NEAREST)
        files.download("Grid as a picture", "weights.png", lambda: pictures.png(enlarged))


def _mistakes(run: RunItem) -> None:
    model = run.model
    if not model.classes:
        widgets.notice("This network predicts a number, so it has no classes to confuse. See its cost instead.")
        return
    if run.kept.validation_cost is None:
        widgets.notice(TOO_FEW)
        return
    answers, classes = inspection.answers(model, _examples(run, "validation")), model.classes
    left, right = st.columns(2)
    with left:
        clicked = widgets.chart(
            "confusion", learning.confusion(answers.confusion(len(classes)), classes), 400, clickable=True
        )
    said_key, truth_key = f"said-{run.number}", f"truth-{run.number}"
    if clicked:
        st.session_state[said_key], st.session_state[truth_key] = (classes[int(index)] for index in clicked)
    with right:
        with st.container(horizontal=True):
            truth = st.selectbox("True class", classes, None, key=truth_key, placeholder="Any")
            said = st.selectbox("Read as", classes, None, key=said_key, placeholder="Any other")
        chosen = answers.said != answers.truth if said is None else answers.said == classes.index(said)
        chosen &= truth is None or answers.truth == classes.index(truth)
        if not chosen.any():
            st.caption("No validation example is read that way. Click a cell to see its own.")
            return
        st.caption(f"{chosen.sum():,} validation examples, the most confident first. Click a cell to see its own.")
        rows = answers.most_confident(chosen, GALLERY)
        read = [f"{classes[answers.truth[row]]} → {classes[answers.said[row]]}" for row in rows]
        outputs = [f"{answers.confidence[row]:.2f}" for row in rows]
        if model.transform.kind == "table":
            values = answers.inputs[rows] * model.transform.scale + model.transform.mean
            names = model.transform.names
            answer = {"True class → read as": read, "Its output": outputs}
            st.dataframe(answer | dict(zip(names, values.T, strict=True)), hide_index=True)
        else:
            captions = [f"{words}\noutput {output}" for words, output in zip(read, outputs, strict=True)]
            widgets.mount("gallery", panels.gallery(answers.inputs[rows], captions, model.transform))


def _layers(run: RunItem) -> None:
    health = layer_health(run.model, _examples(run, "train"))
    st.caption(
        "A neuron is saturated or dead if its slope is below 0.005 on nearly all examples: it has stopped learning."
    )
    for column, stuck in zip(st.columns(2), [False, True] if run.recipe.hidden else [False], strict=False):
        with column:
            widgets.chart(f"layers-{stuck}", learning.layers(health, stuck))


def _scores(run: RunItem) -> None:
    model = run.model
    if run.kept.validation_cost is None:
        widgets.notice(TOO_FEW)
        return
    if (model.transform, model.classes) == (CENTRED, DIGITS):
        st.caption("Validation examples by source. A network that saw only MNIST stumbles on pen-drawn styles.")
        st.table(
            [{"Source": title, "Result": _result(model, part)} for title, part in validation_by_source().items()],
            width="content",
        )
    st.caption("Choose between runs on validation data. Look at the test data once, for the run that you chose.")
    if st.button("Show the test score", f"test-{run.number}"):
        st.session_state["tested run"] = run.number
    if st.session_state.get("tested run") == run.number:
        widgets.notice(f"{run.title}: {_test_score(run)}")


def _test_score(run: RunItem) -> str:
    examples = _examples(run, "test")
    if not len(examples):
        return "its data has no test examples."
    cost, accuracy = score(run.model.network, examples, bool(run.model.classes))
    words = f"cost {cost:.4g}" if accuracy is None else f"accuracy {accuracy:.2%}"
    return f"Test {words}, on {len(examples):,} examples."


def _result(model: Model, examples: Examples) -> str:
    inputs, targets = examples.arrays()
    if has_class(targets).any():
        return f"{score(model.network, examples).accuracy:.1%} read correctly"
    return f"{np.mean(class_outputs(model, inputs).max(axis=1) < REFUSAL_THRESHOLD):.1%} refused"


def _export(run: RunItem) -> None:
    files.model_downloads(run.model, f"run-{run.number}")
    address = urlsplit(st.context.url or "")
    widgets.mount("share", share(f"{address.scheme}://{address.netloc}", None, run))
    st.caption("To save a chart as a picture, point at it and press the camera.")


VIEWS = {
    "Cost": _cost,
    "History": _history,
    "Mistakes": _mistakes,
    "Layers": _layers,
    "Scores": _scores,
    "Export": _export,
}
