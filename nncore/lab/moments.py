"""A run's weights at past moments. They are on disk, so that memory stays flat."""

from pathlib import Path

import numpy as np

from nncore import limits
from nncore.engine.arrays import Array

FEWEST, MOST, BUDGET = 3, 60, 8 * limits.MEGABYTE


class Moments:
    """`indices` gives the place of each in the run's history. `like` is any flat parameter vector of the run."""

    def __init__(self, file: Path, like: Array) -> None:
        self.file, self._like = file, like
        self.indices: list[int] = []
        self.most = int(np.clip(BUDGET // like.nbytes, FEWEST, MOST))

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, moment: int) -> Array:
        return np.fromfile(self.file, self._like.dtype, len(self._like), offset=moment * self._like.nbytes)

    def is_due(self, share_done: float) -> bool:
        return share_done * (self.most - 1) >= len(self)

    def add(self, index: int, parameters: Array) -> None:
        if self.file.parent.exists():  # It is gone once the visitor is.
            with self.file.open("ab") as file:
                parameters.tofile(file)
            self.indices.append(index)
