"""The errors that users are meant to see."""

from collections.abc import Sequence
from typing import Any


class InputError(ValueError):
    """A file or a setting cannot be used. The message is one plain sentence that names the cause."""


class NeedsCorrection(InputError):  # noqa: N818
    """Only the user can say how a file is meant. Each door words the remedy in its own terms; this is Python's."""

    def __init__(self, cause: str, correction: str, candidates: Sequence[str] = ()) -> None:
        """`cause` is a sentence without its full stop, and `correction` the keyword that settles it."""
        super().__init__(cause, correction, tuple(candidates))
        self.cause, self.correction, self.candidates = cause, correction, tuple(candidates)

    def __str__(self) -> str:
        if self.correction == "model":
            return f"{self.cause}; open it with load_model."
        return f"{self.cause}; say which with {self.correction}={' or '.join(map(repr, self.candidates)) or '...'}."


class WorkerLost(RuntimeError):  # noqa: N818
    """A sweep's worker ended before its run did. `finished` holds the cells that were done by then."""

    finished: Sequence[Any] = ()
