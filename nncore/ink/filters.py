"""Filters over the last two axes of an array. On whole numbers they are some ten times faster than SciPy's."""

import numpy as np

from nncore.engine.arrays import Array


def closing(planes: Array, window: int) -> Array:
    """Fills in whatever is dark and narrower than the window.

    The picture is taken to go on as it ends, so what lies along its edge, such as a desk, counts as wide.
    """
    reach = window // 2
    padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(2 * reach, 2 * reach)] * 2, "edge")
    return _slide(np.minimum, _slide(np.maximum, padded, 2 * reach + 1), 2 * reach + 1)


def spread(plane: Array, reach: int) -> Array:
    """The largest value within `reach` of each pixel."""
    return _slide(np.maximum, np.pad(plane, reach, "edge"), 2 * reach + 1)


def smoothed(planes: Array) -> Array:
    """The mean of each 3×3 block, which calms the grain of paper and sensor. Nine times any value must fit its type."""
    padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(1, 1)] * 2, "edge")
    rows = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) // 9


def pen_width(ink: Array) -> float:
    """In pixels. A stroke's area is its length times its width, and its outline is twice its length."""
    steps = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    return float(2 * np.count_nonzero(ink) / max(steps * np.pi / 4, 1))


def _slide(pick: np.ufunc, planes: Array, window: int) -> Array:
    """The maximum or minimum of every square window that fits. Each pass doubles the width that is covered."""
    covered = 1
    while covered < window:
        step = min(covered, window - covered)
        planes = pick(planes[..., step:, :], planes[..., :-step, :])
        planes = pick(planes[..., step:], planes[..., :-step])
        covered += step
    return planes
