"""A class of 30 on loopback. The simulated visitors share the machine's cores with the server."""

import asyncio
import base64
import contextlib
import io
import json
import time
from collections.abc import Iterator

import numpy as np
import psutil
from PIL import Image, ImageDraw

from benchmarks import harness
from benchmarks.page import PLAIN
from benchmarks.results import Row
from benchmarks.visitor import DIGITS, Visitor

CLASS, SECONDS = 30, 30


def megabytes(pid: int) -> float:
    """Resident memory of the server and all its workers."""
    total, server = 0, psutil.Process(pid)
    for process in [server, *server.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def _p95(visitors: list[Visitor]) -> float:
    return float(np.percentile([each for visitor in visitors for each in visitor.round_trips], 95))


async def _seated(stack: contextlib.AsyncExitStack, url: str) -> list[Visitor]:
    visitors = [await stack.enter_async_context(Visitor(url)) for _ in range(CLASS)]
    for visitor in visitors:
        await visitor.arrive()
    return visitors


async def _plain(url: str) -> float:
    async def draw(visitor: Visitor) -> None:
        rng, end = np.random.default_rng(), time.perf_counter() + SECONDS
        canvas = next(name for name in visitor.widgets if "canvas" in name)
        while time.perf_counter() < end:
            await asyncio.sleep(1 + rng.uniform(0.5, 1.5))
            picture, buffer = Image.new("RGBA", (280, 280), "black"), io.BytesIO()
            ImageDraw.Draw(picture).line(
                (np.array(DIGITS["7"]) + rng.integers(20, size=2)).ravel().tolist(), "white", 12
            )
            picture.save(buffer, "PNG")
            drawing = {"raw": {}, "data": "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()}
            sent = time.perf_counter()
            await visitor.rerun(canvas, json_value=json.dumps({"drawing": drawing}))
            visitor.round_trips.append(1000 * (time.perf_counter() - sent))

    async with contextlib.AsyncExitStack() as stack:
        visitors = await _seated(stack, url)
        await asyncio.gather(*map(draw, visitors))
    return _p95(visitors)


async def _ours(server: harness.Server, plain: float, everyone: bool) -> list[Row]:
    async with contextlib.AsyncExitStack() as stack:
        visitors = await _seated(stack, server.url)
        tasks = [asyncio.create_task(work) for visitor in visitors for work in (visitor.watch(), visitor.draw())]
        await asyncio.sleep(5)
        for visitor in visitors:
            visitor.round_trips.clear()
        rows = await (_all_train(visitors) if everyone else _lesson(visitors, server.process.pid, plain))
        for task in tasks:
            task.result() if task.done() else task.cancel()
    return [
        *rows,
        Row(f"Strokes lost, of {sum(v.strokes for v in visitors)}", sum(v.lost for v in visitors), "strokes"),
    ]


async def _lesson(visitors: list[Visitor], pid: int, plain: float) -> list[Row]:
    await visitors[-1].arrive("sweep")
    await visitors[-1].press("Start 27 runs")
    memory = 0.0
    for _ in range(SECONDS):
        await asyncio.gather(*(each.press("Train") for each in visitors[:10] if "running" not in each.status))
        await asyncio.sleep(1)
        memory = max(memory, megabytes(pid))
    return [
        Row("30 draw, 10 train, 1 sweeps: round trip p95", _p95(visitors), "ms", {"plain app, none training": plain}),
        Row("Peak memory, with the workers", memory, "MB"),
    ]


async def _all_train(visitors: list[Visitor]) -> list[Row]:
    began = time.perf_counter()
    await asyncio.gather(*(visitor.press("Train") for visitor in visitors))
    while not all(visitor.epoch for visitor in visitors) and time.perf_counter() < began + SECONDS:
        await asyncio.sleep(0.02)
    moving = time.perf_counter() - began
    await asyncio.sleep(SECONDS)
    epochs = [visitor.epoch for visitor in visitors]
    return [
        Row("All 30 press Train: until every curve moves", moving, "s"),
        Row("The slowest run's progress", 100 * min(epochs) / max(epochs), "% of the fastest's"),
        Row(f"Epochs done in {SECONDS} s, on average", float(np.mean(epochs)), "epochs"),
        Row("Drawing meanwhile: round trip p95", _p95(visitors), "ms"),
    ]


def measure() -> Iterator[Row]:
    with harness.server(PLAIN) as server:
        plain = asyncio.run(_plain(server.url))
    for everyone in (False, True):
        with harness.server() as server:
            yield from asyncio.run(_ours(server, plain, everyone))
            began = time.perf_counter()
        yield Row("Ctrl-C until the server has gone", time.perf_counter() - began, "s")
