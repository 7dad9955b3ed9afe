"""Dropout: while it learns, the network must do without some hidden units, other ones for each example."""

from typing import Any

import numpy as np

from nncore.engine.arrays import Array
from nncore.engine.network import Architecture


def dropout_masks(
    architecture: Architecture, examples: int, dropout: float, rng: np.random.Generator, dtype: Any = np.float32
) -> list[Array]:
    """For each hidden layer, (examples, units): 0 where a unit is dropped, and 1 / (1 - dropout) where it is kept.

    Scaling the kept units up leaves the next layer's average input as it was. So the trained network
    is used without any masks.
    """
    masks = []
    for units in architecture.sizes[1:-1]:
        kept = rng.random((examples, units)) >= dropout
        masks.append(kept.astype(dtype) / (1 - dropout))
    return masks
