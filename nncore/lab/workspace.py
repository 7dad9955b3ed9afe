"""All that one visitor has made. It outlives page loads, and is known only by a secret in a cookie."""

import itertools
import secrets
import shutil
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nncore import limits
from nncore.data.bundled import BUNDLED, bundled
from nncore.data.dataset import Dataset
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.lab.live import LiveRun
from nncore.lab.live_sweep import LiveSweep
from nncore.lab.uploads import Upload
from nncore.models.formats import READY_MADE, ready_made
from nncore.models.model import Model
from nncore.models.teaching import Taught, teach
from nncore.recipes.recipe import ADJUSTABLE, Recipe

WATCHED_FOR = 40  # Seconds after the last sign of a visible page.
TAUGHT = "Taught"


@dataclass(frozen=True)
class NamedModel:
    name: str
    model: Model
    untaught: "NamedModel | None" = None


@dataclass
class Station:
    """A place on a page that shows a network: a ready-made one if chosen, else `own`, else its run's."""

    run: LiveRun | None = None
    own: NamedModel | None = None
    ready: str | None = None

    @property
    def shown(self) -> NamedModel | None:
        if self.ready:
            return NamedModel(self.ready.title(), ready_made(self.ready))
        return self.own or (NamedModel(f"Run {self.run.number}", self.run.model) if self.run else None)

    @property
    def under_way(self) -> LiveRun | None:
        return self.run if self.run and not self.run.outcome else None

    @property
    def state(self) -> str:
        """Changes whenever the buttons around the bench should."""
        shown = self.shown
        return f"{self.run and self.run.state} {shown and shown.name}"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.recipe, self.pace = Recipe(), "Normal"
        self.runs: list[LiveRun] = []
        self.sweeps: list[LiveSweep] = []
        self.networks: dict[str, NamedModel] = {}  # Uploaded, or taught.
        self.datasets: dict[str, tuple[Dataset, Path]] = {}
        self.taught: list[Taught] = []
        self.upload: Upload | None = None  # The file being looked at, not yet accepted.
        self.main = Station(ready="classic")
        self.benches = {"main": self.main}
        self.seen = self.looked = time.monotonic()
        self.numbers = itertools.count(1)
        self.lock = threading.RLock()  # A visitor may have two tabs.

    @property
    def on_the_pad(self) -> NamedModel:
        """The main page is never without a network."""
        return self.main.shown or NamedModel("Classic", ready_made("classic"))

    def watched(self) -> bool:
        return time.monotonic() < self.looked + WATCHED_FOR

    def bench(self, name: str) -> Station:
        return self.benches.setdefault(name, Station())

    def new_path(self) -> Path:
        self.folder.mkdir(exist_ok=True)
        return self.folder / secrets.token_hex(8)

    def dataset(self, name: str) -> Dataset:
        """Never a path: a name may come from a link."""
        if name in BUNDLED:
            return bundled(name)
        if name not in self.datasets:
            raise InputError(f"The data {name[:60]!r} is not here. Upload it on the Files page, or choose other data.")
        return self.datasets[name][0]

    def dataset_for(self, model: Model) -> Dataset | None:
        own = (data for data, _ in self.datasets.values() if model.suits(data))
        return model.bundled_data() or next(own, None)

    @property
    def size(self) -> int:
        return (
            sum(run.size for run in self.runs)
            + sum(named.model.network.parameters.nbytes for named in self.networks.values())
            + sum(data.train.values.nbytes + data.train.targets.nbytes for data, _ in self.datasets.values())
        )

    def make_room(self, size: int) -> None:
        """Keeps a workspace small enough to be downloaded and restored."""
        limits.WORKSPACE.check((self.size + size) / limits.MEGABYTE)

    def train(
        self, recipe: Recipe, bench: str = "main", *, paused: bool = False, start: Model | None = None, pace: str = ""
    ) -> LiveRun:
        """Starts a run in place of the bench's last one, which is kept as far as it got."""
        with self.lock:
            limits.RUNS.check(len(self.runs) + 1)
            run = LiveRun(recipe, self.dataset(recipe.data), self.new_path(), start)
            self.make_room(run.size)
            place = self.bench(bench)
            if old := place.run:
                old.stop()
                if len(old.history) < 2:
                    self.delete(old)
            run.number, run.control.paused, run.control.pace = next(self.numbers), paused, pace or self.pace
            self.runs.append(run)
            place.run, place.own, place.ready = run, None, None
            run.launch(self.watched)
            return run

    def delete(self, run: LiveRun) -> None:
        with self.lock:
            run.stop()
            run.join(1)
            self.runs = [other for other in self.runs if other is not run]
            for bench in self.benches.values():
                bench.run = None if bench.run is run else bench.run
            if self.main.shown is None:
                self.main.ready = "classic"
            run.moments.file.unlink(missing_ok=True)

    def delete_dataset(self, name: str) -> None:
        with self.lock:
            for run in [run for run in self.runs if run.recipe.data == name]:
                self.delete(run)
            for sweep in self.sweeps:
                if any(recipe.data == name for recipe in sweep.recipes):
                    sweep.stop()
            if self.recipe.data == name:
                self.recipe = Recipe()
            if name in self.datasets:
                shutil.rmtree(self.datasets.pop(name)[1], ignore_errors=True)

    def change_setting(self, name: str, value: object) -> None:
        """Sets it for the next run and, where that is possible, for the one under way."""
        self.recipe = self.recipe.but({name: value})
        if name in ADJUSTABLE and (run := self.main.under_way):
            run.control.adjust(name, self.recipe[name])

    def sweep(self, recipes: list[Recipe], varied: list[str]) -> LiveSweep:
        with self.lock:
            limits.SWEEPS.check(len(self.sweeps) + 1)
            sweep = LiveSweep(recipes, varied, self.new_path())
            if any(not other.outcome for other in self.sweeps):
                raise InputError("A sweep of yours is still running; wait for it, or cancel it on the Sweep page.")
            sweep.launch(self.dataset, self.watched)
            self.sweeps.append(sweep)
            return sweep

    def show(self, named: NamedModel | None) -> None:
        """Puts a network on the main pad; None means that of the main run, as it goes."""
        self.main.own, self.main.ready = named, None

    def teach(self, strokes: Sequence[Array], label: str) -> None:
        with self.lock:
            limits.TAUGHT.check(len(self.taught) + 1)
            shown = self.on_the_pad
            self._reteach(shown.untaught or shown, [*self.taught, Taught(strokes, label)])
            if run := self.main.under_way:  # The pad now shows a copy, and Resume brings the run back to it.
                run.control.set_paused(True)

    def unteach(self) -> None:
        with self.lock:
            named = self.networks.pop(TAUGHT, None)
            self.taught = self.taught[:-1]
            if named and named.untaught:
                self.show(named.untaught)
                self.main.ready = next((n for n in READY_MADE if ready_made(n) is named.untaught.model), None)
                self.main.own = None if self.main.ready else self.main.own
                if self.taught:
                    self._reteach(named.untaught, self.taught)

    def _reteach(self, base: NamedModel, taught: list[Taught]) -> None:
        """Always from the untaught network, so that the cost does not add up and undoing is exact."""
        model = teach(
            base.model,
            [each for each in taught if each.label in base.model.classes] or taught,
            self.dataset_for(base.model),
        )
        self.taught, self.networks[TAUGHT] = taught, NamedModel(f"{base.name}, taught", model, base)
        self.show(self.networks[TAUGHT])

    def close(self) -> None:
        works: list[LiveRun | LiveSweep] = [*self.runs, *self.sweeps]
        for work in works:
            work.stop()
        for work in works:
            work.join(0.4)
        shutil.rmtree(self.folder, ignore_errors=True)
