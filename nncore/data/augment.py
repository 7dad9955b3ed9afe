"""Bends each training picture a little, differently every epoch, as another hand would have drawn it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nncore.engine.arrays import Array

WAVES = 4  # Bends are mixtures of this many cosines along each axis: the fewer, the smoother.


@dataclass(frozen=True)
class Bend:
    """A smooth random warp, different for each picture."""

    shape: tuple[int, ...]  # Of one picture, ending in (rows, columns).
    pixels: float  # The typical distance that ink moves.

    def __call__(self, inputs: Array, rng: np.random.Generator) -> Array:
        """Bends (examples, features) in place, and returns it."""
        rounds = int(np.ceil(self.pixels / 0.45))  # One round moves ink by a pixel at most.
        mixtures = rng.standard_normal((2, len(inputs), WAVES**2), np.float32) * (self.pixels / rounds)
        across, down = (np.dot(mixture, self._waves).clip(-1, 1).ravel() for mixture in mixtures)
        for _ in range(rounds):
            _slide(inputs.ravel(), across, 1)
            _slide(inputs.ravel(), down, self.shape[-1])
        return inputs

    @cached_property
    def _waves(self) -> Array:
        down, across = (np.cos(np.outer(range(WAVES), np.linspace(0, np.pi, side))) for side in self.shape[-2:])
        waves = np.kron(down, across) / np.hypot(1, np.hypot(*np.indices((WAVES, WAVES))).reshape(-1, 1))
        waves /= np.sqrt((waves**2).sum(axis=0).mean())
        return np.tile(waves, int(np.prod(self.shape[:-2]))).astype(np.float32)


def _slide(values: Array, distance: Array, stride: int) -> None:
    """Reads each pixel `distance` further along, off the parabola through it and its two neighbours.

    This is plain arithmetic on whole chunks, many times faster than looking pixels up. A border pixel's
    missing neighbour is the opposite border, which in a picture of a character is blank.
    """
    before, here, after = values[: -2 * stride], values[stride:-stride], values[2 * stride :]
    distance = distance[stride:-stride]
    change = before + after
    change -= here
    change -= here
    change *= distance
    change += after
    change -= before
    change *= distance
    change *= 0.5
    here += change
