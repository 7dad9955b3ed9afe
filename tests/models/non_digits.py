"""Things that are no digit, made in other ways than those of the training data in data/handwriting.py."""

import itertools

import numpy as np

from tests import samples as s

DIGITS = {"0": s.ZERO, "1": s.FOOTED_ONE, "2": s.TWO, "3": s.THREE, "4": s.OPEN_FOUR, "5": s.FIVE, "7": s.SEVEN,
          "9": s.HOOKED_NINE}  # fmt: skip


def smooth_scribbles(count):
    """Along each axis, the pen follows a sum of three slow waves."""
    rng, time = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 120)[:, None, None]
    scribbles = []
    for _ in range(count):
        cycles, phases, sizes = (rng.uniform(low, high, (2, 3)) for low, high in ((0.5, 3), (0, 2 * np.pi), (15, 45)))
        scribbles.append([140 + (sizes * np.sin(cycles * time + phases)).sum(axis=2)])
    return scribbles


def touching_pairs():
    """Each number with its strokes, the second digit slid to the left until the two meet."""
    pairs = []
    for (first, left), (second, right) in itertools.product(DIGITS.items(), repeat=2):
        across, down = (_ink(left)[:, None] - _ink(right)).T
        shift = across[np.abs(down) < 3].max()
        pairs.append((first + second, [*left, *s.placed(right, x=shift)]))
    return pairs


def _ink(strokes):
    return np.concatenate([np.linspace(a, b, 30) for stroke in strokes for a, b in itertools.pairwise(stroke)])
