"""What a page's address may carry: the lab's code, the owner's token or settings. Each is used once, and removed.

Redirects are relative, so they stay at whichever site and prefix the browser came by.
"""

from collections.abc import Collection
from contextlib import suppress
from urllib.parse import quote, urlencode

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from nncore.errors import InputError
from nncore.ui.web import current, links, proxies
from nncore.ui.web.addresses import CODE, TOKEN, single_use_token
from nncore.ui.web.hosting import Hosting

NOT_A_KEY = "This link does not open anyone's work here. Use the one that Digit Lab printed when it started."
_TWINS = {"localhost": "127.0.0.1", "127.0.0.1": "localhost"}  # One machine, but to a browser two sets of cookies.
_RETURNING = "returning"  # In the address, while the owner is signed in at the twin too.
_STREAMLITS = ("embed", "embed_options")  # Its own words in an address, which are no settings.


def _redirect(request: HTTPConnection, path: str = "", without: Collection[str] = ()) -> Response:
    path = path or "./" + quote(request.scope["path"].rpartition("/")[2])
    query = urlencode([(name, value) for name, value in request.query_params.multi_items() if name not in without])
    return RedirectResponse(f"{path}?{query}" if query else path, 303)


def to_proper_path(request: HTTPConnection, hosting: Hosting) -> Response | None:
    """Relative addresses need a slash after the prefix, and none after a page's name."""
    path = request.scope["path"]
    name = quote(path.removesuffix("/").rpartition("/")[2])
    if path == hosting.prefix:
        return _redirect(request, f"./{name}/")
    return _redirect(request, f"../{name}") if name and path.endswith("/") else None


def act_on_query(request: HTTPConnection, cookies: dict[str, str]) -> Response | None:
    query = dict(request.query_params)
    if "prefetch" in request.headers.get("sec-purpose", ""):  # The browser only guesses that this will be opened.
        return Response(status_code=503)
    if CODE in query and TOKEN not in query:
        return _redirect(request, without=[CODE])
    if TOKEN in query:
        return _sign_in(request, cookies)
    settings = {name: value for name, value in query.items() if name not in _STREAMLITS}
    if request.scope["path"] != "/" or not settings:
        return None
    try:
        links.follow(current.lab().enter(current.visitor_of(cookies)), settings)
    except InputError:  # The lab is full, say. The page says so, and the link stays for a reload.
        return None
    return _redirect(request, without=settings)


def _twin_of(request: HTTPConnection) -> str | None:
    """Behind a proxy, the browser's localhost is another machine. On IPv6, nothing listens at 127.0.0.1."""
    hosting = current.hosting()
    if hosting.public_url or proxies.is_proxied(request) or ":" in hosting.host:
        return None
    return _TWINS.get(request.url.hostname or "")


def _sign_in(request: HTTPConnection, cookies: dict[str, str]) -> Response:
    lab, twin = current.lab(), _twin_of(request)
    if current.owner_cookie(lab.home) not in cookies:
        return PlainTextResponse(NOT_A_KEY, 403)
    if twin is None:
        return _redirect(request, without=[TOKEN, _RETURNING])
    if secret := current.guest_secret(request.cookies):
        with suppress(InputError):  # Then it stays where it is.
            lab.hand_to_owner(lab.home.guest(secret))
    url = request.url.remove_query_params([TOKEN, _RETURNING]).replace(hostname=twin)
    if _RETURNING not in request.query_params:
        url = url.include_query_params(**{TOKEN: single_use_token(), _RETURNING: "1"})
    return RedirectResponse(url, 303)
