"""One update of the weights on one example, with every value that the engine finds on the way."""

from dataclasses import dataclass

import numpy as np

from nncore.data.targets import best_class, one_hot
from nncore.engine import backprop
from nncore.engine.arrays import Array, Batch
from nncore.engine.descent import descend
from nncore.engine.network import Activity, Network
from nncore.engine.optimizers import SGD
from nncore.models.model import Model

RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)


@dataclass(frozen=True, eq=False)
class Update:
    """In float64 and without the penalty. The model that it was made from is untouched."""

    before: Network
    batch: Batch
    activities: list[Activity]
    deltas: list[Array]  # (units,) for each layer.
    gradient: Array
    cost: float
    rate: float
    after: Network

    def nudged_cost(self, layer: int, unit: int, source: int, nudge: float) -> float:
        """The cost with that one weight moved."""
        network = self.before.copy()
        network.layers[layer].weights[unit, source] += nudge
        return backprop.cost(network, self.batch)


@np.errstate(all="ignore")
def one_update(model: Model, inputs: Array, label: int) -> Update:
    """Plain gradient descent on `inputs`, (features,), as that class.

    The rate is the smallest of RATES that halves the cost and makes that class the answer, so that one step shows
    what learning does. If none does both, it is the one that lowers the cost most.
    """
    before = model.network.copy(np.float64)
    y = one_hot(np.array([label]), len(model.classes), np.float64, before.architecture.head)
    batch = Batch(inputs[None].astype(np.float64), y)
    cost, tried = backprop.cost(before, batch), []
    for rate in RATES:
        after = before.copy()
        descend(after, SGD(after.parameters), [batch], [rate])
        tried.append((backprop.cost(after, batch), rate, after))
        if tried[-1][0] <= cost / 2 and best_class(after.outputs(batch.x))[0] == label:
            break
    else:
        _, rate, after = min(tried, key=lambda trial: np.nan_to_num(trial[0], nan=np.inf))
    activities = before.forward(batch.x)
    deltas = [delta[0] for delta in backprop.deltas_of(before, activities, y)]
    return Update(before, batch, activities, deltas, backprop.backward(before, activities, y), cost, rate, after)
