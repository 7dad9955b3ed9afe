"""Adds scripts and styles to Streamlit's index.html, which offers no way to do anything before its own script."""

from pathlib import Path

import streamlit
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nncore.display import PLOT_STYLE
from nncore.ui.components.widgets import STATIC

_STREAMLITS_SCRIPT = b'<script type="module" crossorigin src="./static/'


_STREAMLITS_ROOT = b'<div id="root"></div>'
_NOT_THE_LABS = ("mount.js", "older.js", "framed.js", "phone.js", "outbox.js")
# Streamlit fetches these only once the first element that needs them has arrived, and every page has such elements.
_STREAMLITS_LATE_FILES = ("BidiComponent", "serialization", "recordbatch", "_arrayReduce")


def _preloads() -> str:
    """The browser fetches these while Streamlit starts, and not one after another when it has."""
    ours = [f"lab/static/{file.name}" for file in sorted(STATIC.glob("*.js")) if file.name not in _NOT_THE_LABS]
    folder = Path(streamlit.__file__).parent / "static" / "static" / "js"
    theirs = [f"static/js/{file.name}" for name in _STREAMLITS_LATE_FILES for file in folder.glob(f"{name}.*.js")]
    return "".join(f'<link rel="modulepreload" href="{address}" fetchpriority="low">' for address in ours + theirs)


def _style() -> str:
    """It comes after Streamlit's own, and so wins a tie. Here it is sent once, and not with every run of the script."""
    sheets = sorted([*STATIC.glob("*.css"), PLOT_STYLE], key=lambda sheet: sheet.name)
    return f"<style>{''.join(sheet.read_text('utf-8') for sheet in sheets)}</style>"


class FirstPage:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        # Inline, so that no visitor waits for one more request.
        self._script = b"<script>{" + (STATIC / "older.js").read_bytes() + b"}</script>" + _preloads().encode()
        self._style = _style().encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or "text/html" not in Headers(scope=scope).get("accept", ""):
            return await self.app(scope, receive, send)
        MutableHeaders(scope=scope)["accept-encoding"] = "identity"  # A compressed page could not be edited.
        is_html = False

        async def send_edited(message: Message) -> None:
            nonlocal is_html
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                is_html = headers.get("content-type", "").startswith("text/html")
                if is_html:
                    del headers["content-length"]
            elif is_html and "body" in message:
                page = message["body"].replace(_STREAMLITS_SCRIPT, self._script + _STREAMLITS_SCRIPT)
                message["body"] = page.replace(_STREAMLITS_ROOT, _STREAMLITS_ROOT + self._style)
            await send(message)

        return await self.app(scope, receive, send_edited)
