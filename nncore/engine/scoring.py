"""How well a network does on a set of examples."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nncore.engine.arrays import Array, Chunk, Examples, row_sums
from nncore.engine.network import Network


class Score(NamedTuple):
    cost: float  # Without the penalty.
    accuracy: float | None  # None where the targets are numbers to predict, not classes.


def best_class(outputs: Array) -> Array:
    """The class that each row of outputs (or of targets) stands for. One output means yes or no."""
    return outputs.argmax(axis=1) if outputs.shape[1] > 1 else (outputs[:, 0] > 0.5).astype(np.intp)


def has_class(targets: Array) -> Array:
    """False for examples whose targets are all off: "none of these", which has no best guess."""
    return row_sums(targets) > 0.5 if targets.shape[1] > 1 else np.ones(len(targets), bool)


def score(network: Network, examples: Examples | Iterable[Chunk], classify: bool = True) -> Score:
    head = network.architecture.head
    chunks = examples.chunks() if isinstance(examples, Examples) else examples
    parts = [(network.forward(inputs)[1], targets) for inputs, targets in chunks]
    z, targets = map(np.concatenate, zip(*parts, strict=True))
    cost = float(head.cost(z, targets).mean(dtype=np.float64))
    if not classify:
        return Score(cost, None)
    # Outputs rise with z, and unlike z they can round to a tie.
    right = best_class(z if z.shape[1] > 1 else head.output(z)) == best_class(targets)
    counted = has_class(targets)
    return Score(cost, int((right & counted).sum()) / max(int(counted.sum()), 1))
