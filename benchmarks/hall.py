"""A hall of 200 phones, on loopback. The phones and the teacher's real browser share the cores with the server."""

import http.client
import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.cookies import SimpleCookie
from typing import Any

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks import harness
from benchmarks.classroom import megabytes
from benchmarks.results import Row
from benchmarks.visitor import DIGITS
from nncore.lab.class_store import FILE
from nncore.lab.home import Home

PHONES, EVERY, SECONDS = 200, 3, 90
OPEN = (*harness.SERVE[:-1], "--host", "0.0.0.0", "--port")

# Notes, at each frame that the browser paints, when each person's first, second, ... drawing was on the wall.
WATCH_THE_WALL = """() => {
  window.shown = {};
  const look = () => {
    for (const card of document.querySelectorAll(".card")) {
      const times = (shown[card.title] ??= []);
      while (times.length < Number(card.dataset.count)) times.push(Date.now() / 1000);
    }
    requestAnimationFrame(look);
  };
  look();
}"""


class Phone:
    """It makes the requests that static/phone.js does."""

    def __init__(self, url: str, code: str, nickname: str) -> None:
        self.nickname, self._connection = nickname, http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
        self.pressed: list[float] = []  # When Send was due, each time.
        self._connection.request("GET", f"/join?code={code}")
        response = self._connection.getresponse()
        response.read()
        cookies = (SimpleCookie(header) for header in response.headers.get_all("set-cookie", []))
        self._cookie = "; ".join(f"{name}={each.value}" for cookie in cookies for name, each in cookie.items())
        self._key = self._post({"nickname": nickname})["key"]
        self._connection.close()  # It opens again when it is needed; the server drops one that is idle for long.

    def _post(self, message: dict[str, Any]) -> dict[str, Any]:
        self._connection.request("POST", "/lab/class/phone", json.dumps(message).encode(), {"cookie": self._cookie})
        return dict(json.load(self._connection.getresponse()))

    def draw(self, began: float, seed: int) -> None:
        """On a fixed timetable, so that a slow answer counts against the drawings that wait behind it."""
        rng = np.random.default_rng(seed)
        for due in np.arange(rng.uniform(0, EVERY), SECONDS, EVERY) + began:
            label = str(rng.choice(list(DIGITS)))
            stroke = (np.array(DIGITS[label]) + rng.normal(0, 2, (1, 2)) + rng.normal(0, 1, (60, 2))).round(1)
            time.sleep(max(due - time.time(), 0))
            self.pressed.append(due)
            drawing = {"key": self._key, "token": str(len(self.pressed)), "label": label, "strokes": [stroke.tolist()]}
            self._post({"drawing": drawing})


def _download_to_join(browser: Browser, link: str) -> Row:
    page, sizes = browser.new_page(), []
    page.on("requestfinished", lambda request: sizes.append(request))
    page.goto(link)
    page.get_by_label("Your nickname").wait_for()
    total = sum(each.sizes()["responseBodySize"] + each.sizes()["responseHeadersSize"] for each in sizes)
    page.close()
    return Row(f"What a phone downloads to join, in {len(sizes)} requests", total / 1000, "kB")


def _train_flat_out(page: Page, url: str) -> None:
    page.goto(f"{url}/?epochs=5000")
    page.get_by_label("Speed").select_option("fastest")
    page.get_by_role("button", name="Train from scratch").click()
    page.get_by_text("Run 1 running").wait_for()
    page.goto("about:blank")


def measure() -> Iterator[Row]:
    with harness.server(OPEN) as server, harness.browser() as browser, ThreadPoolExecutor(PHONES) as pool:
        # Each in a window of its own: a tab that lies behind another is painted only once a second.
        home, wall, other = Home(server.home), browser.new_page(), browser.new_page()
        for page in (other, wall):
            page.goto(f"{server.url}/class?token={home.key}")
        wall.get_by_role("button", name="Open a class").click()
        wall.get_by_text("Class 1 is open").wait_for()
        yield _download_to_join(browser, f"{server.url}/join?code={home.code}")
        _train_flat_out(other, server.url)

        phones = list(pool.map(lambda number: Phone(server.url, home.code, f"Phone {number}"), range(PHONES)))
        wall.evaluate(WATCH_THE_WALL)
        began, memory, done = time.time(), [0.0], threading.Event()

        def watch_memory() -> None:
            while not done.wait(0.5):
                memory.append(megabytes(server.process.pid))

        threading.Thread(target=watch_memory, daemon=True).start()
        drawing = [pool.submit(phone.draw, began, seed) for seed, phone in enumerate(phones)]
        time.sleep(SECONDS / 2)
        other.goto(f"{server.url}/class?view=Train+on+it")
        other.get_by_role("button", name="Compare MNIST alone").click()
        other.get_by_text("Run 3").wait_for(timeout=120_000)
        for each in drawing:
            each.result()
        time.sleep(5)
        done.set()

        shown = wall.evaluate("shown")
        delays = []
        for phone in phones:
            times = shown.get(phone.nickname, []) + [np.inf] * len(phone.pressed)
            delays += [on_wall - pressed for pressed, on_wall in zip(phone.pressed, times, strict=False)]
        server.process.kill()  # What is counted must already be on the disk.
        server.process.wait()
        with closing(sqlite3.connect(home.private / FILE)) as database:
            [(stored,)] = database.execute("SELECT count(*) FROM drawings")
    for name, share in (("median", 50), ("p95", 95), ("slowest", 100)):
        yield Row(f"From Send to the wall, {name}", float(np.percentile(delays, share, method="higher")), "s")
    yield Row(f"Drawings missing from the store, of {len(delays):,}", len(delays) - stored, "drawings")
    yield Row("Peak memory, with the workers", max(memory), "MB")
