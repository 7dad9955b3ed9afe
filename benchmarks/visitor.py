"""A visitor without a browser: it speaks Streamlit's protocol and the live sockets' as the page does."""

import asyncio
import contextlib
import json
import re
import secrets
import time
from contextlib import AsyncExitStack
from typing import Any

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

import nncore
from nncore.display import pictures
from nncore.ui.pages.draw import stage
from nncore.ui.web.sockets import POKE

_TURN = np.linspace(0, 6.4, 60)
DIGITS = {
    "0": np.column_stack([140 - 60 * np.sin(_TURN), 140 - 100 * np.cos(_TURN)]).round().tolist(),
    "7": [[70 + 5 * n, 50] for n in range(27)] + [[200 - 3 * n, 50 + 6 * n] for n in range(33)],
}


PEN_RATE = 60  # Points a second.


class Visitor(AsyncExitStack):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.url, self.cookie = url.replace("http", "ws"), f"digitlab={secrets.token_urlsafe(32)}"
        self.widgets: dict[str, tuple[str, str]] = {}  # Label: (id, fragment).
        self.parts: dict[str, str] = {}  # The Draw page's, as they were last sent.
        self.pen_ups: list[float] = []  # Milliseconds until each lifted pen had its answer.
        self.strokes: list[tuple[list[list[float]], str]] = []  # Each, and what the network then saw.
        self._asking, self._poked = asyncio.Lock(), asyncio.Event()
        self._replies: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self._not_before = 0.0

    async def _socket(self, path: str) -> ClientConnection:
        headers = {"Cookie": self.cookie}
        return await self.enter_async_context(
            connect(self.url + path, additional_headers=headers, proxy=None, max_size=None, open_timeout=60)
        )

    async def arrive(self, page: str = "") -> None:
        self.page, self.streamlit = page, await self._socket("/_stcore/stream")
        await self.rerun()

    async def rerun(self, label: str = "", **value: Any) -> None:
        message = BackMsg()
        message.rerun_script.page_name = self.page
        if label:
            widget, message.rerun_script.fragment_id = self.widgets[label]
            message.rerun_script.widget_states.widgets.add(id=widget, **value)
        await self.streamlit.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.streamlit.recv(decode=False))
            if reply.WhichOneof("type") == "script_finished":
                return
            element = reply.delta.new_element
            if name := element.button.label or element.bidi_component.component_name:
                self.widgets[name] = element.button.id or element.bidi_component.id, reply.delta.fragment_id

    async def press(self, label: str) -> None:
        """One of Streamlit's buttons."""
        await self.rerun(label, trigger_value=True)

    async def watch(self) -> None:
        """Opens the live socket with all of the Draw page's parts, and keeps them up to date until it leaves."""
        self._live = await self._socket("/lab/live")
        for work in (self._listen(), self._follow()):
            self.callback(asyncio.create_task(work).cancel)
        await self._ask(stations={"main": {"parts": re.findall(r'<lab-part name="(\w+)"', stage())}})

    async def act(self, name: str, value: str = "", field: str = "") -> None:
        await self._ask(action={"name": name, "station": "main", "field": field, "value": value})

    @property
    def step(self) -> int:
        """Of the run in view."""
        found = re.search(r"step ([\d,]+)", self.parts["main/status"])
        return int(found[1].replace(",", "")) if found else 0

    def is_(self, state: str) -> bool:
        return f" {state}</b>" in self.parts["main/status"]

    async def _listen(self) -> None:
        async for message in self._live:
            if message == POKE:
                self._poked.set()
            else:
                self._replies.put_nowait(json.loads(message))

    async def _follow(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(10):
                    await self._poked.wait()
            await asyncio.sleep(self._not_before - time.perf_counter())
            await self._ask()

    async def _ask(self, **request: Any) -> dict[str, str]:
        async with self._asking:
            self._poked.clear()
            sent = time.perf_counter()
            await self._live.send(json.dumps(request))
            reply = await self._replies.get()
        self._not_before = sent + reply["wait"] / 1000
        self.parts |= reply["parts"]
        return dict(reply["parts"])

    async def draw(self) -> None:
        """A digit takes a second; then the visitor looks for about a second.

        Each is bent in its own way, so the answer to an earlier one cannot pass for it.
        """
        rng = np.random.default_rng()
        while True:
            await asyncio.sleep(rng.uniform(0.5, 1.5))
            digit, began = str(rng.choice(list(DIGITS))), time.perf_counter()
            points = (DIGITS[digit] + np.cumsum(rng.normal(0, 2, (len(DIGITS[digit]), 2)), axis=0)).round(1).tolist()
            while (count := int((time.perf_counter() - began) * PEN_RATE) + 1) < len(points):
                await self._ask(strokes=[points[:count]], drawing=True)
                wanted = max(self._not_before, time.perf_counter() + 1 / PEN_RATE)
                await asyncio.sleep(min(wanted, began + len(points) / PEN_RATE) - time.perf_counter())
            lifted = time.perf_counter()
            await self._ask(strokes=[points])
            self.pen_ups.append(1000 * (time.perf_counter() - lifted))
            self.strokes.append((points, self.parts.get("main/seen", "")))

    def lost(self) -> int:
        """Strokes for which the picture that the network saw was not exactly that of the whole stroke."""
        return sum(_seen(points) not in seen for points, seen in self.strokes)


def _seen(points: list[list[float]]) -> str:
    model = nncore.load_model("classic")
    return pictures.address(pictures.example(nncore.predict(model, [points])[0].inputs[-1], model.transform))
