"""The server's end of a worker process."""

import contextlib
import os
import pickle
import subprocess
import sys

from nncore.lab.worker import Order, Reply

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
# On Linux each thread would keep a heap of its own, and with thirty runs that doubles a worker's memory.
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}
# multiprocessing would run the app's script again in each child. This imports only the worker, by our own path.
_START = "import sys; sys.path[:] = sys.argv[1:]; from nncore.lab.worker import main; main()"

if sys.platform == "win32":  # Its counterparts of a new session and of `os.nice`.
    _CREATION_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _CREATION_FLAGS = 0


class WorkerDied(Exception):  # noqa: N818
    """It crashed, ran out of memory or was killed."""


class WorkerProcess:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | _ONE_HEAP,
            # Ctrl-C is for the server, which saves before it lets its workers go.
            start_new_session=True,
            creationflags=_CREATION_FLAGS,
        )

    def ask(self, order: Order) -> Reply:
        """Waits for the turn to end."""
        assert self._process.stdin and self._process.stdout
        message = pickle.dumps(order, pickle.HIGHEST_PROTOCOL)
        try:
            self._process.stdin.write(message)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise WorkerDied from None

    def kill(self) -> None:
        """From any thread. Whoever waits in `ask` gets WorkerDied."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(OSError), self._process:  # Closes the pipes, and waits for the process.
            pass
