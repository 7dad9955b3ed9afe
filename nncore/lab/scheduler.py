"""Shares the cores between visitors. Work is done in short turns, each given to whoever has had the least."""

import contextlib
import itertools
import logging
import threading
import time
import traceback
from collections.abc import Collection
from weakref import WeakKeyDictionary

from nncore.lab.pacing import FRAME
from nncore.lab.process import WorkerDied, WorkerProcess
from nncore.lab.worker import Order, Reply

ROUND = 1.2  # Seconds within which every job gets a turn, however many there are.
MOVING_COST = 0.25  # A job moves to another worker only if it is this many seconds of work behind.
MOST_OVERRUN = 1.25  # A turn counts for no more than this many times its length.
IDLE_WORKER = 120.0  # Seconds after which a worker with nothing to do is ended; all but the first.

_log = logging.getLogger(__name__)
task_numbers = itertools.count()

MOST_DEATHS = 3  # A job under which this many workers die in a row is the likely cause, and fails.


class Job:
    """Work that wants turns on the workers, which are numbered from 0.

    The scheduler calls these methods under its lock, so they must be quick.
    """

    owner: object  # Jobs with the same owner share one visitor's part of the cores.
    over = False  # It wants no more turns, ever.
    served = 0.0  # When its last turn began. One owner's jobs take turns in order.
    deaths = 0  # Of workers in its turns, since it last made progress.

    def due(self, worker: int) -> float | None:
        """When it wants a turn on that worker, on time.monotonic's clock; None if it does not."""
        raise NotImplementedError

    def must_move(self, worker: int) -> bool:
        """Whether a turn there means setting up again what another worker holds."""
        return False

    def tasks(self, worker: int) -> Collection[int]:
        """The numbers of the tasks that that worker should go on holding for it."""
        raise NotImplementedError

    def order(self, worker: int, seconds: float) -> Order:
        raise NotImplementedError

    def deliver(self, worker: int, reply: Reply) -> None:
        raise NotImplementedError

    def lose(self, worker: int) -> None:
        """That worker has died, with all that it held."""
        raise NotImplementedError

    def fail(self) -> None:
        """It cannot go on, and its owner must be told."""
        raise NotImplementedError


class Scheduler:
    def __init__(self, workers: int) -> None:
        self.lock = threading.Condition()  # Workspaces take it too, for each change.
        self._jobs: list[Job] = []
        self._processes: list[WorkerProcess | None] = [None] * workers
        self._held: list[frozenset[int]] = [frozenset()] * workers
        self._busy: set[int] = set()
        # Seconds of work that each owner has had. Time spent idle earns no credit.
        self._used: WeakKeyDictionary[object, float] = WeakKeyDictionary()
        self._clock = 0.0
        self._closed = False
        self._threads = [
            threading.Thread(target=self._drive, args=(worker,), name=f"worker-{worker}", daemon=True)
            for worker in range(workers)
        ]
        for thread in self._threads:
            thread.start()

    def add(self, job: Job) -> None:
        with self.lock:
            self._jobs.append(job)
            self.lock.notify_all()

    def wake(self) -> None:
        """For when a job may have changed its mind."""
        with self.lock:
            self.lock.notify_all()

    def close(self) -> None:
        with self.lock:
            self._closed = True
            self.lock.notify_all()
            for process in filter(None, self._processes):
                process.kill()
        for thread in self._threads:
            thread.join(5)

    def _drive(self, worker: int) -> None:
        while turn := self._next_turn(worker):
            self._take_turn(worker, *turn)
            del turn  # Or an idle worker would keep its last visitor's workspace in memory.
        self._end_process(worker)

    def _take_turn(self, worker: int, job: Job | None, order: Order) -> None:
        began = time.monotonic()
        try:
            reply = self._process(worker).ask(order)
        except (WorkerDied, OSError):
            self._lose(worker, job)
            return
        except Exception:  # Its task cannot be pickled, say.
            reply = Reply(finished=True, crash=traceback.format_exc())
        if reply.crash:
            _log.error("A task failed in a worker:\n%s", reply.crash)
        if job:
            # A turn that had to start the worker or load data would otherwise cost its owner the next several.
            self._settle(worker, job, reply, min(time.monotonic() - began, MOST_OVERRUN * order.seconds))

    def _process(self, worker: int) -> WorkerProcess:
        process = self._processes[worker] = self._processes[worker] or WorkerProcess()
        return process

    def _end_process(self, worker: int) -> None:
        if process := self._processes[worker]:
            self._processes[worker], self._held[worker] = None, frozenset()
            process.close()

    def _lose(self, worker: int, job_in_turn: Job | None) -> None:
        with self.lock:
            self._end_process(worker)
            self._busy.discard(worker)
            if not self._closed:
                for job in self._jobs:
                    if not job.over:
                        job.lose(worker)
                if job_in_turn and not job_in_turn.over:
                    job_in_turn.deaths += 1
                    if job_in_turn.deaths >= MOST_DEATHS:
                        job_in_turn.fail()
            self.lock.notify_all()

    def _settle(self, worker: int, job: Job, reply: Reply, seconds: float) -> None:
        with self.lock:
            try:
                if not job.over:
                    job.deliver(worker, reply)
            except Exception:  # One job's fault must not take a core from everyone.
                _log.exception("A job failed")
                job.over = True
                with contextlib.suppress(Exception):
                    job.fail()
            self._busy.discard(worker)
            self._used[job.owner] += seconds
            self.lock.notify_all()

    def _next_turn(self, worker: int) -> tuple[Job | None, Order] | None:
        """Waits until there is something for this worker to do or to forget. None once the scheduler is closed."""
        idle_since = time.monotonic()
        with self.lock:
            while not self._closed:
                self._jobs = [job for job in self._jobs if not job.over]
                now, times = time.monotonic(), self._due_times(worker)
                if due := [job for job, when in times.items() if when <= now]:
                    job = self._most_deserving(worker, due)
                    self._busy.add(worker)
                    order = job.order(worker, min(FRAME, ROUND * len(self._threads) / len(due)))
                    self._held[worker] = self._wanted(worker)
                    self.lock.notify_all()  # Other workers may now take what this one had first call on.
                    return job, order._replace(keep=self._held[worker])
                if self._held[worker] - self._wanted(worker):
                    self._held[worker] = self._wanted(worker)
                    return None, Order(None, keep=self._held[worker])
                if worker and not self._held[worker] and now > idle_since + IDLE_WORKER:
                    self._end_process(worker)
                self.lock.wait(min([1.0, *(when - now for when in times.values())]))
        return None

    def _due_times(self, worker: int) -> dict[Job, float]:
        # A new process takes a while to start, so new work goes to the first worker that is free.
        defers = not self._processes[worker] and any(other not in self._busy for other in range(worker))
        times = {}
        for job in [] if defers else self._jobs:
            when = job.due(worker)
            if when is not None:
                times[job] = when + FRAME if job.must_move(worker) else when
        return times

    def _most_deserving(self, worker: int, due: list[Job]) -> Job:
        for job in due:
            self._used[job.owner] = max(self._used.get(job.owner, 0), self._clock - FRAME)

        def had(job: Job) -> tuple[float, float]:
            return self._used[job.owner] + MOVING_COST * job.must_move(worker), job.served

        chosen = min(due, key=had)
        self._clock, chosen.served = max(self._clock, self._used[chosen.owner]), time.monotonic()
        return chosen

    def _wanted(self, worker: int) -> frozenset[int]:
        return frozenset(task for job in self._jobs for task in job.tasks(worker))
