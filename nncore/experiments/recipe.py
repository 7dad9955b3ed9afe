"""Every setting of a run, each declared once. Widgets, links, flags and the model file derive from this."""

import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, NamedTuple, Self

import msgspec

from nncore import limits
from nncore.data.bundled import BUNDLED
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.heads import HEADS
from nncore.engine.initialisers import INITIALISERS
from nncore.engine.mistakes import MISTAKES
from nncore.engine.optimizers import OPTIMIZERS, SCHEDULES, SCIPY_METHODS
from nncore.errors import InputError

ADJUSTABLE = ("learning-rate", "lambda")  # These can change in the middle of a run.


class Change(NamedTuple):
    step: int
    setting: str
    value: float


@dataclass(frozen=True)
class Setting:
    """One setting, and how it is read from and written as text."""

    label: str
    help: str
    name: str = ""  # In flags, links and files.
    attribute: str = ""  # In Python.
    default: Any = None
    choices: tuple[str, ...] = ()
    low: float = 0
    high: float = 0

    def parse(self, value: Any) -> Any:
        try:
            return self._parse(value.item() if hasattr(value, "item") else value)
        except InputError:
            raise
        except (ValueError, TypeError):
            raise InputError(f"{self.name} must be {self.expects}, not {str(value)[:40]!r}.") from None

    def _parse(self, value: Any) -> Any:
        kind = type(self.default)
        if self.choices:
            return self.choices[self.choices.index(str(value).strip().lower())]
        if kind is bool:
            return msgspec.convert({"yes": True, "no": False}.get(str(value).lower(), value), bool, strict=False)
        if kind is str:
            return msgspec.convert(value, Annotated[str, msgspec.Meta(min_length=1, max_length=1000)])
        bounds = msgspec.Meta(ge=kind(self.low), le=kind(self.high))
        return msgspec.convert(float(value), Annotated[kind, bounds], strict=False)

    @property
    def expects(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        span = f"from {self.low:g} to {self.high:,.0f}"
        kinds = {bool: "yes or no", str: "a name", int: f"a whole number {span}", float: f"a number {span}"}
        return kinds[type(self.default)]

    def text(self, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Layers(Setting):
    expects = "layer widths such as 25 or 100x50, or none"

    def _parse(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, str):
            value = [] if value.strip().lower() in ("", "none", "0") else re.split(r"\s*[,x×\s-]\s*", value.strip())
        widths = tuple(int(str(width)) for width in (value if isinstance(value, Iterable) else [value]))
        if min(widths, default=1) < 1:
            raise ValueError
        limits.LAYERS.check(len(widths))
        limits.UNITS.check(max(widths, default=0))
        return widths

    def text(self, value: tuple[int, ...]) -> str:
        return "x".join(map(str, value)) or "none"


class Changes(Setting):
    expects = "step:setting:value for learning-rate or lambda, such as 500:lambda:10, or none"

    def _parse(self, value: Any) -> tuple[Change, ...]:
        if isinstance(value, str):
            value = [item.split(":") for item in value.replace(",", " ").split() if item != "none"]
        changes = []
        for step, name, new in value:
            if name not in ADJUSTABLE or int(step) < 0:
                raise ValueError
            changes.append(Change(int(step), name, SETTINGS[name].parse(new)))
        return tuple(sorted(changes, key=lambda change: change.step))

    def text(self, value: tuple[Change, ...]) -> str:
        return ",".join(f"{step}:{name}:{SETTINGS[name].text(new)}" for step, name, new in value) or "none"


def _setting(default: Any, label: str, explanation: str, kind: type[Setting] = Setting, **rest: Any) -> Any:
    return field(default=default, metadata={"setting": kind(label, explanation, default=default, **rest)})


@dataclass(frozen=True)
class Recipe:
    """The same recipe on the same data gives the same run. Values may also be given as text."""

    hidden: tuple[int, ...] = _setting(
        (25,), "Hidden layers", "Units in each hidden layer: 25, or 100x50 for two layers, or none.", Layers
    )
    activation: str = _setting(
        "sigmoid", "Activation", "What a hidden unit does to its weighted sum.", choices=tuple(ACTIVATIONS)
    )
    output: str = _setting(
        "cross-entropy",
        "Output and cost",
        "Independent sigmoids (cross-entropy, squared-error), outputs that sum to 1 (softmax), or plain numbers.",
        choices=tuple(HEADS),
    )
    biases: bool = _setting(True, "Biases", "Whether each unit adds a constant of its own to its sum.")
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
        0.03, "Learning rate", "The size of a step. It can change during a run.", low=1e-8, high=1000
    )
    schedule: str = _setting(
        "cosine", "Rate schedule", "How the learning rate falls over the run.", choices=tuple(SCHEDULES)
    )
    l2: float = _setting(
        7.0,
        "λ",
        "The L2 penalty: λ/2m times the squared weights is added to the cost. It can change during a run.",
        name="lambda",
        high=100_000,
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
        0, "Training-set size", "How many of the training examples to use; 0 means all.", high=limits.ROWS.most
    )
    augmentation: float = _setting(
        0.0, "Augmentation", "Bends each picture by about this many pixels, afresh in every epoch.", high=2
    )
    seed: int = _setting(0, "Seed", "Fixes the starting weights and the order of the examples.", high=2**32 - 1)
    bug: str = _setting(
        "none", "Planted mistake", "Train with a classic mistake in backprop.", choices=("none", *MISTAKES)
    )
    changes: tuple[Change, ...] = _setting(
        (), "Mid-run changes", "Changes of rate or λ at given steps, such as 500:lambda:10.", Changes
    )

    def __post_init__(self) -> None:
        for setting in SETTINGS.values():
            object.__setattr__(self, setting.attribute, setting.parse(getattr(self, setting.attribute)))

    def __getitem__(self, name: str) -> Any:
        return getattr(self, setting_named(name).attribute)

    def but(self, settings: Mapping[str, Any] | None = None, /, **more: Any) -> Self:
        """A copy with some settings changed, named as in Python or as in flags."""
        changed = {**(settings or {}), **more}
        return replace(self, **{setting_named(name).attribute: value for name, value in changed.items()})

    def texts(self) -> dict[str, str]:
        """Every setting as text. `Recipe().but(texts)` gives the recipe back."""
        return {name: setting.text(getattr(self, setting.attribute)) for name, setting in SETTINGS.items()}

    def plain(self) -> dict[str, Any]:
        """Like `texts`, but numbers stay numbers."""
        return {name: text if isinstance(self[name], tuple) else self[name] for name, text in self.texts().items()}

    def settled(self) -> Self:
        """The settings in force once every mid-run change has been made."""
        return self.but({change.setting: change.value for change in self.changes}, changes=())

    def differences(self, other: "Recipe") -> dict[str, str]:
        theirs = other.texts()
        return {name: text for name, text in self.texts().items() if text != theirs[name]}


SETTINGS: dict[str, Setting] = {
    setting.name: setting
    for each in fields(Recipe)
    for declared in [each.metadata["setting"]]
    for setting in [replace(declared, name=declared.name or each.name.replace("_", "-"), attribute=each.name)]
}
_SPELLINGS = {spelling: setting for setting in SETTINGS.values() for spelling in (setting.name, setting.attribute)}


def setting_named(name: str) -> Setting:
    if found := _SPELLINGS.get(name.strip().lower()):
        return found
    close = difflib.get_close_matches(name, SETTINGS, n=1)
    raise InputError(f"There is no setting named {name[:40]!r}" + (f"; did you mean {close[0]}?" if close else "."))
