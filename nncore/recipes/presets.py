"""Named recipes: the ready-made networks, situations for a lecture, and the classic systems."""

import math
from typing import Annotated, NamedTuple

from nncore.arguments import checked
from nncore.data.bundled import BUNDLED, CHANGED
from nncore.data.dataset import Dataset
from nncore.data.toys import TOYS
from nncore.errors import InputError
from nncore.recipes.recipe import Recipe


class Preset(NamedTuple):
    title: str
    recipe: Recipe
    look_for: str  # What to watch when it is trained.


_PLAIN = Recipe(optimizer="sgd", schedule="constant", l2=0, batch_size=128)
_SMALL = _PLAIN.but(data="mnist", train_size=10_000, learning_rate=0.5, epochs=30)
_DEEP = _SMALL.but(hidden="25x25x25x25x25x25", learning_rate=0.015)
_TOY = Recipe(activation="tanh", initialisation="normal", learning_rate=0.05, l2=0.003, batch_size=50, epochs=400)

PRESETS = {
    "default": Preset("Default", Recipe(), "Train it, and watch shapes appear in the hidden neurons within seconds."),
    "classic": Preset(
        "The classic, as ready-made",
        Recipe(epochs=500, augmentation=0.3, l2=0.5, smoothing=18, batch_size=256, learning_rate=0.01),
        "This is how the ready-made classic was trained. It takes a few minutes.",
    ),
    "wide": Preset(
        "Wide, as ready-made",
        Recipe(
            hidden=(512, 256),
            activation="relu",
            initialisation="he",
            learning_rate=0.002,
            l2=0.7,
            smoothing=3,
            batch_size=256,
            epochs=28,
            augmentation=0.8,
        ),
        "This is how the ready-made wide network was trained. It takes a minute or two.",
    ),
    "clusters": Preset(
        "Two clusters",
        _TOY.but(data="clusters", hidden="none", optimizer="sgd", schedule="constant", seed=4, epochs=60),
        "Train it: one neuron draws one straight line, and here that is enough.",
    ),
    "xor": Preset(
        "Four corners (XOR)",
        _TOY.but(data="xor", hidden=6),
        "Train it, and watch the hidden neurons' straight edges add up to four corners.",
    ),
    "circle": Preset(
        "A disc in a ring",
        _TOY.but(data="circle", hidden=4),
        "Train it, and watch four straight edges fence in the middle.",
    ),
    "moons": Preset(
        "Two moons", _TOY.but(data="moons", hidden=6), "Train it, and watch the boundary bend between the moons."
    ),
    "spiral": Preset(
        "Two spirals",
        _TOY.but(data="spiral", hidden="8x8", learning_rate=0.02, epochs=800),
        "Train it: the first layer's maps are straight edges, and the second layer bends them.",
    ),
    "rate-too-high": Preset(
        "Rate too high", _SMALL.but(learning_rate=15), "Train it, and watch the cost jump about: each step overshoots."
    ),
    "rate-too-low": Preset(
        "Rate too low",
        _SMALL.but(learning_rate=0.002),
        "Train it, and watch the cost creep down. Raise the learning rate while it runs.",
    ),
    "overfitting": Preset(
        "Overfitting",
        _PLAIN.but(
            data="mnist", train_size=1000, label_noise=0.3, hidden=100, optimizer="adam", learning_rate=0.01, epochs=150
        ),
        "30 % of its training labels are replaced at random. Train it: accuracy on new examples peaks, then falls.",
    ),
    "too-much-lambda": Preset(
        "Too much λ",
        _SMALL.but(l2=600),
        "Train it: the penalty keeps the weights too small to fit even the training examples.",
    ),
    "zero-weights": Preset(
        "Zero weights",
        _SMALL.but(initialisation="zero"),
        "Train it, and watch all the hidden neurons stay exactly alike.",
    ),
    "deep-sigmoid": Preset(
        "Deep sigmoid",
        _DEEP,
        "Train it: hardly any gradient gets back through six layers of sigmoids, so it barely learns.",
    ),
    "deep-relu": Preset(
        "Deep ReLU", _DEEP.but(activation="relu"), "Train it: the same six layers learn once the neurons are ReLUs."
    ),
    "ng": Preset(
        "Ng's digit network",
        _PLAIN.but(data="ng", initialisation="uniform", optimizer="lbfgs", l2=1, epochs=50),
        "Train it, and see the gap between the 5,000 training digits and new ones.",
    ),
    "welch": Preset(
        "Welch's study and sleep",
        _PLAIN.but(
            data="welch",
            train_size=3,
            hidden=3,
            biases=False,
            initialisation="normal",
            output="squared-error",
            optimizer="bfgs",
            epochs=200,
        ),
        "Train it: nine weights learn a test score from hours of sleep and study.",
    ),
    "rashid": Preset(
        "Rashid's 784-100-10",
        _PLAIN.but(
            data="rashid",
            hidden=100,
            biases=False,
            initialisation="rashid",
            output="squared-error",
            learning_rate=0.2,
            batch_size=1,
            epochs=1,
            bug="rashid",
        ),
        "Train it: it learns in one epoch, though its update fails the gradient check.",
    ),
    "cat-neuron": Preset(
        "One neuron for cats",
        _PLAIN.but(data="cats", hidden="none", initialisation="zero", learning_rate=0.01, batch_size=0, epochs=300),
        "Train it, and watch its weights become a picture.",
    ),
}


@checked
def preset(name: Annotated[str, 'the name of a preset, such as "classic"']) -> Recipe:
    """The recipe of one of the PRESETS."""
    if name not in PRESETS:
        raise InputError(f"There is no preset named {name[:40]!r}; there are {', '.join(PRESETS)}.")
    return PRESETS[name].recipe


def usual(data: str) -> Recipe:
    """The settings for a bundled set, unless others are asked for."""
    return preset(data) if data in TOYS else Recipe(data=data)


def suggested(dataset: Dataset) -> Recipe:
    """Where to start on this data. A small set needs many more epochs than the default to get enough steps."""
    recipe, size = Recipe(data=dataset.name), len(dataset.train)
    if (origin := dataset.name.removesuffix(CHANGED)) in BUNDLED:
        return usual(origin).but(data=dataset.name)
    if size > 20_000:
        return recipe
    epochs = math.ceil(2000 / math.ceil(size / 32))
    if dataset.transform.reads_whole:
        return recipe.but(batch_size=32, epochs=epochs, l2=0.3, smoothing=3, learning_rate=0.01)
    if dataset.transform.kind == "table":
        output = "cross-entropy" if dataset.classes else "linear"
        return recipe.but(batch_size=32, epochs=epochs, l2=0.03, output=output)
    rate = float(f"{2 / dataset.transform.features:.1g}")  # Adam moves every weight, so more inputs need less.
    return recipe.but(batch_size=32, epochs=epochs, l2=0.3, learning_rate=rate)
