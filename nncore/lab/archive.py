"""A whole workspace as one zip, and back. See docs/files.md."""

import io
import itertools
import shutil
import zipfile
from collections.abc import Container
from dataclasses import replace
from typing import Any

import msgspec

from nncore import limits
from nncore.data import store
from nncore.data.bundled import BUNDLED
from nncore.errors import InputError
from nncore.files import check_version, open_zip, reading
from nncore.ink.drawing import as_strokes
from nncore.lab.live import LiveRun
from nncore.lab.live_sweep import LiveSweep
from nncore.lab.workspace import TAUGHT, NamedModel, Workspace
from nncore.models.formats import model_from_bytes
from nncore.models.formats.npz import to_npz
from nncore.models.model import Model
from nncore.models.teaching import Taught
from nncore.recipes.recipe import Recipe, setting_named
from nncore.training.progress import Point
from nncore.training.run import Summary
from nncore.training.states import State
from nncore.training.sweep import Cell

VERSION = 1
Texts = dict[str, str]


class _Run(msgspec.Struct):
    name: str
    outcome: State
    continued: bool
    kept_step: int
    history: list[Point]
    moments: list[int]


class _Sweep(msgspec.Struct):
    varied: list[str]
    recipes: list[Texts]
    cells: list[tuple[Texts, Summary, list[Point]]]


class _Index(msgspec.Struct):
    version: int
    recipe: Texts
    datasets: list[str]
    runs: list[_Run]
    sweeps: list[_Sweep]
    networks: list[tuple[str, str, str | None]]  # Key, name, and the name of the network that it was taught from.
    taught: list[tuple[list[Any], str]]


def pack(workspace: Workspace) -> bytes:
    index = _Index(VERSION, workspace.recipe.texts(), list(workspace.datasets), [], [], [], [])
    buffer = io.BytesIO()
    with workspace.lock, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, (_, folder) in enumerate(workspace.datasets.values()):
            for file in store.FILES:
                archive.write(folder / file, f"data/{number}/{file}")
        for number, run in enumerate(run for run in workspace.runs if run.moments):
            moments = list(run.moments.indices)  # A run may be adding to these.
            archive.writestr(f"runs/{number}.npz", to_npz(run.model))
            archive.writestr(
                f"runs/{number}.moments", run.moments.file.read_bytes()[: len(moments) * run.network.parameters.nbytes]
            )
            index.runs.append(
                _Run(run.name, run.outcome or State.STOPPED, run.continued, run.kept_step, list(run.history), moments)
            )
        for number, (key, named) in enumerate(workspace.networks.items()):
            archive.writestr(f"networks/{number}.npz", to_npz(named.model))
            if named.untaught:
                archive.writestr(f"networks/{number}-untaught.npz", to_npz(named.untaught.model))
            index.networks.append((key, named.name, named.untaught.name if named.untaught else None))
        for sweep in workspace.sweeps:
            cells = [(cell.recipe.texts(), cell.result, cell.history) for cell in sweep.cells]
            index.sweeps.append(_Sweep(sweep.varied, [recipe.texts() for recipe in sweep.recipes], cells))
        index.taught = [([stroke.tolist() for stroke in strokes], label) for strokes, label in workspace.taught]
        archive.writestr("workspace.json", msgspec.json.encode(index))
    return buffer.getvalue()


def unused(name: str, taken: Container[str]) -> str:
    return next(each for n in itertools.count(1) if (each := name if n == 1 else f"{name} ({n})") not in taken)


def restore(workspace: Workspace, data: bytes, name: str) -> None:
    """Adds to what is there. Everything is read first, so a bad file changes nothing."""
    found = Workspace(workspace.new_path())
    with workspace.lock, reading(name, "a workspace"):
        try:
            _unpack(open_zip(data), found, workspace)
            limits.RUNS.check(len(workspace.runs) + len(found.runs))
            limits.SWEEPS.check(len(workspace.sweeps) + len(found.sweeps))
            limits.TAUGHT.check(len(workspace.taught) + len(found.taught))
            workspace.make_room(found.size)
        except Exception:
            shutil.rmtree(found.folder, ignore_errors=True)
            raise
        for run in found.runs:
            run.number = next(workspace.numbers)
        workspace.recipe = found.recipe
        workspace.datasets |= found.datasets
        workspace.runs += found.runs
        workspace.sweeps += found.sweeps
        workspace.taught += found.taught
        for key, named in found.networks.items():
            workspace.networks[unused(key, workspace.networks)] = named
        if TAUGHT in found.networks:
            workspace.show(found.networks[TAUGHT])


def _unpack(archive: zipfile.ZipFile, found: Workspace, present: Workspace) -> None:
    check_version(archive.read("workspace.json"), VERSION)
    index = msgspec.json.decode(archive.read("workspace.json"), type=_Index)
    renamed: Texts = {}
    for number, old in enumerate(index.datasets):
        name = renamed[old] = unused(old, {*present.datasets, *found.datasets, *BUNDLED})
        (folder := found.new_path()).mkdir()
        for file in store.FILES:
            (folder / file).write_bytes(archive.read(f"data/{number}/{file}"))
        found.datasets[name] = store.open_dataset(folder, name), folder

    def recipe_of(texts: Texts) -> Recipe:
        return Recipe().but(texts).but(data=renamed.get(texts["data"], texts["data"]))

    def model_in(member: str) -> Model:
        model = model_from_bytes(archive.read(member), member)
        return replace(model, recipe=recipe_of(model.recipe.texts()))

    found.recipe = recipe_of(index.recipe)
    for number, saved in enumerate(index.runs):
        model, weights = model_in(f"runs/{number}.npz"), archive.read(f"runs/{number}.moments")
        run = LiveRun(model.recipe, found.dataset(model.recipe.data), found.new_path(), model)
        if len(weights) != len(saved.moments) * run.network.parameters.nbytes or max(saved.moments) >= len(
            saved.history
        ):
            raise InputError("The history of one of its runs is incomplete.")
        run.moments.file.write_bytes(weights)
        run.name, run.outcome, run.continued = saved.name, saved.outcome, saved.continued
        run.kept_step, run.history, run.moments.indices = saved.kept_step, saved.history, saved.moments
        found.runs.append(run)
    for entry in index.sweeps:
        varied = [setting_named(name).name for name in entry.varied]
        sweep = LiveSweep([recipe_of(texts) for texts in entry.recipes], varied, found.new_path())
        sweep.cells = [Cell(recipe_of(texts), result, history) for texts, result, history in entry.cells]
        sweep.outcome = State.FINISHED if len(sweep.cells) == len(sweep.recipes) else State.CANCELLED
        found.sweeps.append(sweep)
    for number, (key, name, base) in enumerate(index.networks):
        untaught = NamedModel(base, model_in(f"networks/{number}-untaught.npz")) if base else None
        found.networks[key] = NamedModel(name, model_in(f"networks/{number}.npz"), untaught)
    found.taught = [Taught(as_strokes(strokes), label) for strokes, label in index.taught]
