"""Tariq Rashid's network."""

import streamlit as st

from nncore.recipes.presets import preset
from nncore.ui.components import station, widgets
from nncore.ui.components.lesson import Lesson, View

RULES = {"rashid": "Rashid's rule", "none": "The true gradient"}


def show() -> None:
    st.markdown(
        "Tariq Rashid's network has no biases, and learns from one MNIST digit at a time, in one pass. His rule "
        "sends the error $e = a - y$ back without the output's slope, so it is not the gradient of his squared "
        "error, and fails the check in the first layer. It learns about equally well."
    )
    with st.container(horizontal=True, gap="medium"):
        pad = st.container(width=280)
        with st.container(gap="xsmall"):
            st.latex(
                r"{\text{his: } \delta_h = (W^{T} e)\, h (1 - h)} \qquad \allowbreak "
                r"{\text{true: } \delta_h = \big(W^{T} [e\, a (1 - a)]\big)\, h (1 - h)}"
            )
            with st.container(horizontal=True, vertical_alignment="bottom"):
                bug = widgets.choice("Update", "rashid:bug", RULES, "rashid", width=190)
                hidden = widgets.choice(
                    "Hidden units", "rashid:hidden", {n: str(n) for n in (10, 25, 100, 200)}, 100, width=110
                )
                rate = widgets.slider("Learning rate", "rashid:rate", [0.01, 0.1, 0.2, 0.6, 2.0], 0.2, width=170)
                recipe = preset("rashid").but(bug=bug, hidden=hidden, learning_rate=rate)
                station.take_to_draw_page(recipe)
            station.experiment("rashid", recipe, ["accuracy", "tiles", "cost", "check"], "260px")
        with pad:
            station.reader("rashid", recipe)


LESSON = Lesson("Going deeper: Rashid's rule", [View("Train it", show)])
