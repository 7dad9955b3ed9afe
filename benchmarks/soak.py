"""Fifty minutes of a lecture: one browser that trains and draws throughout, and visitors who come and go."""

import asyncio
import threading
import time
from collections.abc import Iterator

import psutil

from benchmarks import harness
from benchmarks.classroom import megabytes
from benchmarks.results import Row
from benchmarks.visitor import DIGITS, Visitor

MINUTES = 50


async def _come_and_go(url: str) -> None:
    """A new visitor every 30 seconds, who trains and draws; every tenth also starts a sweep, and walks away."""
    for number in range(2 * MINUTES - 4):
        async with Visitor(url) as visitor:
            await visitor.arrive()
            tasks = [asyncio.create_task(work) for work in (visitor.watch(), visitor.draw())]
            await visitor.press("Train")
            if number % 10 == 0:
                await visitor.arrive("sweep")
                await visitor.press("Start 27 runs")
            await asyncio.sleep(29)
            for task in tasks:
                task.result() if task.done() else task.cancel()


def measure() -> Iterator[Row]:
    with harness.server() as server, harness.browser() as browser:
        page, process = browser.new_page(), psutil.Process(server.process.pid)
        page.goto(server.url)
        devtools = page.context.new_cdp_session(page)
        threading.Thread(target=asyncio.run, args=(_come_and_go(server.url),), daemon=True).start()
        began = time.monotonic()
        for minute in range(1, MINUTES + 1):
            for digit in DIGITS.values():
                page.get_by_role("button", name="Clear").click()
                page.get_by_role("button", name="Train", exact=True).click()
                harness.draw(page, [digit])
                time.sleep(20)
            time.sleep(max(began + 60 * minute - time.monotonic(), 0))
            if minute % 10 == 0:  # All but the last of these fall during a sweep, and count its workers.
                devtools.send("HeapProfiler.collectGarbage")
                yield Row(f"Minute {minute}: server memory", megabytes(process.pid), "MB")
                yield Row(f"Minute {minute}: server threads", process.num_threads(), "threads")
                yield Row(f"Minute {minute}: child processes", len(process.children(recursive=True)), "processes")
                yield Row(
                    f"Minute {minute}: browser heap", devtools.send("Runtime.getHeapUsage")["usedSize"] / 1e6, "MB"
                )
