"""A class of 30 on loopback. The simulated visitors share the machine's cores with the server."""

import asyncio
import base64
import contextlib
import io
import itertools
import json
import time
from collections.abc import Iterator

import numpy as np
import psutil
from joblib import cpu_count
from PIL import Image, ImageDraw

import nncore
from benchmarks import harness
from benchmarks.page import PLAIN
from benchmarks.results import Row, seconds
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
    return float(np.percentile([each for visitor in visitors for each in visitor.pen_ups], 95))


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
            visitor.pen_ups.append(1000 * (time.perf_counter() - sent))

    async with contextlib.AsyncExitStack() as stack:
        visitors = await _seated(stack, url)
        await asyncio.gather(*map(draw, visitors))
    return _p95(visitors)


async def _watching(stack: contextlib.AsyncExitStack, url: str, drawing: bool) -> list[Visitor]:
    visitors = await _seated(stack, url)
    for seed, visitor in enumerate(visitors):
        await visitor.watch()
        await visitor.act("set", str(seed), "seed")
        if drawing:
            stack.callback(asyncio.create_task(visitor.draw()).cancel)
    await asyncio.sleep(3)
    for visitor in visitors:
        visitor.pen_ups.clear()
    return visitors


def _strokes_lost(visitors: list[Visitor]) -> Row:
    return Row(f"Strokes lost, of {sum(len(v.strokes) for v in visitors)}", sum(v.lost() for v in visitors), "strokes")


async def _lesson(server: harness.Server, plain: float) -> list[Row]:
    async with contextlib.AsyncExitStack() as stack:
        visitors, memory = await _watching(stack, server.url, drawing=True), 0.0
        await visitors[-1].arrive("sweep")
        await visitors[-1].press("Start 27 runs")
        for _ in range(SECONDS):
            await asyncio.gather(*(each.act("train") for each in visitors[:10] if not each.is_("running")))
            await asyncio.sleep(1)
            memory = max(memory, megabytes(server.process.pid))
    return [
        Row("30 draw, 10 train, 1 sweeps: pen-up p95", _p95(visitors), "ms"),
        Row("30 draw in the plain app, and none trains: a whole rerun, p95", plain, "ms"),
        Row("Peak memory, with the workers", memory, "MB"),
        _strokes_lost(visitors),
    ]


async def _all_train(server: harness.Server, limit: float, drawing: bool) -> list[Row]:
    """`limit` is the time that the cores would need if they did nothing else."""
    async with contextlib.AsyncExitStack() as stack:
        visitors = await _watching(stack, server.url, drawing)
        began, memory, first, longest = time.perf_counter(), 0.0, 0.0, 0.0
        moved = dict.fromkeys(visitors, (0, began))  # Each one's step, and since when.
        await asyncio.gather(*(visitor.act("train") for visitor in visitors))
        for tick in itertools.count():
            await asyncio.sleep(0.05)
            now, training = time.perf_counter(), [each for each in visitors if not each.is_("finished")]
            for visitor in training:
                step, since = moved[visitor]
                longest, first = max(longest, now - since), first if step else now - began
                if visitor.step != step:
                    moved[visitor] = visitor.step, now
            if tick % 40 == 0:
                memory = max(memory, megabytes(server.process.pid))
            if not training or now > began + 10 * limit:
                break
    what = "All 30 train and draw" if drawing else "All 30 train"
    rows = [
        Row(f"{what}: until all have finished", now - began, "s", {"30 runs alone ÷ cores": limit}),
        Row(f"{what}: until every curve has moved", first, "s"),
        Row(f"{what}: the longest that a curve stood still", longest, "s"),
        Row(f"{what}: peak memory, with the workers", memory, "MB"),
    ]
    return [*rows, Row(f"{what}: pen-up p95", _p95(visitors), "ms"), _strokes_lost(visitors)] if drawing else rows


def measure() -> Iterator[Row]:
    limit = CLASS * seconds(nncore.train, 2) / cpu_count()
    for drawing in (False, True):
        with harness.server() as server:
            yield from asyncio.run(_all_train(server, limit, drawing))
    with harness.server(PLAIN) as server:
        plain = asyncio.run(_plain(server.url))
    with harness.server() as server:
        yield from asyncio.run(_lesson(server, plain))
        began = time.perf_counter()
    yield Row("Ctrl-C until the server has gone", time.perf_counter() - began, "s")
