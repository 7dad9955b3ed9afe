"""Who is here: it opens their workspaces, saves them as they change, and lets go of them after they have left."""

import gc
import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from nncore import limits
from nncore.errors import InputError
from nncore.files import writing
from nncore.lab import layout, tasks
from nncore.lab.classroom import Classroom
from nncore.lab.home import OWNER, Home
from nncore.lab.jobs import CallJob
from nncore.lab.scheduler import Scheduler
from nncore.lab.store import DISK, OpenElsewhere
from nncore.lab.workspace import Workspace

WATCHED_FOR = 40  # Seconds after the last sign of a visible page, for which a guest's training goes on.
SEATED_FOR = 30  # Seconds after their last page has closed, for which a guest still counts as here.
RELEASED_AFTER = 300  # Seconds after which their workspace leaves memory.
TICK, SURVEY_EVERY = 0.2, 3600  # Seconds between saves, and between looks at all the guests' folders.
HANDED_OVER = "handed to the owner"

_log = logging.getLogger(__name__)


class LabFull(InputError):  # noqa: N818
    """Their work can still be downloaded."""


@dataclass
class _Visit:
    workspace: Workspace
    seen: float
    seated: float = -math.inf
    looked: float = -math.inf

    @property
    def has_page_open(self) -> bool:
        return bool(self.workspace.keeper.listeners)

    @property
    def has_seat(self) -> bool:
        return self.has_page_open or time.monotonic() < self.seated + SEATED_FOR


class Lab:
    def __init__(self, home: Home, workers: int, address: str = "") -> None:
        """`address` is where this server can be reached."""
        self.home, self.address = home, address
        self.scheduler = Scheduler(workers)
        self.scheduler.add(CallJob(self, tasks.warm_up))
        self._visits: dict[str, _Visit] = {}
        self._guest_sizes: dict[str, int] = {}
        self._classroom: Classroom | None = None
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._housekeeper = threading.Thread(target=self._keep_house, name="housekeeper", daemon=True)
        self._housekeeper.start()

    @property
    def classroom(self) -> Classroom:
        """Opened when it is first needed, so that trouble with it keeps nobody from their own work."""
        if self._classroom is None:
            with self._lock:
                self._classroom = self._classroom or Classroom(self.home.private)
        return self._classroom

    def enter(self, visitor: str, looking: bool = True) -> Workspace:
        """The visitor's workspace, and a seat. `looking` says that a page of theirs is in view."""
        visit = self._visits.get(visitor)
        if visit is None or not visit.has_seat:
            seated = sum(other.has_seat for other in list(self._visits.values()))
            if visitor != OWNER and seated >= limits.VISITORS.most:
                raise LabFull(f"The lab is full: it takes {limits.VISITORS.most} visitors at once. Try again soon.")
        visit = self._visit(visitor)
        visit.seated = time.monotonic()
        if looking:
            was_resting, visit.looked = visit.seated > visit.looked + WATCHED_FOR, visit.seated
            if was_resting:
                self.scheduler.wake()
        return visit.workspace

    def workspace(self, visitor: str) -> Workspace:
        """Without taking a seat."""
        return self._visit(visitor).workspace

    def hand_to_owner(self, guest: str) -> None:
        """For work that the owner did on their own machine before they first used their link."""
        if not (self.home.workspace(guest) / layout.INDEX).exists():
            return
        theirs, mine = self.workspace(guest), self.workspace(OWNER)
        if theirs.snapshot.items and not theirs.snapshot.choices.get(HANDED_OVER):
            with mine.keeper.store.scratch_for_now() as folder:
                with writing(DISK), (folder / "guest.zip").open("wb") as stream:
                    stream.writelines(theirs.pack())
                mine.restore(folder / "guest.zip", "Your work as a guest")
            theirs.choose(HANDED_OVER, True)

    def close(self) -> None:
        self._closing.set()
        self._housekeeper.join()
        self.scheduler.close()
        if self._classroom:
            self._classroom.close()
        for visitor in list(self._visits):
            with _logging_faults():
                self._release(visitor)

    def _visit(self, visitor: str) -> _Visit:
        """Only opening a workspace waits for the lock, so that it never holds up those who are here already."""
        visit = self._visits.get(visitor)
        if visit is None:
            with self._lock:
                if visitor not in self._visits:
                    self._visits[visitor] = _Visit(self._open(visitor), time.monotonic())
                visit = self._visits[visitor]
        visit.seen = time.monotonic()
        return visit

    def _open(self, visitor: str) -> Workspace:
        def may_work() -> bool:
            visit = self._visits.get(visitor)
            return visitor == OWNER or (visit is not None and time.monotonic() < visit.looked + WATCHED_FOR)

        try:
            workspace = Workspace(
                self.home.workspace(visitor), self.scheduler, may_work, partial(self._check_budget, visitor)
            )
        except OpenElsewhere as error:
            other = self.home.last_address(visitor)
            raise OpenElsewhere(f"{error} Use that one{other and f', at {other}'}, or stop it and reload.") from None
        self.home.note_visit(visitor, self.address)
        return workspace

    def _check_budget(self, visitor: str, size: int) -> None:
        if visitor != OWNER:
            others = sum(used for guest, used in list(self._guest_sizes.items()) if guest != visitor)
            limits.GUESTS.check((others + size) / limits.MEGABYTE)
            self._guest_sizes[visitor] = size

    def _release(self, visitor: str) -> None:
        with self._lock:
            workspace = self._visits.pop(visitor).workspace
            self.home.note_visit(visitor, self.address)
            workspace.close()

    def _keep_house(self) -> None:
        next_survey = 0.0
        while not self._closing.wait(TICK):
            here = list(self._visits)
            for visitor in here:
                with _logging_faults():
                    self._save_or_release(visitor)
            if any(visitor not in self._visits for visitor in here):
                tasks.close_stored_data()
                gc.collect()  # A workspace and its jobs refer to each other.
            if time.monotonic() > next_survey:
                next_survey = time.monotonic() + SURVEY_EVERY
                with _logging_faults():
                    self._guest_sizes = self.home.guest_sizes()

    def _save_or_release(self, visitor: str) -> None:
        visit = self._visits[visitor]
        keeper = visit.workspace.keeper
        keeper.save_if_due()
        at_work = visitor == OWNER and keeper.snapshot.is_training
        if visit.has_page_open or at_work or keeper.save_problem:
            visit.seen = time.monotonic()
        elif time.monotonic() > visit.seen + RELEASED_AFTER:
            self._release(visitor)


@contextmanager
def _logging_faults() -> Iterator[None]:
    """Everyone else's work must still be saved, whatever went wrong with one."""
    try:
        yield
    except Exception:
        _log.exception("Housekeeping failed")
