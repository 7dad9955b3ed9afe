"""Which of the things that stand out from the paper are writing. A mark is an array of its pixels' (x, y)."""

import numpy as np
from scipy import ndimage

from nncore.engine.arrays import Array
from nncore.ink.blobs import Blob, blobs_of
from nncore.ink.filters import pen_width, spread
from nncore.ink.ruling import without_ruling

FAINTEST = 0.02  # Less contrast than this, from 0 to 1, is never ink,
FAINTEST_PAINT = 0.09  # and in a painted picture nobody chooses less than this.
ABOVE_GRAIN = 3.7  # Ink rises above the paper's grain by this many times the grain's own spread.
PAINT_EDGE = 0.35  # A painted stroke ends where it has faded to this share of its darkness: thin ones are uneven.
EDGE = 0.45  # In a photo, which is blurred, it ends at this share,
LIGHT_PRESSURE = 0.2  # but a pen that is lifted a little may leave as little as this.
SMALLEST = 0.015  # Writing is at least this share of a photo's longer side,
LARGE = 0.35  # and beyond this share, being larger makes it no likelier to be writing.
AT_EDGE = 0.4  # What runs out of a photo, or off the sheet, is this much less likely to be writing.
CLEAR = 0.15  # Anything very small, or small and out there, needs this much contrast.
BESIDE_RULING = 0.6  # Writing is at least this dark, as a share of the paper's own lines.
LOOSE = 0.25  # A clear piece, such as the roof of a 5, may be this share of a character's size away from the rest;
BROKEN = 0.06  # a doubtful one, only this.
APART = 0.8  # The clear pieces of a symbol, such as the dots of ÷, may lie this far out.
RING_GAP = 0.1  # A binding's rings are no further apart than this share of its length.
BAND = 0.14  # A binding or a window's border reaches no further into the picture than this share of it,
SLIVER = 0.05  # and what is left of something that was cropped away, no further than this.


def painted_marks(contrast: Array, whole: bool = False) -> list[Array]:
    """Everything on a plain background is writing, except ruling and the borders of a window.

    A box around other writing is left out too, unless the drawing is a `whole` symbol, which it may be part of.
    """
    contrast, _ = without_ruling(_without_rim(contrast), np.ones(contrast.shape, bool), FAINTEST_PAINT)
    # A typical stroke sets the level: one stray dot may be much darker.
    count = max(contrast.shape) // 2
    level = np.partition(contrast.ravel(), -count)[-count]
    level = level if level > contrast.max() / 3 else contrast.max()
    if level < FAINTEST_PAINT:
        return []
    blobs = blobs_of(_strokes(contrast, float(level), FAINTEST_PAINT / 2, PAINT_EDGE))
    inner = [blob for blob in blobs if not _is_border(blob, contrast.shape) and (whole or not _is_frame(blob, blobs))]
    if not any(blob.size > 0.1 * min(contrast.shape) for blob in inner):  # A 1 may be cropped tightly.
        inner = inner or blobs
    return [blob.points for blob in inner]


def _without_rim(contrast: Array) -> Array:
    """Rubs out thin lines along whole edges first: they may touch a digit, or pass for ruling with its stem."""
    cleared = contrast.copy()
    for turns in range(4):
        rows = np.rot90(contrast, turns)
        is_line = rows[: int(SLIVER * len(rows)) + 1].min(axis=1) > FAINTEST_PAINT
        np.rot90(cleared, turns)[: is_line.argmin()] = 0  # None, if it goes deeper than a sliver.
    return cleared


def _is_border(blob: Blob, shape: tuple[int, ...]) -> bool:
    """Whether it is a sliver at the picture's edge, or a straight band that runs the whole length of it."""
    if not blob.edges_touched(shape):
        return False
    depths = blob.depths(shape)
    is_band = max(blob.mask.sum(axis=0).max() / shape[0], blob.mask.sum(axis=1).max() / shape[1]) > 0.97
    is_cut_off = depths.min() < 2 / min(shape)
    return bool(depths.max() < BAND if is_band else is_cut_off and depths.max() < SLIVER)


def _strokes(contrast: Array, darkness: float, floor: float, edge: float) -> Array:
    """Cuts each stroke at its own edge, so that a faint one stays whole and a dark one stays thin."""
    dark = contrast > max(edge * darkness, floor)
    if not dark.any():
        return dark
    nearby = spread(contrast, round(min(pen_width(dark), max(dark.shape) / 30)) + 1)
    return dark | ((contrast > max(LIGHT_PRESSURE * darkness, floor)) & (contrast > edge * nearby))


def _is_frame(blob: Blob, blobs: list[Blob]) -> bool:
    """Whether it is a box around other writing. A 0 has no corners."""
    if not any(blob.encloses(other) and other.size > 0.15 * blob.size for other in blobs):
        return False
    return bool(ndimage.binary_fill_holes(blob.mask).mean() > 0.88)


def photo_marks(contrast: Array, sheet: Array, whole: bool = False) -> list[Array]:
    """The likeliest piece of writing, and whatever else is written in the same ink."""
    low, grain = np.quantile(contrast[::5, ::5][sheet[::5, ::5]] if sheet[::5, ::5].any() else contrast, [0.2, 0.5])
    contrast = np.maximum(contrast - np.float32(grain), 0)
    floor = max(ABOVE_GRAIN * float(grain - low), FAINTEST / 2)
    contrast, ruling = without_ruling(contrast, sheet, floor / 2)
    darkness = _darkness_of_writing(contrast, sheet, floor)
    if darkness < max(FAINTEST, 1.5 * floor):
        return []
    blobs = _without_binding(blobs_of(_strokes(contrast, darkness, floor, EDGE)), sheet.shape)
    blobs = [blob for blob in blobs if (whole or not _is_frame(blob, blobs)) and not _is_ruling(blob, contrast, ruling)]
    main = max(blobs, key=lambda blob: _promise(blob, sheet) * min(blob.darkness(contrast), darkness), default=None)
    if main is None or not _could_be_writing(main, contrast, sheet):
        return []
    if ruling.any() and main.darkness(contrast) < BESIDE_RULING * np.median(ruling[ruling > 0]):
        return []
    return [blob.points for blob in _written_with(main, blobs, contrast, sheet, APART if whole else LOOSE)]


