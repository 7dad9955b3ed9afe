"""Trains ready-made networks from their presets, and stores each with the curves of its training.

python data/ready_made.py classic wide
"""

import sys

import numpy as np

from nncore.data.bundled import FOLDER, bundled
from nncore.files import write_bytes
from nncore.models.formats import READY_MADE
from nncore.models.formats.npz import to_npz
from nncore.recipes.presets import preset
from nncore.training.ready_made import HISTORY
from nncore.training.run import Run
from nncore.training.training import Training, Watcher

GROWTH = 1.25  # From one extra point's step to the next.


class EarlyPoints(Watcher):
    """Adds points at ever longer intervals: most of the cost's fall is over before a long run's first review."""

    def between_steps(self, training: Training) -> None:
        if training.step >= training.next_look:
            training.measure()
            training.next_look = int(training.step * GROWTH) + 1


def build(name: str) -> None:
    recipe = preset(name)
    run = Run(recipe, bundled(recipe.data)).train(EarlyPoints())
    write_bytes(FOLDER / f"{name}.npz", to_npz(run.model, {HISTORY: np.array(run.history, np.float64)}))
    print(name, run.summary())


if __name__ == "__main__":
    for name in sys.argv[1:] or READY_MADE:
        build(name)
