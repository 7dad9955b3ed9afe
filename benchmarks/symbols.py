"""How well ten letters are read after three drawings of each: `python -m benchmarks.symbols WRITERS.jsonl.gz`.

The transform, the warps and the recipe were chosen on A to M, so this measures on N to Z.
"""

import sys
from pathlib import Path

import numpy as np

import nncore
from nncore.data.own import to_dataset
from nncore.data.readers import read_path
from nncore.data.readers.contents import Hints

LETTERS = list("NOPQRSTUVWXYZ")


def accuracies(file: Path, choices: int = 10) -> tuple[float, float]:
    """On the writer's other drawings, and on other people's: means over each writer and some choices of letters."""
    contents, rng, scores = read_path(file), np.random.default_rng(0), []
    labels, writers = contents.labels, contents.writers
    assert labels is not None and writers is not None
    for writer in np.repeat(np.unique(writers), choices):
        letters, own = rng.choice(LETTERS, 10, replace=False), writers == writer
        learnt = np.concatenate([rng.permutation(np.flatnonzero(own & (labels == each)))[:3] for each in letters])
        model = nncore.train(data=to_dataset(contents.only(learnt), Hints())).model
        new = np.setdiff1d(np.flatnonzero(np.isin(labels, letters)), learnt)
        right = labels[new] == [reading.label for reading in nncore.predict(model, contents.only(new))]
        scores.append((right[own[new]].mean(), right[~own[new]].mean()))
    same, others = np.mean(scores, axis=0)
    return float(same), float(others)


if __name__ == "__main__":
    print("The same person: {:.1%}. Other people: {:.1%}.".format(*accuracies(Path(sys.argv[1]))))
