"""Your own data, networks in and out, and the whole workspace."""

from collections.abc import Sized
from typing import Any

import streamlit as st

from nncore.lab import archive, uploads
from nncore.lab.uploads import isolated
from nncore.lab.workspace import NamedModel
from nncore.models.formats import model_from_bytes
from nncore.ui.components import bench, panels, widgets
from nncore.ui.components.widgets import attempt
from nncore.ui.pages import own_data


def show() -> None:
    st.header("Files")
    widgets.last_problem()
    widgets.tabs({"Data": own_data.show, "Networks": _networks, "Workspace": _workspace})


def _take_model(file: Any) -> None:
    space = widgets.workspace()
    model = model_from_bytes(isolated(uploads.as_model_file, file.getvalue(), file.name), file.name)
    space.make_room(model.network.parameters.nbytes)
    name = archive.unused(file.name[-80:], space.networks)
    space.networks[name] = NamedModel(name, model)
    space.show(space.networks[name])


def _networks() -> None:
    space = widgets.workspace()
    left, right = st.columns([1, 2], gap="medium")
    with left:
        widgets.uploader("A model file, or the course's ex4weights.mat", "model", _take_model)
        if space.networks:
            name = st.selectbox("Uploaded and taught networks", list(space.networks))
            with st.container(horizontal=True):
                st.button("Put on the pad", on_click=space.show, args=(space.networks[name],))
                st.button("Delete", on_click=attempt(space.networks.pop, name, None))
    with right:
        if shown := space.main.shown:
            widgets.notice(f"On the pad: {shown.name}, {shown.model.shape}.")
            widgets.model_downloads(shown.model, "network")
            slots = {f"file-{name}": value for name, value in panels.weights(shown.name, shown.model).items()}
            widgets.mount("file-weights", bench.weights_panel("file", "360px"), slots)


def _workspace() -> None:
    space = widgets.workspace()
    counts: dict[str, Sized] = {
        "Runs": space.runs,
        "sweeps": space.sweeps,
        "networks": space.networks,
        "data sets": space.datasets,
        "taught drawings": space.taught,
    }
    widgets.notice(", ".join(f"{name}: {len(items)}" for name, items in counts.items()) + ".")
    st.markdown(
        "Your work stays here for an hour after you close the page, and until the server stops. "
        "To keep it longer, download it."
    )
    widgets.download("Download the workspace", "workspace.zip", lambda: archive.pack(space), type="primary")
    widgets.uploader(
        "Restore a workspace; it is added to what is here",
        "workspace",
        lambda file: archive.restore(space, file.getvalue(), file.name),
        width=480,
    )
