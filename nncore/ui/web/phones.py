"""What a student's phone talks to. It has a light page of its own, without Streamlit, a workspace or a seat."""

import asyncio
from typing import Annotated, Any, Literal

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from nncore.errors import InputError
from nncore.lab.class_items import Class, ClassState
from nncore.lab.classroom import Classroom, Unfit
from nncore.ui.components.widgets import STATIC
from nncore.ui.web import current

LARGEST_MESSAGE = 500_000  # Bytes; several times what the longest drawing takes.


class Drawing(msgspec.Struct):
    key: str  # Of the class that it was drawn for.
    token: Annotated[str, msgspec.Meta(pattern=r"^[\w-]{1,40}\Z")]
    label: str
    strokes: list[Any]


class Message(msgspec.Struct):
    """With neither, the phone only asks how things stand."""

    nickname: str | None = None
    drawing: Drawing | None = None


class Status(msgspec.Struct):
    """static/phone.js shows this."""

    screen: Literal["notice", "join", "draw"]
    notice: str = ""
    key: str = ""
    nickname: str = ""
    symbols: tuple[str, ...] = ()  # In the order in which this person is to draw them.
    sent: int = 0
    paused: bool = False
    problem: str = ""
    settled: bool = False  # The phone can forget the drawing that it sent.


def status_of(group: Class | None, visitor: str) -> Status:
    if group is None:
        return Status("notice", "No class is open yet. Keep this page open, and it will tell you when one is.")
    person = group.person_of(visitor)
    if group.state == ClassState.CLOSED:
        return Status("notice", "The class is closed. Thank you!" if person else "The class is closed.", group.key)
    if person is None:
        return Status("join", key=group.key)
    if person.removed:
        return Status("notice", "The teacher has taken you and your drawings out of this class.")
    first = (person.number - 1) % len(group.asked)  # People begin at different places, so all symbols come in evenly.
    paused = group.state == ClassState.PAUSED
    notice = "The teacher has paused the class." if paused else ""
    symbols = group.asked[first:] + group.asked[:first]
    return Status("draw", notice, group.key, person.nickname, symbols, len(person.sent), paused)


def _act(classroom: Classroom, visitor: str, message: Message) -> Status:
    problem, settled = "", False
    try:
        if message.nickname is not None:
            classroom.join(visitor, message.nickname)
        if drawing := message.drawing:
            classroom.take(visitor, drawing.key, drawing.token, drawing.label, drawing.strokes)
            settled = True
    except InputError as error:
        problem, settled = str(error), isinstance(error, Unfit)
    return msgspec.structs.replace(status_of(classroom.current, visitor), problem=problem, settled=settled)


async def _message_in(request: Request) -> Message:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_MESSAGE:
            raise Unfit("That drawing is too long to send.")
    return msgspec.json.decode(body, type=Message)


async def phone(request: Request) -> Response:
    try:
        visitor, classroom = current.visitor_of(request.cookies), current.lab().classroom
        try:
            message = await _message_in(request)
        except (Unfit, msgspec.DecodeError, ClientDisconnect) as error:
            status = msgspec.structs.replace(status_of(classroom.current, visitor), problem=str(error), settled=True)
        else:
            status = await asyncio.to_thread(_act, classroom, visitor, message)
    except InputError as error:
        status = Status("notice", str(error))
    return Response(msgspec.json.encode(status), media_type="application/json")


def page(request: Request) -> Response:
    return FileResponse(STATIC / "join.html")


ROUTES = [Route("/join", page), Route("/lab/class/phone", phone, methods=["POST"])]
