"""Arrays as small PNG pictures."""

import base64
import io
import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from nncore.engine.arrays import Array
from nncore.ink.transform import Transform

NEGATIVE, NEUTRAL, POSITIVE = "#1f6fb8", "#f4f2ee", "#d95f02"  # Blue and orange differ to every kind of eye.
MOST_TILES = 576
GAP = 3

_ANCHORS = np.array([tuple(bytes.fromhex(colour[1:])) for colour in (NEGATIVE, NEUTRAL, POSITIVE)])
_PALETTE = np.column_stack([np.interp(range(256), (0, 127, 254), channel) for channel in _ANCHORS.T]).astype(np.uint8)


def png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def address(picture: Image.Image) -> str:
    return "data:image/png;base64," + base64.b64encode(png(picture)).decode()


def example(inputs: Array, transform: Transform) -> Image.Image:
    values = (inputs - transform.offset) / transform.gain
    if transform.kind == "centred":
        values = values * (255 / max(values.max(), 1))
    planes = values.reshape(transform.shape).clip(0, 255).round().astype(np.uint8)
    return Image.fromarray(planes if planes.ndim == 2 else np.moveaxis(planes, 0, 2))


def signed(values: Array, limit: float) -> Image.Image:
    """Blue below zero, orange above, and clear where a value is NaN."""
    steps = np.nan_to_num((values / (limit or 1)).clip(-1, 1) * 127 + 127.5, nan=255)
    picture = Image.fromarray(steps.astype(np.uint8))
    picture.putpalette(_PALETTE.tobytes())
    picture.info["transparency"] = 255
    return picture


class Grid(NamedTuple):
    """Where each unit's tile lies."""

    units: int
    columns: int
    width: int
    height: int

    @classmethod
    def of(cls, units: int, shape: tuple[int, ...]) -> "Grid":
        height, width = _tile_shape(shape)
        count = min(units, MOST_TILES, max(400_000 // (height * width), 1))
        return cls(count, math.ceil(math.sqrt(count)), width + GAP, height + GAP)

    @property
    def size(self) -> tuple[int, int]:
        return self.columns * self.width + GAP, math.ceil(self.units / self.columns) * self.height + GAP

    def corner(self, unit: int) -> tuple[int, int]:
        return unit % self.columns * self.width + GAP, unit // self.columns * self.height + GAP


def _tile_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    return (
        (shape[-2], shape[-1])
        if len(shape) > 1
        else (max(shape[0], 20), max(shape[0], 20))
        if shape[0] <= 60
        else (20, shape[0])
    )


def tiles(weights: Array, shape: tuple[int, ...], limit: float | None = None) -> tuple[Image.Image, float]:
    """Each unit's weights in the shape of its input, and the size of weight at which the colours end.

    For a table, a tile is a row of stripes, one for each column.
    """
    grid, (height, width) = Grid.of(len(weights), shape), _tile_shape(shape)
    weights = weights[: grid.units]
    if limit is None:
        sizes = np.abs(weights.ravel()[:: weights.size // 5000 + 1])
        limit = float(np.partition(sizes, -len(sizes) // 100)[-len(sizes) // 100])
    if len(shape) == 1:
        weights = np.tile(weights[:, np.arange(width) * shape[0] // width], height)
    weights = weights.reshape(grid.units, -1, height, width)
    sheet = np.full((weights.shape[1], *grid.size[::-1]), np.nan, np.float32)
    for unit, tile in enumerate(weights):
        x, y = grid.corner(unit)
        sheet[:, y : y + height, x : x + width] = tile
    if len(sheet) == 1:
        return signed(sheet[0], limit), limit
    colours = np.nan_to_num((sheet / (limit or 1)).clip(-1, 1) * 127 + 128)
    return Image.fromarray(np.dstack([*colours, 255 * ~np.isnan(sheet[0])]).astype(np.uint8)), limit
