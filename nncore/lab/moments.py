"""A run's weights at past moments: flat vectors, one after another in a file, so that memory stays flat.

The run says how many there are. Whatever lies beyond them, as after a crash, is ignored and overwritten.
"""

import math
from pathlib import Path

import numpy as np

from nncore import limits
from nncore.engine.arrays import Array

FEWEST, MOST, BUDGET = 3, 60, 6 * limits.MEGABYTE


def most_moments(weight_bytes: int) -> int:
    return int(np.clip(BUDGET // weight_bytes, FEWEST, MOST))


def is_due(count: int, share_done: float, weight_bytes: int) -> bool:
    """Like the pace, moments are closest together early on."""
    return math.sqrt(share_done) * (most_moments(weight_bytes) - 1) >= count


def write_moment(file: Path, index: int, parameters: Array) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("r+b" if index else "wb") as stream:
        stream.seek(index * parameters.nbytes)
        stream.write(parameters.tobytes())


def read_moment(file: Path, index: int, like: Array) -> Array:
    """`like` is any flat parameter vector of the run."""
    return np.fromfile(file, like.dtype, len(like), offset=index * like.nbytes)


def count_moments(file: Path, weight_bytes: int) -> int:
    """How many the file holds. After a power cut that can be fewer than the run says."""
    return file.stat().st_size // weight_bytes if file.exists() else 0
