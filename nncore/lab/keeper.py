"""The one owner of a workspace's state: it swaps the snapshot, tells those who watch, and saves."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nncore.errors import InputError
from nncore.lab.snapshot import Snapshot
from nncore.lab.store import Store

SAVE_PROGRESS_EVERY = 1.0  # Seconds; longer where saving is slow.


@dataclass
class Draft:
    """The snapshot to be. It replaces the present one only if the whole change succeeds."""

    snapshot: Snapshot


class Keeper:
    """`snapshot` can be read at any time without a lock."""

    def __init__(self, folder: Path, lock: threading.Condition) -> None:
        """`lock` is the scheduler's, so that a job never sees half a change, and wakes after each."""
        self.store, self._lock = Store(folder), lock
        try:
            self.snapshot, self.load_problems = self.store.load()
        except InputError:
            self.store.close()
            raise
        self.revision = time.time_ns() // 1_000_000  # Rises with every change but a run's progress.
        self.save_problem: str | None = None
        self.listeners: set[Callable[[], None]] = set()  # Called after every change, on the thread that made it.
        self.on_change: Callable[[], None] = lambda: None  # Called with the lock held, but not for mere progress.
        self.closed = False
        self._saving = threading.Lock()
        self._saved, self._saved_revision, self._next_save = self.snapshot, self.revision, 0.0

    @contextlib.contextmanager
    def change(self) -> Iterator[Draft]:
        """For a visitor's action. It is on disk by the time that this ends. Do nothing slow inside."""
        with self._lock:
            if self.closed:
                raise InputError("This page had been idle for a while. Please reload it.")
            draft = Draft(self.snapshot)
            yield draft
            self.publish(draft.snapshot)
        self.save()

    def publish(self, snapshot: Snapshot, only_progress: bool = False) -> None:
        """Call it with the lock held. What it publishes is saved by the next `save_if_due`."""
        if snapshot is self.snapshot:
            return
        self.snapshot = snapshot
        if not only_progress:
            self.revision += 1
            self.on_change()
        self._lock.notify_all()
        self._tell_listeners()

    def save_if_due(self) -> None:
        changed = self.revision != self._saved_revision and not self.save_problem
        if changed or time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        """If the disk refuses, the work stays in memory, `save_problem` says so, and the next save tries again."""
        with self._saving:
            if not self.closed:
                self._write()

    def close(self) -> None:
        """Changes are refused before the last save, so that none can fall between the two."""
        with self._lock:
            if self.closed:
                return
            self.closed = True
            self.on_change()
        with self._saving, contextlib.closing(self.store):
            self._write()

    def _write(self) -> None:
        revision, snapshot, began = self.revision, self.snapshot, time.monotonic()
        if snapshot is self._saved:
            return
        problem = None
        try:
            self.store.save(snapshot)
            self._saved, self._saved_revision = snapshot, revision
        except InputError as error:
            problem = str(error).rpartition(": ")[2].rstrip(".")  # The cause, without the server's paths.
        self._next_save = time.monotonic() + max(SAVE_PROGRESS_EVERY, 20 * (time.monotonic() - began))
        if problem != self.save_problem:
            self.save_problem = problem
            self._tell_listeners()

    def _tell_listeners(self) -> None:
        for listener in list(self.listeners):
            listener()
