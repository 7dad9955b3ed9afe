"""Keeps a station's gradient check up to date. Workers do it, so it never holds up a stroke."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from nncore import limits
from nncore.errors import InputError
from nncore.gradients.fast import work_per_example
from nncore.gradients.report import GradientReport
from nncore.lab.items import Key, Kind
from nncore.lab.snapshot import Shown
from nncore.lab.tasks import check_model
from nncore.lab.workspace import Workspace
from nncore.models.model import Model
from nncore.training.states import State

AUTOMATIC = 6e8  # A check of less work an example than this runs by itself; a larger one waits for a click.
INTERVAL = 2.0  # The fewest seconds between checks of a run that is training,
REST = 30  # and the rest after one, as a multiple of how long it had to wait for its result.


class Verdict(NamedTuple):
    """A finished check, or in its place a sentence."""

    report: GradientReport | None = None
    words: str = ""  # With a report, which moment it is of.
    can_ask: bool = False


CHECKING = Verdict(words="Nudging every weight…")
_of_ready_made: dict[Model, Verdict] = {}  # The same for everyone.


class LiveCheck:
    def __init__(self, workspace: Workspace, on_news: Callable[[], None]) -> None:
        self._workspace, self._on_news = workspace, on_news
        self._subject: Shown | None = None  # What is being checked, or was last.
        self._key: Key | None = None
        self._future: Future[Any] | None = None
        self._verdict, self._began, self._next = CHECKING, 0.0, 0.0

    def verdict(self, shown: Shown, asked: bool = False) -> Verdict:
        """The latest for that network. A new check begins if one is due."""
        if shown.model in _of_ready_made:
            return _of_ready_made[shown.model]
        last = self._subject
        is_new = last is None or last.model.network is not shown.model.network
        if is_new and not (shown.run and shown.key == self._key):  # A run's verdict names its step.
            self.close()
            # A run that has just begun gets its first steps in before its first check.
            self._subject, self._verdict = None, CHECKING
            self._key, self._next = shown.key, time.monotonic() + INTERVAL
        self._collect()
        training = shown.run is not None and shown.run.state == State.RUNNING
        if self._future is None and (asked or (is_new and not (training and time.monotonic() < self._next))):
            self._begin(shown, asked)
        return self._verdict

    def close(self) -> None:
        if self._future:
            self._future.cancel()
        self._future = None

    def _begin(self, shown: Shown, asked: bool) -> None:
        model, self._subject = shown.model, shown
        work = work_per_example(model.network.architecture)
        try:
            limits.CHECK_WORK.check(work / 1e9)
        except InputError:
            self._verdict = Verdict(
                words="This network is too large to check here. Use the command digitlab gradcheck."
            )
            return
        if work > AUTOMATIC and not asked:
            self._verdict = Verdict(words="This network is large, so it is checked only when you ask.", can_ask=True)
            return
        if asked:
            self._verdict = CHECKING
        data, self._began = self._workspace.data_for(model), time.monotonic()
        self._future = self._workspace.call(partial(check_model, model, data, model.recipe.bug, None))
        self._future.add_done_callback(lambda _: self._on_news())

    def _collect(self) -> None:
        if self._future is None or not self._future.done() or self._subject is None:
            return
        future, self._future, run = self._future, None, self._subject.run
        self._next = time.monotonic() + min(max(INTERVAL, REST * (time.monotonic() - self._began)), 5 * INTERVAL)
        try:
            self._verdict = Verdict(
                future.result(), f"{run.title} at step {run.kept_step:,}" if run else self._subject.name
            )
        except InputError as error:
            self._verdict = Verdict(words=str(error), can_ask=True)
        else:
            if self._subject.key and self._subject.key.kind == Kind.READY_MADE:
                _of_ready_made[self._subject.model] = self._verdict
