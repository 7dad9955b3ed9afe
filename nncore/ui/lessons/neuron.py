"""One neuron: set by hand, then trained on points, then on colour pictures."""

import streamlit as st

from nncore.data.bundled import BUNDLED, bundled
from nncore.display import markup
from nncore.models.prediction import read_values
from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.training.states import State
from nncore.ui.components import panels, station, widgets
from nncore.ui.components.lesson import Lesson, Question, View
from nncore.ui.live.stations import BY_HAND

SHOWN_PICTURES = 14


def _by_hand() -> None:
    st.markdown("A neuron multiplies each input by a weight, adds a bias, and squashes the sum to between 0 and 1.")
    station.beside_plane(BY_HAND, preset("clusters"), markup.part("by-hand"), trains=False)


def _learning() -> None:
    st.markdown("Training turns the same three dials, a little at a time, to make the neuron less wrong.")
    station.beside_plane("clusters", preset("clusters"), markup.part("cost", "cell", style="--height:22em"), 1.2)


def _cat_recipe() -> Recipe:
    pictures = {name: BUNDLED[name].title for name in ("cats", "cats-all")}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        data = widgets.choice("Pictures", "neuron:data", pictures, "cats", width=270)
        rate = widgets.slider("Learning rate", "neuron:rate", [0.0003, 0.003, 0.01, 0.03, 0.3], 0.01, width=200)
        recipe = preset("cat-neuron").but(data=data, learning_rate=rate)
        station.take_to_draw_page(recipe)
    return recipe


def _cats() -> None:
    st.markdown("The same neuron, with a weight for each of the 34×34×3 numbers in a colour picture.")
    station.experiment("neuron", _cat_recipe(), ["tiles", "accuracy"], "270px")


def _own_picture() -> None:
    run = widgets.snapshot().steered("neuron")
    left, right = st.columns([2, 1], gap="medium")
    with left:
        recipe = run.recipe if run else preset("cat-neuron")
        widgets.mount("cat-controls", station.frame("neuron", station.run_controls(), recipe))
        if run and run.state != State.RUNNING:
            validation = bundled(run.recipe.data).validation
            held = validation[:: len(validation) // SHOWN_PICTURES][:SHOWN_PICTURES]
            labels = [str(each.label) for each in read_values(run.model, held.values[held.rows], [1] * len(held))]
            st.markdown("#### What it says of pictures that it never saw")
            widgets.mount("cats", panels.gallery(held.arrays()[0], labels, run.model.transform))
    with right:
        station.reader("neuron", recipe)


DOUBLING = Question(
    "Double both weights and the bias. What happens to the line between the colours?",
    ("It turns", "It moves sideways", "It stays where it is"),
    "It stays where it is",
    "The line is where the sum z is 0, and twice 0 is still 0. Only the colours get deeper: the neuron is surer. "
    "The weights turn the line, and the bias slides it.",
    (r"z = w_1 x_1 + w_2 x_2 + b", r"a = \sigma(z) = \frac{1}{1 + e^{-z}}"),
)
STILL_FALLING = Question(
    "Soon every training point is on its own side. What does the cost do after that?",
    ("It is zero", "It keeps falling", "It rises again"),
    "It keeps falling",
    "The cost asks for outputs of exactly 0 and 1, so the neuron grows ever surer. The cost J is the mean of "
    "every point's error e, where y is 1 for orange and 0 for blue.",
    (r"e = -\ln a \quad \text{if } y = 1", r"e = -\ln (1 - a) \quad \text{if } y = 0"),
)
HARDER = Question(
    "One neuron can tell most cats from ships. How will it do on cats against nine other kinds of picture?",
    ("Better", "About as well", "Much worse"),
    "Much worse",
    "It has one picture of weights to match, so it learns which colours go where, and not what a cat is. "
    "Sea and sky give a ship away, but a dog or a deer has a cat's colours.",
    (r"a = \sigma(w \cdot x + b)", r"\sigma' = a (1 - a)", r"\frac{\partial J}{\partial w} = \frac1m \sum (a - y)\, x"),
)

LESSON = Lesson(
    "1. What does a neuron do?",
    [
        View("Drag the weights", _by_hand, DOUBLING),
        View("Let it learn", _learning, STILL_FALLING),
        View("Cat or not", _cats, HARDER),
        View("Try a picture", _own_picture),
    ],
)
