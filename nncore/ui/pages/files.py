"""Your own data, networks in and out, the whole workspace, and the file to hand in."""

from collections.abc import Sized
from pathlib import Path

import streamlit as st

from nncore import limits
from nncore.lab.home import OWNER
from nncore.lab.items import Kind
from nncore.models.formats.students import CHOICES, Conventions
from nncore.ui.components import files, panels, widgets
from nncore.ui.components.widgets import attempt
from nncore.ui.components.wording import shape_in_words
from nncore.ui.pages import hand_in, own_data
from nncore.ui.web.transfers import WORKSPACE_ADDRESS


def show() -> None:
    st.header("Files")
    widgets.messages()
    widgets.tabs({"Data": own_data.show, "Networks": _networks, "Workspace": _workspace, "Hand in": hand_in.show})


_CONVENTIONS = {
    "layout": "Its pixels run by",
    "zero": "The digit 0 is its output",
    "scale": "The range of its pixels",
    "activation": "Its hidden neurons",
}


def _take_model(received: dict[str, Path]) -> None:
    workspace = widgets.workspace()
    conventions = Conventions(**{name: st.session_state.get(f"convention-{name}", "auto") for name in _CONVENTIONS})
    for name, file in received.items():
        number = workspace.add_network(file, name, conventions)
        workspace.choose("network", number)
        if notes := workspace.snapshot.networks[number].model.notes:
            widgets.say(" ".join(notes))


def _conventions() -> None:
    with st.expander("Your own weights were misread? Say how they work"):
        st.caption("Whatever is auto is measured on MNIST. Choose here, and then upload the file again.")
        for name, title in _CONVENTIONS.items():
            st.selectbox(title, ("auto", *CHOICES[name]), key=f"convention-{name}")


def _networks() -> None:
    workspace, snapshot = widgets.workspace(), widgets.snapshot()
    left, right = st.columns([1, 2], gap="medium")
    with left:
        files.uploader("Upload a model file, or your own weights", "model", _take_model)
        st.caption("Such as the course's ex4weights.mat, or an .npz file with W1, b1, W2 and b2.")
        _conventions()
        if networks := snapshot.networks:
            names = {number: network.name for number, network in networks.items()}
            network = networks[widgets.choice("Uploaded and taught networks", "network", names, max(names))]
            with st.container(horizontal=True):
                st.button("Put on the pad", f"show-{network.key}", on_click=attempt(workspace.show, network.key))
                files.delete_button(network)
        files.recently_deleted(Kind.NETWORK)
    with right:
        shown = snapshot.on_the_pad
        widgets.notice(f"On the pad: {shown.name}, with {shape_in_words(shown.model)}.")
        files.model_downloads(shown.model, "network")
        widgets.mount("file-weights", panels.cell(panels.weights(shown.name, shown.model), "380px"))


def _restore(received: dict[str, Path]) -> None:
    for name, file in received.items():
        widgets.say(widgets.workspace().restore(file, name))


def _workspace() -> None:
    snapshot = widgets.snapshot()
    counts: dict[str, Sized] = {
        "Runs": snapshot.runs,
        "sweeps": snapshot.sweeps,
        "networks": snapshot.networks,
        "data sets": snapshot.datasets,
        "taught drawings": snapshot.drawings,
        "symbols": snapshot.symbols,
    }
    widgets.notice(", ".join(f"{name}: {len(items)}" for name, items in counts.items()) + ".")
    if widgets.visitor() == OWNER:
        st.markdown("Your work is saved in this workspace as it changes, and kept until you delete it.")
    else:
        st.markdown(
            "You are a guest here, known by this browser's cookie. Your work is saved as it changes, and kept for "
            f"{limits.KEPT_DAYS} days after your last visit. If you started Digit Lab yourself, use the link that it "
            "printed: that opens your own work in any browser."
        )
    files.link_button("Download your work", WORKSPACE_ADDRESS, primary=True)
    with st.container(width=480):
        files.uploader("Restore downloaded work; it is added to what is here", "workspace", _restore, workspace=True)
