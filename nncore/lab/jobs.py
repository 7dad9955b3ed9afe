"""The server's side of each task: when it wants a turn, and what becomes of the worker's replies.

A job holds nothing that matters: whatever is worth keeping goes to its owner at once.
"""

import time
from collections.abc import Callable, Collection
from concurrent.futures import Future
from functools import partial
from typing import Any, Protocol

from nncore.errors import InputError
from nncore.lab.items import Key, RunItem, SweepItem
from nncore.lab.pacing import FRAME, Timetable
from nncore.lab.scheduler import Job, task_numbers
from nncore.lab.snapshot import Snapshot
from nncore.lab.tasks import Command, DataSource, Report, train_cell, train_run
from nncore.lab.worker import Order, Reply, Turn
from nncore.training.states import State
from nncore.training.sweep import Cell

FIRST_STRIDE = 64  # The most steps in a turn, until it is known how many fit in one.


class Owner(Protocol):
    """What a job needs of the workspace that it belongs to."""

    may_work: Callable[[], bool]

    @property
    def snapshot(self) -> Snapshot: ...
    def record_turn(self, run: RunItem, report: Report) -> None: ...
    def record_restart(self, run: RunItem) -> RunItem: ...
    def record_cell(self, number: int, index: int, cell: Cell) -> None: ...
    def record_failure(self, key: Key) -> None: ...


