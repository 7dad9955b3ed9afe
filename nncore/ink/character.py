"""One character of a drawing: what it looks like, and where it was found."""

from dataclasses import dataclass
from typing import NamedTuple

from nncore.engine.arrays import Array


class Box(NamedTuple):
    """In the drawing's own units, with y down: pixels for a picture."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, eq=False)
class Character:
    """A glyph and its place."""

    glyph: Array
    line: int  # Counted from 0, at the top.
    box: Box
