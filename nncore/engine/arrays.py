"""The two types that every formula here works on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

Array = NDArray[Any]


class Batch(NamedTuple):
    """Some examples, one to a row."""

    x: Array  # Inputs, (examples, inputs).
    y: Array  # Targets, (examples, outputs).
    masks: Sequence[Array] = ()  # Under dropout, one for each hidden layer: see dropout.py.
