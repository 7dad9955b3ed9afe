"""The curves of the ready-made networks' training, which data/ready_made.py stores beside their weights."""

from functools import cache

import numpy as np

from nncore.data.bundled import FOLDER
from nncore.training.progress import Point

HISTORY = "history"  # The array's name. It has a row for each Point.


@cache
def ready_made_history(name: str) -> tuple[Point, ...]:
    """`name` is one of READY_MADE."""
    with np.load(FOLDER / f"{name}.npz") as arrays:
        return tuple(Point(int(step), *rest) for step, *rest in arrays[HISTORY].tolist())
