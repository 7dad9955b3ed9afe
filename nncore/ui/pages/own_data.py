"""The Data tab of the Files page: upload, see what was understood, correct it, train."""

import shutil
from collections.abc import Sequence
from typing import Any, get_args

import streamlit as st

from nncore import limits
from nncore.data.bundled import BUNDLED
from nncore.data.dataset import DIGITS, Dataset
from nncore.data.readers.contents import Frame, Hints, Layout, Target
from nncore.data.store import open_dataset
from nncore.data.targets import best_class
from nncore.errors import InputError
from nncore.lab import archive, uploads
from nncore.lab.uploads import Upload, isolated
from nncore.models.formats.npz import to_npz
from nncore.models.teaching import taught_jsonl
from nncore.recipes.presets import suggested
from nncore.ui.components import panels, widgets
from nncore.ui.components.widgets import attempt


def show() -> None:
    left, right = st.columns([1, 2], gap="medium")
    with left:
        widgets.uploader("Data to train on, score or predict", "data", _take_data, accept_multiple_files=True)
        st.caption(
            "CSV, .mat, .npz, .h5, IDX (pictures and labels together), "
            "or a zip with a folder of pictures for each class."
        )
        _kept_data()
    with right:
        if upload := widgets.workspace().upload:
            _understood(upload)
        else:
            widgets.notice("Upload a file. Before anything is trained, you will see here how it was understood.")


def _take_data(files: Sequence[Any]) -> None:
    limits.FILE.check(sum(file.size for file in files) / limits.MEGABYTE)
    _consider({file.name: file.getvalue() for file in files})


def _consider(files: dict[str, bytes]) -> None:
    space = widgets.workspace()
    (folder := space.new_path()).mkdir()
    upload = Upload(next(iter(files))[-80:], {name: folder / str(n) for n, name in enumerate(files)}, folder)
    for name, data in files.items():
        upload.files[name].write_bytes(data)
    _examine(upload, Hints())
    if upload.problem and space.upload and not upload.correctable:
        shutil.rmtree(folder)
        raise InputError(upload.problem)
    if space.upload:
        shutil.rmtree(space.upload.folder, ignore_errors=True)
    space.upload = upload


def _examine(upload: Upload, hints: Hints) -> None:
    upload.hints, upload.summary, upload.problem = hints, None, ""
    shutil.rmtree(upload.folder / "dataset", ignore_errors=True)
    try:
        upload.summary = isolated(uploads.understand, upload, hints, upload.folder / "dataset")
    except InputError as error:
        upload.problem = str(error)


def _corrections(upload: Upload) -> Hints:
    now, key = upload.hints, upload.folder.name
    with st.expander("Not right? Correct it", expanded=upload.correctable), st.container(horizontal=True, gap="xsmall"):
        label = st.text_input(
            "Label column",
            now.label_column,
            key=f"{key}-label",
            help="A name, a number from 1, first, last or none.",
            width=150,
        )
        choices = {
            "target": ("Predict", Target, "Whether the labels are classes or a number."),
            "layout": ("Pixels", Layout, "Row by row, column by column, or not pixels but a table."),
            "frame": ("Framing", Frame, "Centre each picture as a drawn character, or only resize it as a photo."),
        }
        chosen = {
            name: st.selectbox(
                title,
                get_args(kind),
                get_args(kind).index(getattr(now, name)),
                key=f"{key}-{name}",
                help=words,
                width=130,
            )
            for name, (title, kind, words) in choices.items()
        }
        holdout = st.number_input(
            "Held out",
            0.01,
            0.4,
            now.holdout,
            0.05,
            key=f"{key}-holdout",
            help="The share for validation, and again for test.",
            width=150,
        )
    return Hints(label or "auto", holdout=holdout, **chosen)


def _understood(upload: Upload) -> None:
    place = st.container()
    if (hints := _corrections(upload)) != upload.hints:
        with st.spinner("Reading…"):
            _examine(upload, hints)
    summary = upload.summary
    with place:
        if summary is None:
            widgets.notice(upload.problem, problem=True)
            return
        widgets.mount("summary", panels.summary(summary))
        if summary["split"]:
            _samples(open_dataset(upload.folder / "dataset", upload.name))
    with st.container(horizontal=True):
        if summary["split"]:
            st.button("Train on it", on_click=attempt(_accept, upload, False), type="primary")
        if summary["kind"] == "drawings" and summary["classes"] and set(summary["classes"]) <= set(DIGITS):
            st.button("Train on it with the bundled drawings", on_click=attempt(_accept, upload, True))
        asked = st.button("Ask the network on the pad")
    if asked and (shown := widgets.workspace().main.shown):
        with widgets.problems_shown(), st.spinner("Reading…"):
            answers, scores = isolated(uploads.try_model, upload, to_npz(shown.model))
            if scores and "accuracy" in scores:
                widgets.notice(
                    f"{shown.name} reads {scores['accuracy']:.2%} of {scores['examples']:,} examples correctly."
                )
            elif scores:
                widgets.notice(f"{shown.name} is off by {scores['root_mean_square_error']:.4g} (root mean square).")
            widgets.download("Its answers as CSV", "answers.csv", lambda: answers)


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


def _accept(upload: Upload, with_drawings: bool) -> None:
    space = widgets.workspace()
    name, folder = (
        archive.unused("drawings+" * with_drawings + upload.name, {*space.datasets, *BUNDLED}),
        space.new_path(),
    )
    try:
        if with_drawings:
            isolated(uploads.add_to_drawings, upload, folder)
        else:
            shutil.copytree(upload.folder / "dataset", folder)
        dataset = open_dataset(folder, name)
        space.make_room(dataset.train.values.nbytes)
    except InputError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    space.datasets[name] = dataset, folder
    space.recipe = suggested(dataset)
    widgets.train_and_watch(space.recipe)


def _kept_data() -> None:
    space = widgets.workspace()
    if space.datasets:
        name = st.selectbox("Your data sets", list(space.datasets), help="Choose one to train on under Settings, Data.")
        with st.popover("Delete"):
            st.button("Delete it and its runs for good", on_click=space.delete_dataset, args=(name,), type="primary")
    if space.taught:
        text = taught_jsonl(space.taught)
        st.markdown(f"#### Drawings that you taught: {len(space.taught)}")
        with st.container(horizontal=True):
            widgets.download("Download", "taught.jsonl", lambda: text)
            st.button("Use as data", on_click=attempt(_consider, {"taught.jsonl": text.encode()}))
