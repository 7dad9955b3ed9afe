"""What the app adds to Streamlit's web server: a guard, the live sockets, and its own static files."""

import asyncio
import contextlib
import gc
import gzip
import importlib
import importlib.util
import ipaddress
import multiprocessing
import secrets
import threading
from collections.abc import AsyncIterator
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from threadpoolctl import threadpool_limits

from nncore.data.bundled import bundled
from nncore.errors import InputError
from nncore.lab import visitors
from nncore.ui.components.widgets import STATIC
from nncore.ui.web import sockets


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    """Turns other sites away, and gives each browser its secret.

    Streamlit would accept any Host, and on seeing a foreign Origin would ask an outside host for this
    machine's address. Neither request gets that far.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.uploads = asyncio.Semaphore(2)  # Streamlit holds each upload in memory.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if not self._is_ours(request.headers.get("host", ""), request.headers.get("origin")):
            if scope["type"] == "websocket":
                return await WebSocket(scope, receive, send).close()
            return await PlainTextResponse("This address is not served.", 403)(scope, receive, send)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html") or message["status"] == 304:
                    cookie = f"{visitors.COOKIE}={secrets.token_urlsafe(32)}; Path=/; HttpOnly; SameSite=Lax"
                    headers.append("set-cookie", cookie)
            await send(message)

        async with self.uploads if scope.get("method") == "PUT" else contextlib.nullcontext():
            return await self.app(scope, receive, send if visitors.secret_in(request.cookies) else send_with_cookie)

    @staticmethod
    def _is_ours(host: str, origin: str | None) -> bool:
        try:
            private = is_loopback(st.get_option("server.address"))
            return (not private or is_loopback(urlsplit(f"//{host}").hostname)) and (
                not origin or urlsplit(origin).netloc == host
            )
        except ValueError:
            return False


async def live(socket: WebSocket) -> None:
    """One reply for each request. The browser keeps one request in flight, so nothing can pile up."""
    secret, kind = visitors.secret_in(socket.cookies), sockets.VIEWS.get(socket.path_params["view"])
    if not secret or not kind:
        return await socket.close()
    await socket.accept()
    with contextlib.suppress(WebSocketDisconnect, msgspec.DecodeError, InputError, KeyError):
        workspace = visitors.workspace_of(secret, looking=False)
        view = kind(workspace, socket.path_params["bench"])
        while True:
            request = msgspec.json.decode(await socket.receive_text(), type=sockets.Request)
            if visitors.workspace_of(secret, request.visible) is not workspace:
                break
            await socket.send_text(msgspec.json.encode(await view.reply(request)).decode())
    with contextlib.suppress(RuntimeError, WebSocketDisconnect):  # Already closed.
        return await socket.close()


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


@contextlib.asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    async def keep_tidy() -> None:
        while True:
            await asyncio.sleep(5)
            await asyncio.to_thread(visitors.tidy)

    threadpool_limits(1)  # Several trainers that each use all cores are far slower than with one each.
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()
    tidying = asyncio.create_task(keep_tidy())
    try:
        yield
    finally:
        tidying.cancel()
        visitors.close_all()
        for worker in multiprocessing.active_children():
            worker.terminate()


ROUTES = [
    WebSocketRoute("/lab/live/{view}/{bench}", live),
    Route("/lab/plotly.js", plotly_js),
    Mount("/lab/static", StaticFiles(directory=STATIC)),
]
MIDDLEWARE = [Middleware(Guard)]
