"""All that one visitor has made, and all that they can do to it.

A page asks for a change by an item's number. The workspace checks it, makes it and saves it, and every
open page then draws from the new `snapshot`.
"""

import shutil
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

from nncore.data import store
from nncore.data.dataset import Dataset
from nncore.data.readers.contents import Hints
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.errors import AmbiguousLabel, InputError
from nncore.lab import archive, layout, taught, uploads
from nncore.lab.items import DataItem, Key, Kind, NetworkItem, RunItem, SweepItem
from nncore.lab.keeper import Keeper
from nncore.lab.merge import merge, unused
from nncore.lab.moments import read_moment
from nncore.lab.pacing import Pace
from nncore.lab.room import check_sweep_work, with_room
from nncore.lab.runner import Runner
from nncore.lab.scheduler import Scheduler
from nncore.lab.snapshot import MAIN, Snapshot
from nncore.lab.tasks import DataSource
from nncore.lab.uploads import Upload, isolated
from nncore.lab.worker import Turn
from nncore.models.model import Model
from nncore.models.teaching import Taught
from nncore.recipes.recipe import ADJUSTABLE, Change, Recipe
from nncore.training.run import Run
from nncore.training.states import State
from nncore.training.sweep import check_sweep

LONGEST_NAME = 80  # Of a run, a network or a data set.


