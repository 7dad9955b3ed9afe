"""What goes over the live socket. static/live.js is the other end."""

from enum import IntEnum
from typing import Any, Literal

import msgspec

Panel = Literal["", "more", "share", "examples", "why", "walk"]
Neuron = tuple[int, int]  # A layer from 0, and a neuron in it. In the last layer, the number is that of a class.
Example = tuple[Literal["train", "validation"], int]


NUDGES = (1.0, 0.1, 0.01, 0.001)
LARGEST_DIAL = 6


class Stage(IntEnum):
    """Of the walk through one update."""

    FORWARD, ERROR, BACK, GRADIENT, NUDGE, UPDATE, ANSWER = range(7)

    @classmethod
    def backward(cls) -> tuple["Stage", ...]:
        return cls.ERROR, cls.BACK, cls.GRADIENT, cls.NUDGE


class View(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one tab has open. It is no part of anyone's work, so the browser keeps it, not the workspace."""

    panel: Panel = ""
    subject: str = ""  # The network that the fields from here on are about.
    neuron: Neuron | None = None
    silenced: tuple[Neuron, ...] = ()
    sheet: int = 0  # Which neurons are drawn, of a layer that has too many for one picture.
    example: Example | None = None  # Read in place of the drawing.
    row: tuple[float, ...] | None = None  # The same, for a network that reads a table.
    peek: int | None = None  # The validation example that is pointed at on the map.
    browse_class: int | None = None
    browse_page: int = 0
    why: int | None = None  # The class that is asked about.
    walk_label: int | None = None
    stage: Stage = Stage.FORWARD
    walk_nudge: int = 2  # An index into NUDGES.
    adding: int | None = None  # The class of the point that a click on the plane adds.
    person: tuple[int, int] | None = None  # Whose drawings are open on the wall: the class's number, and theirs.
    dials: tuple[float, float, float] = (-1.0, 2.0, 0.5)  # The weights and the bias of the neuron that is set by hand.


class Place(msgspec.Struct):
    """A station as the page declares it."""

    parts: list[str]
    recipe: str | None = None  # A lesson's settings, as in a link.


class Action(msgspec.Struct):
    name: str
    station: str = ""
    field: str = ""
    value: str = ""


class Request(msgspec.Struct):
    visible: bool = True
    drawing: bool = False  # The pen is still down.
    strokes: list[Any] | None = None  # The whole drawing, if it has changed.
    stations: dict[str, Place] | None = None  # If the page has changed.
    view: View | None = None  # After a reconnection.
    action: Action | None = None


class Reply(msgspec.Struct):
    parts: dict[str, str]  # HTML by "station/part", for those that have changed.
    view: View
    revision: int
    wait: int = 0  # Milliseconds before the next request that is not urgent.
    wipe: bool = False  # Something has taken the drawing's place.
    focus: str = ""  # A selector for the element that should now have the keyboard.
    reveal: str = ""  # And for one that should be scrolled into view, on a small screen.
