"""A run that goes on in the background while someone watches."""

import logging
import math
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from nncore.data.dataset import Dataset
from nncore.engine.network import Network
from nncore.lab.moments import Moments
from nncore.lab.remote import RemoteControl
from nncore.models.model import Model
from nncore.recipes.recipe import Recipe
from nncore.training.run import Run
from nncore.training.states import State

_log = logging.getLogger(__name__)


class LiveRun(Run):
    """Trains on its own thread, steered through `control`, and keeps its past weights in `moments`."""

    def __init__(self, recipe: Recipe, dataset: Dataset, file: Path, start: Model | None = None) -> None:
        super().__init__(recipe, dataset, start)
        self.number, self.name = 0, ""
        self.control = RemoteControl(self._set_recipe)
        self.moments = Moments(file, self.network.parameters)
        self._thread: threading.Thread | None = None

    @property
    def state(self) -> State:
        return self.outcome or (State.PAUSED if self.control.paused else State.RUNNING)

    @property
    def size(self) -> int:
        """In bytes, with the moments that are still to come."""
        return self.network.parameters.nbytes * (1 + (len(self.moments) if self.outcome else self.moments.most))

    def launch(self, watched: Callable[[], bool]) -> None:
        self.control.watched = watched
        self._thread = threading.Thread(target=self._work, name="training", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self.control.stop()

    def join(self, seconds: float) -> None:
        if self._thread:
            self._thread.join(seconds)

    def model_at(self, moment: int) -> Model:
        return replace(self.model, network=Network(self.network.architecture, self.moments[moment]))

    def _set_recipe(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def _work(self) -> None:
        try:
            self.train(self.control, self._after_point)
            last = len(self.history) - 1
            if self.kept is self.history[last] and last not in self.moments.indices:
                self.moments.add(last, self.network.parameters)
        except Exception:
            _log.exception("A run failed")
            self.outcome = State.FAILED
        finally:
            self.control.leave()

    def _after_point(self, _: Run) -> None:
        if self.moments.is_due(math.sqrt(self.history[-1].epoch / self.recipe.epochs)):
            self.moments.add(len(self.history) - 1, self.network.parameters)