def _darkness_of_writing(contrast: Array, sheet: Array, floor: float) -> float:
    """Tries ever lower thresholds, for the blob that is large and central while the threshold is still high."""
    step = max(contrast.shape) // 400 + 1
    coarse, sheet = spread(contrast, step // 2)[::step, ::step], sheet[::step, ::step]
    best, darkness, threshold = 0.0, 0.0, 0.7 * float(coarse.max())
    while threshold > max(floor, best):  # No promise exceeds 1, so below `best` nothing can win.
        for blob in _without_binding(blobs_of(coarse > threshold, most=50), coarse.shape):
            if (score := threshold * _promise(blob, sheet)) > best:
                best, darkness = score, blob.darkness(coarse)
        threshold /= 1.5
    return darkness


def _promise(blob: Blob, sheet: Array) -> float:
    """How much a blob's size and place suggest writing, from 0 to 1."""
    height, width = blob.mask.shape
    size = min(max(height, width / 3) / max(sheet.shape), LARGE)
    if size < SMALLEST:
        return 0.0
    down, across = blob.centre[0] / sheet.shape[0] - 0.5, blob.centre[1] / sheet.shape[1] - 0.5
    central = np.exp(-6 * (down**2 + across**2))  # A fifth at the middle of an edge.
    return float(size / LARGE * central * AT_EDGE ** blob.ways_out(sheet))


def _could_be_writing(blob: Blob, contrast: Array, sheet: Array) -> bool:
    """On blank paper, even the likeliest blob is a speck, or something at the edge that is no character."""
    if not _promise(blob, sheet) or _is_border(blob, sheet.shape):
        return False
    is_clear = blob.darkness(contrast) > CLEAR
    around = contrast[blob.rows, blob.columns][~blob.mask]
    if not is_clear and around.size and blob.darkness(contrast) < ABOVE_GRAIN * np.quantile(around, 0.75):
        return False  # The grain is coarser in a shadow.
    if blob.ways_out(sheet):
        return blob.height > LARGE * len(sheet) or (blob.is_upright and is_clear)
    return is_clear or blob.size > 3 * SMALLEST * max(sheet.shape)


def _is_ruling(blob: Blob, contrast: Array, ruling: Array) -> bool:
    """Whether it is what is left where lines meet, or where one grazes the photo's edge, and is not much darker."""
    if blob.depths(ruling.shape).max() < SLIVER and ruling.any():
        return bool(blob.darkness(contrast) < 2 * np.median(ruling[ruling > 0]))
    under = ruling[blob.rows, blob.columns][blob.mask]
    return bool(np.mean(under > 0) > 0.9 and blob.darkness(contrast) < 2 * np.median(under))


def _without_binding(blobs: list[Blob], shape: tuple[int, ...]) -> list[Blob]:
    """A binding is many rings or holes along the whole of one side."""
    small = [blob for blob in blobs if SMALLEST < blob.size / max(shape) < BAND]
    for axis, length in enumerate(shape):
        for side in (0, length):
            rings = [blob for blob in small if abs(blob.centre[axis] - side) < BAND * length]
            further_in = [blob for blob in small if 1 <= abs(blob.centre[axis] - side) / (BAND * length) < 2]
            places = np.sort([0, *(blob.centre[1 - axis] / shape[1 - axis] for blob in rings), 1])
            if np.diff(places).max() < RING_GAP and len(further_in) < len(rings) / 2:  # Or else the page is full.
                blobs = [blob for blob in blobs if blob not in rings]
    return blobs


def _written_with(main: Blob, blobs: list[Blob], contrast: Array, sheet: Array, loose: float) -> list[Blob]:
    """Other characters like the main blob, and the pieces of each: not creases, or print that shows through."""
    darkness = main.darkness(contrast)
    writing, pieces = [main], []
    for blob in blobs:
        if blob is main or _is_border(blob, sheet.shape):
            continue
        ink, height = blob.darkness(contrast) / darkness, blob.height / main.height
        is_astray = blob.ways_out(sheet) > 0
        if blob.edges_touched(sheet.shape):  # Only a close likeness will do.
            is_character = 0.7 < ink < 1.4 and 0.7 < height < 1.4 and blob.is_level_with(main)
        elif is_astray:  # In a shadow, or on the desk.
            is_character = 0.5 < ink < 1.4 and 0.6 < height < 1.6 and blob.is_upright
        else:
            is_character = 0.5 < ink < 2.5 and height > 0.3 and blob.size < 4 * blob.height
        if is_character:
            writing.append(blob)
        elif ink > (0.6 if is_astray else LIGHT_PRESSURE) and blob.ways_out(sheet) < 2 and blob.size < 1.5 * main.size:
            pieces.append((blob, (loose if ink > 0.6 and not is_astray else BROKEN) * main.size))
    for found in writing:  # It grows on the way, so a broken stroke is followed from piece to piece.
        near = [blob for blob, reach in pieces if found.size > blob.size / 4 and blob.is_within(reach, found)]
        writing += near
        pieces = [(blob, reach) for blob, reach in pieces if blob not in near]
    return writing
