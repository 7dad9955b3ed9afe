"""Strokes into glyphs. They are redrawn after scaling, so neither size nor pen width matters."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from nncore.engine.arrays import Array
from nncore.ink.character import Box, Character
from nncore.ink.layout import lines_of

SIZE = 40  # A glyph's longer side, in pixels.
PEN = 0.12  # The pen's width, as a share of that side.
_FINE = 3  # Pillow's lines have hard edges: draw this much larger, then shrink.


def characters_of_strokes(strokes: Sequence[Array], whole: bool = False) -> list[Character]:
    """In reading order."""
    strokes = [stroke for stroke in strokes if len(stroke)]
    if not strokes:
        return []
    if whole:
        return [_character(strokes, 0)]
    spacing = _extent(np.concatenate(strokes)) / 150
    found = []
    for number, line in enumerate(lines_of([_evenly_spaced(stroke, spacing) for stroke in strokes])):
        for group in line:
            found.append(_character([strokes[index] for index in group], number))
    return found


def _character(strokes: Sequence[Array], line: int) -> Character:
    points = np.concatenate(strokes)
    return Character(draw(strokes), line, Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()))


def draw(strokes: Sequence[Array], pen: float = PEN) -> Array:
    points = np.concatenate(strokes)
    width = round(pen * SIZE * _FINE)
    corner, scale = points.min(axis=0), SIZE * _FINE / _extent(points)
    columns, rows = (np.ptp(points, axis=0) * scale + 2 * width + _FINE).astype(int)
    picture = Image.new("L", (columns, rows))
    canvas, radius = ImageDraw.Draw(picture), (width - 1) / 2
    for stroke in strokes:
        path = _evenly_spaced((stroke - corner) * scale + width, width / 3)
        canvas.line(path.ravel().tolist(), fill=255, width=width)
        for x, y in path.tolist():  # Round joints and ends.
            canvas.ellipse((x - radius, y - radius, x + radius, y + radius), fill=255)
    return np.asarray(picture.reduce(_FINE))


def _extent(points: Array) -> float:
    return float(np.ptp(points, axis=0).max()) or 1.0


def _evenly_spaced(stroke: Array, spacing: float) -> Array:
    along = np.concatenate([[0], np.hypot(*(stroke[1:] - stroke[:-1]).T).cumsum()])
    stops = np.linspace(0, along[-1], min(int(along[-1] / spacing), 2000) + 2)
    return np.column_stack([np.interp(stops, along, stroke[:, 0]), np.interp(stops, along, stroke[:, 1])])
