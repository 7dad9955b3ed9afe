"""Where the weights start. Each function draws one layer's weights, as (inputs, units)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nncore.engine.arrays import Array
from nncore.engine.network import Architecture, Network

Rng = np.random.Generator


def glorot(rng: Rng, inputs: int, units: int) -> Array:
    """Keeps activations on the way forward, and deltas on the way back, at about the same size in every layer."""
    return rng.uniform(-1, 1, (inputs, units)) * np.sqrt(6 / (inputs + units))


def he(rng: Rng, inputs: int, units: int) -> Array:
    """The same for ReLU, which silences half of the units."""
    return rng.standard_normal((inputs, units)) * np.sqrt(2 / inputs)


def uniform(rng: Rng, inputs: int, units: int) -> Array:
    """As in Ng's course."""
    return rng.uniform(-0.12, 0.12, (inputs, units))


def normal(rng: Rng, inputs: int, units: int) -> Array:
    return rng.standard_normal((inputs, units))


def rashid(rng: Rng, inputs: int, units: int) -> Array:
    return rng.standard_normal((inputs, units)) / np.sqrt(units)


def zero(rng: Rng, inputs: int, units: int) -> Array:
    return np.zeros((inputs, units))


INITIALISERS: dict[str, Callable[[Rng, int, int], Array]] = {
    "glorot": glorot,
    "he": he,
    "uniform": uniform,
    "normal": normal,
    "rashid": rashid,
    "zero": zero,
}


def initialise(architecture: Architecture, name: str, seed: int, dtype: Any = np.float32) -> Network:
    """A network with starting weights from one of the INITIALISERS."""
    rng, draw = np.random.default_rng(seed), INITIALISERS[name]
    network = Network(architecture, np.zeros(architecture.count, dtype))
    for weights, biases in network.layers:
        units, inputs = weights.shape
        weights[:] = draw(rng, inputs, units).T
        if draw is uniform:  # Ng draws the biases too; the other schemes start them at zero.
            biases[:] = draw(rng, 1, len(biases))[0]
    return network
