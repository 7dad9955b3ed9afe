"""One character of a drawing: what it looks like, and where it was found."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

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

    @property
    def crossings(self) -> float:
        """How many strokes a level line through it meets, on average: one for a 1, nearly two for a 0."""
        ink = self.glyph > 127
        starts = np.diff(ink, axis=1, prepend=False) & ink
        return float(starts.sum() / max(ink.any(axis=1).sum(), 1))
