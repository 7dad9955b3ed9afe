"""A worker process. It holds several tasks, and works on the one that it is told to, for as long as it is told to.

Orders come on standard input and replies go out on standard output, both pickled. The input closes when
the server ends, however it ends, and that ends the worker.
"""

import os
import pickle
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

from nncore.errors import InputError

NICENESS = 10  # A stroke's answer comes before anyone's training.


class Order(NamedTuple):
    task: int | None  # Its number; None only to forget some.
    seconds: float = 0.0
    start: Callable[["Turn"], Any] | None = None  # The task itself, if the worker does not hold it yet.
    message: Any = None
    keep: frozenset[int] = frozenset()  # Every other task is forgotten.


class Reply(NamedTuple):
    value: Any = None
    finished: bool = False
    problem: InputError | None = None  # A fault of the input, for the user.
    crash: str | None = None  # A fault of ours, as a traceback for the log.


class _Forgotten(BaseException):
    """Unwinds a task that will get no more turns."""


class Turn:
    """A task's side of taking turns.

    Each task has a thread, so that it can wait in the middle of anything, even inside SciPy. Only one runs at a time.
    """

    def __init__(self, order: Order, replies: queue.SimpleQueue[Reply]) -> None:
        self._orders: queue.SimpleQueue[Order | None] = queue.SimpleQueue()
        self._replies = replies
        self._begin(order)
        threading.Thread(target=self._work, args=(order.start,), daemon=True).start()

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._deadline

    def hand_back(self, value: Any = None) -> None:
        """Replies, and returns when the task's next turn begins."""
        self._replies.put(Reply(value))
        order = self._orders.get()
        if order is None:
            raise _Forgotten
        self._begin(order)

    def give_way(self) -> None:
        """For a task to call often."""
        if self.is_over:
            self.hand_back()

    def resume(self, order: Order | None) -> None:
        """From the worker's own thread. None makes the task end."""
        self._orders.put(order)

    def _begin(self, order: Order) -> None:
        self.message, self._deadline = order.message, time.monotonic() + order.seconds

    def _work(self, task: Callable[["Turn"], Any]) -> None:
        try:
            self._replies.put(Reply(task(self), finished=True))
        except _Forgotten:
            pass
        except InputError as problem:
            self._replies.put(Reply(finished=True, problem=problem))
        except MemoryError:
            self._replies.put(Reply(finished=True, problem=InputError("That needs more memory than there is.")))
        except Exception:
            self._replies.put(Reply(finished=True, crash=traceback.format_exc()))


def _listen(pipe: BinaryIO, orders: queue.SimpleQueue[Order]) -> None:
    """On a thread of its own, so that the worker ends with the server even in the middle of a task."""
    try:
        while True:
            orders.put(pickle.load(pipe))
    finally:
        os._exit(0)


def main() -> None:
    if sys.platform != "win32":  # There, the server sets the priority when it starts the process.
        os.nice(NICENESS)
    # On Windows, loading a library such as SciPy looks at standard input, and hangs while a thread is reading it.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    out = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's stray print must not land among the replies.
    orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
    replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, orders), daemon=True).start()
    turns: dict[int, Turn] = {}
    while True:
        order, reply = orders.get(), Reply()
        for number in set(turns) - order.keep - {order.task}:
            turns.pop(number).resume(None)
        if order.task is not None:
            if order.start:
                turns[order.task] = Turn(order, replies)
            else:
                turns[order.task].resume(order)
            reply = replies.get()
            if reply.finished:
                del turns[order.task]
        try:
            pickle.dump(reply, out, pickle.HIGHEST_PROTOCOL)
            out.flush()
        except OSError:  # The server has gone.
            os._exit(0)


def call(function: Callable[..., Any], arguments: tuple[Any, ...], turn: Turn) -> Any:
    """A plain function as a task, for a process that has no other."""
    return function(*arguments)
