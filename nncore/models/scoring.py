"""How well a network does on a set of examples."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nncore.data.examples import Examples
from nncore.data.targets import best_answer, best_class, has_class
from nncore.engine.arrays import Batch
from nncore.engine.backprop import cost_from
from nncore.engine.network import Network


class Score(NamedTuple):
    cost: float  # Without the penalty.
    accuracy: float | None  # None where the targets are numbers to predict, not classes.


def score(network: Network, examples: Examples | Iterable[Batch], classify: bool = True) -> Score:
    """Examples of no class add to the cost, but not to the accuracy."""
    sums, targets = [], []
    for chunk in examples.chunks() if isinstance(examples, Examples) else examples:
        sums.append(network.forward(chunk.x, chunk.masks)[-1].z)
        targets.append(chunk.y)
    z, y = np.concatenate(sums), np.concatenate(targets)
    cost = cost_from(network, z, y)
    if not classify:
        return Score(cost, None)
    right, counted = best_answer(z, network.architecture.head) == best_class(y), has_class(y)
    return Score(cost, int((right & counted).sum()) / max(int(counted.sum()), 1))
