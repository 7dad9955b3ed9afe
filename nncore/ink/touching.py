"""Cuts apart characters that touch in a picture, where their shapes leave little doubt.

What is left joined goes to the network whole, and the ready-made networks have learnt to refuse it.
"""

import numpy as np

from nncore.engine.arrays import Array

PAIR = 1.1  # Two characters side by side are at least this many times as wide as they are tall.
FULL_HEIGHT = 0.75  # Each has this share of their height,
BODY = 0.2  # and, over this share of it in width, one stroke above another: the halves of an H, M or W have not.
CONTACT = 0.4  # They touch along no more than this share of their height.
SLANTS = (0, 0.15, -0.15, 0.3)  # The cut may lean, as handwriting does.
MOST_CHARACTERS = 8  # Anything wider is a line or a scribble.


def cut_apart(points: Array) -> list[Array]:
    """The (x, y) pixels of one character, or of each of several, from left to right."""
    width, height = np.ptp(points, axis=0) + 1
    if not PAIR < width / height < MOST_CHARACTERS:
        return [points]
    cuts = [cut for slant in SLANTS if (cut := _best_cut(points, slant))]
    if not cuts:
        return [points]
    _, is_left = min(cuts, key=lambda cut: cut[0])
    return cut_apart(points[is_left]) + cut_apart(points[~is_left])


def _best_cut(points: Array, slant: float) -> tuple[float, Array] | None:
    """How much ink the cut goes through, and which points lie to its left."""
    y = points[:, 1] - points[:, 1].min()
    x = points[:, 0] + np.rint(slant * y).astype(int)
    x -= x.min()
    ink = np.zeros((y.max() + 1, x.max() + 1), bool)
    ink[y, x] = True
    strokes = (np.diff(ink, axis=0, prepend=False) & ink).sum(axis=0)  # How many each column crosses.
    thickness = ink.sum(axis=0) / len(ink)
    possible = (strokes <= 1) & (thickness < CONTACT)
    possible &= _is_whole_by(ink, strokes) & _is_whole_by(ink[:, ::-1], strokes[::-1])[::-1]
    if not possible.any():
        return None
    # Of cuts that are about as thin, the one nearest to the middle.
    cost = np.where(possible, thickness + 0.5 * np.abs(np.linspace(-0.5, 0.5, len(possible))), np.inf)
    return float(cost.min()), x <= cost.argmin()


def _is_whole_by(ink: Array, strokes: Array) -> Array:
    """For each column, whether the ink up to it could be a character."""
    rows_inked = np.logical_or.accumulate(ink, axis=1).mean(axis=0)
    return (rows_inked > FULL_HEIGHT) & (np.cumsum(strokes > 1) > BODY * len(ink))
