"""How far a run has got."""

import math
from typing import NamedTuple

import numpy as np

from nncore.engine.arrays import Array


class Point(NamedTuple):
    """One point of the curves. The costs are without the penalty; an accuracy is None for a number to predict."""

    step: int
    epoch: float
    seconds: float
    train_cost: float
    train_accuracy: float | None
    validation_cost: float
    validation_accuracy: float | None
    penalty: float


class Progress(NamedTuple):
    """A point of the curves, with a copy of the network's flat parameters at that step."""

    point: Point
    parameters: Array

    @property
    def is_finite(self) -> bool:
        costs = self.point.train_cost + self.point.validation_cost + self.point.penalty
        return math.isfinite(costs) and bool(np.isfinite(self.parameters).all())
