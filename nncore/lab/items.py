"""The things that a visitor makes. Each is frozen: a change makes a new one, under the same number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import ClassVar, NamedTuple

from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.lab.moments import most_moments
from nncore.lab.pacing import Pace
from nncore.models.formats import READY_MADE
from nncore.models.model import Model
from nncore.models.teaching import Taught
from nncore.recipes.recipe import Change, Recipe
from nncore.training.advice import symptom
from nncore.training.progress import Point
from nncore.training.states import State
from nncore.training.sweep import Cell
from nncore.training.training import Checkpoint

LONGEST_NAME = 80  # Of a run, a network or a data set.
POINT_BYTES = 150  # One point of a curve, as it is stored.
CHECKPOINT_VECTORS = 4  # Adam's two, and the best and the last finite network.


class Kind(StrEnum):
    RUN = "run"
    SWEEP = "sweep"
    NETWORK = "network"
    DATA = "data"
    DRAWING = "drawing"
    SYMBOL = "symbol"
    EXAMPLE = "example"
    READY_MADE = "ready"  # Not an item, but a page shows it like one. Its number is its place in READY_MADE.


class Key(NamedTuple):
    """Names one item for good: within a kind, numbers are never reused or shifted."""

    kind: Kind
    number: int

    def __str__(self) -> str:
        return f"{self.kind}-{self.number}"

    @classmethod
    def parse(cls, text: str) -> "Key":
        try:
            kind, number = text.split("-")
            return cls(Kind(kind), int(number))
        except ValueError:
            raise InputError(f"{text[:40]!r} names nothing here.") from None


READY_MADE_KEYS = {name: Key(Kind.READY_MADE, number) for number, name in enumerate(READY_MADE)}
CLASSIC = READY_MADE_KEYS["classic"]


@dataclass(frozen=True, eq=False)
class Item:
    kind: ClassVar[Kind]
    number: int

    @property
    def key(self) -> Key:
        return Key(self.kind, self.number)

    @property
    def title(self) -> str:
        """What a sentence calls it."""
        return f"{self.kind.title()} {self.number}"

    @property
    def size(self) -> int:
        """About how many bytes it takes on disk, or will take."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class RunItem(Item):
    """A run at one moment. Its weights, curves and checkpoint always belong together."""

    kind = Kind.RUN
    model: Model
    state: State
    name: str = ""
    continued: bool = False  # It started from a trained network.
    history: tuple[Point, ...] = ()
    kept_step: int = 0  # The step that `model` is from.
    moments: tuple[Point, ...] = ()  # Those whose weights are in the run's file of moments.
    checkpoint: Checkpoint | None = None  # Until it has run to its end.
    pace: Pace | None = None  # In place of the visitor's. It is not stored.

    @property
    def recipe(self) -> Recipe:
        return self.model.recipe

    @property
    def recipes(self) -> tuple[Recipe]:
        """As a sweep has them."""
        return (self.recipe,)

    @property
    def outcome(self) -> State | None:
        return self.state if self.state.has_ended else None

    @property
    def kept(self) -> Point:
        return next(point for point in reversed(self.history) if point.step <= self.kept_step)

    @property
    def can_go_on(self) -> bool:
        interrupted = self.state in (State.STOPPED, State.FAILED) and (self.checkpoint is not None or not self.history)
        return interrupted or not self.state.has_ended

    def with_change(self, change: Change) -> "RunItem":
        return replace(self, model=replace(self.model, recipe=self.recipe.with_change(change)))

    @cached_property
    def symptom(self) -> str | None:
        return symptom(self)

    @property
    def size(self) -> int:
        weights = self.model.network.parameters.nbytes
        moments = len(self.moments) if self.state.has_ended else most_moments(weights)
        vectors = 1 + moments + (CHECKPOINT_VECTORS if self.can_go_on else 0)
        return weights * vectors + POINT_BYTES * len(self.history)


@dataclass(frozen=True, eq=False)
class SweepItem(Item):
    kind = Kind.SWEEP
    recipes: tuple[Recipe, ...]
    varied: tuple[str, ...]
    state: State
    done: Mapping[int, Cell] = field(default_factory=dict)  # By the place of its recipe.

    @property
    def cells(self) -> list[Cell]:
        return [self.done[index] for index in sorted(self.done)]

    @property
    def size(self) -> int:
        return POINT_BYTES * sum(len(cell.history) for cell in self.done.values())


@dataclass(frozen=True, eq=False)
class Teaching:
    """How a taught network came about, which is all that is needed to teach it more, or less."""

    base: Model
    base_name: str
    base_key: Key | None  # Where the pad returns to when the last drawing is forgotten.
    drawings: tuple[Taught, ...]


@dataclass(frozen=True, eq=False)
class NetworkItem(Item):
    """An uploaded or a taught network."""

    kind = Kind.NETWORK
    name: str
    model: Model
    teaching: Teaching | None = None

    @property
    def title(self) -> str:
        return self.name

    @property
    def size(self) -> int:
        return self.model.network.parameters.nbytes * (2 if self.teaching else 1)


@dataclass(frozen=True, eq=False)
class DataItem(Item):
    """A data set. Its arrays stay on disk, and recipes know it by its name."""

    kind = Kind.DATA
    name: str
    digest: str  # Of its files.
    nbytes: int

    @property
    def title(self) -> str:
        return self.name

    @property
    def size(self) -> int:
        return self.nbytes


@dataclass(frozen=True, eq=False)
class DrawingItem(Item):
    """A drawing that was taught. It outlasts the network that learnt it."""

    kind = Kind.DRAWING
    taught: Taught

    @property
    def title(self) -> str:
        return f"Drawing {self.number}, taught as {self.taught.label}"

    @property
    def size(self) -> int:
        return sum(stroke.nbytes for stroke in self.taught.strokes)


@dataclass(frozen=True, eq=False)
class SymbolItem(Item):
    """A class that the visitor has named on the Symbols page."""

    kind = Kind.SYMBOL
    name: str

    @property
    def title(self) -> str:
        return f"The symbol “{self.name}”"

    @property
    def size(self) -> int:
        return len(self.name)


@dataclass(frozen=True, eq=False)
class ExampleItem(Item):
    """A drawing of a symbol. It is out of sight for as long as its symbol is deleted."""

    kind = Kind.EXAMPLE
    symbol: int
    strokes: Sequence[Array]

    @cached_property
    def shape(self) -> tuple[bytes, ...]:
        """Equal for equal drawings."""
        return tuple(stroke.tobytes() for stroke in self.strokes)

    @property
    def size(self) -> int:
        return sum(stroke.nbytes for stroke in self.strokes)
