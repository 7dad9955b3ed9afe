"""The Data tab of the Files page: upload, see what was understood, correct it, train."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, get_args

import numpy as np
import streamlit as st

from nncore.data.dataset import DIGITS, Dataset
from nncore.data.readers.contents import Frame, Header, Layout, Target, ZeroLabel
from nncore.data.store import open_dataset
from nncore.data.targets import best_class
from nncore.display import markup
from nncore.errors import NeedsCorrection
from nncore.files import write_bytes
from nncore.lab import uploads
from nncore.lab.items import Kind
from nncore.lab.uploads import Answers, Upload, isolated
from nncore.models.teaching import taught_jsonl
from nncore.recipes.presets import suggested
from nncore.ui.components import files, panels, widgets
from nncore.ui.components.widgets import attempt
from nncore.ui.live.samples import table_row


def show() -> None:
    left, right = st.columns([1, 2], gap="medium")
    with left:
        files.uploader("Upload data to train on, score or predict", "data", widgets.workspace().examine, multiple=True)
        st.caption(
            "CSV, Excel, .mat, .npz, .h5, IDX (pictures and labels together), "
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


_CHOICES = {
    "target": ("Predict", Target, "Whether the labels are classes or a number."),
    "header": ("Header", Header, "Whether a table's first row holds the names of its columns."),
    "layout": ("Pixels", Layout, "Row by row, column by column, or not pixels but a table."),
    "zero_label": ("Label of the digit 0", ZeroLabel, "With 0, the labels stay as they are written."),
    "frame": ("Framing", Frame, "Centre each picture as a drawn character, or only resize it as a photo."),
}
_TYPED = {
    "label_column": ("Label column", "A name, a number from 1, first, last or none."),
    "ignore": ("Leave out", "Columns that are not to be inputs, with commas between them."),
    "keep": ("Keep", "Columns to use as inputs although they look like row numbers or names."),
}


def _correct(upload: Upload, name: str, value: Any) -> None:
    widgets.workspace().examine(upload.files, replace(upload.hints, **{name: value}))


def _corrections(upload: Upload) -> None:
    now, source = upload.hints, next(iter(upload.files.values())).parent.name

    def correcting(name: str, value: Any) -> dict[str, Any]:
        return widgets.bound(f"{source}-{name}", value, partial(_correct, upload, name))

    with st.expander("Not right? Correct it"), st.container(horizontal=True, gap="xsmall"):
        for name, (title, words) in _TYPED.items():
            text = now.label_column if name == "label_column" else ", ".join(getattr(now, name))
            st.text_input(title, text, help=words, width=170, **correcting(name, text))
        for name, (title, kind, words) in _CHOICES.items():
            options, chosen = get_args(kind), getattr(now, name)
            st.selectbox(title, options, options.index(chosen), help=words, width=170, **correcting(name, chosen))
        words = "The share for validation, and again for test."
        binding = correcting("holdout", now.holdout)
        st.number_input("Held out", 0.01, 0.4, now.holdout, 0.05, help=words, width=170, **binding)


def _question(upload: Upload, question: NeedsCorrection) -> None:
    if question.correction == "model":
        widgets.notice(f"{question.cause}. Upload it under Networks.", problem=True)
        return
    widgets.notice(f"{question.cause}. Which one should the network learn to predict?")
    with st.container(horizontal=True, gap="xsmall"):
        for name in (*question.candidates, "none"):
            label = "None of them" if name == "none" else files.plain(name)
            st.button(label, f"label-{name}", on_click=attempt(_correct, upload, question.correction, name))


def _understood(upload: Upload) -> None:
    summary, answers = upload.summary, _answers_to(upload)
    with st.container():
        if answers:  # The network has read the file in its own way, which need not be how it would be trained on.
            _show_answers(upload, answers)
        elif isinstance(upload.problem, NeedsCorrection):
            _question(upload, upload.problem)
        elif summary is None:
            widgets.notice(str(upload.problem), problem=True)
        else:
            widgets.mount("summary", panels.summary(summary))
            if upload.dataset:
                _samples(open_dataset(upload.dataset, upload.name))
    _corrections(upload)
    if summary is None and widgets.snapshot().on_the_pad.model.transform.kind != "table":
        return  # A network for tables knows its own columns, so it may read a file whose label is unclear.
    if answers:
        st.button("Back to how it would be trained on", on_click=st.session_state.pop, args=["answers", None])
        return
    with st.container(horizontal=True):
        if upload.dataset:
            widgets.button("Train on it", lambda: _accept(with_drawings=False), type="primary")
        if summary and summary["kind"] == "drawings" and summary["classes"] and set(summary["classes"]) <= set(DIGITS):
            widgets.button("Train on it with the bundled drawings", lambda: _accept(with_drawings=True))
        widgets.button("Ask the network on the pad", lambda: _ask(upload))


def _ask(upload: Upload) -> None:
    shown = widgets.snapshot().on_the_pad
    with st.spinner("Reading…"):
        st.session_state["answers"] = upload, shown, isolated(uploads.try_model, upload, shown.model)


def _answers_to(upload: Upload) -> Answers | None:
    """They stay for as long as both the upload and the network do. A run may go on training meanwhile."""
    of_upload, asked, answers = st.session_state.get("answers", (None, None, None))
    shown = widgets.snapshot().on_the_pad
    if of_upload is upload and (asked.model is shown.model or (shown.run and asked.key == shown.key)):
        return answers
    return None


def _show_answers(upload: Upload, answers: Answers) -> None:
    _, shown, _ = st.session_state["answers"]
    name = f"{shown.name} at step {shown.run.kept_step:,}" if shown.run else shown.name
    scores = answers.scores
    if scores and "accuracy" in scores:
        widgets.notice(f"{name} reads {scores['accuracy']:.2%} of {scores['examples']:,} examples correctly.")
    elif scores:
        widgets.notice(f"{name} is off by {scores['root_mean_square_error']:.4g} (root mean square).")
    else:
        widgets.notice(f"These are the answers of {name}. There are no labels to score them by.")
    st.html(markup.text(" ".join([f"The file is {upload.name}.", *answers.notes]), "lab-caption"))
    if answers.first_pictures:
        inputs, captions = zip(*answers.first_pictures, strict=True)
        widgets.mount("answers", panels.gallery(np.array(inputs), captions, shown.model.transform))
    else:
        st.dataframe(answers.first_rows, hide_index=True, height=320, column_config={"label": "its answer"})
    files.download("All its answers as CSV", "answers.csv", lambda: answers.csv)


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
    rows = [
        {"→ label": label} | dict(islice(transform.cells(table_row(values, transform)).items(), 50))
        for values, label in zip(inputs, labels, strict=True)
    ]
    st.dataframe(rows, hide_index=True, height=215)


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
