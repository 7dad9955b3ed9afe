"""A workspace as files. The store on disk and the download hold the same ones; docs/files.md lists them."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from nncore.data import store
from nncore.data.readers.arrays import load_npz
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.errors import InputError
from nncore.files import Versioned, check_version
from nncore.ink.drawing import as_strokes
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
    Teaching,
)
from nncore.lab.moments import count_moments
from nncore.lab.pacing import Pace
from nncore.lab.snapshot import Snapshot, Station
from nncore.models.formats.npz import from_npz, to_npz
from nncore.models.teaching import Taught
from nncore.recipes.recipe import Recipe, setting_named
from nncore.training.progress import Point, Progress
from nncore.training.run import Summary
from nncore.training.states import State
from nncore.training.stopping import Reviews
from nncore.training.sweep import Cell
from nncore.training.training import Checkpoint

VERSION = 3
INDEX = "workspace.json"

T = TypeVar("T")
Texts = dict[str, str]
StoredDrawing = tuple[list[Any], str]


class _Index(Versioned):
    settings: Texts
    pace: Pace
    items: list[Key]
    deleted: list[tuple[Key, float]]
    last_numbers: dict[Kind, int]
    stations: dict[str, Station]
    choices: dict[str, Any]


class _Checkpoint(msgspec.Struct):
    seconds: float
    shuffler: dict[str, Any]
    first: Point
    latest: Point
    best: Point


class _Run(msgspec.Struct):
    name: str
    state: State
    continued: bool
    kept_step: int
    history: tuple[Point, ...]
    moments: tuple[Point, ...]
    checkpoint: _Checkpoint | None


class _Sweep(msgspec.Struct):
    state: State
    varied: tuple[str, ...]
    recipes: list[Texts]
    done: list[int]


class _Teaching(msgspec.Struct):
    base_name: str
    base_key: Key | None
    drawings: list[StoredDrawing]


class _Network(msgspec.Struct):
    name: str
    teaching: _Teaching | None


def to_json(value: Any) -> str:
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))  # Unlike msgspec, json keeps an infinite cost.


def _parsed(text: str | bytes, kind: type[T]) -> T:
    return msgspec.convert(json.loads(text), kind)


def folder_of(key: Key) -> str:
    """Everything of an item is in this folder of the workspace."""
    return f"{key.kind}/{key.number}"


def keys_found(root: Path) -> list[Key]:
    """Of all the items that have a folder there, in order."""
    kinds = [kind for kind in Kind if kind != Kind.READY_MADE]
    return sorted(
        Key(kind, int(path.name)) for kind in kinds for path in root.glob(f"{kind}/*") if path.name.isdecimal()
    )


def moments_of(key: Key) -> str:
    return f"{folder_of(key)}/moments.bin"


def index_file(snapshot: Snapshot, unread: Sequence[Key] = ()) -> bytes:
    """`unread` are items that are on the disk, but not in the snapshot."""
    index = _Index(
        VERSION,
        snapshot.settings.texts(),
        snapshot.pace,
        [*snapshot.items, *unread],
        list(snapshot.deleted.items()),
        dict(snapshot.last_numbers),
        dict(snapshot.stations),
        dict(snapshot.choices),
    )
    return to_json(index).encode()


def item_files(item: Item, saved: Item | None = None) -> Iterator[tuple[str, bytes]]:
    """An item's files, in an order that is safe to interrupt; without those that the `saved` one already has."""
    folder = folder_of(item.key)
    if isinstance(item, RunItem):
        yield f"{folder}/run.npz", _run_file(item)
    elif isinstance(item, NetworkItem):
        yield f"{folder}/network.npz", _network_file(item)
    elif isinstance(item, DataItem | SymbolItem):
        yield f"{folder}/name.json", to_json(item.name).encode()
    elif isinstance(item, DrawingItem):
        yield f"{folder}/drawing.json", to_json(_stored(item.taught)).encode()
    elif isinstance(item, ExampleItem):
        yield f"{folder}/example.json", to_json((item.symbol, [stroke.tolist() for stroke in item.strokes])).encode()
    elif isinstance(item, SweepItem):
        for index, cell in item.done.items():
            if not (isinstance(saved, SweepItem) and index in saved.done):
                yield f"{folder}/{index}.json", to_json((cell.result, cell.history)).encode()
        sweep = _Sweep(item.state, item.varied, [recipe.texts() for recipe in item.recipes], list(item.done))
        yield f"{folder}/sweep.json", to_json(sweep).encode()


def large_files(item: Item) -> dict[str, int | None]:
    """An item's files that are never in memory, with how many of their bytes count; None for all."""
    if isinstance(item, RunItem) and item.moments:
        return {moments_of(item.key): len(item.moments) * item.model.network.parameters.nbytes}
    if isinstance(item, DataItem):
        return {f"{folder_of(item.key)}/{file}": None for file in store.FILES}
    return {}


def _stored(taught: Taught) -> StoredDrawing:
    return [stroke.tolist() for stroke in taught.strokes], taught.label


def drawing_from(stored: StoredDrawing) -> Taught:
    return Taught(as_strokes(stored[0]), stored[1])


