"""The states that a run or a sweep can be in."""

from enum import StrEnum


class State(StrEnum):
    """Each is also the plain text that files and the command line show."""

    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    STOPPED_EARLY = "stopped early"  # The validation cost had stopped falling.
    STOPPED = "stopped"  # By the user.
    CANCELLED = "cancelled"  # A sweep, by the user.
    DIVERGED = "diverged"  # The cost blew up.
    STALLED = "stalled"  # SciPy found no way down, because the gradient is wrong.
    FAILED = "failed"  # Through no fault of the recipe.

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def has_ended(self) -> bool:
        return self not in (State.RUNNING, State.PAUSED)

    @property
    def went_wrong(self) -> bool:
        return self in (State.DIVERGED, State.STALLED, State.FAILED)
