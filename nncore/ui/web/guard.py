"""What every request passes first: it turns other sites away, signs the owner in, and gives guests their cookie."""

import asyncio
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from nncore import limits
from nncore.errors import InputError
from nncore.lab.home import new_secret
from nncore.ui.web import current, links
from nncore.ui.web.addresses import TOKEN, is_loopback, spend_token

COOKIE_DAYS = 400  # The most that browsers allow. Each visit renews it.
_TWINS = {"localhost": "127.0.0.1", "127.0.0.1": "localhost"}  # One machine, but to a browser two sets of cookies.
_RETURNING = "returning"  # In the address, while the owner is signed in at the twin too.
_STREAMLITS = ("embed", "embed_options")  # Its own words in an address, which are no settings.


def _cookie(name: str, value: str) -> str:
    return f"{name}={value}; Path=/; Max-Age={COOKIE_DAYS * limits.DAY}; HttpOnly; SameSite=Lax"


class Guard:
    """Streamlit would accept any Host, and on seeing a foreign Origin would ask an outside host for this
    machine's address. Neither request gets that far.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        # Streamlit's own uploads would be held in memory; ours go to /lab/upload.
        if not _is_ours(request) or scope.get("path", "").startswith("/_stcore/upload_file"):
            if scope["type"] == "websocket":
                return await WebSocket(scope, receive, send).close()
            return await PlainTextResponse("This address is not served.", 403)(scope, receive, send)
        if scope.get("method") != "GET" or "text/html" not in request.headers.get("accept", ""):
            return await self.app(scope, receive, send)

        cookies = _cookies_for(request)

        async def send_with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in cookies.items():
                    MutableHeaders(scope=message).append("set-cookie", _cookie(name, value))
            await send(message)

        response = await asyncio.to_thread(_on_arrival, request, cookies) if request.url.query else None
        return await (response or self.app)(scope, receive, send_with_cookies)


def _is_ours(request: HTTPConnection) -> bool:
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    try:
        if is_loopback(st.get_option("server.address")) and not is_loopback(urlsplit(f"//{host}").hostname):
            return False
        return not origin or urlsplit(origin).netloc == host
    except ValueError:
        return False


def _cookies_for(request: HTTPConnection) -> dict[str, str]:
    """Those that the browser should have from now on."""
    home, token = current.lab().home, request.query_params.get(TOKEN, "")
    cookies = {current.GUEST_COOKIE: current.guest_secret(request.cookies) or new_secret()}
    has_key = current.is_key(token, home) or current.is_key(request.cookies.get(current.owner_cookie(home), ""), home)
    if spend_token(token) or has_key:
        cookies[current.owner_cookie(home)] = home.key
    return cookies


def _on_arrival(request: HTTPConnection, cookies: dict[str, str]) -> Response | None:
    """Acts on a token or on settings in the address, and redirects to the address without them."""
    query = dict(request.query_params)
    if "prefetch" in request.headers.get("sec-purpose", ""):  # The browser only guesses that this will be opened.
        return Response(status_code=503)
    if TOKEN in query:
        return _sign_in(request, cookies)
    settings = {name: value for name, value in query.items() if name not in _STREAMLITS}
    if request.url.path != "/" or not settings:
        return None
    try:
        links.follow(current.lab().enter(current.visitor_of(cookies)), settings)
    except InputError:  # The lab is full, say. The page says so, and the link stays for a reload.
        return None
    rest = urlencode({name: query[name] for name in _STREAMLITS if name in query})
    return RedirectResponse(f"/?{rest}" if rest else "/", 303)


def _sign_in(request: HTTPConnection, cookies: dict[str, str]) -> Response:
    lab, url = current.lab(), request.url.remove_query_params([TOKEN, _RETURNING])
    if current.owner_cookie(lab.home) not in cookies:
        words = "This link does not open anyone's work here. Use the one that Digit Lab printed when it started."
        return PlainTextResponse(words, 403)
    twin = _TWINS.get(url.hostname or "")
    if twin is None or ":" in (st.get_option("server.address") or ""):  # On IPv6, nothing listens at 127.0.0.1.
        return RedirectResponse(url, 303)
    if secret := current.guest_secret(request.cookies):
        with suppress(InputError):  # Then it stays where it is.
            lab.hand_to_owner(lab.home.guest(secret))
    url = url.replace(hostname=twin)
    if _RETURNING not in request.query_params:
        url = url.include_query_params(**{TOKEN: lab.home.key, _RETURNING: "1"})
    return RedirectResponse(url, 303)
