"""A second penalty, on differences between neighbouring weights of the first layer.

    J += s / (2m) * sum over neighbouring pixels of (w - w')²

A unit of that layer has a weight for each pixel, so its weights form a picture, its tile. λ keeps a tile faint; this
keeps it free of speckle. The engine knows nothing of pictures, so the slope is added to what its backward pass returns.
"""

from typing import NamedTuple

import numpy as np

from nncore.engine.arrays import Array
from nncore.engine.backprop import Backward
from nncore.engine.network import Activity, Network


class Smoothing(NamedTuple):
    """The penalty of one run. Each colour plane is smoothed by itself."""

    strength: float = 0.0  # s / m, as `decay` is λ / m.
    shape: tuple[int, ...] = ()  # Of one example, ending in (rows, columns).

    def tiles(self, weights: Array) -> Array:
        """A view of (units, pixels) as (tiles, rows, columns)."""
        return weights.reshape(-1, *self.shape[-2:])

    def pair_penalty(self, differences: Array) -> Array:
        """What each pair of neighbours adds to J."""
        return self.strength / 2 * differences**2

    def penalty(self, network: Network) -> float:
        if not self.strength:
            return 0.0
        tiles = self.tiles(network.layers[0].weights)
        return sum(float(self.pair_penalty(np.diff(tiles, axis=axis)).sum()) for axis in (1, 2))

    def slope(self, weights: Array) -> Array:
        """Of the penalty, (units, pixels): each pair pulls its two weights towards each other."""
        tiles = self.tiles(weights)
        down, across = np.diff(tiles, axis=1), np.diff(tiles, axis=2)
        slope = np.zeros_like(tiles)
        slope[:, 1:] += down
        slope[:, :-1] -= down
        slope[:, :, 1:] += across
        slope[:, :, :-1] -= across
        return self.strength * slope.reshape(weights.shape)

    def added_to(self, backward: Backward) -> Backward:
        """That backward pass, for a cost with this penalty in it."""

        def smoothed(network: Network, activities: list[Activity], y: Array, decay: float) -> Array:
            gradient = backward(network, activities, y, decay)
            network.architecture.split(gradient)[0].weights[:] += self.slope(network.layers[0].weights)
            return gradient

        return smoothed if self.strength else backward


NO_SMOOTHING = Smoothing()
