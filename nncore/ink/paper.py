"""How far each pixel stands out from the paper, whatever their colours and the light."""

import numpy as np
from PIL import Image
from scipy import ndimage

from nncore.engine.arrays import Array
from nncore.ink.filters import closing, smoothed, spread

WHITE = 255 * 16  # Greys are whole numbers, for speed, with room for the fractions that smoothing makes.
FLAT = 2 * 16  # A painted background varies by no more than this.
VISIBLE = 0.18  # Colours that differ by this share of white are plainly two.
WINDOWS = (1 / 40, 1 / 20, 1 / 10, 1 / 5, 1 / 3)  # From a ballpoint to a brush, as shares of the picture's longer side.
MOST_EDGES = 0.7  # A window is as wide as the pen once it finds this share of the edges that any window finds.
LIGHT_INK = 1.3  # Ink is mostly dark: it counts as light only if that explains this many times more edges.
NOTE = 0.03  # The writing on a small note makes at least this share of the edges.
DESK = 0.7  # What has less than this share of the paper's brightness may not be paper.
GRAINY = 300  # A photo with more pixels a side is smoothed.
ROUGH = 240  # The kind of ink is judged on a copy with about this many pixels a side.


def planes_of(picture: Image.Image) -> Array:
    """(colours, rows, columns), from 0 to WHITE. Where there is transparency, what is opaque is ink or paper."""
    planes = np.array([np.asarray(band) for band in picture.split()], np.uint16) * 16
    if len(planes) < 4:
        return planes
    colours, alpha = planes[:3], planes[3]
    solid = alpha > alpha.max() / 2
    box_area = solid.any(axis=0).sum() * solid.any(axis=1).sum()
    if solid.sum() > 0.7 * box_area and np.ptp(colours[:, solid], axis=1).max() > VISIBLE * WHITE:
        return np.where(solid, colours, np.median(colours[:, solid], axis=1).astype(np.uint16)[:, None, None])
    return alpha[None]


def painted_contrast(planes: Array) -> Array | None:
    """The distance from a background of one colour, as paint programs make; None if there is no such background."""
    rim = np.hstack([_rim(planes), _rim(_middle(planes, 0.04))])  # A screenshot may have a border.
    background = np.median(rim, axis=1).astype(np.int16)
    if np.mean(np.abs(rim - background[:, None]).max(axis=0) <= FLAT) < 0.5:
        return None
    contrast = np.abs(planes.astype(np.int16) - background[:, None, None]).max(axis=0)
    ink = contrast > max(contrast.max() / 3, VISIBLE * WHITE / 2)
    shading = (contrast > 2 * FLAT) & ~spread(ink, 2)
    if shading.sum() > ink.sum() / 2 or _is_sheet(ink):
        return None
    return contrast.astype(np.float32) / WHITE


def _rim(planes: Array) -> Array:
    return np.hstack([planes[:, 0], planes[:, -1], planes[:, :, 0], planes[:, :, -1]])


def _is_sheet(shape: Array) -> bool:
    """Whether what differs from the background is itself something to write on: a block with thin gaps in it."""
    shape = shape[shape.any(axis=1)][:, shape.any(axis=0)]
    if not shape.size or shape.mean() < 0.6:
        return False
    whole = ndimage.binary_fill_holes(shape)
    return bool(whole.mean() > 0.86 and 0.85 * whole.sum() < shape.sum() < whole.sum())


def photo_contrast(planes: Array) -> tuple[Array, Array]:
    """The share of the paper's light that each pixel lacks, in the colour that shows it best; and where the sheet is.

    The paper is what is left when strokes are filled in. That keeps shadows and desks, as they are wider than a pen.
    """
    longer = max(planes.shape[1:])
    if longer > GRAINY:
        planes = smoothed(planes)
    step = max(longer // ROUGH, 1)
    rough = np.ascontiguousarray(planes[:, ::step, ::step])
    edges, light_edges = _edges_by_window(rough), _edges_by_window(WHITE - rough)
    if _is_light(rough, edges, light_edges):
        planes, edges = WHITE - planes, light_edges
    enough = int(np.argmax(edges >= MOST_EDGES * edges.max()))
    window = WINDOWS[min(enough + 1, len(WINDOWS) - 1)]  # One more, as strokes are wider where they meet.
    paper = closing(planes, max(round(window * longer), 3))
    brightness = paper.max(axis=0)
    sheet = ~spread(brightness < DESK * np.median(_middle(brightness[::4, ::4], 1 / 3)), longer // 100)
    # Deep shadow is not made up for in full, as its grain would then look like ink.
    usual = np.median(_middle(paper[:, ::4, ::4], 1 / 3), axis=(1, 2), keepdims=True)
    light = np.maximum(paper, (DESK * usual).astype(paper.dtype)) + np.float32(0.1 * WHITE)
    return ((paper - planes) / light).max(axis=0), sheet


def _middle(planes: Array, margin: float) -> Array:
    """Without that share of the picture on each side."""
    rows, columns = (int(margin * side) for side in planes.shape[-2:])
    return planes[..., rows : -rows or None, columns : -columns or None]


def _edges_by_window(planes: Array) -> Array:
    """For each window, how much sharp detail goes when the dark strokes that fit in it are filled in."""
    longer = max(planes.shape[1:])
    left = [_sharpness(closing(planes, max(round(window * longer), 3))) for window in WINDOWS]
    return _sharpness(planes) - np.array(left)


def _sharpness(planes: Array) -> float:
    """The squared steps between neighbours, away from the picture's edges, where bindings and desks are."""
    middle = _middle(planes, 0.1).astype(np.float32)
    return float(np.square(np.diff(middle, axis=1)).sum() + np.square(np.diff(middle, axis=2)).sum())


def _is_light(planes: Array, dark: Array, light: Array) -> bool:
    """Whether the ink is lighter than the paper, given the edges that each kind of ink would explain."""
    either = np.maximum(dark, light)
    # The narrowest window that finds much decides: to a wide one, the paper between strokes looks like ink.
    first = int(np.argmax(either >= 0.25 * either.max()))
    # A small note on a dark desk looks like one thick, light stroke, but has thin, dark ones on it.
    is_note = dark[0] > max(3 * light[0], NOTE * either.max())
    if is_note or light[first] <= LIGHT_INK * dark[first]:
        return False
    # So do the holes in a very thick digit. But then the rim is light, and no thin strokes are found, as chalk's are.
    grey = planes.mean(axis=0, keepdims=True)
    is_chalk = light[1] > max(LIGHT_INK * dark[1], either.max() / 2)
    return bool(is_chalk or np.median(_rim(grey)) < (grey.min() + grey.max()) / 2)
