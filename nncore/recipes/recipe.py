"""Every setting of a run, each declared once. Widgets, links, flags and the model file derive from this."""

import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

from nncore import limits
from nncore.data.bundled import BUNDLED
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.heads import HEADS
from nncore.engine.initialisers import INITIALISERS
from nncore.engine.optimizers import OPTIMIZERS, SCHEDULES
from nncore.errors import InputError
from nncore.gradients.mistakes import MISTAKES, NO_MISTAKE
from nncore.recipes.setting import Layers, Setting

ADJUSTABLE = ("learning-rate", "lambda")  # These can change in the middle of a run.
SCIPY_METHODS = {"lbfgs": "L-BFGS-B", "bfgs": "BFGS"}  # Our name for each, and SciPy's.


class Change(NamedTuple):
    """From this step on, one of the ADJUSTABLE settings has this value."""

    step: int
    setting: str
    value: float


def _items(value: Any) -> Any:
    """Text such as "a:b,c:d" as lists of parts. Any other value has them already."""
    if isinstance(value, str):
        return [item.split(":") for item in value.replace(",", " ").split() if item != "none"]
    return value


class Changes(Setting):
    """The changes made during a run, in the order of their steps."""

    expects = "step:setting:value for learning-rate or lambda, such as 500:lambda:10, or none"

    def _parse(self, value: Any) -> tuple[Change, ...]:
        changes = []
        for step, name, new in _items(value):
            if name not in ADJUSTABLE or int(step) < 0:
                raise ValueError
            changes.append(Change(int(step), name, SETTINGS[name].parse(new)))
        return tuple(sorted(changes, key=lambda change: change.step))

    def text(self, value: tuple[Change, ...]) -> str:
        return ",".join(f"{step}:{name}:{SETTINGS[name].text(new)}" for step, name, new in value) or "none"


class AddedPoint(NamedTuple):
    """A training example for data with two inputs, in the data's own units."""

    first: float
    second: float
    label: int  # The place of its class, from 1.


class AddedPoints(Setting):
    """Examples that are added by hand."""

    expects = "input:input:class for each, with the classes counted from 1, such as 0.5:-1:2, or none"

    def _parse(self, value: Any) -> tuple[AddedPoint, ...]:
        points = tuple(AddedPoint(float(first), float(second), int(label)) for first, second, label in _items(value))
        limits.ADDED_POINTS.check(len(points))
        if not all(math.isfinite(point.first + point.second) and point.label >= 1 for point in points):
            raise ValueError
        return points

    def text(self, value: tuple[AddedPoint, ...]) -> str:
        return ",".join(":".join(str(part).removesuffix(".0") for part in point) for point in value) or "none"


def _setting(default: Any, label: str, explanation: str, kind: type[Setting] = Setting, **rest: Any) -> Any:
    return field(default=default, metadata={"setting": kind(label, explanation, default=default, **rest)})


