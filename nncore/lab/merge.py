"""Adding a restored workspace to the present one: nothing twice, and under its old number wherever that is free."""

import itertools
from collections import Counter
from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nncore.errors import InputError
from nncore.lab.items import (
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
from nncore.lab.snapshot import Snapshot, Station
from nncore.lab.written import merged_writing
from nncore.models.model import Model
from nncore.models.teaching import same_drawing
from nncore.recipes.recipe import Recipe

_FOLLOWED = (Kind.DATA, Kind.SYMBOL)
_NOUNS = {Kind.DATA: "data set", Kind.DRAWING: "taught drawing", Kind.EXAMPLE: "symbol drawing"}


class Merged(NamedTuple):
    snapshot: Snapshot
    added: dict[Key, Key]  # Each new item's key in the file, and its key now.
    message: str


def unused(name: str, taken: Container[str]) -> str:
    """The name itself or, if it is taken, the first of "name (2)", "name (3)" and so on that is not."""
    candidates = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def merge(present: Snapshot, restored: Snapshot) -> Merged:
    merged = present
    added: dict[Key, Key] = {}
    keys: dict[Key, Key] = {}
    data_names: dict[str, str] = {}
    back: list[Key] = []  # Those that had been deleted here.
    # If the file lacks the data of a run, the run must not take other data of the same name for its own.
    names_here = {item.name for item in present.items.values() if isinstance(item, DataItem)}
    strangers = {name: f"{name} (missing)" for name in names_here - set(restored.datasets)}
    # Data and symbols come first, as other items must follow them. Then by number, so that the order is kept.
    for old in sorted(restored.items.values(), key=lambda item: (item.kind not in _FOLLOWED, item.key)):
        item = _with_data_names(old, data_names)
        if isinstance(item, ExampleItem):
            if not (symbol := keys.get(Key(Kind.SYMBOL, item.symbol))):
                raise InputError("A drawing in it belongs to a symbol that is missing.")
            item = replace(item, symbol=symbol.number)
        twin = _renamed_symbol(item, restored, present) or twin_of(item, present)
        if not twin and isinstance(item, RunItem | SweepItem):
            item = _with_data_names(old, data_names | strangers)
            twin = twin_of(item, present)
        if twin:
            item = twin
            back += [twin.key] if twin.key in present.deleted and twin.key not in back else []
        else:
            item = _fitted(item, merged)
            merged, added[old.key] = merged.with_item(item), item.key
        keys[old.key] = item.key
        if isinstance(old, DataItem) and isinstance(item, DataItem):
            data_names[old.name] = item.name
    for key in added.values():
        network = merged.items[key]
        if isinstance(network, NetworkItem) and network.teaching:
            teaching = replace(network.teaching, base_key=_key_now(network.teaching.base_key, keys))
            merged = merged.with_item(replace(network, teaching=teaching))
    merged = merged.undeleting(back)

    if not present.items:  # Nothing here can be disturbed, so the pages come back as they were too.
        run_numbers = {old.number: new.number for old, new in keys.items() if old.kind == Kind.RUN}
        stations = {
            name: Station(_key_now(shown, keys), run_numbers.get(run or 0))
            for name, (shown, run) in restored.stations.items()
        }
        settings = _recipe_with(restored.settings, data_names)
        merged = replace(merged, settings=settings, pace=restored.pace, stations=stations)
        if not present.last_numbers:
            last = {
                kind: max(restored.next_number(kind), merged.next_number(kind)) - 1 for kind in restored.last_numbers
            }
            merged = replace(merged, choices=restored.choices, last_numbers=last)
    writing, has_more = merged_writing(present.choices, restored.choices)
    merged = replace(merged, choices={**merged.choices, **writing})
    message = _message(added, back, len(keys), data_names, not present.items, has_more)
    return Merged(merged, added, message)


def twin_of(item: Item, snapshot: Snapshot) -> Item | None:
    """What stands for that item here. Of several, the one with its name is best, and then one that is not deleted."""
    twins = [here for here in snapshot.items.values() if _contains(here, item)]

    def distance(here: Item) -> tuple[bool, bool, bool]:
        renamed = isinstance(item, DataItem) and here.title != item.title
        return renamed, here.key in snapshot.deleted, here.number != item.number

    return min(twins, key=distance, default=None)


def _renamed_symbol(item: Item, restored: Snapshot, present: Snapshot) -> Item | None:
    """A symbol is known by its drawings too, as it may have been renamed since the file was made."""
    if not isinstance(item, SymbolItem):
        return None
    shapes = {example.shape for example in restored.examples.get(item.number, ())}
    sharing = (number for number, here in present.examples.items() if any(each.shape in shapes for each in here))
    return next((present.symbols[number] for number in sharing), None)


def _key_now(key: Key | None, keys: dict[Key, Key]) -> Key | None:
    return key if key is None or key.kind == Kind.READY_MADE else keys.get(key)


def _recipe_with(recipe: Recipe, data_names: dict[str, str]) -> Recipe:
    name = data_names.get(recipe.data, recipe.data)
    return recipe if name == recipe.data else recipe.but(data=name)


def _with_data_names(item: Item, names: dict[str, str]) -> Item:
    def renamed(model: Model) -> Model:
        return replace(model, recipe=_recipe_with(model.recipe, names))

    if isinstance(item, RunItem):
        return replace(item, model=renamed(item.model))
    if isinstance(item, NetworkItem):
        teaching = item.teaching and replace(item.teaching, base=renamed(item.teaching.base))
        return replace(item, model=renamed(item.model), teaching=teaching)
    if isinstance(item, SweepItem):
        recipes = tuple(_recipe_with(recipe, names) for recipe in item.recipes)
        done = {index: replace(cell, recipe=recipes[index]) for index, cell in item.done.items()}
        return replace(item, recipes=recipes, done=done)
    return item


def _fitted(item: Item, snapshot: Snapshot) -> Item:
    """With a number that was never used here, and a name that is not taken."""
    item = replace(item, number=max(item.number, snapshot.next_number(item.kind)))
    if isinstance(item, DataItem):
        return replace(item, name=unused(item.name, snapshot.data_names()))
    if isinstance(item, NetworkItem):
        return replace(item, name=unused(item.name, snapshot.network_names()))
    return item


def _contains(here: Item, item: Item) -> bool:
    """Whether `here` is that item, perhaps further on. Curves hold times, so two runs' never match by chance."""
    if isinstance(here, RunItem) and isinstance(item, RunItem):
        same_curves = here.history[: len(item.history)] == item.history
        return same_curves and here.recipe.but(changes=()) == item.recipe.but(changes=())
    if isinstance(here, SweepItem) and isinstance(item, SweepItem):
        return here.recipes == item.recipes and all(here.done.get(index) == cell for index, cell in item.done.items())
    if isinstance(here, NetworkItem) and isinstance(item, NetworkItem):
        same_weights = np.array_equal(here.model.network.parameters, item.model.network.parameters)
        return same_weights and here.name.startswith(item.name)
    if isinstance(here, DataItem) and isinstance(item, DataItem):
        return here.digest == item.digest and here.name.startswith(item.name)
    if isinstance(here, SymbolItem) and isinstance(item, SymbolItem):
        return here.name == item.name
    if isinstance(here, ExampleItem) and isinstance(item, ExampleItem):
        return (here.symbol, here.shape) == (item.symbol, item.shape)
    return isinstance(here, DrawingItem) and isinstance(item, DrawingItem) and same_drawing(here.taught, item.taught)


def _message(
    added: dict[Key, Key],
    back: list[Key],
    total: int,
    data_names: dict[str, str],
    settings_too: bool,
    writing_too: bool,
) -> str:
    counts = Counter(key.kind for key in [*added, *back])
    parts = [f"{count} {_NOUNS.get(kind, kind)}{'' if count == 1 else 's'}" for kind, count in counts.items()]
    parts += ["what you had typed"] if writing_too else []
    parts += ["the settings"] if settings_too else []
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
    sentences = [f"Restored {listed}." if parts else "All of that is here already."]
    if parts and (same := total - counts.total()):
        sentences.append(f"{same} more {'was' if same == 1 else 'were'} here already.")
    moves = [
        f"{old.kind} {old.number} is now {new.kind} {new.number}"
        for old, new in added.items()
        if old != new and old.kind in (Kind.RUN, Kind.SWEEP)
    ]
    moves += [f"{old} is now {new}" for old, new in data_names.items() if old != new]
    if moves and parts:
        sentences.append(f"As some numbers or names were taken, {', '.join(moves)}.")
    if parts and not settings_too:
        sentences.append("Your present settings were kept.")
    return " ".join(sentences)
