"""Whole jobs: from process start to 97 %, and a sweep on all cores."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import nncore
from benchmarks import peers
from benchmarks.epochs import recipe_for
from benchmarks.results import Row, seconds
from nncore.training.sweep import Cell


def output_of(*arguments: object) -> str:
    return subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, capture_output=True, encoding="utf-8"
    ).stdout


def _to_97(accuracy_after: Callable[[int], float]) -> float:
    """With the fewest epochs that get there."""
    epochs = next(epochs for epochs in range(1, 20) if accuracy_after(epochs) >= 0.97)
    return seconds(partial(accuracy_after, epochs), 5)


def _race(data: nncore.Dataset) -> Row:
    def ours(epochs: int) -> float:
        settings = recipe_for(peers.RACE, epochs).but(data="mnist").texts()
        flags = [f"--{name}={value}" for name, value in settings.items()]
        return float(json.loads(output_of("-m", "nncore", "train", *flags, "--test", "--json"))["test_accuracy"])

    def theirs(library: str, epochs: int) -> float:
        return float(output_of(peers.__file__, library, file, epochs))

    with tempfile.TemporaryDirectory() as folder:  # The peers get their arrays ready and uncompressed.
        file, (x, y), (test_x, test_y) = Path(folder) / "mnist.npz", data.train.arrays(), data.test.arrays()
        np.savez(file, x=x, y=y, test_x=test_x, test_y=test_y)
        others = {library: _to_97(partial(theirs, library)) for library in peers.LIBRARIES}
    return Row("Process start to 97 % on MNIST's test set", _to_97(ours), "s", others)


def _sweep(data: nncore.Dataset) -> Row:
    from sklearn.model_selection import GridSearchCV, PredefinedSplit

    case, rates, widths, epochs = peers.Case((400, 25, 10), 128, "adam", 0.01), [0.001, 0.003, 0.01], [10, 25, 50], 10
    x, y = (np.concatenate(both) for both in zip(data.train.arrays(), data.validation.arrays(), strict=True))
    split = PredefinedSplit(np.repeat([-1, 0], [len(data.train), len(data.validation)]))
    grid = {"learning_rate_init": rates, "hidden_layer_sizes": widths, "random_state": [0, 1, 2]}
    search = GridSearchCV(peers.sklearn_model(case, epochs, len(data.train)), grid, cv=split, n_jobs=-1, refit=False)
    cells: list[Cell] = []
    vary = {"learning-rate": rates, "hidden": widths}
    ours = seconds(lambda: cells.extend(nncore.sweep(vary, recipe_for(case, epochs), "mnist", seeds=3)), 2)
    theirs = seconds(lambda: search.fit(x, y.argmax(axis=1)), 2)
    if abs(search.best_score_ - max(cell.result["validation_accuracy"] or 0 for cell in cells)) > 0.01:
        raise RuntimeError("The two searches do not reach the same accuracy.")
    return Row("Sweep of 27 runs, 10 epochs on 56,000", ours, "s", {"GridSearchCV": theirs})


def measure() -> Iterator[Row]:
    data = nncore.load_dataset("mnist")
    yield _race(data)
    yield _sweep(data)
