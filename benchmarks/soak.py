"""A lecture and its aftermath: visitors come, train, draw and go, and then the server is left alone.

Some time after the last has gone, their work leaves memory. Memory, threads and open files should be as they began.
"""

import asyncio
import time
from collections.abc import Iterator

import psutil

from benchmarks import harness
from benchmarks.classroom import megabytes
from benchmarks.results import Row
from benchmarks.visitor import Visitor
from nncore.lab.lab import RELEASED_AFTER
from nncore.lab.scheduler import IDLE_WORKER

WAVES, VISITORS, STAY = 2, 40, 6  # In each wave so many visitors come, one every so many seconds.


async def _visit(url: str, number: int) -> None:
    """They leave in the middle of a run, and every tenth in the middle of a sweep too."""
    await asyncio.sleep(number * STAY)
    async with Visitor(url) as visitor:
        await visitor.arrive()
        await visitor.watch()
        visitor.callback(asyncio.create_task(visitor.draw()).cancel)
        await visitor.act("pace", "slow")
        await visitor.act("train")
        if number % 10 == 0:
            await visitor.arrive("sweep")
            await visitor.press("Start 27 runs")
        await asyncio.sleep(2 * STAY)


async def _wave(url: str, visitors: int) -> None:
    await asyncio.gather(*(_visit(url, number) for number in range(visitors)))


def _state(when: str, server: psutil.Process) -> Iterator[Row]:
    workers = server.children(recursive=True)
    yield Row(f"{when}: memory of the server", server.memory_info().rss / 1e6, "MB")
    yield Row(f"{when}: memory, with {len(workers)} workers", megabytes(server.pid), "MB")
    yield Row(f"{when}: threads, with the workers'", sum(each.num_threads() for each in [server, *workers]), "threads")
    yield Row(f"{when}: open files of the server", server.num_fds(), "files")


def measure() -> Iterator[Row]:
    with harness.server() as server:
        process = psutil.Process(server.process.pid)
        time.sleep(10)
        yield from _state("Before anyone has come", process)
        for wave in range(1, WAVES + 1):
            asyncio.run(_wave(server.url, VISITORS))
            yield from _state(f"Wave {wave} has just left", process)
            time.sleep(RELEASED_AFTER + IDLE_WORKER + 60)
            yield from _state(f"Wave {wave} has been released", process)
