"""Settings, networks and runs in words that a first-year student knows, with the technical term beside them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import fmean

from nncore.data.toys import TOYS
from nncore.lab.items import RunItem, SweepItem
from nncore.models.model import Model
from nncore.recipes.recipe import SETTINGS, Recipe
from nncore.training.sweep import Choice

FEW_SETTINGS = 2  # As many as fit in a run's name on a phone.

# Where a form can say more than a setting's own label.
FORM_LABELS = {
    "activation": "Kind of neuron (activation)",
    "epochs": "Epochs (passes through the data)",
    "batch-size": "Examples in a step (batch size)",
    "initialisation": "Starting weights (initialisation)",
    "optimizer": "Way of stepping (optimizer)",
    "schedule": "How the rate falls (schedule)",
    "patience": "Stop early after (patience)",
    "augmentation": "Bend the pictures (augmentation)",
    "dropout": "Neurons that sit out (dropout)",
    "smoothing": "Keep the tiles smooth (smoothing)",
    "label-noise": "Random labels (label noise)",
    "seed": "Random seed",
}
ZERO_MEANS = {"train-size": "all", "batch-size": "all", "patience": "never"}
CHOICES = {
    "activation": {
        "sigmoid": "S-curve, 0 to 1 (sigmoid)",
        "tanh": "S-curve, −1 to 1 (tanh)",
        "relu": "Ramp (ReLU)",
        "leaky-relu": "Leaky ramp (leaky ReLU)",
        "gelu": "Smooth ramp (GELU)",
    },
    "output": {
        "cross-entropy": "Yes or no for each (cross-entropy)",
        "softmax": "Shares that add up to 1 (softmax)",
        "squared-error": "0 to 1, by squared error",
        "linear": "Any number (linear)",
    },
    "initialisation": {
        "glorot": "Random, sized to fit (Glorot)",
        "he": "Random, sized for ramps (He)",
        "uniform": "Random, within ±0.12 (uniform)",
        "normal": "Random and large (normal)",
        "rashid": "Random, as in Rashid's book",
        "zero": "All zero",
    },
    "optimizer": {
        "adam": "A step size for each weight (Adam)",
        "sgd": "Straight downhill (SGD)",
        "momentum": "Like a rolling ball (momentum)",
        "lbfgs": "Using the curvature (L-BFGS)",
        "bfgs": "The same, for tiny networks (BFGS)",
    },
    "schedule": {
        "constant": "Not at all (constant)",
        "linear": "Steadily (linear)",
        "cosine": "Gently at both ends (cosine)",
        "steps": "In two drops (steps)",
    },
    "data": {
        "drawings": "Digits and non-digits",
        "digits": "Digits only",
        "mnist": "MNIST digits",
        "ng": "Ng's 5,000 digits",
        "rashid": "MNIST at 28×28",
        "cats": "Cats and ships",
        "cats-all": "Cats and anything",
        "welch": "Sleep and study",
        **{name: toy.title for name, toy in TOYS.items()},
    },
}


def with_article(name: str) -> str:
    """An 8, or a 3, for one character; a longer name in quotes."""
    if len(name) > 1:
        return f"“{name}”"
    return f"an {name}" if name.upper() in "8AEFHILMNORSX" else f"a {name}"


def value_text(recipe: Recipe, name: str) -> str:
    return ZERO_MEANS[name] if name in ZERO_MEANS and not recipe[name] else SETTINGS[name].text(recipe[name])


def settings_in_words(recipe: Recipe, names: Iterable[str]) -> str:
    """Such as "Hidden neurons 100, Epochs 5"."""
    values = {name: value_text(recipe, name) for name in names}
    if "data" in values:
        values["data"] = CHOICES["data"].get(recipe.data, recipe.data)
    words = {name: f"{SETTINGS[name].label} {value}" for name, value in values.items()}
    if "points" in words:
        words["points"] = f"{len(recipe.points) or 'no'} added {'point' if len(recipe.points) == 1 else 'points'}"
    return ", ".join(words.values())


def shape_in_words(model: Model) -> str:
    """What 400-25-10 stands for."""
    inputs, *hidden, outputs = model.network.architecture.sizes
    given = "inputs" if model.transform.kind == "table" else "pixels" if len(model.transform.shape) == 2 else "values"
    middle = f"{' + '.join(map(str, hidden))} hidden neurons, " if hidden else ""
    return f"{inputs:,} {given}, {middle}{outputs} {'output' if outputs == 1 else 'outputs'}"


def sweep_name(sweep: SweepItem) -> str:
    return f"{sweep.title}: {', '.join(SETTINGS[name].label for name in sweep.varied)}"


def score_text(score: float, measure: str) -> str:
    return format(score, ".2%" if measure == "accuracy" else ".4g")


def score_in_words(choice: Choice, part: str) -> str:
    """How one combination of a sweep did on that part of the data."""
    if not (scores := choice.scores(part)):
        return f"This data has no {part} examples."
    mean, low, high = (score_text(each(scores), choice.measure) for each in (fmean, min, max))
    spread = f" (mean of {len(scores)} seeds, from {low} to {high})" if len(scores) > 1 else ""
    return f"{part.title()} {choice.measure} {mean}{spread}."


def run_names(runs: Mapping[int, RunItem]) -> dict[int, str]:
    """Each run's own name or, failing that, enough of its settings to tell it from every other."""
    recipes = tuple(dict.fromkeys(run.recipe for run in runs.values()))
    telling = dict(zip(recipes, _telling_settings(recipes), strict=True))
    names = {}
    for number, run in runs.items():
        words = [settings_in_words(run.recipe, telling[run.recipe]), "continued" if run.continued else ""]
        detail = run.name or ", ".join(filter(None, words))
        names[number] = f"{run.title}: {detail}" if detail else run.title
    return names


@lru_cache(16)
def _telling_settings(recipes: Sequence[Recipe]) -> list[list[str]]:
    """For each recipe: the setting that rules out most of the others, then the next, until none is left.

    If only a few settings differ at all, every recipe gets them all, so that the names can be read side by side.
    """
    texts, telling = [recipe.texts() for recipe in recipes], []
    differing = [name for name in SETTINGS if len({each[name] for each in texts}) > 1]
    if len(differing) <= FEW_SETTINGS:
        return [differing] * len(recipes)
    for own in texts:
        alike, chosen = [other for other in texts if other is not own], []
        while alike:
            counts = Counter(name for other in alike for name in own if other[name] != own[name])
            chosen.append("data" if counts["data"] else counts.most_common(1)[0][0])
            alike = [other for other in alike if other[chosen[-1]] == own[chosen[-1]]]
        telling.append(chosen)
    return telling
