"""Running a sweep on a Dask cluster."""

import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from nncore.errors import InputError, WorkerLost

SECONDS_TO_CONNECT = 5


@contextmanager
def dask_cluster(address: str) -> Iterator[None]:
    """In this block, joblib's work goes to the scheduler at that address."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError('Dask is not installed; install it with: pip install "dask[distributed]"') from None
    from joblib import parallel_config

    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # It logs a traceback beside each error that it raises.
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}; give one such as tcp://127.0.0.1:8786.") from None
    with client, parallel_config("dask"), warnings.catch_warnings():
        # The data goes with each run, so that it is not lost with a worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        _check_workers(client)
        try:
            yield
        except KilledWorker:
            raise WorkerLost("A Dask worker was killed each time that it tried one of the runs.") from None
        except CancelledError:
            raise WorkerLost(f"The Dask cluster at {address} stopped answering.") from None


def _check_workers(client: Any) -> None:
    found = client.run(find_spec, "nncore")
    if not found:
        raise InputError("The Dask cluster has no workers.")
    if lacking := [worker for worker, package in found.items() if package is None]:
        raise InputError(f"Digit Lab is not installed on the Dask worker at {lacking[0]}.")