def _run_file(run: RunItem) -> bytes:
    """A model file with more arrays in it."""
    arrays: dict[str, Array] = {}
    about = _Run(run.name, run.state, run.continued, run.kept_step, run.history, run.moments, None)
    if checkpoint := run.checkpoint:
        reviews = checkpoint.reviews
        points = reviews.first, reviews.latest.point, reviews.best.point
        about.checkpoint = _Checkpoint(checkpoint.seconds, dict(checkpoint.shuffler), *points)
        arrays = {"latest": reviews.latest.parameters, "best": reviews.best.parameters}
        arrays |= {f"optimizer_{name}": value for name, value in checkpoint.optimizer.items()}
    return to_npz(run.model, arrays | {"run": np.array(to_json(about).encode())})


def _network_file(network: NetworkItem) -> bytes:
    arrays, about = {}, _Network(network.name, None)
    if teaching := network.teaching:
        arrays["untaught"] = teaching.base.network.parameters
        about.teaching = _Teaching(teaching.base_name, teaching.base_key, list(map(_stored, teaching.drawings)))
    return to_npz(network.model, arrays | {"network": np.array(to_json(about).encode())})


def read_index(text: bytes) -> tuple[Snapshot, list[Key]]:
    """The workspace without its items, and their keys."""
    check_version(text, VERSION)
    index = _parsed(text, _Index)
    snapshot = Snapshot(
        settings=Recipe().but(index.settings),
        pace=index.pace,
        deleted=dict(index.deleted),
        last_numbers=index.last_numbers,
        stations=index.stations,
        choices=index.choices,
    )
    return snapshot, index.items


def read_item(root: Path, key: Key) -> Item:
    """What was under way when it was written comes back paused."""
    folder = root / folder_of(key)
    if key.kind == Kind.RUN:
        return _read_run(folder, key.number)
    if key.kind == Kind.SWEEP:
        return _read_sweep(folder, key.number)
    if key.kind == Kind.NETWORK:
        return _read_network(folder, key.number)
    if key.kind == Kind.DATA:
        name, digest, size = _parsed((folder / "name.json").read_bytes(), str), *measure_data(folder)
        return DataItem(key.number, name, digest, size)
    if key.kind == Kind.SYMBOL:
        return SymbolItem(key.number, _parsed((folder / "name.json").read_bytes(), str))
    if key.kind == Kind.EXAMPLE:
        symbol, stored = msgspec.json.decode((folder / "example.json").read_bytes(), type=tuple[int, list[Any]])
        if not (strokes := as_strokes(stored)):
            raise InputError("A drawing of one of its symbols is blank.")
        return ExampleItem(key.number, symbol, strokes)
    return DrawingItem(
        key.number, drawing_from(msgspec.json.decode((folder / "drawing.json").read_bytes(), type=StoredDrawing))
    )


def with_moments_found(root: Path, item: Item) -> Item:
    """A run without the past moments that its file lacks, as it may after a power cut. Any other item as it is."""
    if not isinstance(item, RunItem):
        return item
    found = count_moments(root / moments_of(item.key), item.model.network.parameters.nbytes)
    return item if found >= len(item.moments) else replace(item, moments=item.moments[:found])


def measure_data(folder: Path) -> tuple[str, int]:
    """A stored data set's digest, and its size in bytes."""
    digest, size = hashlib.sha256(), 0
    for name in store.FILES:
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
            size += file.tell()
    return digest.hexdigest(), size


def _at_rest(state: State) -> State:
    return State.PAUSED if state == State.RUNNING else state


def _read_run(folder: Path, number: int) -> RunItem:
    arrays = load_npz((folder / "run.npz").read_bytes())
    model, about = from_npz(arrays), _parsed(arrays["run"].item(), _Run)
    parameters, checkpoint = model.network.parameters, None
    if saved := about.checkpoint:
        reviews = Reviews(saved.first, Progress(saved.latest, arrays["latest"]), Progress(saved.best, arrays["best"]))
        optimizer = {name.removeprefix("optimizer_"): arrays[name] for name in arrays if name.startswith("optimizer_")}
        checkpoint = Checkpoint(about.kept_step, saved.seconds, parameters, optimizer, saved.shuffler, reviews)
    if about.history and about.history[0].step > about.kept_step:
        raise InputError("The curves of one of its runs are incomplete.")
    return RunItem(
        number,
        model,
        _at_rest(about.state),
        about.name,
        about.continued,
        about.history,
        about.kept_step,
        about.moments,
        checkpoint,
    )


def _read_sweep(folder: Path, number: int) -> SweepItem:
    about = _parsed((folder / "sweep.json").read_bytes(), _Sweep)
    recipes, done = tuple(Recipe().but(texts) for texts in about.recipes), {}
    for index in about.done:
        result, history = _parsed((folder / f"{index}.json").read_bytes(), tuple[Summary, list[Point]])
        done[index] = Cell(recipes[index], result, history)
    varied = tuple(setting_named(name).name for name in about.varied)
    return SweepItem(number, recipes, varied, _at_rest(about.state), done)


def _read_network(folder: Path, number: int) -> NetworkItem:
    arrays = load_npz((folder / "network.npz").read_bytes())
    model, about = from_npz(arrays), _parsed(arrays["network"].item(), _Network)
    if about.teaching is None:
        return NetworkItem(number, about.name, model)
    untaught = Network(model.network.architecture, arrays["untaught"].reshape(model.network.parameters.shape))
    base, drawings = replace(model, network=untaught), tuple(map(drawing_from, about.teaching.drawings))
    teaching = Teaching(base, about.teaching.base_name, about.teaching.base_key, drawings)
    return NetworkItem(number, about.name, model, teaching)
