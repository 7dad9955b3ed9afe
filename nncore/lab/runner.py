"""Keeps a job in the scheduler for each run and sweep of a workspace that is under way, and records their results."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from nncore.data.bundled import BUNDLED
from nncore.lab import layout
from nncore.lab.items import Key, RunItem, SweepItem
from nncore.lab.jobs import CallJob, RunJob, SweepJob
from nncore.lab.keeper import Keeper
from nncore.lab.recording import after_turn
from nncore.lab.scheduler import Scheduler
from nncore.lab.snapshot import Snapshot
from nncore.lab.tasks import DataSource, Report
from nncore.lab.worker import Turn
from nncore.recipes.recipe import Change
from nncore.training.states import State
from nncore.training.sweep import Cell


class Runner:
    """Jobs follow from the snapshot, so a change that is refused cannot start or end one.

    Call its methods with the scheduler's lock held, as inside `Keeper.change`.
    """

    def __init__(self, keeper: Keeper, scheduler: Scheduler, may_work: Callable[[], bool]) -> None:
        self._keeper, self._scheduler, self.may_work = keeper, scheduler, may_work
        self._jobs: dict[Key, RunJob | SweepJob] = {}
        keeper.on_change = self._follow_snapshot
        with scheduler.lock:
            self._follow_snapshot()

    @property
    def snapshot(self) -> Snapshot:
        return self._keeper.snapshot

    def data_source(self, name: str) -> DataSource:
        """Never a path of the server's: a name may come from a link. This needs no lock."""
        snapshot = self.snapshot
        snapshot.check_data(name)
        if name in BUNDLED:
            return DataSource(name)
        data = snapshot.datasets[name]
        return DataSource(name, self._keeper.store.folder / layout.folder_of(data.key), data.digest)

    def run_job(self, run: RunItem) -> RunJob:
        """Finds or starts it."""
        job = self._jobs.get(run.key)
        if not isinstance(job, RunJob):
            job = self._jobs[run.key] = RunJob(self, run, self.data_source(run.recipe.data))
            self._scheduler.add(job)
        return job

    def call(self, task: Callable[[Turn], Any]) -> Future[Any]:
        job = CallJob(self, task)
        self._scheduler.add(job)
        return job.future

    def _follow_snapshot(self) -> None:
        wanted = {} if self._keeper.closed else {item.key: item for item in self.snapshot.under_way()}
        wanted = {key: item for key, item in wanted.items() if self._needs_job(item)}
        for key in set(self._jobs) - set(wanted):
            self._jobs.pop(key).over = True  # A turn that is under way is thrown away.
        for key, item in wanted.items():
            if isinstance(item, RunItem):
                self.run_job(item)
            elif key not in self._jobs:
                sources = {recipe.data: self.data_source(recipe.data) for recipe in item.recipes}
                self._jobs[key] = SweepJob(self, item, sources)
                self._scheduler.add(self._jobs[key])

    def _needs_job(self, item: RunItem | SweepItem) -> bool:
        if item.state == State.RUNNING:
            return True
        # A paused run keeps its job, which may hold SciPy's memory, and needs one for the first point of its curves.
        has_use = isinstance(item, RunItem) and (item.key in self._jobs or not item.history)
        return has_use and self.snapshot.has_data(item.recipes[0].data)

    def record_turn(self, run: RunItem, report: Report) -> None:
        new = after_turn(run, report, self._keeper.store.folder / layout.moments_of(run.key))
        if new is not run:
            self._keeper.publish(self.snapshot.with_item(new), only_progress=bool(run.history) and not report.outcome)

    def record_restart(self, run: RunItem) -> RunItem:
        """SciPy starts afresh wherever λ is set. Setting it to what it is makes the recipe repeat this restart."""
        change = Change(run.kept_step, "lambda", run.recipe.value_at("lambda", run.kept_step))
        if change not in run.recipe.changes:
            run = run.with_change(change)
            self._keeper.publish(self.snapshot.with_item(run), only_progress=True)
        return run

    def record_cell(self, number: int, index: int, cell: Cell) -> None:
        sweep = self.snapshot.sweeps[number]
        sweep = replace(sweep, done={**sweep.done, index: cell})
        if len(sweep.done) == len(sweep.recipes):
            sweep = replace(sweep, state=State.FINISHED)
        self._keeper.publish(self.snapshot.with_item(sweep), only_progress=sweep.state == State.RUNNING)

    def record_failure(self, key: Key) -> None:
        item = self.snapshot.items[key]
        assert isinstance(item, RunItem | SweepItem)
        self._keeper.publish(self.snapshot.with_item(replace(item, state=State.FAILED)))
