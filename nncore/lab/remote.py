"""The watcher of a live run: it follows the visitor's commands, keeps the pace, and takes turns with other runs.

All of that only inserts waits, so it never changes the result.
"""

import threading
import time
from collections.abc import Callable

from nncore.lab.pacing import FRAME, PACES, share_of_time, step_after
from nncore.recipes.recipe import Change, Recipe
from nncore.training.stopping import Stop
from nncore.training.training import Training, Watcher

TURN = 0.01  # Seconds of work before a run lets others have theirs.

_training: set["RemoteControl"] = set()
_working: set["RemoteControl"] = set()  # Those that want the processor now, rather than waiting for their pace.


def frame_interval() -> float:
    """When many train at once, each is measured and drawn less often."""
    return FRAME * max(len(_training) / 3, 1)


class RemoteControl(Watcher):
    """Commands come from any thread, and are followed on the run's own."""

    def __init__(self, on_recipe: Callable[[Recipe], None]) -> None:
        self.pace, self.paused = "Normal", False
        self.watched: Callable[[], bool] = lambda: True
        self._on_recipe, self._wake = on_recipe, threading.Event()
        self._adjustments: list[tuple[str, float]] = []
        self._stopping, self._single_steps, self._share = False, 0, 0.0
        self._turn_began = self._due = self._next_point = time.perf_counter()

    def set_paused(self, paused: bool) -> None:
        self.paused, self._single_steps = paused, 0
        self._wake.set()

    def step(self) -> None:
        self.paused = True
        self._single_steps += 1
        self._wake.set()

    def adjust(self, setting: str, value: float) -> None:
        self._adjustments.append((setting, value))
        self._wake.set()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()

    def leave(self) -> None:
        """Gives up its claim on the processor."""
        _training.discard(self)
        _working.discard(self)

    def within_step(self, training: Training) -> None:
        if self._stopping:
            raise Stop
        if time.perf_counter() > self._turn_began + 10 * TURN:
            self._give_way()

    def between_steps(self, training: Training) -> None:
        now, frame_over = time.perf_counter(), training.step >= training.next_look
        if not frame_over and now < self._turn_began + TURN:
            return
        duration, share = PACES[self.pace], share_of_time(training.step, training.steps)
        self._due, self._share = max(self._due, now - 0.3) + (share - self._share) * duration, share
        if frame_over or now > self._next_point:
            training.measure()
            self._next_point = now + max(frame_interval(), 5 * (time.perf_counter() - now))
        self._give_way()
        if frame_over and duration:
            _working.discard(self)
            self._rest(self._due - time.perf_counter())
        self._follow_commands(training)
        _training.add(self)
        _working.add(self)
        self._turn_began = time.perf_counter()
        if self.paused:
            training.next_look = training.step + 1
        elif frame_over or not duration or training.next_look == training.steps:
            training.next_look = step_after(training.step, training.steps, frame_interval(), duration)

    def _give_way(self) -> None:
        """Resting n - 1 times as long as it worked gives each of n runs an equal share of one core."""
        self._rest((time.perf_counter() - self._turn_began) * len(_working - {self}))
        self._turn_began = time.perf_counter()

    def _rest(self, seconds: float) -> None:
        if seconds > 0 and not self.paused:
            self._wake.wait(seconds)

    def _follow_commands(self, training: Training) -> None:
        """Returns when the run may take its next step."""
        while True:
            self._wake.clear()
            while self._adjustments:
                training.recipe = training.recipe.with_change(Change(training.step, *self._adjustments.pop(0)))
                self._on_recipe(training.recipe)
            if self._stopping:
                raise Stop
            if self._single_steps:
                self._single_steps -= 1
                return
            if not self.paused and self.watched():
                return
            training.measure()
            self.leave()
            self._wake.wait(None if self.paused else 0.5)
            self._due = time.perf_counter()
