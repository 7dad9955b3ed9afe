"""Requests that come through a proxy. Its headers can be forged, so they never grant anything."""

import re
from collections.abc import Sequence
from urllib.parse import quote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import Scope

from nncore.ui.web.hosting import Hosting, origin_of

_PROXY_HEADERS = (b"forwarded", b"x-forwarded-", b"x-real-ip", b"via")


def is_proxied(request: HTTPConnection) -> bool:
    if any(name.startswith(_PROXY_HEADERS) for name, _ in request.scope["headers"]):
        return True
    # Unless told to, nginx adds no header. But it speaks HTTP/1.0, or is set up to upgrade even plain requests.
    upgrades = request.scope["type"] == "http" and request.headers.get("connection", "").lower() == "upgrade"
    return upgrades or request.scope.get("http_version") == "1.0"


def came_by_public_url(request: HTTPConnection, hosting: Hosting) -> bool:
    """Otherwise it came straight to the port, as the host's own browser may."""
    if not hosting.public_url:
        return False
    public = urlsplit(hosting.public_url)
    is_its_origin = request.headers.get("origin") == origin_of(hosting.public_url)
    return is_proxied(request) or is_its_origin or request.headers.get("host") in (public.netloc, public.hostname)


def with_public_host(scope: Scope, hosting: Hosting) -> Scope:
    """A proxy may put its own Host, or drop the port."""
    scope = dict(scope)
    MutableHeaders(scope=scope)["host"] = urlsplit(hosting.public_url).netloc
    return scope


def without_prefix(scope: Scope, prefix: str, own_paths: Sequence[re.Pattern[str]]) -> Scope:
    """A proxy may have removed the prefix already. If that is /lab, only our routes tell the two cases apart."""
    path = scope.get("path", "")
    if not prefix or not path.startswith(prefix + "/") or any(own.match(path) for own in own_paths):
        return scope
    path = path.removeprefix(prefix)
    return {**scope, "path": path, "raw_path": quote(path).encode()}
