"""Arrays as small PNG pictures."""

import base64
import io
import math

import numpy as np
from PIL import Image, ImageColor

from nncore.engine.arrays import Array
from nncore.ink.transform import Transform

NEGATIVE, NEUTRAL, POSITIVE = "#1f6fb8", "#f4f2ee", "#d95f02"  # Blue and orange differ to every kind of eye.
MOST_TILES, MOST_PIXELS = 576, 400_000  # On one sheet.
TABLE_SIDE = 20
GAP = 3
HUES = (NEGATIVE, POSITIVE, "#009e73", "#cc79a7", "#9a8f00", "#3aa3e3", "#8660d6", "#e69f00", "#777777", "#d1345b")
SHADES, PALEST, DEEPEST = 24, 0.04, 0.42  # Of a class's region: how many, and their shares of its hue.
EDGE = "#3a3f47"

_ANCHORS = np.array([ImageColor.getrgb(colour) for colour in (NEGATIVE, NEUTRAL, POSITIVE)])
_PALETTE = np.column_stack([np.interp(range(256), (0, 127, 254), channel) for channel in _ANCHORS.T]).astype(np.uint8)


def png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def address(picture: Image.Image) -> str:
    return "data:image/png;base64," + base64.b64encode(png(picture)).decode()


def example(inputs: Array, transform: Transform) -> Image.Image:
    values = (inputs - transform.offset) / transform.gain
    if transform.by_moments:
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


def signed_colour(share: float) -> str:
    """The colour that `signed` gives to a value from -1 to 1."""
    return "#" + _PALETTE[round(127 * share + 127)].tobytes().hex()


def hue(index: int) -> str:
    """The colour of a class."""
    return HUES[index % len(HUES)]


def regions(winners: Array, leads: Array) -> Image.Image:
    """Each pixel in the hue of the class that wins there, the deeper the more it leads; and a line between them."""
    shades = (leads.clip(0, 1) * (SHADES - 1)).round()
    entries = (winners % len(HUES) * SHADES + shades).astype(np.uint8)
    edge = np.zeros(winners.shape, bool)
    edge[1:] |= winners[1:] != winners[:-1]
    edge[:, 1:] |= winners[:, 1:] != winners[:, :-1]
    entries[edge] = len(HUES) * SHADES
    hues, shares = np.array([ImageColor.getrgb(each) for each in HUES]), np.linspace(PALEST, DEEPEST, SHADES)[:, None]
    palette = hues[:, None] * shares + _ANCHORS[1] * (1 - shares)
    picture = Image.fromarray(entries)
    picture.putpalette(palette.astype(np.uint8).tobytes() + bytes(ImageColor.getrgb(EDGE)))
    return picture


def tile_count(units: int, shape: tuple[int, ...]) -> int:
    """How many of so many units get a tile."""
    return min(units, MOST_TILES, max(MOST_PIXELS // math.prod(_tile_shape(shape)), 1))


def _tile_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    if len(shape) > 1:
        return shape[-2], shape[-1]
    side = shape[0] * math.ceil(TABLE_SIDE / shape[0]) if shape[0] <= 3 * TABLE_SIDE else 3 * TABLE_SIDE
    return side, side


def _bars(weights: Array, side: int, limit: float) -> Array:
    """For a table, a tile is a small bar chart with a bar for each column, or for an even choice of very many."""
    columns = weights[:, None, np.arange(side) * weights.shape[1] // side]
    heights = np.linspace(limit, -limit, side)[:, None]
    covered = (heights * columns > 0) & (np.abs(heights) <= np.abs(columns) + limit / side)
    return np.where(covered, np.sign(columns) * limit, 0)


def tiles(
    weights: Array, shape: tuple[int, ...], limit: float | None = None, columns: int | None = None, gap: int = GAP
) -> tuple[Image.Image, float]:
    """Each unit's weights, (units, features), in the shape of its input; and the size at which the colours end."""
    weights, (height, width) = np.nan_to_num(weights[: tile_count(len(weights), shape)]), _tile_shape(shape)
    if limit is None:  # The very largest would leave all the others pale.
        sizes = np.abs(weights.ravel()[:: weights.size // 5000 + 1])
        limit = float(np.partition(sizes, -len(sizes) // 100)[-len(sizes) // 100])
    if len(shape) == 1:
        weights = _bars(weights, width, limit)
    weights = weights.reshape(len(weights), -1, height, width)
    columns = columns or math.ceil(math.sqrt(len(weights)))
    size = math.ceil(len(weights) / columns) * (height + gap) + gap, columns * (width + gap) + gap
    sheet = np.full((weights.shape[1], *size), np.nan, np.float32)
    for unit, tile in enumerate(weights):
        top, left = unit // columns * (height + gap) + gap, unit % columns * (width + gap) + gap
        sheet[:, top : top + height, left : left + width] = tile
    if len(sheet) == 1:
        return signed(sheet[0], limit), limit
    colours = np.nan_to_num((sheet / (limit or 1)).clip(-1, 1) * 127 + 128)
    return Image.fromarray(np.dstack([*colours, 255 * ~np.isnan(sheet[0])]).astype(np.uint8)), limit