class RunJob(Job):
    """Trains a run at the visitor's pace while it is running, and a step at a time on request while it is paused."""

    owner: Owner

    def __init__(self, owner: Owner, run: RunItem, data: DataSource) -> None:
        self.owner, self._number, self._data = owner, run.number, data
        self._step = run.kept_step  # Where the worker has got to, which may be past the last checkpoint.
        self._ordered = run.kept_step  # The worker may already have taken every step up to this one.
        self._last_change = self._asked_for = 0  # Steps too.
        self._worker: int | None = None
        self._task = -1
        self._in_turn = self._can_move = False
        self._steps, self._stride = 0, FIRST_STRIDE
        self._timetable: Timetable | None = None
        self._last_turn = 0.0

    def step_for_change(self) -> int:
        """The first step at which a change can still take effect."""
        self._last_change = max(self._ordered, self._last_change)
        return self._last_change

    def add_step(self) -> None:
        self._asked_for = max(self._asked_for, self._step) + 1

    @property
    def _run(self) -> RunItem:
        return self.owner.snapshot.runs[self._number]

    @property
    def _rests(self) -> bool:
        run = self._run
        if not run.history or self._step < self._asked_for:
            return False
        if run.state == State.PAUSED:
            return self._step == run.kept_step  # Or the page would show it at an earlier step than it is at.
        return not self.owner.may_work()

    def due(self, worker: int) -> float | None:
        if self._rests:
            self._timetable = None
            return None
        if self._in_turn or (self.must_move(worker) and not self._can_move):
            return None
        if not self._steps or self._run.state == State.PAUSED:
            return self._last_turn
        pace = self._run.pace or self.owner.snapshot.pace
        if self._timetable is None or self._timetable.pace != pace:
            self._timetable = Timetable.through(pace, self._steps, self._step, time.monotonic())
        return max(self._timetable.time_of(self._step), self._last_turn)

    def must_move(self, worker: int) -> bool:
        return self._worker not in (None, worker)

    def tasks(self, worker: int) -> Collection[int]:
        if self._rests and self._can_move and not self._in_turn:
            self._worker = None  # Its checkpoint is all that it needs, so it takes up no memory there.
        return [self._task] if worker == self._worker else []

    def order(self, worker: int, seconds: float) -> Order:
        run, start = self._run, None
        if worker != self._worker:
            if run.recipe.uses_scipy and run.kept_step:
                run = self.owner.record_restart(run)
            self._worker, self._task = worker, next(task_numbers)
            start = partial(train_run, self._data, run.model.network.parameters, run.checkpoint)
        if run.state == State.PAUSED or not self.owner.may_work():
            self._ordered = max(self._asked_for, self._step + 1 if run.history else 0)
        else:
            on_time = self._timetable.step_at(time.monotonic() + FRAME) if self._timetable else 0
            self._ordered = max(min(on_time, self._step + self._stride), self._step + 1)
        self._in_turn = True
        return Order(self._task, seconds, start, Command(run.recipe, self._ordered, run.state == State.PAUSED))

    def deliver(self, worker: int, reply: Reply) -> None:
        run, report = self._run, reply.value
        self._in_turn, self._last_turn = False, time.monotonic()
        if report is None:
            self.fail()
            return
        # Twice what the last turn managed: enough to fill a turn, without putting a change off for long.
        self._stride = max(2 * (report.step - self._step), self._stride // 2, 1)
        self._step, self._steps, self.deaths = report.step, report.steps, 0
        self._can_move = report.checkpoint is not None and not run.recipe.uses_scipy
        if report.checkpoint:
            self._ordered = self._step
        self.owner.record_turn(run, report)

    def lose(self, worker: int) -> None:
        if worker == self._worker:
            self._worker, self._in_turn, self._step = None, False, self._run.kept_step

    def fail(self) -> None:
        self.owner.record_failure(self._run.key)


class SweepJob(Job):
    """Trains a sweep's remaining runs, one on each worker at a time."""

    owner: Owner

    def __init__(self, owner: Owner, sweep: SweepItem, data: dict[str, DataSource]) -> None:
        self.owner, self._sweep, self._data = owner, sweep, data
        # One seed of every combination comes first, so that the whole picture appears early.
        left = (index for index in range(len(sweep.recipes)) if index not in sweep.done)
        self._waiting = sorted(left, key=lambda index: sweep.recipes[index].seed)
        self._under_way: dict[int, tuple[int, int]] = {}  # For each worker, the recipe's index and its task.

    def due(self, worker: int) -> float | None:
        return 0.0 if self.owner.may_work() and (self._waiting or worker in self._under_way) else None

    def tasks(self, worker: int) -> Collection[int]:
        return [self._under_way[worker][1]] if worker in self._under_way else []

    def order(self, worker: int, seconds: float) -> Order:
        if worker in self._under_way:
            return Order(self._under_way[worker][1], seconds)
        index, task = self._under_way[worker] = self._waiting.pop(0), next(task_numbers)
        recipe = self._sweep.recipes[index]
        return Order(task, seconds, partial(train_cell, recipe, self._data[recipe.data]))

    def deliver(self, worker: int, reply: Reply) -> None:
        if not reply.finished:
            return
        index, _ = self._under_way.pop(worker)
        if reply.value is None:
            self.fail()
        else:
            self.deaths = 0
            self.owner.record_cell(self._sweep.number, index, reply.value)

    def lose(self, worker: int) -> None:
        if worker in self._under_way:
            self._waiting.insert(0, self._under_way.pop(worker)[0])

    def fail(self) -> None:
        self.owner.record_failure(self._sweep.key)


class CallJob(Job):
    """One result, for someone who waits for it. Cancelling `future` ends the work."""

    def __init__(self, owner: object, task: Callable[[Turn], Any]) -> None:
        self.owner, self._start, self._task = owner, task, next(task_numbers)
        self.future: Future[Any] = Future()
        self.future.add_done_callback(self._end)
        self._worker: int | None = None

    def _end(self, _: Future[Any]) -> None:
        self.over = True

    def due(self, worker: int) -> float | None:
        return 0.0 if self._worker in (None, worker) else None

    def tasks(self, worker: int) -> Collection[int]:
        return [self._task] if worker == self._worker else []

    def order(self, worker: int, seconds: float) -> Order:
        start, self._worker = self._start if self._worker is None else None, worker
        return Order(self._task, seconds, start)

    def deliver(self, worker: int, reply: Reply) -> None:
        if reply.problem:
            self._refuse(reply.problem)
        elif reply.crash:
            self.fail()
        elif reply.finished and self.future.set_running_or_notify_cancel():
            self.future.set_result(reply.value)

    def lose(self, worker: int) -> None:
        if worker == self._worker:
            self._worker = None

    def fail(self) -> None:
        cause = "it may need more memory than there is" if self.deaths else "the server's log says why"
        self._refuse(InputError(f"That could not be worked out: {cause}."))

    def _refuse(self, problem: InputError) -> None:
        if self.future.set_running_or_notify_cancel():
            self.future.set_exception(problem)
