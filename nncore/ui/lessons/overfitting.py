"""Overfitting, and four cures, each beside a run without it."""

import streamlit as st

from nncore.data.bundled import bundled
from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.training.run import Run
from nncore.ui.components import panels, station, widgets
from nncore.ui.components.lesson import Lesson, Question, View

UNCURED = preset("overfitting")
DIGITS_SHOWN = 11


def with_more_data(size: int) -> Recipe:
    """Fewer passes, so that the network is shown as many digits in all as without the cure."""
    return UNCURED.but(train_size=size, epochs=UNCURED.epochs * UNCURED.train_size // size)


def _labelled_digits(recipe: Recipe) -> None:
    dataset = bundled(recipe.data)
    inputs, targets = Run(recipe, dataset).examples("train").arrays()
    given, true = targets.argmax(axis=1), dataset.train[: len(inputs)].arrays()[1].argmax(axis=1)
    captions = [f"{label} {'✓' if label == truth else '✗'}" for label, truth in zip(given, true, strict=True)]
    widgets.mount("labelled", panels.gallery(inputs[:DIGITS_SHOWN], captions[:DIGITS_SHOWN], dataset.transform))
    st.caption(
        f"It learns from {len(inputs):,} labelled digits, and {(given != true).sum()} of their labels are wrong (✗). "
        "The new digits that test it keep their true labels."
    )


def _peak_and_fall() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        noise = widgets.slider(
            "Labels that we replace at random (%)", "overfitting:noise", [0, 10, 30, 50], 30, width=300
        )
        recipe = UNCURED.but(label_noise=noise / 100)
        station.take_to_draw_page(recipe)
    with st.container(key="labelled-digits", gap="xsmall"):
        _labelled_digits(recipe)
    station.experiment("overfitting", recipe, ["accuracy", "cost"], "240px")


def _beside_no_cure(name: str, title: str, recipe: Recipe, part: str = "accuracy") -> None:
    sides = {"uncured": ("No cure", UNCURED), name: (title, recipe)}
    station.side_by_side(sides, [part], "250px")
    st.caption(
        f"On both sides, {UNCURED.label_noise:.0%} of the training labels are replaced at random. "
        "The training curve is scored against those labels."
    )


def _penalty() -> None:
    l2 = widgets.slider("Penalty on large weights, λ", "overfitting:lambda", [0.3, 1, 3, 10, 30], 3, width=300)
    _beside_no_cure("penalty", "With a penalty", UNCURED.but(l2=l2))


def _dropout() -> None:
    share = widgets.slider("Hidden neurons that sit out (%)", "overfitting:dropout", [20, 50, 80], 50, width=300)
    _beside_no_cure("dropout", "With dropout", UNCURED.but(dropout=share / 100))


def _early_stopping() -> None:
    label = "Epochs to wait for a lower cost on new digits"
    patience = widgets.slider(label, "overfitting:patience", [1, 3, 10, 30], 10, width=300)
    _beside_no_cure("early-stopping", "With early stopping", UNCURED.but(patience=patience), "cost")


def _more_data() -> None:
    size = widgets.slider("Training digits", "overfitting:size", [2000, 5000, 10_000, 50_000], 10_000, width=300)
    _beside_no_cure("more-data", "With more data", with_more_data(size))


PEAK = Question(
    "We replace 30% of the labels at random, and train for a long time. What does the accuracy on new digits do?",
    ("It keeps rising", "It rises and stays", "It rises, then falls"),
    "It rises, then falls",
    "First the network learns what the digits have in common. Then it learns the wrong labels by heart, which "
    "helps only on the training digits. That is **overfitting**. With no wrong labels it still does worse on new "
    "digits than on its own, but the accuracy hardly falls.",
)
PENALTY = Question(
    "With λ = 3, large weights add to the cost. What does that do to the accuracy?",
    ("Better on all digits", "Better only on new digits", "Worse on all digits"),
    "Better only on new digits",
    "Learning a wrong label by heart takes large weights, so the network no longer does it. Now try λ = 30: "
    "too much is worse than none. Here m is the number of training digits.",
    (r"J = \text{cost} + \frac{\lambda}{2m} \sum w^2",),
)
DROPOUT = Question(
    "For each training digit, half of the hidden neurons sit out, picked at random. "
    "How much of the fall does that prevent?",
    ("None of it", "Part of it", "All of it"),
    "Part of it",
    "No neuron can rely on the others, so learning by heart is slower, but it still happens. With 80% out, little "
    "of the fall is left. If a share p sits out, the others are scaled up. New digits are read by all the neurons.",
    (r"a \to \frac{a}{1 - p} \;\text{ or }\; 0",),
)
EARLY_STOPPING = Question(
    "We can stop before the fall, and keep the best network so far. Which curve tells us when?",
    ("The cost on training digits", "The cost on new digits"),
    "The cost on new digits",
    "The training cost goes on falling, so it gives no warning. Early stopping watches the **validation cost**, and "
    "keeps the weights from its lowest point. That need not be the very pass with the best accuracy.",
)
MORE_DATA = Question(
    "We take 10,000 digits instead of 1,000, with the same share of wrong labels, and as many steps. "
    "How does it do on new digits?",
    ("No better", "As well as at the old peak", "Better than the old peak"),
    "Better than the old peak",
    "It sees more ways to write each digit, and meets each wrong label only 15 times instead of 150. Both matter: "
    "given 150 epochs, it learns these labels by heart too, and falls as far.",
)

LESSON = Lesson(
    "7. Why does it fail on new data?",
    [
        View("Wrong labels", _peak_and_fall, PEAK),
        View("A penalty", _penalty, PENALTY),
        View("Dropout", _dropout, DROPOUT),
        View("Early stopping", _early_stopping, EARLY_STOPPING),
        View("More data", _more_data, MORE_DATA),
    ],
)
