"""Strokes as a small picture."""

from collections.abc import Sequence

import numpy as np

from nncore.engine.arrays import Array

SIDE, MARGIN = 60, 10
MOST_POINTS = 120


def thumbnail(strokes: Sequence[Array]) -> str:
    """As SVG, in the colour of the text, and scaled to fill a square."""
    points = np.concatenate(strokes)
    low, high, every = points.min(axis=0), points.max(axis=0), len(points) // MOST_POINTS + 1
    scale = (SIDE - 2 * MARGIN) / (float((high - low).max()) or 1)
    path = ""
    for stroke in strokes:
        kept = (np.concatenate([stroke[:-1:every], stroke[-1:]]) - (low + high) / 2) * scale + SIDE / 2
        path += "M" + " ".join(f"{value:.0f}" for value in kept.ravel().tolist()) + "h0"
    return f'<svg class="strokes" viewBox="0 0 {SIDE} {SIDE}" aria-hidden="true"><path d="{path}"/></svg>'
