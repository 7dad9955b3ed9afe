"""Adds to the head of Streamlit's page, which offers no way to do anything before its own script has run."""

from pathlib import Path

import streamlit
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nncore.ui.components.widgets import STATIC

_STREAMLITS_SCRIPT = b'<script type="module" crossorigin src="./static/'


_NOT_THE_LABS = ("mount.js", "older.js", "framed.js", "phone.js", "outbox.js")
# Streamlit fetches these only once the first element that needs them has arrived, and every page has such elements.
_STREAMLITS_LATE_FILES = ("BidiComponent", "serialization", "recordbatch", "_arrayReduce", "Html", "purify.es")


def _preloads() -> str:
    """The browser fetches these while Streamlit starts, and not one after another when it has."""
    ours = [f"lab/static/{file.name}" for file in sorted(STATIC.glob("*.js")) if file.name not in _NOT_THE_LABS]
    folder = Path(streamlit.__file__).parent / "static" / "static" / "js"
    theirs = [f"static/js/{file.name}" for name in _STREAMLITS_LATE_FILES for file in folder.glob(f"{name}.*.js")]
    return "".join(f'<link rel="modulepreload" href="{address}" fetchpriority="low">' for address in ours + theirs)


class PageHead:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        # Inline, so that no visitor waits for one more request.
        self._script = b"<script>{" + (STATIC / "older.js").read_bytes() + b"}</script>" + _preloads().encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or "text/html" not in Headers(scope=scope).get("accept", ""):
            return await self.app(scope, receive, send)
        MutableHeaders(scope=scope)["accept-encoding"] = "identity"  # A compressed page could not be edited.
        is_html = False

        async def send_with_script(message: Message) -> None:
            nonlocal is_html
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                is_html = headers.get("content-type", "").startswith("text/html")
                if is_html:
                    del headers["content-length"]
            elif is_html and "body" in message:
                message["body"] = message["body"].replace(_STREAMLITS_SCRIPT, self._script + _STREAMLITS_SCRIPT)
            await send(message)

        return await self.app(scope, receive, send_with_script)
