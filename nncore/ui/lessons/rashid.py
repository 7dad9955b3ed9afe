"""Tariq Rashid's network, and his rule beside the true gradient."""

import streamlit as st

from nncore.gradients.mistakes import NO_MISTAKE
from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.ui.components import station, widgets
from nncore.ui.components.lesson import Lesson, Question, View

RASHID = preset("rashid")


def _chosen_recipe() -> Recipe:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        hidden = widgets.slider("Hidden neurons", "rashid:hidden", [10, 25, 100, 200], RASHID.hidden[0], width=130)
        rates = [0.01, 0.1, 0.2, 0.6, 2.0]
        rate = widgets.slider("Learning rate", "rashid:rate", rates, RASHID.learning_rate, width=130)
        recipe = RASHID.but(hidden=hidden, learning_rate=rate)
        station.take_to_draw_page(recipe)
    return recipe


def _one_epoch() -> None:
    recipe = _chosen_recipe()
    with st.container(horizontal=True, gap="medium"):
        with st.container(width=190):
            station.reader("rashid", recipe)
        with st.container(key="beside-pad"):
            station.experiment("rashid", recipe, ["tiles", "accuracy"], "290px")


def _his_rule() -> None:
    recipe = _chosen_recipe()
    sides = {"his-rule": ("Rashid's rule", recipe), "true-gradient": ("The true gradient", recipe.but(bug=NO_MISTAKE))}
    station.side_by_side(sides, ["check"], "270px")


ONE_EPOCH = Question(
    "Tariq Rashid's network has no biases, and sees each training digit just once. With 100 hidden neurons and a rate "
    "of 0.2, how many new digits will it read?",
    ("About 50%", "About 75%", "About 95%"),
    "About 95%",
    "It changes its weights after every digit, so one epoch is tens of thousands of steps. Its cost is the squared "
    "gap between each output a and its target y.",
    (r"J = \tfrac12 \sum (a - y)^2",),
)
HIS_RULE = Question(
    "His rule leaves a factor out of the gradient. With 100 hidden neurons and a rate of 0.2, how well does it learn?",
    ("Not at all", "Much worse", "About as well"),
    "About as well",
    "It fails the check in the first layer, but still leads downhill. So a network that learns does not prove its "
    "gradient right. Each output a, with target y, sends this error back:",
    (r"\text{his: } a - y", r"\text{true: } (a - y) \, a \, (1 - a)"),
)

LESSON = Lesson(
    "Going deeper: Rashid's rule", [View("One epoch", _one_epoch, ONE_EPOCH), View("His rule", _his_rule, HIS_RULE)]
)
