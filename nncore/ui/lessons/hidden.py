"""Hidden layers, on points in the plane."""

import streamlit as st

from nncore.data.toys import TOYS
from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.ui.components import station, widgets
from nncore.ui.components.lesson import Lesson, Question, View
from nncore.ui.components.wording import CHOICES

LAYERS = {"none": "None", "1": "1", "2": "2", "3": "3", "4": "4", "6": "6", "9": "9", "8x8": "8, then 8"}
LAYERS |= {"8x8x8": "8, 8, then 8"}


def _experiment(name: str, recipe: Recipe) -> None:
    station.beside_plane(f"hidden-{name}", recipe, station.network(), 1.45)


def _with_width(data: str, widths: list[float], default: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        width = widgets.slider("Hidden neurons", f"hidden:{data}", widths, default, width=300)
        recipe = preset(data).but(hidden=[width] if width else [])
        station.take_to_draw_page(recipe)
    _experiment(data, recipe)


def _free() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        data = widgets.choice(
            "Data", "hidden:data", {name: toy.title for name, toy in TOYS.items()}, "spiral", width=175
        )
        hidden = widgets.choice("Hidden neurons", "hidden:layers", LAYERS, "8x8", width=130)
        activation = widgets.choice("Kind of neuron", "hidden:activation", CHOICES["activation"], "tanh", width=215)
        recipe = preset("spiral").but(data=data, hidden=hidden, activation=activation)
        station.take_to_draw_page(recipe)
    _experiment("free", recipe)


ONE_LINE = Question(
    "With no hidden neurons, can enough training sort these four corners?",
    ("Yes, in the end", "No, never"),
    "No, never",
    "One neuron draws one straight line, and no line parts them. Now give it six hidden neurons. "
    "Each draws a line of its own, and the output weighs their answers.",
    (r"h_j = \tanh(w_j \cdot x + b_j)", r"a = \sigma\big(\textstyle\sum_j v_j h_j + c\big)"),
)
FENCE = Question(
    "Each hidden neuron draws one straight edge. How few of them can fence in the disc?",
    ("Two", "Three", "Six"),
    "Three",
    "Two edges leave a way out, and three make a triangle. The squashing rounds its corners. "
    "Without it, any number of layers would still draw one line:",
    (r"V (W x) = (V W)\, x",),
)
SECOND_LAYER = Question(
    "With two hidden layers, what will the second layer's maps look like?",
    ("Straight edges again", "Bent shapes"),
    "Bent shapes",
    "A neuron of the second layer weighs the first layer's edges, just as the output did before. "
    "So each layer builds on the shapes of the one below. On the Draw page you can add points of your own.",
    (r"h^{(2)} = \tanh(W^{(2)} h^{(1)} + b^{(2)})",),
)

LESSON = Lesson(
    "2. Why hidden layers?",
    [
        View("Four corners", lambda: _with_width("xor", [0, 1, 2, 3, 4, 6, 9], 0), ONE_LINE),
        View("A fence", lambda: _with_width("circle", [1, 2, 3, 4, 6, 9], 1), FENCE),
        View("More layers", _free, SECOND_LAYER),
    ],
)
