"""The lab's code: the page that asks for it, and the limit on wrong guesses."""

import math
import time
from collections import deque
from html import escape
from pathlib import Path
from string import Template

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse

from nncore.ui.web.addresses import CODE, TOKEN

PAUSE = 1.0  # Seconds before a wrong guess is answered.
_PAGE = Template((Path(__file__).parent / "admission.html").read_text("utf-8"))


class Allowance:
    """A token bucket for each sender: `burst` guesses at once, and then one every `interval` seconds."""

    def __init__(self, burst: int, interval: float) -> None:
        self._burst, self._interval = burst, interval
        self._full_at: dict[str, float] = {}

    def wait(self, sender: str, now: float) -> float:
        return max(0.0, self._full_at.get(sender, now) - now - (self._burst - 1) * self._interval)

    def spend(self, sender: str, now: float) -> None:
        self._full_at = {each: moment for each, moment in self._full_at.items() if moment > now}
        self._full_at[sender] = self._full_at.get(sender, now) + self._interval


class Guesses:
    """Only wrong guesses count, so a whole class can enter from one address.

    Past the limit no guess is looked at. If the right one still got in, a guesser need not wait for the others.
    """

    def __init__(self) -> None:
        self._each = Allowance(burst=100, interval=1.0)
        self._all = Allowance(burst=500, interval=1 / 8)  # For a guesser who has many addresses.
        self._recent: deque[int] = deque(maxlen=100)

    def wait(self, sender: str) -> int:
        """The seconds until this sender may guess."""
        now = time.monotonic()
        return math.ceil(max(self._each.wait(sender, now), self._all.wait("", now)))

    def note_wrong(self, sender: str, guess: str) -> None:
        if hash(guess) not in self._recent:  # A class that follows an outdated link makes one guess between them.
            self._recent.append(hash(guess))
            self._each.spend(sender, time.monotonic())
            self._all.spend("", time.monotonic())


def ask_for_code(request: HTTPConnection, problem: str = "", status: int = 403) -> HTMLResponse:
    """The form goes to the address that was asked for, with its query."""
    kept = "".join(
        f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">'
        for name, value in request.query_params.multi_items()
        if name not in (CODE, TOKEN)
    )
    typed = escape(request.query_params.get(CODE, "")[:40])
    return HTMLResponse(_PAGE.substitute(kept=kept, typed=typed, problem=escape(problem)), status)