@dataclass(frozen=True)
class Recipe:
    """The same recipe on the same data gives the same run. Values may also be given as text."""

    hidden: tuple[int, ...] = _setting(
        (25,), "Hidden neurons", "Neurons in each hidden layer: 25, or 100x50 for two layers, or none.", Layers
    )
    activation: str = _setting(
        "sigmoid", "Activation", "What a hidden neuron does to its weighted sum.", choices=tuple(ACTIVATIONS)
    )
    output: str = _setting(
        "cross-entropy",
        "Output and cost",
        "Independent sigmoids (cross-entropy, squared-error), outputs that sum to 1 (softmax), or plain numbers.",
        choices=tuple(HEADS),
    )
    biases: bool = _setting(True, "Biases", "Whether each neuron adds a constant of its own to its sum.")
    initialisation: str = _setting(
        "glorot",
        "Initialisation",
        "The starting weights: scaled to the layer (glorot, he, rashid), within ±0.12, standard normal, or zero.",
        choices=tuple(INITIALISERS),
    )
    optimizer: str = _setting(
        "adam",
        "Optimizer",
        "How gradients become steps. lbfgs and bfgs take all examples at once and choose their own rate.",
        choices=(*OPTIMIZERS, *SCIPY_METHODS),
    )
    learning_rate: float = _setting(
        0.03,
        "Learning rate",
        "The size of a step. It can change during a run.",
        low=limits.SMALLEST_RATE,
        high=limits.LARGEST_RATE,
    )
    schedule: str = _setting(
        "cosine", "Rate schedule", "How the learning rate falls over the run.", choices=tuple(SCHEDULES)
    )
    l2: float = _setting(
        7.0,
        "Penalty λ",
        "The L2 penalty: λ/2m times the squared weights is added to the cost. It can change during a run.",
        name="lambda",
        high=limits.LARGEST_LAMBDA,
    )
    batch_size: int = _setting(256, "Batch size", "Examples in each step; 0 means all.", high=limits.ROWS.most)
    epochs: int = _setting(
        40,
        "Epochs",
        "Passes through the training set (iterations, for lbfgs and bfgs).",
        low=1,
        high=limits.EPOCHS.most,
    )
    patience: int = _setting(
        0,
        "Early stopping",
        "Stop after this many epochs without a lower validation cost, and keep the best network; 0 means never.",
        high=limits.EPOCHS.most,
    )
    data: str = _setting("drawings", "Data", f"What to learn from: {', '.join(BUNDLED)}, or a file of your own.")
    train_size: int = _setting(
        0, "Training examples", "How many of the training examples to use; 0 means all.", high=limits.ROWS.most
    )
    augmentation: float = _setting(
        0.0,
        "Augmentation",
        "Bends each picture by about this many pixels, afresh in every epoch.",
        high=limits.LARGEST_BEND,
    )
    seed: int = _setting(
        0, "Seed", "Fixes the starting weights and the order of the examples.", high=limits.LARGEST_SEED
    )
    bug: str = _setting(
        NO_MISTAKE, "Planted mistake", "Train with a classic mistake in backprop.", choices=(NO_MISTAKE, *MISTAKES)
    )
    changes: tuple[Change, ...] = _setting(
        (), "Mid-run changes", "Changes of rate or λ at given steps, such as 500:lambda:10.", Changes
    )
    dropout: float = _setting(
        0.0,
        "Dropout",
        "The share of hidden neurons that sit out, chosen afresh for each example. It acts only in training.",
        high=limits.LARGEST_DROPOUT,
    )
    label_noise: float = _setting(
        0.0,
        "Label noise",
        "The share of training labels that are replaced at random. Validation and test labels stay true.",
        high=1,
    )
    smoothing: float = _setting(
        0.0,
        "Smoothing",
        "A penalty like λ, but on differences between the weights of neighbouring pixels. It clears away speckle.",
        high=limits.LARGEST_LAMBDA,
    )
    points: tuple[AddedPoint, ...] = _setting(
        (),
        "Added points",
        "More training examples for data with two inputs, such as 0.5:-1:2 for class 2.",
        AddedPoints,
    )

    def __new__(cls, *_: Any, **settings: Any) -> Self:
        for name in settings:  # Before the generated __init__ raises a TypeError.
            if name not in cls.__dataclass_fields__:
                raise InputError(f"In Python, the setting {name} is called {setting_named(name).attribute}.")
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for setting in SETTINGS.values():
            object.__setattr__(self, setting.attribute, setting.parse(getattr(self, setting.attribute)))

    def __getitem__(self, name: str) -> Any:
        return getattr(self, setting_named(name).attribute)

    def but(self, settings: Mapping[str, Any] | None = None, /, **more: Any) -> Self:
        """A copy with some settings changed, named as in Python or as in flags."""
        if not isinstance(settings, Mapping | None):
            raise InputError("Give each setting by its name, as in but(epochs=10).")
        changed = {**(settings or {}), **more}
        return replace(self, **{setting_named(name).attribute: value for name, value in changed.items()})

    def texts(self) -> dict[str, str]:
        """Every setting as text. `Recipe().but(texts)` gives the recipe back."""
        return {name: setting.text(getattr(self, setting.attribute)) for name, setting in SETTINGS.items()}

    def plain(self) -> dict[str, Any]:
        """Like `texts`, but numbers stay numbers."""
        return {name: text if isinstance(self[name], tuple) else self[name] for name, text in self.texts().items()}

    @property
    def uses_scipy(self) -> bool:
        return self.optimizer in SCIPY_METHODS

    def ignores(self, name: str) -> bool:
        """Whether a setting can have no effect, given the others."""
        if name == "activation":
            return not self.hidden
        return self.uses_scipy and name in ("learning-rate", "schedule", "batch-size")

    def value_at(self, name: str, step: int) -> float:
        """The value of an ADJUSTABLE setting for the update that follows that many steps."""
        made = [change.value for change in self.changes if change.setting == name and change.step <= step]
        return made[-1] if made else self[name]

    def with_change(self, change: Change) -> Self:
        """A change made while watching joins the recipe, which therefore still repeats the run."""
        return self if self.ignores(change.setting) else self.but(changes=[*self.changes, change])

    def effective_changes(self) -> list[Change]:
        """Those that make a difference to the run."""
        return [
            change
            for change in self.changes
            if not self.ignores(change.setting)
            and self.value_at(change.setting, change.step) == change.value
            and self.value_at(change.setting, change.step - 1) != change.value
        ]

    def after_changes(self) -> Self:
        """The settings in force once every mid-run change has been made."""
        return self.but({change.setting: change.value for change in self.changes}, changes=())

    def differences(self, other: "Recipe") -> dict[str, str]:
        """This recipe's settings, as text, where they are not the other's."""
        theirs = other.texts()
        return {name: text for name, text in self.texts().items() if text != theirs[name]}


def _declared_settings() -> dict[str, Setting]:
    settings = {}
    for each in fields(Recipe):
        declared = each.metadata["setting"]
        name = declared.name or each.name.replace("_", "-")
        settings[name] = replace(declared, name=name, attribute=each.name)
    return settings


SETTINGS = _declared_settings()
_SPELLINGS = {spelling: setting for setting in SETTINGS.values() for spelling in (setting.name, setting.attribute)}
_SCIKIT_LEARN = {  # Its names for much the same settings. They are only suggested, as the values can differ in meaning.
    "hidden_layer_sizes": "hidden",
    "solver": "optimizer",
    "alpha": "l2",
    "max_iter": "epochs",
    "random_state": "seed",
    "early_stopping": "patience",
}


def setting_named(name: str) -> Setting:
    """By its name in flags or in Python."""
    name = str(name)
    if found := _SPELLINGS.get(name.strip().lower()):
        return found
    if name in ("X", "x", "y"):
        raise InputError(f"There is no setting named {name!r}; give the examples as data=(X, y).")
    close = [_SCIKIT_LEARN[name]] if name in _SCIKIT_LEARN else difflib.get_close_matches(name, SETTINGS, n=1)
    raise InputError(f"There is no setting named {name[:40]!r}" + (f"; did you mean {close[0]}?" if close else "."))
