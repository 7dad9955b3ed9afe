"""Where the weights start."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nncore.engine.arrays import Array
from nncore.engine.network import Architecture, Network

Shape = tuple[int, int]  # Inputs, units.

INITIALISERS: dict[str, Callable[[np.random.Generator, Shape], Array]] = {
    "glorot": lambda rng, shape: rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)),
    "he": lambda rng, shape: rng.standard_normal(shape) * np.sqrt(2 / shape[0]),
    "uniform": lambda rng, shape: rng.uniform(-0.12, 0.12, shape),
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "rashid": lambda rng, shape: rng.standard_normal(shape) / np.sqrt(shape[1]),
    "zero": lambda rng, shape: np.zeros(shape),
}


def initialise(architecture: Architecture, name: str, seed: int, dtype: Any = np.float32) -> Network:
    rng, draw = np.random.default_rng(seed), INITIALISERS[name]
    network = Network(architecture, np.zeros(architecture.count, dtype))
    for weights, biases in network.layers:
        weights[...] = draw(rng, weights.T.shape).T
        if name == "uniform":  # Ng draws the biases too; the other schemes start them at zero.
            biases[...] = draw(rng, (1, len(biases)))[0]
    return network
