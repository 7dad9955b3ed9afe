"""One logistic neuron on colour pictures."""

import streamlit as st

from nncore.data.bundled import BUNDLED, bundled
from nncore.models.prediction import read_values
from nncore.recipes.presets import preset
from nncore.training.states import State
from nncore.ui.components import panels, station, widgets
from nncore.ui.components.lesson import Lesson, View


def show() -> None:
    st.markdown(
        "The smallest network: one weight for each of the 34×34×3 numbers in a picture, a bias and a sigmoid. Its "
        "weights are a picture too, and show what it really learns: warm colours in the middle, and no sky or sea. "
        "That tells cats from ships rather well, and from a mix of other things much less well."
    )
    st.latex(
        r"{a = \sigma(w \cdot x + b)} \qquad {\sigma' = a (1 - a)} \qquad \allowbreak "
        r"{\frac{\partial J}{\partial w} = \frac1m \sum (a - y)\, x}"
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        data = widgets.choice(
            "Pictures", "neuron:data", {name: BUNDLED[name].title for name in ("cats", "cats-all")}, "cats", width=280
        )
        rate = widgets.slider("Learning rate", "neuron:rate", [0.0003, 0.003, 0.01, 0.03, 0.3], 0.01, width=260)
        recipe = preset("cat-neuron").but(data=data, learning_rate=rate)
        station.take_to_draw_page(recipe)
    station.experiment("neuron", recipe, ["cost", "accuracy", "tiles"], "270px")

    run = widgets.snapshot().steered("neuron")
    if run is None or run.state == State.RUNNING:
        st.caption("Once it is trained, you can try it on a picture of your own.")
        return
    left, right = st.columns([2, 1], gap="medium")
    with left:
        validation = bundled(run.recipe.data).validation
        held = validation[:: len(validation) // 16][:16]
        readings = read_values(run.model, held.values[held.rows], [1] * len(held))
        st.markdown("#### What it says of pictures that it never saw")
        widgets.mount(
            "cats", panels.gallery(held.arrays()[0], [str(each.label) for each in readings], run.model.transform)
        )
    with right:
        station.reader("neuron", recipe)


LESSON = Lesson("1. What does a neuron do?", [View("Train it", show)])
