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

from joblib import cpu_count
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from threadpoolctl import threadpool_limits

from nncore.data.bundled import bundled
from nncore.lab.home import Home
from nncore.lab.lab import Lab
from nncore.ui.components.widgets import STATIC
from nncore.ui.web import current, phones, sockets, transfers
from nncore.ui.web.addresses import CODE, TOKEN
from nncore.ui.web.first_page import FirstPage
from nncore.ui.web.guard import Guard
from nncore.ui.web.hosting import Hosting

OPEN_FILES = 8192
MOST_WORKERS = 8  # Each holds its own copy of the data.

_static_files = StaticFiles(directory=STATIC)


@cache
def _plotly() -> bytes:
    """The plotly package's own copy, compressed once rather than for every visitor."""
    spec = importlib.util.find_spec("plotly")
    assert spec is not None and spec.origin is not None
    return gzip.compress((Path(spec.origin).parent / "package_data" / "plotly.min.js").read_bytes(), 4)


def plotly_js(request: Request) -> Response:
    headers = {"content-encoding": "gzip", "cache-control": "max-age=86400"}
    return Response(_plotly(), headers=headers, media_type="text/javascript")


async def static_file(request: Request) -> Response:
    return await _static_files.get_response(request.path_params["name"], request.scope)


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


def _welcome(hosting: Hosting, home: Home) -> str:
    lines = [
        f"Digit Lab is at {hosting.owners_address}/?{TOKEN}={home.key}  (Ctrl-C stops it)",
        f"That link opens your own work, which is kept in {home.folder}. Keep it to yourself.",
    ]
    if addresses := hosting.addresses():
        lines.append(f"Others need the code {home.code}, or this link: {addresses[0]}/?{CODE}={home.code}")
        lines += [f"If they cannot reach that address, try {other}" for other in addresses[1:]]
    elif hosting.is_open:
        lines.append(f"This machine is on no network now. Once it is, others need the code {home.code}.")
    return "\n".join(lines)


@contextlib.asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    _allow_many_sockets()
    _stop_properly_on_hangup()
    threadpool_limits(1)  # The other cores are the workers'.
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()
    hosting = current.hosting()
    lab = Lab(Home(), min(cpu_count(), MOST_WORKERS), hosting.owners_address)
    current.set_lab(lab)
    print(_welcome(hosting, lab.home), flush=True)
    try:
        yield
    finally:
        current.set_lab(None)
        lab.close()


ROUTES = [
    WebSocketRoute("/lab/live", sockets.live),
    Route("/lab/upload", transfers.upload, methods=["PUT"]),
    Route("/lab/download/{token}", transfers.download),
    Route(f"/{transfers.WORKSPACE_ADDRESS}", transfers.download_workspace),
    Route("/lab/plotly.js", plotly_js),
    Route("/lab/static/{name}", static_file),
    *phones.ROUTES,
]
MIDDLEWARE = [Middleware(Guard, ROUTES), Middleware(FirstPage)]
