"""How far a run has got."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nncore.engine.arrays import Array
from nncore.lists import SliceableList

if TYPE_CHECKING:
    import pandas as pd  # Slow to import.


class Point(NamedTuple):
    """One point of the curves. The costs are without the penalty; an accuracy is None for a number to predict.

    Both validation scores are None if the data has too few examples to validate.
    """

    step: int
    epoch: float
    seconds: float
    train_cost: float
    train_accuracy: float | None
    validation_cost: float | None
    validation_accuracy: float | None
    penalty: float

    def beats(self, other: "Point") -> bool:
        """Whether its validation cost is lower."""
        if self.validation_cost is None or other.validation_cost is None:
            return False
        return self.validation_cost < other.validation_cost


class History(SliceableList[Point]):
    """A list of the points of a run's curves."""

    def to_frame(self) -> "pd.DataFrame":
        """A row for each point."""
        import pandas as pd

        return pd.DataFrame(self, columns=Point._fields)


class Progress(NamedTuple):
    """A point of the curves, with a copy of the network's flat parameters at that step."""

    point: Point
    parameters: Array

    @property
    def is_finite(self) -> bool:
        costs = self.point.train_cost + (self.point.validation_cost or 0) + self.point.penalty
        return math.isfinite(costs) and bool(np.isfinite(self.parameters).all())
