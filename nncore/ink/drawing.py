"""A drawing is a picture, or a list of strokes, each an array of (x, y) points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from nncore import limits
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.ink.character import Character
from nncore.ink.strokes import characters_of_strokes

Drawing = Image.Image | Sequence[Array]


def characters_of(drawing: Drawing, whole: bool = False) -> list[Character]:
    """Line by line, and from left to right; none for a blank. With `whole`, all of its ink is one symbol."""
    if isinstance(drawing, Image.Image):
        from nncore.ink.picture import characters_of_picture  # Brings in SciPy, which strokes do not need.

        return characters_of_picture(drawing, whole)
    return characters_of_strokes(drawing, whole)


def glyphs_of(drawing: Drawing, whole: bool = False) -> list[Array]:
    """One glyph for each character, in reading order."""
    return [character.glyph for character in characters_of(drawing, whole)]


def as_strokes(strokes: Sequence[Any]) -> list[Array]:
    """Checks strokes that come from outside. Anything after x and y, such as time or pressure, is dropped."""
    try:
        limits.STROKES.check(len(strokes))
        arrays = [np.array(stroke, np.float64)[:, :2].reshape(len(stroke), 2) for stroke in strokes if len(stroke)]
    except InputError:
        raise
    except (ValueError, TypeError, IndexError):
        raise InputError("Each stroke must be a list of [x, y] points.") from None
    limits.POINTS.check(sum(map(len, arrays)))
    if not all(np.abs(stroke).max() < 1e9 for stroke in arrays):
        raise InputError("A stroke has a point that is not an ordinary number.")
    return arrays
