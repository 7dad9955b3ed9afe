"""Keeps a job in the scheduler for each run and sweep of a workspace that is under way, and records their results."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from nncore.data.bundled import BUNDLED
from nncore.errors import InputError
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
    """Call its methods with the scheduler's lock held, as inside `Keeper.change`."""

    def __init__(self, keeper: Keeper, scheduler: Scheduler, may_work: Callable[[], bool]) -> None:
        self._keeper, self._scheduler, self.may_work = keeper, scheduler, may_work
        self._jobs: dict[Key, RunJob | SweepJob] = {}

    @property
    def snapshot(self) -> Snapshot:
        return self._keeper.snapshot

    def data_source(self, name: str) -> DataSource:
        """Never a path of the server's: a name may come from a link."""
        if name in BUNDLED:
            return DataSource(name)
        if name not in self.snapshot.datasets:
            raise InputError(f"The data {name[:60]!r} is not here. Upload it on the Files page, or choose other data.")
        return DataSource(name, self._keeper.store.folder / layout.folder_of(self.snapshot.datasets[name].key))

    def run_job(self, run: RunItem) -> RunJob:
        """Finds or starts it."""
        job = self._jobs.get(run.key)
        if not isinstance(job, RunJob) or job.over:
            job = self._jobs[run.key] = RunJob(self, run, self.data_source(run.recipe.data))
            self._scheduler.add(job)
        return job

    def start_sweep(self, sweep: SweepItem) -> None:
        sources = {recipe.data: self.data_source(recipe.data) for recipe in sweep.recipes}
        self.end(sweep.key)
        self._jobs[sweep.key] = SweepJob(self, sweep, sources)
        self._scheduler.add(self._jobs[sweep.key])

    def end(self, key: Key) -> None:
        """A turn that is under way is thrown away."""
        if job := self._jobs.pop(key, None):
            job.over = True

    def end_all(self) -> None:
        for key in list(self._jobs):
            self.end(key)

    def call(self, task: Callable[[Turn], Any]) -> Future[Any]:
        job = CallJob(self, task)
        self._scheduler.add(job)
        return job.future

    def record_turn(self, run: RunItem, report: Report) -> None:
        new = after_turn(run, report, self._keeper.store.folder / layout.moments_of(run.key))
        if new is not run:
            self._keeper.publish(self.snapshot.with_item(new), only_progress=bool(run.history) and not report.outcome)
        if report.outcome:
            self.end(run.key)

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
            self.end(sweep.key)
        self._keeper.publish(self.snapshot.with_item(sweep), only_progress=sweep.state == State.RUNNING)

    def record_failure(self, key: Key) -> None:
        self.end(key)
        item = self.snapshot.items[key]
        assert isinstance(item, RunItem | SweepItem)
        self._keeper.publish(self.snapshot.with_item(replace(item, state=State.FAILED)))
