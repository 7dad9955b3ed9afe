"""What every request passes first: it turns away other sites and those without the code, and sets the cookies."""

import asyncio
from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from nncore import limits
from nncore.lab.home import new_secret
from nncore.ui.web import admission, arrival, current, proxies
from nncore.ui.web.addresses import CODE, TOKEN, is_loopback, spend_token
from nncore.ui.web.hosting import Hosting

COOKIE_DAYS = 400  # The most that browsers allow. Each visit renews it.
_NOT_SERVED = "This address is not served. To put Digit Lab behind a proxy, start it with --public-url."


class Guard:
    """Streamlit would accept any Host, and on seeing a foreign Origin would ask an outside host for this
    machine's address. Neither request gets that far.
    """

    def __init__(self, app: ASGIApp, routes: Sequence[BaseRoute] = ()) -> None:
        self.app = app
        self._own_paths = [route.path_regex for route in routes if isinstance(route, Route | WebSocketRoute)]
        self._guesses = admission.Guesses()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        hosting = current.hosting()
        is_public = proxies.came_by_public_url(HTTPConnection(scope), hosting)
        if is_public:
            scope = proxies.with_public_host(scope, hosting)
        scope = proxies.without_prefix(scope, hosting.prefix, self._own_paths)
        request = HTTPConnection(scope)

        # Streamlit's own uploads would be held in memory; ours go to lab/upload.
        if not _is_ours(request, hosting, is_public) or scope.get("path", "").startswith("/_stcore/upload_file"):
            return await _refuse(_NOT_SERVED, scope, receive, send)
        # Coming from this machine proves nothing, since a proxy's requests do too.
        needs_code = hosting.is_open or proxies.is_proxied(request)
        if not _is_for_a_page(request):
            if needs_code and not current.is_admitted(request.cookies):
                return await _refuse("This lab needs its code. Reload the page, and type it.", scope, receive, send)
            return await self.app(scope, receive, send)

        cookies = _cookies_for(request)
        response = arrival.to_proper_path(request, hosting)
        if not response and needs_code and not current.is_admitted(cookies):
            response = await self._check_code(request, cookies)
        if not response and request.query_params:
            response = await asyncio.to_thread(arrival.act_on_query, request, cookies)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("content-security-policy", " ".join(["frame-ancestors 'self'", *hosting.embed_in]))
                headers["cache-control"] = "no-store"  # A proxy must never pass these cookies on to someone else.
                attributes = _cookie_attributes(request, hosting, is_public)
                for name, value in cookies.items():
                    headers.append("set-cookie", f"{name}={value}; {attributes}")
            await send(message)

        return await (response or self.app)(scope, receive, send_with_headers)

    async def _check_code(self, request: HTTPConnection, cookies: dict[str, str]) -> Response | None:
        """Adds the pass to the cookies if the code is right. Otherwise returns the page that asks for it."""
        home, guess = current.lab().home, request.query_params.get(CODE)
        if not guess:
            return admission.ask_for_code(request, arrival.NOT_A_KEY if TOKEN in request.query_params else "")
        # A forwarded address can be made up, so all that come through a proxy count as one sender.
        sender = "proxy" if proxies.is_proxied(request) or not request.client else request.client.host
        if wait := self._guesses.wait(sender):
            problem = "Too many wrong codes have come from your network. Wait a few seconds, and try again."
            response = admission.ask_for_code(request, problem, 429)
            response.headers["retry-after"] = str(wait)
            return response
        if home.is_code(guess):
            cookies[current.pass_cookie(home)] = home.guest_pass
            return None
        self._guesses.note_wrong(sender, guess)
        await asyncio.sleep(admission.PAUSE)
        return admission.ask_for_code(request, "That is not this lab's code. Check it, and try again.")


async def _refuse(words: str, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        return await WebSocket(scope, receive, send).close()
    return await PlainTextResponse(words, 403)(scope, receive, send)


def _is_ours(request: HTTPConnection, hosting: Hosting, is_public: bool) -> bool:
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    try:
        name = urlsplit(f"//{host}").hostname
        if is_loopback(hosting.host) and not is_public and not is_loopback(name):
            return False
        return not origin or urlsplit(origin).netloc == host
    except ValueError:
        return False


def _is_for_a_page(request: HTTPConnection) -> bool:
    if request.scope.get("method") != "GET":
        return False
    return "text/html" in request.headers.get("accept", "") or CODE in request.query_params


def _cookies_for(request: HTTPConnection) -> dict[str, str]:
    """Those that the browser should have from now on."""
    home, token = current.lab().home, request.query_params.get(TOKEN, "")
    cookies = {current.GUEST_COOKIE: current.guest_secret(request.cookies) or new_secret()}
    has_key = current.is_key(token, home) or current.is_key(request.cookies.get(current.owner_cookie(home), ""), home)
    if spend_token(token) or has_key:
        cookies[current.owner_cookie(home)] = home.key
    if current.has_pass(request.cookies, home):
        cookies[current.pass_cookie(home)] = home.guest_pass
    return cookies


def _cookie_attributes(request: HTTPConnection, hosting: Hosting, is_public: bool) -> str:
    path = hosting.prefix + "/" if is_public else "/"
    attributes = f"Path={path}; Max-Age={COOKIE_DAYS * limits.DAY}; HttpOnly"
    if hosting.embed_in and request.headers.get("sec-fetch-dest") == "iframe":
        # The browser keeps these apart for each site that frames the app, and so allows them there.
        return f"{attributes}; SameSite=None; Secure; Partitioned"
    is_secure = hosting.public_url.startswith("https:") if is_public else request.scope.get("scheme") == "https"
    return f"{attributes}; SameSite=Lax; Secure" if is_secure else f"{attributes}; SameSite=Lax"
