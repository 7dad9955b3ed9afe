"""Rubs out the lines of ruled and squared paper, but not the strokes that cross them."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from nncore.engine.arrays import Array
from nncore.ink.filters import closing, spread

SLOPES = np.linspace(-0.2, 0.2, 41)  # Each line has its own, as perspective makes them fan out.
SAMPLES = 32  # Places along a line at which it is looked for.
GAPS = 0.12  # It may be missing at this share of them.
SHORTEST = 0.4  # At least this share of them are on the sheet.
THICKEST = 1 / 45  # As a share of the picture's longer side.
EVEN = 0.25  # A printed line's darkness varies along it by less than this share.
DARKER = 1.3  # What is this many times darker than its line is ink.


class _Line(NamedTuple):
    darkness: int
    middle: int  # Its row, halfway across.
    rise: float  # From there to the right edge.
    stops_short: bool


def without_ruling(contrast: Array, sheet: Array, faintest: float) -> tuple[Array, Array]:
    """The contrast that is left, and that of the lines.

    Ruling is two or more thin, straight lines right across the sheet, or one that is fainter than the ink.
    One dark line by itself may be the bar of a 4.
    """
    levels = (contrast.clip(0, 1) * 255).astype(np.uint8)
    thickest = round(THICKEST * max(contrast.shape)) + 2
    reach = max(contrast.shape) // 300 + 1  # Paper is never quite flat.
    thin = spread(levels - (255 - closing(255 - levels, thickest)), reach)
    rows, row_count = _level_lines(thin, sheet, 255 * faintest, reach)
    columns, column_count = _level_lines(thin.T, sheet.T, 255 * faintest, reach)
    if max(row_count, column_count) < 2 and not 0 < max(rows.max(), columns.max()) < levels.max() / 2:
        return contrast, np.zeros_like(contrast)
    columns = columns.T
    both = rows.astype(np.float32) + columns  # Where two lines cross, they may be darker.
    kept = np.where(levels > DARKER * both, levels, np.uint8(0))
    # A stroke as faint as the line has been cut by it: join what lies on both sides.
    for lines, across in ((rows, (thickest + 2 * reach, 1)), (columns, (1, thickest + 2 * reach))):
        if lines.any():
            kept = np.where(lines > 0, np.minimum(ndimage.grey_closing(kept, across), levels), kept)
    return kept.astype(np.float32) / 255, both / 255


def _level_lines(levels: Array, sheet: Array, faintest: float, reach: int) -> tuple[Array, int]:
    """A picture of the nearly level lines, each in its own darkness, and how many they are."""
    height, width = levels.shape
    if np.mean((levels.max(axis=0) > faintest) | ~sheet.any(axis=0)) < 1 - GAPS:  # Saves the search.
        return np.zeros_like(levels), 0
    x = np.linspace(0.01 * width, 0.99 * width, SAMPLES).astype(int)
    middles = np.arange(0, height, reach)
    y = middles[:, None, None] + np.rint(SLOPES[:, None] * (x - width / 2)).astype(int)  # (middles, slopes, samples)
    # A line may leave the picture or the sheet, and is then judged by the part that is inside.
    inside = (y >= 0) & (y < height) & sheet[y.clip(0, height - 1), x]
    along = levels[y.clip(0, height - 1), x]
    missing = (along <= faintest) & inside
    present = (missing.sum(axis=2) <= GAPS * inside.sum(axis=2)) & (inside.mean(axis=2) >= SHORTEST)
    strength = np.where(present, (along * inside).sum(axis=2), 0)
    lines = []
    for row in np.flatnonzero(strength.any(axis=1)):
        seen = {slope: along[row, slope][inside[row, slope]] for slope in np.flatnonzero(strength[row])}
        # Beside a dark margin, the strongest slope strays onto it. The evenest keeps to the faint line.
        unevenness = {slope: greys.std() / greys.mean() for slope, greys in seen.items()}
        strongest, evenest = strength[row].argmax(), min(seen, key=unevenness.__getitem__)
        for slope in {strongest, evenest if unevenness[evenest] < EVEN else strongest}:
            lines.append(_line(seen[slope], middles[row], SLOPES[slope] * width / 2))
    darkest = levels[sheet].max(initial=0)
    dark = [line for line in lines if line.darkness > darkest / 2]
    if dark and dark[-1].middle - dark[0].middle < 2 * THICKEST * max(levels.shape):
        # The only dark line is a tall 1 or the foot of a wide 2, unless it goes from end to end.
        lines = [line for line in lines if not (line.stops_short and line in dark)]
    picture = Image.new("L", (width, height))
    for darkness, middle, rise, _ in sorted(lines):
        ImageDraw.Draw(picture).line([(0, middle - rise), (width, middle + rise)], darkness, 2 * reach + 1)
    return np.asarray(picture), ndimage.label(strength.any(axis=1))[1]


def _line(seen: Array, middle: int, rise: float) -> _Line:
    """What is far darker in places is a stroke on top: the line itself is what lasts."""
    ranked = np.sort(seen)
    darkness = min(int(ranked[len(seen) // 2]), 2 * int(ranked[int(GAPS * len(seen))]))
    return _Line(darkness, middle, rise, stops_short=min(seen[0], seen[-1]) < darkness / 4)
