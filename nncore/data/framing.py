"""How a file's pictures and drawings become a network's inputs."""

import numpy as np
from PIL import Image

from nncore.data.dataset import DIGITS
from nncore.data.readers.contents import Contents, Hints
from nncore.data.readers.pixels import is_light_paper
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.ink.drawing import glyphs_of
from nncore.ink.transform import CENTRED, SYMBOL, Transform

GLYPH_SIZED = 32  # A picture no larger than this, in a data set, is taken to be one framed character.
PHOTO_SIDE = 34
FAINT = 20  # Of 255: a pixel with less ink is bare paper.
SMALL_PAPER_SHARE = 0.4  # Digits that fill 8×8 leave about half of it bare; a photo has far less of one extreme.
FULL_HEIGHT = 0.9  # Of the frame. MNIST's digits take 20 rows of 28.


def picture_values(contents: Contents, transform: Transform) -> tuple[Array, list[int]]:
    """A row for each character, and how many each example has: none if it is blank."""
    ones = [1] * len(contents)
    values = contents.values
    if transform.kind == "photo":
        if values is not None and contents.shape == transform.shape:
            return values, ones
        return np.array([transform.of_photo(_picture(contents, row)) for row in range(len(contents))]), ones
    if values is not None and len(contents.shape) == 2 and max(contents.shape) <= GLYPH_SIZED:
        values = 255 - values if is_light_paper(values[:100].reshape(-1, *contents.shape)) else values
        inked = values.max(axis=1) > values.min(axis=1)
        values = values if inked.all() else values[inked]
        if (transform.kind, transform.shape) != ("mnist", contents.shape):
            values = transform.of_glyphs(values.clip(0, 255).astype(np.uint8).reshape(-1, *contents.shape))
        return values, inked.astype(int).tolist()
    rows = [
        transform.of_glyphs(glyphs_of(contents.drawing(row), transform.reads_whole)) for row in range(len(contents))
    ]
    return np.concatenate(rows), [len(row) for row in rows]


def _picture(contents: Contents, row: int) -> Image.Image:
    picture = contents.drawing(row)
    if not isinstance(picture, Image.Image):
        raise InputError("This network reads photos, not strokes.")
    return picture


def picture_transform(contents: Contents, classes: tuple[str, ...], train: Array, hints: Hints) -> Transform:
    """The transform for a network that is to learn from these pictures. `train` has the rows to go by."""
    sample = [contents.drawing(row) for row in train[:30]]
    pictures = [picture for picture in sample if isinstance(picture, Image.Image)]
    if hints.frame in ("centred", "symbol"):
        return SYMBOL if hints.frame == "symbol" else CENTRED
    drawn = SYMBOL if contents.are_symbols or not set(classes) <= set(DIGITS) else CENTRED
    if not pictures:
        return drawn
    if hints.frame == "auto" and classes:
        if len(contents.shape) == 2 and max(contents.shape) <= GLYPH_SIZED:
            greys = np.array([np.asarray(picture) for picture in pictures], int)
            ink = 255 - greys if is_light_paper(greys) else greys
            if np.mean(ink < FAINT) > SMALL_PAPER_SHARE and _fill_their_frames(ink):
                return drawn  # The pad's drawings would not be framed as these are, so both are centred.
            if _look_drawn(pictures):
                return Transform("mnist", contents.shape, gain=1 / 255)
        if _look_drawn(pictures) or (contents.values is None and set(classes) == set(DIGITS)):
            return drawn
    small = contents.shape and max(contents.shape) <= 64
    planes = () if all(picture.mode == "L" for picture in pictures) else (3,)
    return Transform("photo", contents.shape if small else (*planes, PHOTO_SIDE, PHOTO_SIDE), gain=1 / 255, offset=-0.5)


def _fill_their_frames(ink: Array) -> bool:
    inked_rows = (ink >= FAINT).any(axis=2)
    return bool(np.median(inked_rows.mean(axis=1)) >= FULL_HEIGHT)


def _look_drawn(pictures: list[Image.Image]) -> bool:
    """Drawings are mostly bare paper."""
    greys = [np.asarray(picture.convert("L"), int) for picture in pictures]
    return bool(np.mean([np.mean(np.abs(grey - np.median(grey)) < 20) for grey in greys]) > 0.66)
