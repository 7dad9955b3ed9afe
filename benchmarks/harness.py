"""A real server and a real browser, on loopback. The browser tests use this too."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from launch import installed_browser

HOME = Path(__file__).parent.parent
SERVE = (sys.executable, "-m", "nncore", "serve", "--no-browser", "--port")
QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic"

Strokes = Sequence[Sequence[Sequence[float]]]


class Server(NamedTuple):
    url: str
    process: "subprocess.Popen[bytes]"
    home: Path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def server(
    command: Sequence[str] = SERVE, log: IO[Any] | None = None, cwd: Path = HOME, home: Path | None = None
) -> Iterator[Server]:
    """`command` is given a free port as its last argument. Without a `home`, work is kept in a temporary folder."""
    port = free_port()
    temporary = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    home = home or Path(temporary.name)
    process = subprocess.Popen(
        [*command, str(port)],
        cwd=cwd,
        env=os.environ | {"DIGITLAB_HOME": str(home)},
        stdin=subprocess.DEVNULL,
        stdout=log or subprocess.DEVNULL,
        stderr=log,
    )
    try:
        for _ in range(12_000):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                    break
            time.sleep(0.01)
        yield Server(f"http://127.0.0.1:{port}", process, home)
    finally:
        process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
        temporary.cleanup()


@contextmanager
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed_browser(), args=QUIET.split())


def draw(page: Page, strokes: Strokes, pause: float = 0.0, lift: bool = True, pad: str = "lab-pad") -> None:
    """The points are on a pad of 280 by 280, whatever its size on the screen."""
    canvas = page.locator(pad)
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    assert box is not None
    for stroke in strokes:
        for index, (x, y) in enumerate(stroke):
            page.mouse.move(box["x"] + x * box["width"] / 280, box["y"] + y * box["height"] / 280)
            if index == 0:
                page.mouse.down()
            time.sleep(pause)
        if lift or stroke is not strokes[-1]:
            page.mouse.up()
