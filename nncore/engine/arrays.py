"""The array type, and the examples that a network learns from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CHUNK = 512  # Examples handled at once: bounds memory, and keeps them in the processor's cache.


@dataclass(frozen=True, eq=False)
class Examples:
    """Inputs and targets, one example a row.

    Pictures stay bytes until a batch needs them, which takes a quarter of the memory of floats.
    `rows` picks a subset without copying it.
    """

    values: Array
    targets: Array
    rows: Array
    gain: float = 1.0
    offset: float = 0.0

    @classmethod
    def of(cls, inputs: Array, targets: Array) -> Self:
        return cls(inputs, targets, np.arange(len(inputs)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | Array) -> Self:
        return replace(self, rows=self.rows[which])

    def arrays(self) -> tuple[Array, Array]:
        """The inputs and targets as a network takes them."""
        inputs = self.values.take(self.rows, axis=0).astype(self.targets.dtype, copy=False)
        if self.gain != 1:
            inputs *= self.gain
        if self.offset:
            inputs += self.offset
        return inputs, self.targets.take(self.rows, axis=0)

    def chunks(self, size: int = CHUNK) -> Iterator[tuple[Array, Array]]:
        for start in range(0, len(self), size):
            yield self[start : start + size].arrays()
