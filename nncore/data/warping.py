"""Warped copies of drawings, with which a few of them can stand for many hands."""

from collections.abc import Sequence

import numpy as np

from nncore.engine.arrays import Array

ENOUGH = 2000  # Training examples. Copies fill a smaller set up to about this,
MOST_COPIES = 60  # but with no more than these of one drawing.

# The spread of each random change. Distances are shares of the drawing's size.
TURN = 0.08  # Radians.
SHEAR = 0.15
STRETCH = 0.15
SHIFT = 0.04  # Of each stroke by itself.
WAVES, WAVE_HEIGHT, WAVE_FREQUENCY = 4, 0.07, 3.0


def copies_of_each(drawings: int) -> int:
    return min(max(ENOUGH // drawings - 1, 0), MOST_COPIES)


def warp(strokes: Sequence[Array], rng: np.random.Generator) -> list[Array]:
    """Bends the drawing along a few smooth waves, moves each stroke a little, and stretches, shears and turns it."""
    if not strokes:
        return []
    points = np.concatenate(strokes)
    corner, size = points.min(axis=0), np.ptp(points, axis=0).max() or 1
    frequencies, phases = rng.normal(0, WAVE_FREQUENCY, (2, WAVES)), rng.uniform(0, 2 * np.pi, WAVES)
    heights = rng.normal(0, WAVE_HEIGHT, (WAVES, 2))
    angle, stretch, shear = rng.normal(0, (TURN, STRETCH, SHEAR))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn @ np.array([[np.exp(stretch), shear], [0, 1]])
    warped = []
    for stroke in strokes:
        scaled = (stroke - corner) / size
        bent = scaled + np.sin(scaled @ frequencies + phases) @ heights + rng.normal(0, SHIFT, 2)
        warped.append(bent @ linear.T)
    return warped
