"""What the app adds to Streamlit's server: a guard, the lab, its sockets and transfers, and its own static files."""

import contextlib
import gc
import gzip
import importlib
import importlib.util
import signal
import sys
import threading
from collections.abc import AsyncIterator
from functools import cache
from pathlib import Path

import streamlit as st
from joblib import cpu_count
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from threadpoolctl import threadpool_limits

from nncore.data.bundled import bundled
from nncore.lab.home import Home
from nncore.lab.lab import Lab
from nncore.ui.components.widgets import STATIC
from nncore.ui.web import current, sockets, transfers
from nncore.ui.web.addresses import TOKEN, address_of
from nncore.ui.web.guard import Guard

OPEN_FILES = 8192
MOST_WORKERS = 8  # Each holds its own copy of the data.


@cache
def _plotly() -> bytes:
    """The plotly package's own copy, compressed once rather than for every visitor."""
    spec = importlib.util.find_spec("plotly")
    assert spec is not None and spec.origin is not None
    return gzip.compress((Path(spec.origin).parent / "package_data" / "plotly.min.js").read_bytes(), 4)


def plotly_js(request: Request) -> Response:
    headers = {"content-encoding": "gzip", "cache-control": "max-age=86400"}
    return Response(_plotly(), headers=headers, media_type="text/javascript")


def _warm_up() -> None:
    """Runs while the first browser is still loading Streamlit. The canvas needs pandas, so that comes first."""
    for module in ("pandas", "pyarrow"):
        importlib.import_module(module)
    bundled("drawings")
    _plotly()
    gc.freeze()  # Later collections need not look at all this again.


def _allow_many_sockets() -> None:
    """macOS starts a process with room for 256 open files, which a class uses up. It may ask for more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _stop_properly_on_hangup() -> None:
    """A closed terminal sends SIGHUP, which uvicorn leaves to end the process unsaved. Under `nohup` it is ignored."""
    can_handle = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    if can_handle and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


@contextlib.asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    _allow_many_sockets()
    _stop_properly_on_hangup()
    threadpool_limits(1)  # The other cores are the workers'.
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()
    address = address_of(st.get_option("server.address") or "localhost", st.get_option("server.port"))
    lab = Lab(Home(), min(cpu_count(), MOST_WORKERS), address)
    current.set_lab(lab)
    print(f"Digit Lab is at {address}/?{TOKEN}={lab.home.key}  (Ctrl-C stops it)")
    print(f"That link opens your own work, which is kept in {lab.home.folder}. Keep it to yourself.", flush=True)
    try:
        yield
    finally:
        current.set_lab(None)
        lab.close()


ROUTES = [
    WebSocketRoute("/lab/live", sockets.live),
    Route("/lab/upload", transfers.upload, methods=["PUT"]),
    Route("/lab/download/{token}", transfers.download),
    Route(transfers.WORKSPACE_ADDRESS, transfers.download_workspace),
    Route("/lab/plotly.js", plotly_js),
    Mount("/lab/static", StaticFiles(directory=STATIC)),
]
MIDDLEWARE = [Middleware(Guard)]
