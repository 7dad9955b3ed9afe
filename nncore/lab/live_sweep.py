"""A sweep that goes on in the background while someone watches."""

import logging
import math
import os
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path

from nncore import limits
from nncore.data.dataset import Dataset
from nncore.models.model import architecture_for
from nncore.recipes.recipe import Recipe
from nncore.training.run import check_recipe
from nncore.training.states import State
from nncore.training.sweep import Cell, run_cells
from nncore.training.training import STEP_OVERHEAD

_log = logging.getLogger(__name__)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends its workers.
    if hasattr(os, "nice"):
        os.nice(15)


class LiveSweep:
    """Feeds its runs to worker processes of low priority, but only while it is watched."""

    def __init__(self, recipes: list[Recipe], varied: list[str], go_ahead: Path) -> None:
        self.recipes, self.varied, self._go_ahead = recipes, varied, go_ahead
        self.cells: list[Cell] = []
        self._thread: threading.Thread | None = None
        self.outcome: State | None = None

    def launch(self, find: Callable[[str], Dataset], watched: Callable[[], bool]) -> None:
        for recipe in self.recipes:
            dataset = find(recipe.data)
            check_recipe(recipe, dataset)
            weights = architecture_for(recipe, dataset.transform, dataset.classes).count
            size = min(recipe.train_size or math.inf, len(dataset.train))
            overhead = STEP_OVERHEAD / (recipe.batch_size or size)
            limits.SWEEP_WORK.check((weights + overhead) * size * recipe.epochs / 1e9)
        self._watched = watched
        self._thread = threading.Thread(target=self._work, args=(find,), name="sweep", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        if not self.outcome:
            self.outcome = State.CANCELLED
            self._go_ahead.unlink(missing_ok=True)

    def join(self, seconds: float) -> None:
        if self._thread:
            self._thread.join(seconds)

    def rest_if_unwatched(self) -> None:
        if not self.outcome and not self._watched():
            self._go_ahead.unlink(missing_ok=True)

    def _work(self, find: Callable[[str], Dataset]) -> None:
        from joblib import cpu_count, parallel_config

        try:
            while not self.outcome and len(self.cells) < len(self.recipes):
                if not self._watched():
                    time.sleep(0.5)
                    continue
                self._go_ahead.touch()
                if self.outcome:  # Cancelled just now.
                    return
                done = {cell.recipe for cell in self.cells}
                left = [recipe for recipe in self.recipes if recipe not in done]
                with parallel_config(
                    "loky", inner_max_num_threads=1, initializer=_start_worker, idle_worker_timeout=30
                ):
                    # With one job, joblib would train in the server's own process.
                    for cell in run_cells(left, find, self._go_ahead, max(cpu_count(), 2)):
                        self.cells.append(cell)
            self.outcome = self.outcome or State.FINISHED
        except Exception:
            if not self.outcome:
                _log.exception("A sweep failed")
                self.outcome = State.FAILED
