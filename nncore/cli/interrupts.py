"""Ctrl-C, `kill` and a closed terminal: each lets a command save its work before it ends."""

import errno
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, TypeVar, cast

from nncore.training.workers import STOP_SIGNALS

Item = TypeVar("Item")


class Interrupts:
    """Notes the first signal, for the command to act on at a safe moment."""

    def __init__(self) -> None:
        self.status = 0  # After a signal, the exit status: 128 + its number, as in a shell.
        self._arrival = 0.0
        self._waiting = False

    def note(self, number: int, _frame: object) -> None:
        if self.status:
            return  # An impatient second Ctrl-C must not cut the saving short.
        self.status, self._arrival = 128 + number, time.monotonic()
        if self._waiting:
            raise KeyboardInterrupt

    def seconds_since(self) -> float:
        """Since the signal; 0 if there has been none."""
        return time.monotonic() - self._arrival if self.status else 0.0

    def waiting_for(self, items: Iterator[Item]) -> Iterator[Item]:
        """Yields the items. A signal raises KeyboardInterrupt while one is awaited, never while one is dealt with."""
        while True:
            try:
                self._waiting = True
                if self.status:
                    raise KeyboardInterrupt
                item = next(items)
            except StopIteration:
                return
            finally:
                self._waiting = False
            yield item


class _Output:
    """stdout or stderr, which falls silent instead of failing when there is nobody left to read it."""

    def __init__(self, stream: TextIO, interrupts: Interrupts) -> None:
        self._stream, self._interrupts = stream, interrupts

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._silenced_if_gone():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._silenced_if_gone():
            self._stream.flush()

    @contextmanager
    def _silenced_if_gone(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # EIO is a closed terminal. A signal may also have ended the reader of a pipe, such as `tee`.
            if error.errno != errno.EIO and not self._interrupts.status:
                raise
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, self._stream.fileno())  # Or Python's last flush would fail too.
            os.close(nowhere)


@contextmanager
def deferred_interrupts() -> Iterator[Interrupts]:
    """In this block, neither a signal nor the loss of the terminal ends the process."""
    interrupts = Interrupts()
    numbers = [
        number
        for number in STOP_SIGNALS
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN  # `nohup` means go on.
    ]
    before = {number: signal.signal(number, interrupts.note) for number in numbers}
    stdout, stderr = (stream and cast(TextIO, _Output(stream, interrupts)) for stream in (sys.stdout, sys.stderr))
    try:
        with redirect_stdout(stdout), redirect_stderr(stderr):
            yield interrupts
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_IGN if interrupts.status else handler)  # It is on its way out already.
