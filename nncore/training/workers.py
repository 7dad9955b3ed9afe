"""Spreading calls over the cores with joblib, in worker processes that never outlive their parent."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from nncore.errors import WorkerLost

# Ctrl-C, `kill` and a closed terminal. Windows has no SIGHUP.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
SECONDS_BETWEEN_LOOKS = 0.5  # At whether the parent is still there.

Result = TypeVar("Result")


def on_all_cores(function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Generator[Result, None, None]:
    """Yields `function(*arguments)` for each of `calls`, as they finish. Closing it ends the unfinished ones."""
    from joblib import Parallel, delayed
    from joblib.externals.loky.process_executor import TerminatedWorkerError
    from joblib.parallel import LokyBackend, get_active_backend

    tasks = (delayed(function)(*arguments) for arguments in calls)
    options: dict[str, Any] = {"return_as": "generator_unordered", "batch_size": 1, "pre_dispatch": "n_jobs"}
    backend, n_jobs = get_active_backend()
    n_jobs = -1 if n_jobs is None else n_jobs  # All cores, unless the caller's parallel_config says otherwise.
    if not backend.supports_return_generator:  # The multiprocessing back end gives them all at the end.
        yield from Parallel(n_jobs, batch_size=1)(tasks)
        return
    results = None
    try:
        if isinstance(backend, LokyBackend):
            theirs = backend.backend_kwargs  # From the caller's parallel_config.
            setup = (os.getpid(), theirs.get("initializer"), theirs.get("initargs", ()))
            with _stop_signals_blocked():
                results = Parallel(n_jobs, initializer=_set_up_worker, initargs=setup, **options)(tasks)
        else:  # Threads end with this process, and a cluster's workers are not ours to end.
            results = Parallel(n_jobs, **options)(tasks)
        for result in results:  # noqa: UP028 - `yield from` would close it before the warnings are silenced.
            yield result
        results = None
    except TerminatedWorkerError:
        raise WorkerLost("A worker process was killed, perhaps for lack of memory.") from None
    finally:
        if results is not None:
            with warnings.catch_warnings(action="ignore"):  # joblib remarks on tasks that an interruption cancels.
                results.close()
            _let_the_queue_close()


def _let_the_queue_close() -> None:
    """Its thread frees the ended workers' semaphores. If Python exits meanwhile, joblib warns of a leak."""
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(SECONDS_BETWEEN_LOOKS)


@contextmanager
def _stop_signals_blocked() -> Iterator[None]:
    """Processes that start meanwhile inherit the block, so a terminal's signals cannot break them as they start up."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        resource_tracker.ensure_running()  # joblib would start it later, and starting it lifts the block.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up_worker(parent: int, initializer: Callable[..., None] | None, arguments: tuple[Any, ...]) -> None:
    # A terminal signals the workers too. They leave it to the parent, which saves and then ends them.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    if initializer:
        initializer(*arguments)


def _exit_after(parent: int) -> None:
    """A parent that is killed cannot end its workers, so each looks out for that itself."""
    if sys.platform == "win32":  # There an orphan keeps its parent's id, but has a handle to wait on.
        process = multiprocessing.parent_process()
        assert process is not None
        process.join()
    else:
        while os.getppid() == parent:
            time.sleep(SECONDS_BETWEEN_LOOKS)
    os._exit(1)
