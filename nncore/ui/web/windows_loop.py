"""The server's event loop on Windows.

Python's usual loop there stops listening for good if one visitor hangs up while being accepted (CPython issue 93821).
Its other loop fails beyond 512 sockets, which a class can reach. So this is the usual one, made to accept again.
"""

import asyncio
import socket
import sys
from typing import Any

if sys.platform == "win32":
    HUNG_UP = 64  # ERROR_NETNAME_DELETED, which Python does not count as a ConnectionError.

    class _Proactor(asyncio.IocpProactor):
        def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
            return asyncio.ensure_future(self._accept_next(listener))

        async def _accept_next(self, listener: socket.socket) -> Any:
            while True:
                try:
                    return await super().accept(listener)
                except OSError as error:
                    if not isinstance(error, ConnectionError) and error.winerror != HUNG_UP:
                        raise

    def new_loop() -> asyncio.AbstractEventLoop:
        return asyncio.ProactorEventLoop(_Proactor())
