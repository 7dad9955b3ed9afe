"""Widgets for files in and out, and for deleting what a workspace holds."""

import re
import shutil
import string
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

import msgspec
import streamlit as st

from nncore import limits
from nncore.display import markup
from nncore.errors import InputError
from nncore.lab.items import Item, Kind
from nncore.models.formats.mat import to_mat, why_not_mat
from nncore.models.formats.npz import to_npz
from nncore.models.formats.onnx import to_onnx, why_not_onnx
from nncore.models.model import Model
from nncore.ui.components import widgets
from nncore.ui.web.transfers import Offer


def uploader(label: str, key: str, take: Callable[[dict[str, Path]], object], **options: object) -> None:
    """`take` is given each file's name and its place on the disk. It is gone afterwards, unless it is the upload."""
    picker = markup.file_picker(label, class_="drop", **options)
    if not (told := widgets.mount(f"upload-{key}", picker)):
        return
    workspace, files = widgets.workspace(), {}
    with st.spinner("Reading…"):
        try:
            for name, token in msgspec.convert(told, list[tuple[str, str]]):
                files[name] = workspace.keeper.store.received(token)
            take(files)
        except InputError as error:
            widgets.say(str(error), problem=True)
        finally:
            upload = workspace.snapshot.upload
            for folder in {file.parent for file in files.values()} - (upload.folders() if upload else set()):
                shutil.rmtree(folder, ignore_errors=True)
    st.rerun()


def link_button(label: str, address: str, primary: bool = False, **more: object) -> None:
    attributes = markup.attributes(
        href=address, download=True, class_="button primary" if primary else "button", **more
    )
    st.html(f'<div class="lab"><a {attributes}>{escape(label)}</a></div>', width="content")


def download(label: str, name: str, content: Callable[[], str | bytes], primary: bool = False) -> None:
    """The file is made only when it is asked for, and is never kept."""
    offer = st.session_state.get(f"offer-{name}") or Offer(widgets.visitor(), name, content)
    offer.content, st.session_state[f"offer-{name}"] = content, offer
    link_button(label, offer.address, primary)


def download_after_typing(label: str, key: str, make: Callable[[], tuple[str, str]]) -> None:
    """For a file of what is typed beside it. `make` gives its name and its content.

    The click may be what ends the typing, and a plain link would fetch the file before that text has arrived.
    """
    state, asked, made = st.session_state, f"asked-{key}", f"made-{key}"
    st.button(label, f"make-{key}", on_click=lambda: state.update({asked: True}), type="primary")
    if state.get(asked):  # It outlasts a run of the script that is cut short.
        with st.spinner("Making the file…"), widgets.problems_shown():
            name, content = make()
            state[made] = Offer(widgets.visitor(), name, lambda: content)
        state[asked] = False
    address = state[made].address if made in state else None
    with st.container(key=f"unseen-{key}"):
        widgets.mount(f"download-{key}", f"<lab-download {markup.attributes(address=address)}></lab-download>")


def model_downloads(model: Model, stem: str) -> None:
    formats = [("ONNX", "onnx", to_onnx, why_not_onnx(model)), ("Octave (.mat)", "mat", to_mat, why_not_mat(model))]
    with st.container(horizontal=True):
        download("Model file (.npz)", f"{stem}.npz", lambda: to_npz(model), primary=True)
        for label, ending, write, why_not in formats:
            if why_not:
                st.button(label, disabled=True, help=why_not)
            else:
                download(label, f"{stem}.{ending}", partial(write, model))


def plain(words: str) -> str:
    """For a button's label, which Streamlit reads as Markdown."""
    words = re.sub(r"(?=://|@)|(?<=www)", "\N{WORD JOINER}", words)  # Even an escaped address would become a link.
    return "".join(f"\\{character}" if character in string.punctuation else character for character in words)


def delete_button(item: Item) -> None:
    """Its key is the item's own, so a second click can never reach another item."""
    callback = widgets.attempt(widgets.workspace().delete, item.key)
    st.button(plain(f"Delete {item.title}"), f"delete-{item.key}", on_click=callback, wrap=True)


def recently_deleted(*kinds: Kind) -> None:
    """The last deletion of those kinds, and the earlier ones behind it, each with a way back."""
    snapshot = widgets.snapshot()
    deleted = [snapshot.items[key] for key in reversed(list(snapshot.deleted)) if key.kind in kinds]
    if not deleted:
        return
    _undo_row(deleted[0])
    if deleted[1:]:
        with st.expander(f"Deleted earlier, and kept for {limits.KEPT_DAYS} days"):
            for item in deleted[1:]:
                _undo_row(item)


def _undo_row(item: Item) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(markup.text(f"Deleted {item.title}."), width="content")
        st.button("Undo", f"undo-{item.key}", on_click=widgets.attempt(widgets.workspace().undelete, item.key))
