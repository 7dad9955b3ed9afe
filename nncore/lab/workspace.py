"""All that one visitor has made, and all that they can do to it.

A page asks for a change by an item's number. The workspace checks it, makes it and saves it, and every
open page then draws from the new `snapshot`.
"""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nncore.data.dataset import Dataset
from nncore.data.readers.contents import Hints
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.errors import InputError
from nncore.lab import archive, layout, symbols, taught
from nncore.lab.intake import Intake
from nncore.lab.items import LONGEST_NAME, Key, Kind, RunItem, SweepItem, SymbolItem
from nncore.lab.keeper import Keeper
from nncore.lab.moments import read_moment
from nncore.lab.pacing import Pace
from nncore.lab.room import check_counts, check_sweep_work, with_room
from nncore.lab.runner import Runner
from nncore.lab.scheduler import Scheduler
from nncore.lab.snapshot import MAIN, Snapshot
from nncore.lab.tasks import DataSource
from nncore.lab.worker import Turn
from nncore.models.formats.students import Conventions
from nncore.models.model import Model
from nncore.models.teaching import Taught
from nncore.recipes.presets import suggested
from nncore.recipes.recipe import ADJUSTABLE, AddedPoint, Change, Recipe
from nncore.training.run import Run
from nncore.training.states import State
from nncore.training.sweep import check_sweep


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
        self._runner = Runner(self.keeper, scheduler, may_work)
        self._with_room = partial(with_room, check_budget=check_budget)
        self._intake = Intake(self.keeper, self._with_room)
        self._slow_work = threading.Lock()  # Teaching and reading files, one at a time for each visitor.

    @property
    def snapshot(self) -> Snapshot:
        return self.keeper.snapshot

    def close(self) -> None:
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
        if name == "data":
            self._change_data(str(value))
            return
        with self.keeper.change() as draft:
            settings, run = draft.snapshot.settings.but({name: value}), draft.snapshot.steered(MAIN)
            draft.snapshot = draft.snapshot.with_settings(settings)
            if name in ADJUSTABLE and run and not run.state.has_ended and draft.snapshot.has_data(run.recipe.data):
                change = Change(self._runner.run_job(run).step_for_change(), name, settings[name])
                draft.snapshot = draft.snapshot.with_item(run.with_change(change))

    def _change_data(self, name: str) -> None:
        """Settings that the visitor has not touched follow the data, as those for digits cannot learn a spiral."""
        now = self.snapshot.settings.but(points=())
        untouched = self.snapshot.has_data(now.data) and now == suggested(self.dataset(now.data))
        suited = suggested(self.dataset(name)) if untouched and self.snapshot.has_data(name) else None
        with self.keeper.change() as draft:
            snapshot, before = draft.snapshot, draft.snapshot.settings
            if name != before.data:  # Added points belong to their data, and wait for it to be chosen again.
                settings = (suited or before).but(data=name, points=snapshot.choices.get(f"points:{name}", ()))
                snapshot = snapshot.choosing(f"points:{before.data}", before.texts()["points"])
                draft.snapshot = snapshot.with_settings(settings).with_pad_for_settings()

    def add_point(self, point: AddedPoint) -> None:
        """To the data of the network on the pad, for the next run."""
        with self.keeper.change() as draft:
            settings = draft.snapshot.settings_for_the_pad
            if point not in settings.points:
                draft.snapshot = draft.snapshot.with_settings(settings.but(points=[*settings.points, point]))

    def remove_last_point(self) -> None:
        with self.keeper.change() as draft:
            settings = draft.snapshot.settings_for_the_pad
            draft.snapshot = draft.snapshot.with_settings(settings.but(points=settings.points[:-1]))

    def load_settings(self, recipe: Recipe, note: str | None = None) -> None:
        """Replaces them all, as a preset or a link does, and `note` says so on the page.

        The Draw page's run stops, so that the settings beside a moving curve are always those behind it.
        """
        with self.keeper.change() as draft:
            snapshot = draft.snapshot if recipe == draft.snapshot.settings else draft.snapshot.stopping(MAIN)
            draft.snapshot = snapshot.with_settings(recipe, note).with_pad_for_settings()

    def set_pace(self, pace: Pace) -> None:
        with self.keeper.change() as draft:
            draft.snapshot = replace(draft.snapshot, pace=pace)

    def choose(self, name: str, value: Any) -> None:
        """Remembers what one of the pages' controls is set to. The value must be plain JSON."""
        layout.to_json(value)  # One that is not would make every later save fail.
        with self.keeper.change() as draft:
            draft.snapshot = draft.snapshot.choosing(name, value)

    def show(self, key: Key, station: str = MAIN) -> None:
        with self.keeper.change() as draft:
            snapshot, shown = draft.snapshot, draft.snapshot.network(key)
            if shown is None:
                raise InputError("That network has been deleted.")
            run = shown.run
            if station == MAIN and run and not run.state.has_ended and run is not snapshot.steered(MAIN):
                snapshot = snapshot.with_settings(run.recipe.after_changes())  # From now on they steer this run.
            draft.snapshot = snapshot.showing(station, key)

    # Runs.

    def train(
        self,
        recipe: Recipe,
        station: str = MAIN,
        start: Model | None = None,
        paused: bool = False,
        pace: Pace | None = None,
    ) -> int:
        """Starts a run in place of the station's last one, and returns its number.

        On the Draw page, the recipe becomes the settings. If the run is refused, nothing changes.
        """
        model = Run(recipe, self.dataset(recipe.data), start).model
        with self.keeper.change() as draft:
            draft.snapshot.check_data(recipe.data)  # Another tab may have deleted it meanwhile.
            state = State.PAUSED if paused else State.RUNNING
            run = RunItem(draft.snapshot.next_number(Kind.RUN), model, state, continued=start is not None, pace=pace)
            snapshot = self._with_room(draft.snapshot.with_item(run).stopping(station))
            snapshot = snapshot.showing(station, run.key).choosing("inspected", run.number)
            draft.snapshot = snapshot.with_settings(recipe) if station == MAIN else snapshot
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
            snapshot.check_data(run.recipe.data)
            if one_step:
                self._runner.run_job(run).add_step()
            if snapshot.station(station).run != number:
                snapshot = snapshot.stopping(station)
            if station == MAIN and (run.state.has_ended or snapshot.station(MAIN).run != number):
                snapshot = snapshot.with_settings(run.recipe.after_changes())
            run = replace(run, state=State.PAUSED if one_step else State.RUNNING)
            draft.snapshot = snapshot.with_item(run).showing(station, run.key)

    def rename_run(self, number: int, name: str) -> None:
        with self.keeper.change() as draft:
            run = draft.snapshot.find(RunItem, number)
            draft.snapshot = draft.snapshot.with_item(replace(run, name=name.strip()[:LONGEST_NAME]))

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
        for recipe in sweep.recipes:
            snapshot.check_data(recipe.data)
        return self._with_room(snapshot.with_item(sweep))

    # Deleting.

    def delete(self, key: Key) -> None:
        """Deletes that item alone, in a way that `undelete` can undo. Asking twice is the same as asking once."""
        with self.keeper.change() as draft:
            snapshot = draft.snapshot
            if key not in snapshot.items or key in snapshot.deleted:
                return
            for item in snapshot.at_work_on(key):
                snapshot = snapshot.with_item(replace(item, state=State.PAUSED))
            draft.snapshot = replace(snapshot, deleted={**snapshot.deleted, key: time.time()})

    def undelete(self, key: Key) -> None:
        with self.keeper.change() as draft:
            if key not in draft.snapshot.items:
                raise InputError("That was deleted too long ago to be brought back.")
            draft.snapshot = draft.snapshot.undeleting({key})
            if isinstance(item := draft.snapshot.items[key], SymbolItem):
                draft.snapshot = symbols.with_own_name(draft.snapshot, item)
            check_counts(draft.snapshot)  # Its bytes never left the disk, so a full one is no reason to refuse.

    # Teaching.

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

    # Symbols.

    def add_symbol(self, name: str) -> None:
        with self.keeper.change() as draft:
            draft.snapshot = self._with_room(symbols.with_symbol(draft.snapshot, name))

    def rename_symbol(self, number: int, name: str) -> None:
        with self.keeper.change() as draft:
            draft.snapshot = symbols.renaming(draft.snapshot, number, name)

    def add_example(self, symbol: int, strokes: Sequence[Array]) -> None:
        with self.keeper.change() as draft:
            draft.snapshot = self._with_room(symbols.with_example(draft.snapshot, symbol, strokes))

    def train_symbols(self) -> int:
        """Keeps them as a data set, and trains on it at full speed, on the pad. Returns the run's number."""
        snapshot = self.snapshot
        if problem := symbols.why_not_trainable(snapshot):
            raise InputError(problem)
        name = self.add_drawings(symbols.FILE_NAME, symbols.as_jsonl(snapshot))
        return self.train(suggested(self.dataset(name)), pace=Pace.FASTEST)

    # Files, in and out.

    def add_network(self, file: Path, name: str, conventions: Conventions | None = None) -> int:
        """Reads a model file, puts it on the pad, and returns its number."""
        with self._slow_work:
            return self._intake.add_network(file, name, conventions or Conventions())

    def examine(self, files: Mapping[str, Path], hints: Hints | None = None) -> None:
        """Makes those files, which are in a scratch folder, the upload that is being looked at.

        Files that cannot be read do not displace an upload that could.
        """
        with self._slow_work:
            self._intake.examine(files, hints)

    def add_dataset(self, with_drawings: bool = False) -> str:
        """Keeps the upload as a data set, by itself or added to the bundled drawings, and returns its name."""
        with self._slow_work:
            return self._intake.add_dataset(with_drawings)

    def add_drawings(self, name: str, jsonl: str, base: str = "", only_to_validate: bool = False) -> str:
        """Keeps strokes that were drawn in the app as a data set, and returns its name.

        `base` names a bundled set to add them to. With `only_to_validate`, that set is trained on alone, and
        validated on the same held-out writers.
        """
        with self._slow_work:
            return self._intake.add_drawings(name, jsonl, base, only_to_validate)

    def restore(self, file: Path, name: str) -> str:
        """Adds what a workspace file has that is not here yet, and says what that was. A bad file changes nothing."""
        with self._slow_work:
            return self._intake.restore(file, name)

    def pack(self) -> Iterator[bytes]:
        """The workspace file, piece by piece."""
        return archive.pack(self.snapshot, self.keeper.store.folder)
