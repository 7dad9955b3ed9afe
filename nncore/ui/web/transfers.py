"""Files in and out. Streamlit would hold each in memory; these routes go straight to and from the disk."""

import asyncio
import secrets
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from nncore import limits
from nncore.errors import InputError
from nncore.files import writing
from nncore.lab.store import RECEIVED
from nncore.ui.web import current

STALLED = 30  # Seconds without a byte, after which an upload is given up.
WORKSPACE_ADDRESS = "lab/workspace.zip"  # Relative to any page, so that it holds under a path prefix.


@dataclass(eq=False)
class Offer:
    """A file that a page offers to one visitor. It is made when it is asked for, for as long as the page keeps this."""

    visitor: str
    name: str
    content: Callable[[], str | bytes]
    token: str = field(default_factory=lambda: secrets.token_hex(8))

    def __post_init__(self) -> None:
        _offers[self.token] = self

    @property
    def address(self) -> str:
        return f"lab/download/{self.token}"


_offers: WeakValueDictionary[str, Offer] = WeakValueDictionary()


def _attachment(name: str) -> dict[str, str]:
    return {"content-disposition": f"attachment; filename*=utf-8''{quote(name)}", "cache-control": "no-store"}


def download(request: Request) -> Response:
    offer = _offers.get(request.path_params["token"])
    try:
        if offer is None or offer.visitor != current.visitor_of(request.cookies):
            raise InputError("This download is no longer on offer. Reload the page, and press it again.")
        return Response(offer.content(), headers=_attachment(offer.name), media_type="application/octet-stream")
    except InputError as error:
        return PlainTextResponse(str(error), 404)


def download_workspace(request: Request) -> Response:
    """It needs no seat, so it works when the lab is full."""
    try:
        pieces = current.lab().workspace(current.visitor_of(request.cookies)).pack()
    except InputError as error:
        return PlainTextResponse(str(error), 409)
    return StreamingResponse(pieces, headers=_attachment("workspace.zip"), media_type="application/zip")


async def upload(request: Request) -> Response:
    """Receives one file, and answers with the token by which the page can claim it."""
    folder = None
    try:
        workspace = await asyncio.to_thread(current.lab().enter, current.visitor_of(request.cookies))
        store = workspace.keeper.store
        limit = limits.WORKSPACE if "workspace" in request.query_params else limits.FILE
        declared = request.query_params.get("size", "")
        size = int(declared) if declared.isdecimal() else limit.most * limits.MEGABYTE
        limit.check(size / limits.MEGABYTE)
        limits.WORKSPACE.check((store.scratch_size() + size) / limits.MEGABYTE)
        if "ask" in request.query_params:  # Only whether a file of that size would be taken.
            return Response()
        folder = store.scratch()
        await _receive(request, folder / RECEIVED, size)
        return PlainTextResponse(folder.name)
    except (InputError, ClientDisconnect) as error:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        return PlainTextResponse(str(error), 400)


async def _receive(request: Request, path: Path, most: int) -> None:
    chunks = request.stream()
    with writing("the upload"), path.open("wb") as file:
        while True:
            try:
                chunk = await asyncio.wait_for(anext(chunks, None), STALLED)
            except TimeoutError:  # It is an OSError too, which `writing` would put down to the disk.
                raise InputError("The upload stalled; please try again.") from None
            if chunk is None:
                return
            await asyncio.to_thread(file.write, chunk)  # A slow disk must not hold up anyone's pad.
            if file.tell() > most:
                raise InputError("The upload is larger than it said, or than the limit.")
