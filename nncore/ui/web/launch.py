"""`digitlab serve`: runs app.py under uvicorn."""

import contextlib
import os
import runpy
import socket
import sys
import threading
import tomllib
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nncore.data.bundled import HOME
from nncore.errors import InputError
from nncore.lab.home import VARIABLE, Home
from nncore.ui.web.addresses import TOKEN, single_use_token
from nncore.ui.web.hosting import EMBED_IN, PUBLIC_URL, Hosting

FIRST_PORT = 8501


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in [port] if port else range(FIRST_PORT, FIRST_PORT + 50):
        try:
            listener = socket.create_server((host, candidate), family=family)
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0].lower()
        else:
            # Without this, a reply that is sent in several parts waits 40 ms between them.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Cannot listen on {host}, port {port or FIRST_PORT}: {cause}.")


def _flattened(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, value in table.items():
        options |= _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return options


def launch(
    host: str,
    port: int | None,
    browser: bool,
    home: Path | None = None,
    public_url: str = "",
    embed_in: Sequence[str] = (),
) -> None:
    """`home` is the folder in which work is kept, if not the usual one."""
    os.environ[VARIABLE] = str(Home(home).folder)  # A folder that cannot be used is refused here, with a sentence.
    listener = _listen(host, port)
    port = listener.getsockname()[1]
    if public_url:
        os.environ[PUBLIC_URL] = public_url
    if embed_in:
        os.environ[EMBED_IN] = " ".join(embed_in)
    hosting = Hosting.from_environment(host, port)
    if browser:  # Its request waits on the socket, so the browser starts up while the server does.
        url = f"{hosting.owners_address}/?{TOKEN}={single_use_token()}"
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    import uvicorn
    from streamlit.web.bootstrap import load_config_options

    # As `streamlit run` passes its flags, so that neither a stray config file nor the environment undoes them.
    options = _flattened(tomllib.loads((HOME / ".streamlit" / "config.toml").read_text("utf-8")))
    load_config_options(options | {"server.address": host, "server.port": port})
    app = runpy.run_path(str(HOME / "app.py"))["app"]

    config = uvicorn.Config(
        app,
        loop="nncore.ui.web.windows_loop:new_loop" if sys.platform == "win32" else "auto",
        log_level="warning",
        timeout_graceful_shutdown=1,
        ws_per_message_deflate=False,
        ws_max_size=options["server.maxMessageSize"] * 2**20,
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
