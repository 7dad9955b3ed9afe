"""A run that goes on in the background while someone watches. Nothing here knows of a page."""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from nncore import limits
from nncore.data.dataset import Dataset
from nncore.engine.network import Network
from nncore.engine.training import Stop, Training
from nncore.experiments.model import Model
from nncore.experiments.recipe import Change, Recipe
from nncore.experiments.run import Run

PACES = {"Slow": 60.0, "Normal": 14.0, "Flat out": 0.0}  # The least that a run lasts, in seconds.
FRAME = 0.09  # Seconds between points of the curves.
SLICE = 0.01  # Seconds of work before a run lets others have their turn.

_log = logging.getLogger(__name__)
_training: set["LiveRun"] = set()
_working: set["LiveRun"] = set()  # Those that want the processor now, rather than waiting for their pace.


def frame_interval() -> float:
    """When many train at once, each is measured and drawn less often."""
    return FRAME * max(len(_training) / 3, 1)


class LiveRun(Run):
    """Trains on its own thread. Pace, pauses and turns only insert waits, so they never change the result."""

    def __init__(self, recipe: Recipe, dataset: Dataset, file: Path, start: Model | None = None) -> None:
        super().__init__(recipe, dataset, start)
        self.number, self.name = 0, ""
        self.pace, self.paused = "Normal", False
        self.file = file  # The weights at past moments are on disk, so that memory stays flat.
        self.moments: list[int] = []  # The index in `history` of each.
        self.most_moments = int(np.clip(8 * limits.MEGABYTE // self.network.parameters.nbytes, 3, 60))
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None
        self._requests: list[tuple[str, float]] = []
        self._stopping, self._single_steps = False, 0
        self._next_step, self._share, self._spent = 0, 0.0, 0.0
        self._since = self._due = self._measured = time.perf_counter()

    @property
    def state(self) -> str:
        return self.outcome or ("paused" if self.paused else "running")

    @property
    def size(self) -> int:
        """In bytes, with the moments that are still to come."""
        return self.network.parameters.nbytes * (1 + (len(self.moments) if self.outcome else self.most_moments))

    def launch(self, watched: Callable[[], bool]) -> None:
        self._watched = watched
        self._thread = threading.Thread(target=self._work, name="training", daemon=True)
        self._thread.start()

    def set_paused(self, paused: bool) -> None:
        self.paused, self._single_steps = paused, 0
        self._wake.set()

    def step(self) -> None:
        self.paused = True
        self._single_steps += 1
        self._wake.set()

    def adjust(self, setting: str, value: float) -> None:
        self._requests.append((setting, value))
        self._wake.set()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()

    def join(self, seconds: float) -> None:
        if self._thread:
            self._thread.join(seconds)

    def model_at(self, moment: int) -> Model:
        now = self.network.parameters
        then = np.fromfile(self.file, now.dtype, len(now), offset=moment * now.nbytes)
        return replace(self.model, network=Network(self.network.architecture, then))

    def _work(self) -> None:
        try:
            self.train(self._after_step, self._after_point, self._within_step)
            if self.kept is self.history[-1] and self.moments[-1:] != [len(self.history) - 1]:
                self._keep_moment()
        except Exception:
            _log.exception("A run failed")
            self.outcome = "failed"
        finally:
            _training.discard(self)
            _working.discard(self)

    def _after_point(self, _: Run) -> None:
        self._measured = time.perf_counter()
        done = math.sqrt(self.history[-1].epoch / self.recipe.epochs)
        if done * (self.most_moments - 1) >= len(self.moments):
            self._keep_moment()

    def _keep_moment(self) -> None:
        if self.file.parent.exists():  # It is gone once the visitor is.
            with self.file.open("ab") as file:
                self.network.parameters.tofile(file)
            self.moments.append(len(self.history) - 1)

    def _within_step(self, training: Training) -> None:
        if self._stopping:
            raise Stop("stopped")
        if (now := time.perf_counter()) > self._since + 10 * SLICE:
            self._give_way(now)
            self._since = time.perf_counter()
            training.idle += self._since - now

    def _give_way(self, now: float) -> None:
        """Resting n - 1 times as long as it worked gives each of n runs an equal share of one core,
        whatever the size of their networks, and leaves the other core to the page."""
        self._rest((now - self._since) * len(_working - {self}))

    def _after_step(self, training: Training) -> None:
        """Called after every step, so it leaves at once unless a frame or a turn is over."""
        now = time.perf_counter()
        frame_over = training.step >= self._next_step
        if not frame_over and now < self._since + SLICE:
            return
        # Most learning happens early, so the first steps get the most time: half of it goes to a quarter of them.
        duration, share = PACES[self.pace], math.sqrt(training.step / training.steps)
        self._due = max(self._due, now - 0.3) + (share - self._share) * duration
        self._share = share
        interval = max(frame_interval(), len(self.history) / 6000)
        if frame_over or now > self._measured + max(interval, 4 * self._spent):
            training.measure()
            self._spent = time.perf_counter() - now

        waiting_from = time.perf_counter()
        self._give_way(waiting_from)
        if frame_over and duration:
            _working.discard(self)
            self._rest(self._due - time.perf_counter())
        self._obey(training)
        _training.add(self)
        _working.add(self)
        self._since = time.perf_counter()
        training.idle += self._since - waiting_from

        if self.paused:
            self._next_step = training.step + 1
        elif not duration:
            self._next_step = training.steps
        elif frame_over or self._next_step == training.steps:
            self._next_step = math.ceil(training.steps * (share + interval / duration) ** 2)

    def _rest(self, seconds: float) -> None:
        if seconds > 0 and not self.paused:
            self._wake.wait(seconds)

    def _obey(self, training: Training) -> None:
        while True:
            self._wake.clear()
            while self._requests:
                self.change(Change(training.step, *self._requests.pop(0)))
            if self._stopping:
                training.measure()
                raise Stop("stopped")
            if self._single_steps:
                self._single_steps -= 1
                return
            if not self.paused and self._watched():
                return
            training.measure()
            _training.discard(self)
            _working.discard(self)
            self._wake.wait(None if self.paused else 0.5)
            self._due = time.perf_counter()
