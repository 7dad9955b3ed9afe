"""Examples as they are stored, and turning some of them into the arrays that a network takes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nncore.aligned import aligned_empty
from nncore.engine.arrays import Array, Batch

CHUNK = 512  # Examples handled at once: bounds memory, and keeps them in the processor's cache.
CACHED_BYTES = 10_000_000  # Examples that are needed again and again are converted only once if they fit in this.


@dataclass(frozen=True, eq=False)
class Examples:
    """Inputs and targets. Slicing or indexing gives some of them, without copying any.

    Pictures stay bytes until a batch needs them, which takes a quarter of the memory of floats.
    """

    values: Array  # (all examples, features); the inputs are values * gain + offset.
    targets: Array  # (all examples, outputs)
    rows: Array  # Which of them these are, and in what order.
    gain: float = 1.0
    offset: float = 0.0

    @classmethod
    def of(cls, inputs: Array, targets: Array) -> Self:
        return cls(inputs, targets, np.arange(len(inputs)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | Array) -> Self:
        return type(self)(self.values, self.targets, self.rows[which], self.gain, self.offset)

    def arrays(self) -> tuple[Array, Array]:
        """New arrays of the inputs and the targets, as a network takes them."""
        inputs = aligned_empty((len(self), self.values.shape[1]), self.targets.dtype)
        if self.values.dtype == inputs.dtype:
            self.values.take(self.rows, axis=0, out=inputs, mode="clip")  # In the usual mode, NumPy copies twice.
        else:
            inputs[:] = self.values.take(self.rows, axis=0)
        if self.gain != 1:
            inputs *= self.gain
        if self.offset:
            inputs += self.offset
        return inputs, self.targets.take(self.rows, axis=0)

    def batch(self) -> Batch:
        return Batch(*self.arrays())

    def chunks(self) -> Iterator[Batch]:
        for start in range(0, len(self), CHUNK):
            yield self[start : start + CHUNK].batch()

    def cached_chunks(self) -> Callable[[], Iterable[Batch]]:
        """Like `chunks`, for going over the same examples many times."""
        if len(self) * self.values.shape[1] * self.targets.itemsize > CACHED_BYTES:
            return self.chunks
        return lambda: self._converted

    @cached_property
    def _converted(self) -> list[Batch]:
        """Kept with the examples, so that runs on the same data share one copy of its validation set."""
        return list(self.chunks())
