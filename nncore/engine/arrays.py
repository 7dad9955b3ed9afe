"""The array type, and the examples that a network learns from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Chunk = tuple[Array, Array]  # Inputs and targets.

CHUNK = 512  # Examples handled at once: bounds memory, and keeps them in the processor's cache.


@lru_cache(64)
def ones(count: int, dtype: np.dtype[Any]) -> Array:
    """A product with ones is several times faster than NumPy's sum along an axis."""
    return np.ones(count, dtype)


def row_sums(values: Array) -> Array:
    return values.dot(ones(values.shape[1], values.dtype))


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
        return type(self)(self.values, self.targets, self.rows[which], self.gain, self.offset)

    def arrays(self) -> Chunk:
        """The inputs and targets as a network takes them."""
        inputs = self.values.take(self.rows, axis=0).astype(self.targets.dtype, copy=False)
        if self.gain != 1:
            inputs *= self.gain
        if self.offset:
            inputs += self.offset
        return inputs, self.targets.take(self.rows, axis=0)

    def chunks(self, size: int = CHUNK) -> Iterator[Chunk]:
        for start in range(0, len(self), size):
            yield self[start : start + size].arrays()

    def replayable(self, most_bytes: int) -> Callable[[], Iterable[Chunk]]:
        """For going over the same examples many times: if they are few, their chunks are made only once."""
        if len(self) * self.values.shape[1] * self.targets.itemsize > most_bytes:
            return self.chunks
        made = list(self.chunks())
        return lambda: made
