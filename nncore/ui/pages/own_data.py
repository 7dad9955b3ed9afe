"""The Data tab of the Files page: upload, see what was understood, correct it, train."""

from dataclasses import replace
from typing import Any, get_args

import streamlit as st

from nncore.data.dataset import DIGITS, Dataset
from nncore.data.readers.contents import Frame, Layout, Target
from nncore.data.store import open_dataset
from nncore.data.targets import best_class
from nncore.errors import NeedsCorrection
from nncore.files import write_bytes
from nncore.lab import uploads
from nncore.lab.items import Kind
from nncore.lab.uploads import Upload, isolated
from nncore.models.teaching import taught_jsonl
from nncore.recipes.presets import suggested
from nncore.ui.components import files, panels, widgets
from nncore.ui.components.widgets import attempt


def show() -> None:
    left, right = st.columns([1, 2], gap="medium")
    with left:
        files.uploader("Upload data to train on, score or predict", "data", widgets.workspace().examine, multiple=True)
        st.caption(
            "CSV, .mat, .npz, .h5, IDX (pictures and labels together), "
            "or a zip with a folder of pictures for each class."
        )
        _kept_data()
        _taught_drawings()
        files.recently_deleted(Kind.DATA, Kind.DRAWING)
    with right:
        if upload := widgets.snapshot().upload:
            _understood(upload)
        else:
            widgets.notice("Upload a file. Before anything is trained, you will see here how it was understood.")


def _corrections(upload: Upload) -> None:
    now, source = upload.hints, next(iter(upload.files.values())).parent.name

    def correcting(name: str) -> dict[str, Any]:
        def correct(value: Any) -> None:
            change: dict[str, Any] = {name: value or "auto"}
            widgets.workspace().examine(upload.files, replace(now, **change))

        return widgets.bound(f"{source}-{name}", getattr(now, name), correct)

    choices = {
        "target": ("Predict", Target, "Whether the labels are classes or a number."),
        "layout": ("Pixels", Layout, "Row by row, column by column, or not pixels but a table."),
        "frame": ("Framing", Frame, "Centre each picture as a drawn character, or only resize it as a photo."),
    }
    is_question = isinstance(upload.problem, NeedsCorrection)
    with st.expander("Not right? Correct it", expanded=is_question), st.container(horizontal=True, gap="xsmall"):
        words = "A name, a number from 1, first, last or none."
        st.text_input("Label column", now.label_column, help=words, width=150, **correcting("label_column"))
        for name, (title, kind, words) in choices.items():
            options = get_args(kind)
            st.selectbox(title, options, options.index(getattr(now, name)), help=words, width=130, **correcting(name))
        words = "The share for validation, and again for test."
        st.number_input("Held out", 0.01, 0.4, now.holdout, 0.05, help=words, width=150, **correcting("holdout"))


def _understood(upload: Upload) -> None:
    summary = upload.summary
    with st.container():
        if summary is None:
            widgets.notice(str(upload.problem), problem=True)
        else:
            widgets.mount("summary", panels.summary(summary))
            if upload.dataset:
                _samples(open_dataset(upload.dataset, upload.name))
    _corrections(upload)
    if summary is None:
        return
    with st.container(horizontal=True):
        if upload.dataset:
            widgets.button("Train on it", lambda: _accept(with_drawings=False), type="primary")
        if summary["kind"] == "drawings" and summary["classes"] and set(summary["classes"]) <= set(DIGITS):
            widgets.button("Train on it with the bundled drawings", lambda: _accept(with_drawings=True))
        asked = st.button("Ask the network on the pad")
    _answers(upload, asked)


def _answers(upload: Upload, asked: bool) -> None:
    """They stay for as long as both the upload and the network do."""
    shown = widgets.snapshot().on_the_pad
    if asked:
        with st.spinner("Reading…"):
            st.session_state["answers"] = upload, shown.model, isolated(uploads.try_model, upload, shown.model)
    of_upload, of_model, result = st.session_state.get("answers", (None, None, None))
    if of_upload is not upload or of_model is not shown.model:
        return
    answers, scores = result
    if scores and "accuracy" in scores:
        widgets.notice(f"{shown.name} reads {scores['accuracy']:.2%} of {scores['examples']:,} examples correctly.")
    elif scores:
        widgets.notice(f"{shown.name} is off by {scores['root_mean_square_error']:.4g} (root mean square).")
    files.download("Its answers as CSV", "answers.csv", lambda: answers)


def _samples(dataset: Dataset) -> None:
    (inputs, targets), transform = dataset.train[:20].arrays(), dataset.transform
    low, high = transform.target
    labels = (
        [dataset.classes[index] for index in best_class(targets)]
        if dataset.classes
        else [f"{low + t * (high - low):.6g}" for t in targets[:, 0]]
    )
    if transform.kind != "table":
        widgets.mount("samples", panels.gallery(inputs, labels, transform))
        return
    names = transform.names
    columns = dict(zip(names[:50], (inputs * transform.scale + transform.mean).T, strict=False))
    st.dataframe(columns | {"→ label": labels}, hide_index=True, height=215)


def _accept(with_drawings: bool) -> None:
    workspace = widgets.workspace()
    widgets.train_and_watch(suggested(workspace.dataset(workspace.add_dataset(with_drawings))))


def _kept_data() -> None:
    if datasets := {data.number: data for data in widgets.snapshot().datasets.values()}:
        names = {number: data.name for number, data in datasets.items()}
        words = "Choose one to train on under Data, on the Draw page."
        files.delete_button(datasets[widgets.choice("Your data sets", "data set", names, max(names), help=words)])


def _taught_drawings() -> None:
    if not (drawings := widgets.snapshot().drawings):
        return
    text = taught_jsonl([drawing.taught for drawing in drawings.values()])
    st.markdown(f"#### Drawings that you taught: {len(drawings)}")
    with st.container(horizontal=True):
        files.download("Download", "taught.jsonl", lambda: text)
        st.button("Use as data", on_click=attempt(_use_as_data, text))
    titles = {number: drawing.title for number, drawing in drawings.items()}
    files.delete_button(drawings[widgets.choice("Taught drawings", "drawing", titles, max(titles))])


def _use_as_data(text: str) -> None:
    workspace = widgets.workspace()
    file = workspace.keeper.store.scratch() / "taught.jsonl"
    write_bytes(file, text.encode())
    workspace.examine({file.name: file})
