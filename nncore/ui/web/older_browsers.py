"""Puts static/older.js into Streamlit's page, which offers no way to run a script before its own."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nncore.ui.components.widgets import STATIC

_STREAMLITS_SCRIPT = b'<script type="module" crossorigin src="./static/'


class OlderBrowsers:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        # Inline, so that no visitor waits for one more request.
        self._script = b"<script>{" + (STATIC / "older.js").read_bytes() + b"}</script>"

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
