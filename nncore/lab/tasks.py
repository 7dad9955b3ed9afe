"""What workers do: train a run while someone watches, train one run of a sweep, or call a function."""

import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, ParamSpec, TypeVar, cast

import numpy as np

from nncore.data.bundled import bundled
from nncore.data.dataset import Dataset
from nncore.data.store import open_dataset
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.gradients.check import error_by_epsilon
from nncore.gradients.report import GradientReport
from nncore.lab.worker import Turn
from nncore.models.checking import check_gradient, problem_for
from nncore.models.model import Model, architecture_for
from nncore.recipes.recipe import Recipe
from nncore.training.progress import Point, Progress
from nncore.training.run import Run
from nncore.training.states import State
from nncore.training.sweep import Cell
from nncore.training.training import Checkpoint, Training, Watcher

P = ParamSpec("P")
T = TypeVar("T")

MEASURING_SHARE = 0.2  # The most of a run's time that goes to measuring it for the curves.


class DataSource(NamedTuple):
    """Where any process can find a data set: it is bundled, or in that folder."""

    name: str
    folder: Path | None = None
    digest: str = ""

    def open(self) -> Dataset:
        return _open_stored(self.folder, self.name, self.digest) if self.folder else bundled(self.name)


_data_caches: list[Callable[[], None]] = []  # What clears each of them.


def data_cache(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """An `lru_cache` for arguments or results that hold a data set, and so keep its files open."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached = lru_cache(size)(function)
        _data_caches.append(cached.cache_clear)
        return cast(Callable[P, T], cached)

    return decorate


@data_cache(4)  # Each holds two files open.
def _open_stored(folder: Path, name: str, digest: str) -> Dataset:
    """The digest is for the cache: a guest whose work has expired starts again in the same folder."""
    return open_dataset(folder, name)


def close_stored_data() -> None:
    for clear in _data_caches:
        clear()


class Command(NamedTuple):
    """What a run is to do in its next turn."""

    recipe: Recipe  # With any changes made since the last.
    last_step: int
    must_measure: bool


class Report(NamedTuple):
    """What a run did in its turn."""

    step: int
    steps: int
    points: list[Point]
    kept: Progress | None  # The network to show, if there is a newer one.
    checkpoint: Checkpoint | None  # At `kept`, unless the run has ended.
    outcome: State | None = None
    recipe: Recipe | None = None  # With an outcome: the one that it followed, without any change that came too late.


class _TakingTurns(Watcher):
    def __init__(self, turn: Turn) -> None:
        self._turn = turn

    def between_steps(self, training: Training) -> None:
        self._turn.give_way()

    within_step = between_steps


class _Steered(Watcher):
    """Follows each turn's Command, and ends the turn with a Report."""

    def __init__(self, turn: Turn, points: list[Point]) -> None:
        self._turn, self._points = turn, points
        self._next_measure = 0.0  # In the run's own seconds.
        self._has_begun = False

    def between_steps(self, training: Training) -> None:
        command: Command = self._turn.message
        # Setting up can take a whole turn. The curve must move all the same, so the first turn always takes steps.
        out_of_time, self._has_begun = self._has_begun and self._turn.is_over, True
        if training.step >= command.last_step or out_of_time:
            wanted = command.must_measure or training.seconds >= self._next_measure
            self._hand_back(training, self._measure(training) if wanted else None)
        training.recipe, training.next_look = self._turn.message.recipe, self._turn.message.last_step

    def within_step(self, training: Training) -> None:
        if self._turn.is_over:
            self._hand_back(training, None)

    def _measure(self, training: Training) -> Progress | None:
        began = time.thread_time()  # Not the clock's time, which also runs while the server has the core.
        progress = training.measure()
        spent = time.thread_time() - began
        # A paced run has time to spare, unless measuring takes most of a frame.
        self._next_measure = training.seconds + (spent / MEASURING_SHARE if spent > 0.02 else 0)
        return progress if progress.is_finite else None

    def _hand_back(self, training: Training, kept: Progress | None) -> None:
        # Points wait for a checkpoint. Otherwise a run that went back to its last one would have them twice.
        points = self._points.copy() if kept else []
        del self._points[: len(points)]
        self._turn.hand_back(Report(training.step, training.steps, points, kept, kept and training.checkpoint()))


def train_run(data: DataSource, parameters: Array, checkpoint: Checkpoint | None, turn: Turn) -> Report:
    """From those flat parameters or, if there is one, from the checkpoint."""
    recipe, dataset = turn.message.recipe, data.open()
    network = Network(architecture_for(recipe, dataset.transform, dataset.classes), parameters)
    points: list[Point] = []
    training = Training(recipe, dataset, network, lambda progress: points.append(progress.point))
    outcome, kept = training.run(_Steered(turn, points), checkpoint)
    return Report(training.step, training.steps, points, kept, None, outcome, training.recipe)


def train_cell(recipe: Recipe, data: DataSource, turn: Turn) -> Cell:
    run = Run(recipe, data.open()).train(_TakingTurns(turn))
    return Cell(recipe, run.summary(test=True, on_chunk=turn.give_way), run.history)


def warm_up(turn: Turn) -> None:
    """Spares the first visitor who trains the wait for the default data."""
    bundled(Recipe().data)


def check_model(model: Model, data: DataSource | None, bug: str, l2: float | None, turn: Turn) -> GradientReport:
    """As `check_gradient`, but taking turns."""
    return check_gradient(model, bug, l2, data.open() if data else None, on_unit=turn.give_way)


def errors_by_epsilon(model: Model, data: DataSource | None, epsilons: Array, turn: Turn) -> dict[str, list[float]]:
    """How the check's error depends on the size of its nudge, in float64 and in float32."""
    problem, errors = problem_for(model, data.open() if data else None, 0), {}
    for dtype in (np.float64, np.float32):
        turn.give_way()
        errors[dtype.__name__] = error_by_epsilon(problem, epsilons, dtype)
    return errors
