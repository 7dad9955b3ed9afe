"""A picture into glyphs: find the ink on the paper, whatever their colours and the light."""

import numpy as np
from PIL import Image
from scipy import ndimage

from nncore.engine.arrays import Array
from nncore.ink.layout import characters
from nncore.ink.strokes import PEN, SIZE

FAINT = 0.09  # Less contrast than this with the paper, from 0 to 1, is not ink.
MOST_MARKS = 60  # Only the largest blobs are considered.
_SMALL = 100  # A picture with fewer pixels a side is enlarged, so that its greys become smooth edges.


def glyphs_of_picture(picture: Image.Image) -> list[Array]:
    """One glyph for each character, from left to right. The picture's mode is L, RGB or RGBA."""
    if max(picture.size) < _SMALL:
        factor = -(-_SMALL // max(picture.size))
        picture = picture.resize((picture.width * factor, picture.height * factor), Image.Resampling.BICUBIC)
    mask = _without_ruling(_ink(_opaque(picture)))
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    if count <= 1:
        return [_glyph(mask)] if count else []
    y, x = np.nonzero(mask)
    owners, points = labels[y, x], np.column_stack([x, y])
    largest = 1 + np.argsort(-np.bincount(owners)[1:])[:MOST_MARKS]
    groups = characters([points[owners == label] for label in largest])
    return [_glyph(np.isin(labels, largest[group])) for group in groups]


def _opaque(picture: Image.Image) -> Array:
    """Colour planes from 0 to 1. Where there is transparency, what is opaque is either ink or paper."""
    planes = np.moveaxis(np.atleast_3d(np.asarray(picture)), 2, 0).astype(np.float32) / 255
    if len(planes) < 4:
        return planes
    colours, alpha = planes[:3], planes[3]
    solid = alpha > alpha.max() / 2
    box_area = solid.any(axis=0).sum() * solid.any(axis=1).sum()
    if solid.sum() > 0.7 * box_area and np.ptp(colours[:, solid], axis=1).max() > 2 * FAINT:
        return np.where(solid, colours, np.median(colours[:, solid], axis=1)[:, None, None])
    return alpha[None]


def _ink(planes: Array) -> Array:
    """Where the picture differs clearly from the paper around it."""
    # Red on green is light ink in one plane and dark in another, and some planes may not show it at all.
    skews = [_skew(plane) for plane in planes]
    strongest = max(map(abs, skews))
    planes = np.array(
        [1 - p if skew > 0 else p for p, skew in zip(planes, skews, strict=True) if abs(skew) >= strongest / 8]
    )
    longer = max(planes.shape[1:])
    if longer > 300:  # Calms the grain of paper and sensor.
        planes = ndimage.uniform_filter(planes, (1, 3, 3))
    # Closing fills in whatever is dark and narrower than its window, and keeps shadows.
    paper = ndimage.grey_closing(planes, (1, longer // 3, longer // 3))
    contrast = ((paper - planes) / (paper + 0.1)).max(axis=0)
    if contrast.max() < FAINT:  # Blank, or one solid shape on clean paper.
        edge = _border(planes.mean(axis=0))
        contrast = np.abs(planes.mean(axis=0) - edge[0]) * (np.ptp(edge) < FAINT / 3)
    # A typical stroke sets the level: one stray dot may be much darker.
    level = np.partition(contrast.ravel(), -longer // 2)[-longer // 2]
    level = level if level > contrast.max() / 3 else contrast.max()
    grain = np.median(contrast[::3, ::3])
    if level - grain < FAINT or (level < 2.5 * grain and grain < 0.5):
        return np.zeros(contrast.shape, bool)
    return contrast > 0.45 * level + 0.55 * min(grain, level / 2)


def _skew(grey: Array) -> float:
    """Above 0 for light ink, below for dark: ink is what strays furthest from its surroundings."""
    edge = _border(grey)
    paper = np.median(edge)
    if np.mean(np.abs(edge - paper) < 0.01) < 0.7:  # Not a flat background: follow the light.
        coarse = ndimage.median_filter(np.asarray(Image.fromarray(grey).resize((24, 24), Image.Resampling.BOX)), 11)
        paper = np.asarray(Image.fromarray(coarse).resize((grey.shape[1], grey.shape[0])))
    stray = grey - paper
    return float((stray * stray * stray).sum())


def _border(grey: Array) -> Array:
    return np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])


def _without_ruling(mask: Array) -> Array:
    """Removes the lines of ruled or squared paper that are as dark as ink, but not strokes that cross them."""
    rows, columns = _ruling(mask), _ruling(mask.T).T
    rest = mask & ~rows & ~columns
    if not rest.any() or not (rows.any() or columns.any()):
        return mask
    reach = max(mask.shape) // 40 + 3
    rest = ndimage.binary_opening(rest, np.ones((2, 2)))
    for lines, across in ((rows, (reach, 1)), (columns, (1, reach))):
        rest |= lines & ndimage.grey_closing(rest, across)
    return rest


def _ruling(mask: Array) -> Array:
    """The pixels of thin, straight, nearly level lines that cross the whole picture."""
    found, (height, width) = np.zeros_like(mask), mask.shape
    if mask.any(axis=0).mean() < 0.97:
        return found
    y, x = np.nonzero(mask)
    some = slice(None, None, len(y) // 20_000 + 1)
    slopes = np.linspace(-0.15, 0.15, 151)
    sharpness = [np.sum(np.bincount((y[some] - slope * x[some] + width).astype(int)) ** 2) for slope in slopes]
    heights = (y - slopes[np.argmax(sharpness)] * x + width).astype(int)
    # A tilted line may leave by the top or the bottom, so compare each with the room that it has.
    drift = slopes[np.argmax(sharpness)] * np.arange(width)
    room = np.convolve(np.bincount((width - drift).astype(int), minlength=2 * width), np.ones(height))
    full = np.bincount(heights, minlength=len(room)) > 0.75 * np.maximum(room, width / 8)
    thin = full & ~ndimage.binary_opening(full, np.ones(max(mask.shape) // 40 + 2))
    on_line = ndimage.binary_dilation(thin, iterations=2)[heights]
    found[y[on_line], x[on_line]] = True
    return found


def _glyph(mask: Array) -> Array:
    """Crops and scales one character, and thickens thin ink to the standard pen."""
    picture = Image.fromarray(mask.astype(np.uint8) * 255)
    picture = picture.crop(picture.getbbox())
    side, margin = 2 * SIZE, round(PEN * SIZE) + 2
    scale = side / max(picture.size)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    grey = np.pad(np.asarray(picture.resize(size, Image.Resampling.BILINEAR)), margin)
    ink = grey > 0.35 * grey.max()
    # A stroke's area is its length times its width, and its outline is twice its length.
    outline = (np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])) * np.pi / 4
    missing = PEN * side - 2 * np.count_nonzero(ink) / outline
    if missing > 2:
        ink = ndimage.distance_transform_edt(~ink) <= missing / 2
    return np.asarray(Image.fromarray(ink.astype(np.uint8) * 255).reduce(2))
