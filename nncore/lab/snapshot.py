"""All of a workspace at one moment. Pages and sockets draw from this, and cannot change it."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self, TypeVar

from nncore.data.bundled import BUNDLED, bundled
from nncore.data.toys import TOYS
from nncore.errors import InputError
from nncore.lab.items import (
    CLASSIC,
    DataItem,
    DrawingItem,
    ExampleItem,
    Item,
    Key,
    Kind,
    NetworkItem,
    RunItem,
    SweepItem,
    SymbolItem,
)
from nncore.lab.pacing import Pace
from nncore.lab.uploads import Upload
from nncore.models.formats import READY_MADE, ready_made
from nncore.models.model import Model
from nncore.recipes.presets import usual
from nncore.recipes.recipe import Recipe
from nncore.training.progress import Point
from nncore.training.ready_made import ready_made_history
from nncore.training.run import Run
from nncore.training.states import State

T = TypeVar("T", bound=Item)

MAIN = "main"  # The station of the Draw page.
UNTRAINED = "Untrained"


class Station(NamedTuple):
    """A place on a page that shows a network and trains runs: the Draw page, or an experiment in a lesson."""

    shown: Key | None = None
    run: int | None = None  # The run that its buttons steer.


class Shown(NamedTuple):
    """A network together with the name that it must be shown under."""

    name: str
    model: Model
    key: Key | None = None
    run: RunItem | None = None  # If it is a run's own network, whose curves therefore describe it.

    @property
    def history(self) -> Sequence[Point]:
        """The curves of its training, if they are known."""
        if self.key and self.key.kind == Kind.READY_MADE:
            return ready_made_history(READY_MADE[self.key.number])
        return self.run.history if self.run else ()


@lru_cache(16)
def untrained(recipe: Recipe) -> Shown:
    """The network that a recipe for bundled data starts from."""
    return Shown(UNTRAINED, Run(recipe, bundled(recipe.data)).model)


@dataclass(frozen=True)
class Snapshot:
    settings: Recipe = field(default_factory=Recipe)  # For the next run.
    pace: Pace = Pace.NORMAL
    items: Mapping[Key, Item] = field(default_factory=dict)  # The deleted ones too.
    deleted: Mapping[Key, float] = field(default_factory=dict)  # When, in order.
    last_numbers: Mapping[Kind, int] = field(default_factory=dict)
    stations: Mapping[str, Station] = field(default_factory=dict)
    choices: Mapping[str, Any] = field(default_factory=dict)  # What the pages' other controls are set to.
    upload: Upload | None = None  # A file that is being looked at. It is not stored until it is accepted.

    def _kept(self, kind: type[T]) -> dict[int, T]:
        kept = (item for key, item in self.items.items() if key not in self.deleted)
        return dict(sorted((item.number, item) for item in kept if isinstance(item, kind)))

    @cached_property
    def runs(self) -> Mapping[int, RunItem]:
        return self._kept(RunItem)

    @cached_property
    def sweeps(self) -> Mapping[int, SweepItem]:
        return self._kept(SweepItem)

    @cached_property
    def networks(self) -> Mapping[int, NetworkItem]:
        return self._kept(NetworkItem)

    @cached_property
    def drawings(self) -> Mapping[int, DrawingItem]:
        return self._kept(DrawingItem)

    @cached_property
    def symbols(self) -> Mapping[int, SymbolItem]:
        return self._kept(SymbolItem)

    @cached_property
    def examples(self) -> Mapping[int, Sequence[ExampleItem]]:
        """The drawings of each symbol, by its number."""
        kept = self._kept(ExampleItem).values()
        return {number: [each for each in kept if each.symbol == number] for number in self.symbols}

    @cached_property
    def datasets(self) -> Mapping[str, DataItem]:
        return {item.name: item for item in self._kept(DataItem).values()}

    @property
    def size(self) -> int:
        return sum(item.size for item in self.items.values())

    def find(self, kind: type[T], number: int) -> T:
        """The item, unless it was deleted: in another tab, perhaps."""
        key = Key(kind.kind, number)
        item = self.items.get(key)
        if key in self.deleted or not isinstance(item, kind):
            raise InputError(f"{item.title if item else 'That'} has been deleted.")
        return item

    def has_data(self, name: str) -> bool:
        return name in BUNDLED or name in self.datasets

    def check_data(self, name: str) -> None:
        if not self.has_data(name):
            raise InputError(f"The data {name[:60]!r} is not here. Upload it on the Files page, or choose other data.")

    def data_names(self) -> set[str]:
        """All that are taken. A name that a recipe still holds must never come to mean other data."""
        names = set(BUNDLED)
        for item in self.items.values():
            if isinstance(item, DataItem):
                names.add(item.name)
            elif isinstance(item, RunItem | NetworkItem):
                names.add(item.model.recipe.data)
            elif isinstance(item, SweepItem):
                names.update(recipe.data for recipe in item.recipes)
        return names

    def network_names(self) -> set[str]:
        return {item.name for item in self.items.values() if isinstance(item, NetworkItem)}

    def under_way(self) -> list[RunItem | SweepItem]:
        """The runs and sweeps that have not ended."""
        work: list[RunItem | SweepItem] = [*self.runs.values(), *self.sweeps.values()]
        return [item for item in work if not item.state.has_ended]

    @property
    def is_training(self) -> bool:
        return any(item.state == State.RUNNING for item in self.under_way())

    def at_work_on(self, key: Key) -> list[RunItem | SweepItem]:
        """What cannot go on without that item: itself, or whatever trains on that data."""
        item = self.items[key]
        if isinstance(item, DataItem):
            return [work for work in self.under_way() if any(recipe.data == item.name for recipe in work.recipes)]
        return [work for work in self.under_way() if work.key == key]

    def network(self, key: Key | None) -> Shown | None:
        """The network of a run, an uploaded or taught one, or a ready-made one; None if there is no such."""
        if key is None:
            return None
        if key.kind == Kind.READY_MADE and 0 <= key.number < len(READY_MADE):
            name = READY_MADE[key.number]
            return Shown(f"Ready-made {name}", ready_made(name), key)
        item = None if key in self.deleted else self.items.get(key)
        if isinstance(item, RunItem):
            return Shown(item.title, item.model, key, item)
        return Shown(item.title, item.model, key) if isinstance(item, NetworkItem) else None

    def station(self, name: str) -> Station:
        return self.stations.get(name, Station())

    def steered(self, station: str) -> RunItem | None:
        """The run that a station's buttons act on."""
        number = self.station(station).run
        return None if number is None else self.runs.get(number)

    @property
    def on_the_pad(self) -> Shown:
        """The Draw page is never without a network. Points on a plane have no ready-made one, so they get a new one."""
        shown = self.network(self.station(MAIN).shown)
        if shown is None and self.settings.data in TOYS:
            try:
                return untrained(self.settings)
            except InputError:  # Train will say what is wrong with the settings.
                return untrained(usual(self.settings.data))
        shown = shown or self.network(CLASSIC)
        assert shown is not None
        return shown

    @property
    def settings_for_the_pad(self) -> Recipe:
        """The present settings if they are for the data of the network on the pad, and otherwise that network's."""
        recipe = self.on_the_pad.model.recipe
        return self.settings if self.settings.data == recipe.data else recipe.after_changes()

    def next_number(self, kind: Kind) -> int:
        return self.last_numbers.get(kind, 0) + 1

    def with_item(self, item: Item) -> Self:
        """Adds it, or puts it in place of the one with its key."""
        last = max(self.last_numbers.get(item.kind, 0), item.number)
        return replace(self, items={**self.items, item.key: item}, last_numbers={**self.last_numbers, item.kind: last})

    def without(self, keys: Iterable[Key]) -> Self:
        """For good. A symbol takes its drawings with it."""
        gone = set(keys)
        symbols = {key.number for key in gone if key.kind == Kind.SYMBOL}
        gone |= {key for key, item in self.items.items() if isinstance(item, ExampleItem) and item.symbol in symbols}
        items = {key: item for key, item in self.items.items() if key not in gone}
        return replace(self, items=items, deleted={key: when for key, when in self.deleted.items() if key in items})

    def showing(self, station: str, key: Key) -> Self:
        """Showing a run also hands it the station's buttons."""
        run = key.number if key.kind == Kind.RUN else self.station(station).run
        return replace(self, stations={**self.stations, station: Station(key, run)})

    def pausing(self, number: int) -> Self:
        run = self.runs.get(number)
        return self.with_item(replace(run, state=State.PAUSED)) if run and run.state == State.RUNNING else self

    def stopping(self, station: str) -> Self:
        """The station's run is kept as far as it got, and can go on later."""
        run = self.steered(station)
        return self.with_item(replace(run, state=State.STOPPED)) if run and not run.state.has_ended else self

    def with_settings(self, settings: Recipe, note: str | None = None) -> Self:
        """`note` tells the visitor where they came from."""
        return replace(self, settings=settings).choosing("loaded", note)

    def with_pad_for_settings(self) -> Self:
        """After a move to or from points on a plane, takes the old data's network off the pad, if it is at rest."""
        wanted, run = self.settings.data, self.steered(MAIN)
        present = self.on_the_pad.model.recipe.data
        is_in_the_way = wanted != present and (wanted in TOYS or (present in TOYS and wanted in BUNDLED))
        if not is_in_the_way or (run and not run.state.has_ended):
            return self
        return replace(self, stations={**self.stations, MAIN: Station()})

    def undeleting(self, keys: Container[Key]) -> Self:
        return replace(self, deleted={key: when for key, when in self.deleted.items() if key not in keys})

    def choosing(self, name: str, value: Any) -> Self:
        return replace(self, choices={**self.choices, name: value})
