"""A visitor without a browser: it speaks Streamlit's protocol and the live sockets' as the page does."""

import asyncio
import json
import secrets
import time
from contextlib import AsyncExitStack
from typing import Any

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

_TURN = np.linspace(0, 6.4, 60)
DIGITS = {
    "0": np.column_stack([140 - 60 * np.sin(_TURN), 140 - 100 * np.cos(_TURN)]).round().tolist(),
    "7": [[70 + 5 * n, 50] for n in range(27)] + [[200 - 3 * n, 50 + 6 * n] for n in range(33)],
}


class Visitor(AsyncExitStack):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.url, self.cookie = url.replace("http", "ws"), f"digitlab={secrets.token_urlsafe(32)}"
        self.widgets: dict[str, tuple[str, str]] = {}  # Label: (id, fragment).
        self.round_trips: list[float] = []
        self.strokes = self.lost = 0
        self.epoch = 0.0
        self.status, self.has_trained = "", False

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
        while (reply := ForwardMsg.FromString(await self.streamlit.recv(decode=False))).WhichOneof(
            "type"
        ) != "script_finished":
            element = reply.delta.new_element
            if name := element.button.label or element.bidi_component.component_name:
                self.widgets[name] = element.button.id or element.bidi_component.id, reply.delta.fragment_id

    async def press(self, label: str) -> None:
        self.has_trained |= label == "Train"
        await self.rerun(label, trigger_value=True)

    async def watch(self) -> None:
        feed = await self._socket("/lab/live/feed/main")
        while True:
            sent = time.perf_counter()
            await feed.send(json.dumps({"slots": ["cost", "tiles", "accuracy", "verdict"]}))
            reply = json.loads(await feed.recv())
            self.status = reply["state"]
            if isinstance(figure := reply["slots"].get("cost"), dict):
                self.epoch = figure["data"][0]["x"][-1]
            await asyncio.sleep(sent + reply["wait"] / 1000 - time.perf_counter())

    async def draw(self) -> None:
        """A digit takes a second, with a pen that reports 60 times a second; then the visitor looks for a second."""
        pad, rng, label = await self._socket("/lab/live/pad/main"), np.random.default_rng(), ""
        while True:
            await asyncio.sleep(rng.uniform(0.5, 1.5))
            digit, began, count = str(rng.choice(list(DIGITS))), time.perf_counter(), 0
            while count < 60:
                sent = time.perf_counter()
                count = min(int((sent - began) * 60) + 1, 60)
                await pad.send(json.dumps({"strokes": [DIGITS[digit][:count]], "drawing": count < 60}))
                reply = json.loads(await pad.recv())
                self.round_trips.append(1000 * (time.perf_counter() - sent))
                label = reply["slots"].get("prediction", label)
                await asyncio.sleep(min(sent + max(reply["wait"] / 1000, 1 / 60), began + 1) - time.perf_counter())
            self.strokes += 1
            # A network that has only begun to learn may be wrong, but must still answer.
            self.lost += f">{digit}<" not in label if not self.has_trained else not label