class Workspace:
    def __init__(
        self,
        folder: Path,
        scheduler: Scheduler,
        may_work: Callable[[], bool] = lambda: True,
        check_budget: Callable[[int], None] = lambda size: None,
    ) -> None:
        """Training rests while `may_work` is false. `check_budget` may refuse to let it grow to so many bytes."""
        self.keeper = Keeper(folder, scheduler.lock)
        self._runner, self._check_budget = Runner(self.keeper, scheduler, may_work), check_budget
        self._lock = scheduler.lock
        self._slow_work = threading.Lock()  # Teaching and reading files, one at a time for each visitor.

    @property
    def snapshot(self) -> Snapshot:
        return self.keeper.snapshot

    def close(self) -> None:
        with self._lock:
            self._runner.end_all()
        self.keeper.close()

    # Looking things up.

    def dataset(self, name: str) -> Dataset:
        return self._runner.data_source(name).open()

    def data_for(self, model: Model) -> DataSource | None:
        """Data of the kind that the model reads: that which it was trained on, if it is here."""
        own, bundled = self.snapshot.datasets, model.bundled_data()
        names = [model.recipe.data] if model.recipe.data in own else []
        names += [bundled.name] if bundled else list(own)
        sources = (self._runner.data_source(name) for name in names)
        return next((source for source in sources if model.suits(source.open())), None)

    def model_at(self, run: RunItem, moment: int) -> Model:
        """The run's network at one of its past moments."""
        now = run.model.network
        then = read_moment(self.keeper.store.folder / layout.moments_of(run.key), moment, now.parameters)
        return replace(run.model, network=Network(now.architecture, then))

    def call(self, task: Callable[[Turn], Any]) -> Future[Any]:
        """Has a worker do it, within this visitor's share of the cores. Cancelling the result ends the work."""
        return self._runner.call(task)

    # Settings and choices.

    def change_setting(self, name: str, value: object) -> None:
        """Sets it for the next run and, if it can change mid-run, for the Draw page's run that is under way."""
        with self.keeper.change() as draft:
            settings, run = draft.snapshot.settings.but({name: value}), draft.snapshot.steered(MAIN)
            draft.snapshot = replace(draft.snapshot, settings=settings).choosing("loaded", None)
            if name in ADJUSTABLE and run and not run.state.has_ended and draft.snapshot.has_data(run.recipe.data):
                change = Change(self._runner.run_job(run).step_for_change(), name, settings[name])
                draft.snapshot = draft.snapshot.with_item(run.with_change(change))

    def load_settings(self, recipe: Recipe, note: str | None = None) -> None:
        """Replaces them all, as a preset or a link does, and `note` says so on the page.

        The Draw page's run stops, so that the settings beside a moving curve are always those behind it.
        """
        with self.keeper.change() as draft:
            snapshot = draft.snapshot if recipe == draft.snapshot.settings else self._stopped(draft.snapshot, MAIN)
            draft.snapshot = replace(snapshot, settings=recipe).choosing("loaded", note)

    def set_pace(self, pace: Pace) -> None:
        with self.keeper.change() as draft:
            draft.snapshot = replace(draft.snapshot, pace=pace)

    def choose(self, name: str, value: Any) -> None:
        """Remembers what one of the pages' controls is set to. The value must be plain JSON."""
        with self.keeper.change() as draft:
            draft.snapshot = draft.snapshot.choosing(name, value)

    def show(self, key: Key, station: str = MAIN) -> None:
        with self.keeper.change() as draft:
            if draft.snapshot.network(key) is None:
                raise InputError("That network has been deleted.")
            draft.snapshot = draft.snapshot.showing(station, key)

    # Runs.

    def train(self, recipe: Recipe, station: str = MAIN, start: Model | None = None, paused: bool = False) -> int:
        """Starts a run in place of the station's last one, and returns its number.

        On the Draw page, the recipe becomes the settings. If the run is refused, nothing changes.
        """
        model = Run(recipe, self.dataset(recipe.data), start).model
        with self.keeper.change() as draft:
            state = State.PAUSED if paused else State.RUNNING
            run = RunItem(draft.snapshot.next_number(Kind.RUN), model, state, continued=start is not None)
            snapshot = self._stopped(self._with_room(draft.snapshot.with_item(run)), station)
            snapshot = snapshot.showing(station, run.key).choosing("inspected", run.number)
            draft.snapshot = (
                replace(snapshot, settings=recipe).choosing("loaded", None) if station == MAIN else snapshot
            )
            self._runner.run_job(run)
        return run.number

    def pause(self, number: int) -> None:
        with self.keeper.change() as draft:
            draft.snapshot = draft.snapshot.pausing(number)

    def resume(self, number: int, station: str = MAIN, one_step: bool = False) -> None:
        """Shows the run and lets it go on from where it got to: to its end, or for one update of the weights."""
        with self.keeper.change() as draft:
            snapshot, run = draft.snapshot, draft.snapshot.find(RunItem, number)
            if not run.can_go_on:
                raise InputError(f"{run.title} has ended, so it has no more steps to take.")
            job = self._runner.run_job(run)
            if one_step:
                job.add_step()
            if snapshot.station(station).run != number:
                snapshot = self._stopped(snapshot, station)
            if station == MAIN and (run.state.has_ended or snapshot.station(MAIN).run != number):
                snapshot = replace(snapshot, settings=run.recipe.after_changes()).choosing("loaded", None)
            run = replace(run, state=State.PAUSED if one_step else State.RUNNING)
            draft.snapshot = snapshot.with_item(run).showing(station, run.key)

    def rename_run(self, number: int, name: str) -> None:
        with self.keeper.change() as draft:
            run = draft.snapshot.find(RunItem, number)
            draft.snapshot = draft.snapshot.with_item(replace(run, name=name.strip()[:LONGEST_NAME]))

    def _stopped(self, snapshot: Snapshot, station: str) -> Snapshot:
        """With the station's run stopped. It is kept as far as it got, and can go on later."""
        run = snapshot.steered(station)
        if run is None or run.state.has_ended:
            return snapshot
        self._runner.end(run.key)
        return snapshot.with_item(replace(run, state=State.STOPPED))

    # Sweeps.

    def sweep(self, recipes: Sequence[Recipe], varied: Sequence[str]) -> int:
        """Starts a sweep, and returns its number."""
        datasets = {name: self.dataset(name) for name in {recipe.data for recipe in recipes}}
        check_sweep(recipes, datasets)
        for recipe in recipes:
            check_sweep_work(recipe, datasets[recipe.data])
        with self.keeper.change() as draft:
            sweep = SweepItem(draft.snapshot.next_number(Kind.SWEEP), tuple(recipes), tuple(varied), State.RUNNING)
            draft.snapshot = self._with_sweep_running(draft.snapshot, sweep).choosing("sweep", sweep.number)
        return sweep.number

    def cancel_sweep(self, number: int) -> None:
        """Its finished runs are kept, and it can go on later."""
        with self.keeper.change() as draft:
            sweep = draft.snapshot.find(SweepItem, number)
            if not sweep.state.has_ended:
                self._runner.end(sweep.key)
                draft.snapshot = draft.snapshot.with_item(replace(sweep, state=State.CANCELLED))

    def resume_sweep(self, number: int) -> None:
        with self.keeper.change() as draft:
            sweep = draft.snapshot.find(SweepItem, number)
            if sweep.state not in (State.RUNNING, State.FINISHED):
                draft.snapshot = self._with_sweep_running(draft.snapshot, replace(sweep, state=State.RUNNING))

    def _with_sweep_running(self, snapshot: Snapshot, sweep: SweepItem) -> Snapshot:
        for other in snapshot.sweeps.values():
            if other.state == State.RUNNING:
                raise InputError(f"{other.title} is still running; wait for it, or cancel it on the Sweep page.")
        snapshot = self._with_room(snapshot.with_item(sweep))
        self._runner.start_sweep(sweep)
        return snapshot

    # Deleting.

    def delete(self, key: Key) -> None:
        """Deletes that item alone, in a way that `undelete` can undo. Asking twice is the same as asking once."""
        with self.keeper.change() as draft:
            snapshot = draft.snapshot
            if key not in snapshot.items or key in snapshot.deleted:
                return
            for item in snapshot.at_work_on(key):
                self._runner.end(item.key)
                snapshot = snapshot.with_item(replace(item, state=State.PAUSED))
            draft.snapshot = replace(snapshot, deleted={**snapshot.deleted, key: time.time()})

    def undelete(self, key: Key) -> None:
        with self.keeper.change() as draft:
            if key not in draft.snapshot.items:
                raise InputError("That was deleted too long ago to be brought back.")
            deleted = {other: when for other, when in draft.snapshot.deleted.items() if other != key}
            draft.snapshot = self._with_room(replace(draft.snapshot, deleted=deleted))

    def _with_room(self, snapshot: Snapshot) -> Snapshot:
        return with_room(snapshot, self._check_budget)

    # Networks and teaching.

    def add_network(self, file: Path, name: str) -> int:
        """Reads a model file, puts it on the pad, and returns its number."""
        with self._slow_work:
            model = isolated(uploads.read_model, file, name)
        with self.keeper.change() as draft:
            snapshot = draft.snapshot
            name = unused(name[-LONGEST_NAME:], snapshot.network_names())
            network = NetworkItem(snapshot.next_number(Kind.NETWORK), name, model)
            draft.snapshot = self._with_room(snapshot.with_item(network)).showing(MAIN, network.key)
        return network.number

    def teach(self, strokes: Sequence[Array], label: str) -> None:
        """Puts a copy of the pad's network that has learnt the drawing on the pad. A run that it is from pauses."""
        with self._slow_work:
            shown = self.snapshot.on_the_pad
            lesson = taught.with_drawing(self.snapshot, shown, Taught(strokes, label), self._dataset_for(shown.model))
            with self.keeper.change() as draft:
                snapshot = draft.snapshot.pausing(shown.run.number) if shown.run else draft.snapshot
                draft.snapshot = self._with_room(lesson(snapshot))

    def forget(self) -> None:
        """Undoes the last teaching of the network on the pad."""
        with self._slow_work:
            shown = self.snapshot.on_the_pad
            lesson = taught.without_last(self.snapshot, shown, self._dataset_for(shown.model))
            with self.keeper.change() as draft:
                draft.snapshot = lesson(draft.snapshot)

    def _dataset_for(self, model: Model) -> Dataset | None:
        source = self.data_for(model)
        return source.open() if source else None

    # Data.

    def examine(self, files: Mapping[str, Path], hints: Hints | None = None) -> None:
        """Makes those files, which are in a scratch folder, the upload that is being looked at.

        Files that cannot be read do not displace an upload that could.
        """
        with self._slow_work:
            upload, before = Upload(next(iter(files))[-LONGEST_NAME:], files, hints or Hints()), self.snapshot.upload
            folder = self.keeper.store.scratch()
            try:
                summary = isolated(uploads.understand, upload, folder)
                upload = replace(upload, summary=summary, dataset=folder if summary["split"] else None)
            except InputError as problem:
                shutil.rmtree(folder, ignore_errors=True)
                if hints is None and not isinstance(problem, AmbiguousLabel):
                    raise
                upload = replace(upload, problem=problem)
            with self.keeper.change() as draft:
                draft.snapshot = replace(draft.snapshot, upload=upload)
            for stale in (before.folders() if before else set()) - upload.folders():
                shutil.rmtree(stale, ignore_errors=True)

    def add_dataset(self, with_drawings: bool = False) -> str:
        """Keeps the upload as a data set, by itself or added to the bundled drawings, and returns its name."""
        with self._slow_work:
            upload, folder = self.snapshot.upload, self.keeper.store.scratch()
            try:
                if upload is None:
                    raise InputError("The file is no longer here; please upload it again.")
                upload.save_as_dataset(folder, with_drawings)
                return self._keep_dataset(folder, f"drawings+{upload.name}" if with_drawings else upload.name)
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    def _keep_dataset(self, folder: Path, name: str) -> str:
        digest, size = layout.measure_data(folder)
        with self.keeper.change() as draft:
            snapshot = draft.snapshot
            for same in snapshot.datasets.values():
                if same.digest == digest and same.name.startswith(name):
                    return same.name
            data = DataItem(snapshot.next_number(Kind.DATA), unused(name, snapshot.data_names()), digest, size)
            draft.snapshot = self._with_room(snapshot.with_item(data))
            for file in store.FILES:
                self.keeper.store.take_in(folder / file, f"{layout.folder_of(data.key)}/{file}")
        return data.name

    # The whole.

    def pack(self) -> Iterator[bytes]:
        """The workspace file, piece by piece."""
        return archive.pack(self.snapshot, self.keeper.store.folder)

    def restore(self, file: Path, name: str) -> str:
        """Adds what a workspace file has that is not here yet, and says what that was. A bad file changes nothing."""
        with self._slow_work:
            root = self.keeper.store.scratch()
            try:
                restored = archive.unpack(file, name, root)
                with self.keeper.change() as draft:
                    merged = merge(draft.snapshot, restored)
                    draft.snapshot = self._with_room(merged.snapshot)
                    for old, new in merged.added.items():
                        sources = layout.large_files(restored.items[old])
                        for source, target in zip(sources, layout.large_files(merged.snapshot.items[new]), strict=True):
                            self.keeper.store.take_in(root / source, target)
                return merged.message
            finally:
                shutil.rmtree(root, ignore_errors=True)
