"""Each tab's live socket. Strokes and frames would be too slow through Streamlit.

The browser keeps one request in flight and gets one reply to each, so nothing can pile up. When there is news,
the server sends a single poke, and the browser asks.
"""

import asyncio
import contextlib
import time

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from nncore.errors import InputError
from nncore.ui.live.messages import Request
from nncore.ui.live.scene import Seat
from nncore.ui.live.tab import Tab
from nncore.ui.web import current

POKE = "poke"
WAIT_PER_PEN = 0.005  # Seconds. With many pens moving, mid-stroke answers come less often; a lifted pen never waits.
_pens: dict[WebSocket, float] = {}  # When each last moved.


async def live(socket: WebSocket) -> None:
    try:
        visitor = current.visitor_of(socket.cookies)
        workspace = await asyncio.to_thread(current.lab().enter, visitor, False)
    except InputError:
        return await socket.close()
    await socket.accept()
    loop, news = asyncio.get_running_loop(), asyncio.Event()
    answered = asyncio.Event()

    def on_news() -> None:
        if not news.is_set():
            with contextlib.suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(news.set)

    async def poke() -> None:
        with contextlib.suppress(RuntimeError, WebSocketDisconnect):
            while await answered.wait() and await news.wait():
                answered.clear()
                await socket.send_text(POKE)

    hosting, seen = current.hosting(), str(socket.url)
    tab = Tab(workspace, hosting.link_address(seen), Seat(current.lab(), visitor, hosting.addresses(seen)), on_news)
    poking = asyncio.create_task(poke())
    workspace.keeper.listeners.add(on_news)
    try:
        with contextlib.suppress(WebSocketDisconnect, msgspec.DecodeError, InputError):
            while True:
                message = await socket.receive()  # One that is no text, such as the last, is no request either.
                request = msgspec.json.decode(message.get("text") or "", type=Request)
                if current.lab().enter(visitor, request.visible) is not workspace:
                    break
                answered.clear()
                news.clear()
                await socket.send_text(await _reply(socket, tab, request))
                answered.set()
    finally:
        workspace.keeper.listeners.discard(on_news)
        _pens.pop(socket, None)
        poking.cancel()
        tab.close()
    with contextlib.suppress(RuntimeError, WebSocketDisconnect):  # Already closed.
        return await socket.close()


async def _reply(socket: WebSocket, tab: Tab, request: Request) -> str:
    began, slow = time.perf_counter(), tab.may_be_slow(request)
    reply = await asyncio.to_thread(tab.reply, request) if slow else tab.reply(request)
    if request.drawing:
        _pens[socket] = began
    others = sum(moved > began - 1 for pen, moved in _pens.items() if pen is not socket)
    reply.wait = max(reply.wait, round(1000 * max(WAIT_PER_PEN * others, 2 * (time.perf_counter() - began))))
    return msgspec.json.encode(reply).decode()
