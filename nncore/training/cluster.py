"""Spreading calls over a Dask cluster. Not through joblib, which works at home if a cluster has just one thread."""

import logging
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from copy import copy
from importlib.util import find_spec
from typing import Any

from nncore.errors import InputError, WorkerLost
from nncore.training.workers import Result

SECONDS_TO_CONNECT = 5


def on_cluster(
    address: str, function: Callable[..., Result], calls: Sequence[tuple[Any, ...]]
) -> Generator[Result, None, None]:
    """Yields `function(*arguments)` for each of `calls`, as they finish on the cluster of that scheduler."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError('Dask is not installed; install it with: pip install "dask[distributed]"') from None

    for name in ("distributed", "distributed.client"):  # They log a traceback beside each error that is raised.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}; give one such as tcp://127.0.0.1:8786.") from None
    with client:
        _check_workers(client)
        try:
            for future in as_completed(_submitted(client, function, calls)):
                yield future.result()
        except KilledWorker:
            raise WorkerLost("A Dask worker was killed each time that it tried one of the runs.") from None
        except (CancelledError, OSError):
            raise WorkerLost(f"The Dask cluster at {address} stopped answering.") from None


def _check_workers(client: Any) -> None:
    found = client.run(find_spec, "nncore")
    if not found:
        raise InputError("The Dask cluster has no workers.")
    if lacking := [worker for worker, package in found.items() if package is None]:
        raise InputError(f"Digit Lab is not installed on the Dask worker at {lacking[0]}.")


def _submitted(client: Any, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Each argument is sent once, as a task. Scattered data would be lost with the worker that held it."""
    arguments = {id(argument): argument for call in calls for argument in call}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Dask remarks on large tasks.
        sent = {key: client.submit(copy, argument, pure=False) for key, argument in arguments.items()}
    return [
        client.submit(function, *(sent[id(argument)] for argument in call), pure=False, priority=-place)
        for place, call in enumerate(calls)
    ]
