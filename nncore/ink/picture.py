"""A picture into characters: find the paper, then the marks on it, then redraw each character in the standard pen."""

import numpy as np
from PIL import Image
from scipy import ndimage

from nncore.engine.arrays import Array
from nncore.ink.character import Box, Character
from nncore.ink.filters import pen_width
from nncore.ink.layout import lines_of
from nncore.ink.marks import painted_marks, photo_marks
from nncore.ink.paper import painted_contrast, photo_contrast, planes_of
from nncore.ink.strokes import PEN, SIZE
from nncore.ink.touching import cut_apart

SMALL = 100  # A picture with fewer pixels a side is enlarged, so that its greys become smooth edges.
CLOSE_ENOUGH = 2  # A pen within a pixel of the standard on each side is left alone.


def characters_of_picture(picture: Image.Image, whole: bool = False) -> list[Character]:
    """In reading order. The picture's mode is L, RGB or RGBA."""
    factor = -(-SMALL // max(picture.size))
    if factor > 1:
        picture = picture.resize((picture.width * factor, picture.height * factor), Image.Resampling.BICUBIC)
    planes = planes_of(picture)
    contrast = painted_contrast(planes)
    marks = photo_marks(*photo_contrast(planes), whole) if contrast is None else painted_marks(contrast, whole)
    if whole and marks:
        return [_character(np.concatenate(marks), 0, factor)]
    found = []
    for number, line in enumerate(lines_of(marks)):
        for group in line:
            for points in cut_apart(np.concatenate([marks[index] for index in group])):
                found.append(_character(points, number, factor))
    return found


def _character(points: Array, line: int, enlarged: int) -> Character:
    corners = np.concatenate([points.min(axis=0), points.max(axis=0) + 1]) / enlarged
    return Character(_glyph(points), line, Box(*corners.tolist()))


def _glyph(points: Array) -> Array:
    """Crops and scales one character, and redraws it in the standard pen."""
    x, y = (points - points.min(axis=0)).T
    mask = np.zeros((y.max() + 1, x.max() + 1), np.uint8)
    mask[y, x] = 255
    picture = Image.fromarray(mask)
    side, margin = 2 * SIZE, round(PEN * SIZE) + 2
    scale = side / max(picture.size)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    grey = np.pad(np.asarray(picture.resize(size, Image.Resampling.BILINEAR)), margin)
    ink = grey > 0.35 * grey.max()
    return np.asarray(Image.fromarray(_in_pen(ink, PEN * side).astype(np.uint8) * 255).reduce(2))


def _in_pen(ink: Array, pen: float) -> Array:
    """Thickens or thins the strokes to about that width."""
    missing = pen - pen_width(ink)
    if missing > CLOSE_ENOUGH:
        return ndimage.distance_transform_edt(~ink) <= missing / 2
    if missing < -CLOSE_ENOUGH:
        depth = ndimage.distance_transform_edt(ink)
        is_core = depth > ndimage.maximum_filter(depth, round(pen)) - pen / 2  # So a thinner stroke is not lost.
        return ink & ((depth > -missing / 2) | is_core)
    return ink
