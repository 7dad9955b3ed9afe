"""Why a model answered as it did."""

import numpy as np

from nncore.data.examples import CHUNK
from nncore.data.targets import sums_per_class
from nncore.engine.arrays import Array
from nncore.models.model import Model


def evidence(model: Model, inputs: Array) -> Array:
    """For each pixel of one character: how much the answer's z falls if that pixel's ink is wiped away.

    `inputs` and the result are both (features,).
    """
    inked = np.flatnonzero(inputs > model.transform.offset + 0.02)[:CHUNK]
    wiped = np.tile(inputs, (len(inked) + 1, 1))
    wiped[np.arange(len(inked)), inked] = model.transform.offset
    with np.errstate(all="ignore"):
        z = sums_per_class(model.network.forward(wiped)[-1].z)
        answer = z[:, z[-1].argmax()]
        result = np.zeros(len(inputs))
        result[inked] = answer[-1] - answer[:-1]
    return np.nan_to_num(result)
