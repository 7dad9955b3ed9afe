"""Reads the workspace file of Digit Lab 1.0, which had no numbers of its own and no checkpoints."""

from pathlib import Path

import msgspec

from nncore.lab import layout
from nncore.lab.items import DataItem, DrawingItem, Key, Kind, NetworkItem, RunItem, SweepItem, Teaching
from nncore.lab.layout import StoredDrawing, Texts, drawing_from
from nncore.lab.snapshot import MAIN, Snapshot
from nncore.models.formats import model_from_bytes
from nncore.models.model import Model
from nncore.recipes.recipe import Recipe, setting_named
from nncore.training.progress import Point
from nncore.training.run import Summary
from nncore.training.states import State
from nncore.training.sweep import Cell


class _Run(msgspec.Struct):
    name: str
    outcome: State
    continued: bool
    kept_step: int
    history: tuple[Point, ...]
    moments: list[int]  # Places in the history.


class _Sweep(msgspec.Struct):
    varied: list[str]
    recipes: list[Texts]
    cells: list[tuple[Texts, Summary, list[Point]]]


class _Index(msgspec.Struct):
    recipe: Texts
    datasets: list[str]
    runs: list[_Run]
    sweeps: list[_Sweep]
    networks: list[tuple[str, str, str | None]]  # Key, name, and the name of the network that it was taught from.
    taught: list[StoredDrawing]


def read_version_1(root: Path) -> Snapshot:
    """Reads an unpacked file, and moves its large files to where today's layout has them."""
    index = msgspec.json.decode((root / layout.INDEX).read_bytes(), type=_Index)
    snapshot = Snapshot(settings=Recipe().but(index.recipe))

    def model_in(name: str) -> Model:
        return model_from_bytes((root / name).read_bytes(), name)

    for place in reversed(range(len(index.datasets))):  # From the last, as each moves up by one.
        folder = (root / f"data/{place}").rename(root / layout.folder_of(Key(Kind.DATA, place + 1)))
        snapshot = snapshot.with_item(DataItem(place + 1, index.datasets[place], *layout.measure_data(folder)))

    for place, saved in enumerate(index.runs):
        model, moments = model_in(f"runs/{place}.npz"), tuple(saved.history[at] for at in saved.moments)
        run = RunItem(
            place + 1, model, saved.outcome, saved.name, saved.continued, saved.history, saved.kept_step, moments
        )
        weights = root / f"runs/{place}.moments"
        (root / layout.folder_of(run.key)).mkdir(parents=True)
        weights.rename(root / layout.moments_of(run.key))
        snapshot = snapshot.with_item(run)

    for number, sweep in enumerate(index.sweeps, 1):
        recipes = tuple(Recipe().but(texts) for texts in sweep.recipes)
        cells = [Cell(Recipe().but(texts), result, history) for texts, result, history in sweep.cells]
        done: dict[int, Cell] = {}
        for cell in cells:  # A recipe may be in a sweep more than once.
            done[next(at for at, recipe in enumerate(recipes) if recipe == cell.recipe and at not in done)] = cell
        varied = tuple(setting_named(name).name for name in sweep.varied)
        state = State.FINISHED if len(done) == len(recipes) else State.CANCELLED
        snapshot = snapshot.with_item(SweepItem(number, recipes, varied, state, done))

    drawings = tuple(map(drawing_from, index.taught))
    for number, drawing in enumerate(drawings, 1):
        snapshot = snapshot.with_item(DrawingItem(number, drawing))
    for place, (_, name, base_name) in enumerate(index.networks):
        teaching = None
        if base_name:
            base = model_in(f"networks/{place}-untaught.npz")
            teaching = Teaching(base, base_name, None, tuple(each for each in drawings if each.label in base.classes))
        network = NetworkItem(place + 1, name, model_in(f"networks/{place}.npz"), teaching)
        snapshot = snapshot.with_item(network)
        if teaching:
            snapshot = snapshot.showing(MAIN, network.key)
    return snapshot
