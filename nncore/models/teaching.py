"""Teaching a network a few drawings without making it forget the rest."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

import numpy as np

from nncore.arguments import checked
from nncore.data.augment import Bend
from nncore.data.dataset import AnyDataset, Dataset
from nncore.data.examples import Examples
from nncore.data.targets import examples_for, one_hot
from nncore.engine.arrays import Array, Batch
from nncore.engine.descent import descend
from nncore.engine.optimizers import SCHEDULES, Adam
from nncore.errors import InputError
from nncore.ink.drawing import as_strokes, glyphs_of
from nncore.models.formats import AnyModel, as_model
from nncore.models.model import Model
from nncore.models.prediction import predict
from nncore.models.scoring import score

MOST_LOST = 0.005  # Of validation accuracy.
BATCH, TAUGHT_IN_BATCH = 128, 4
WORK = 4e7  # Weights × steps, so that teaching takes about equally long at any size,
FEWEST_STEPS, MOST_STEPS = 60, 600  # within these bounds.
RATE = 0.015  # As a share of the mean size of a weight, which is far larger in small networks.
BEND = 0.3  # Pixels, so that it learns the shape rather than that one drawing.


class Taught(NamedTuple):
    """A drawing of one character, as strokes of (x, y) points, and the class that it should be read as."""

    strokes: Sequence[Array]
    label: str


def same_drawing(a: Taught, b: Taught) -> bool:
    return a.label == b.label and len(a.strokes) == len(b.strokes) and all(map(np.array_equal, a.strokes, b.strokes))


@checked
def teach(
    model: AnyModel,
    taught: Annotated[Sequence[tuple[Any, str]], 'a list such as [Taught(strokes, "7")], with each label as text'],
    dataset: AnyDataset | None = None,
) -> Model:
    """A copy of the model that has learnt the drawings, the last of them for certain.

    Each step mixes bent copies of them with ordinary examples, on which the network is asked to go on
    saying what it said before.
    """
    model = as_model(model)
    if not taught:
        raise InputError("There is nothing to teach: the list of drawings is empty.")
    dataset = dataset or model.bundled_data()
    if dataset is None or not model.transform.reads_ink or not model.classes:
        raise InputError("This network cannot be taught here: the data that it was trained on is needed.")
    model.check_reads(dataset)
    taught = [Taught(as_strokes(strokes), label) for strokes, label in taught]
    lessons = _lessons(model, taught)
    network = model.network.copy()
    steps = int(np.clip(WORK / network.architecture.count, FEWEST_STEPS, MOST_STEPS))
    rate = RATE * float(np.abs(network.parameters).mean())
    rates = [rate * SCHEDULES["linear"](step / steps) for step in range(steps)]
    descend(network, Adam(network.parameters), _batches(model, lessons, dataset, steps), rates)

    # Without validation, it must at least go on reading what it learnt from.
    known = examples_for(dataset.validation if len(dataset.validation) else dataset.train, network)
    lost = (score(model.network, known).accuracy or 0) - (score(network, known).accuracy or 0)
    result = replace(model, network=network)
    [reading] = predict(result, taught[-1].strokes)
    if lost >= MOST_LOST or reading.label != taught[-1].label or not reading.recognised:
        raise InputError("This network cannot learn that without misreading others, so it was left as it was.")
    return result


def _batches(model: Model, lessons: Examples, dataset: Dataset, steps: int) -> Iterator[Batch]:
    rng, bend = np.random.default_rng(0), Bend(model.transform.shape, BEND)
    known, _ = dataset.train[: steps * BATCH // 2].arrays()
    answers_before = model.network.outputs(known)
    which = rng.integers(len(lessons), size=(steps, TAUGHT_IN_BATCH))
    which[:, ::2] = len(lessons) - 1  # The newest drawing gets half of the places.
    for chosen in which:
        inputs, targets = lessons[chosen].arrays()
        bent, rows = bend(inputs, rng), rng.integers(len(known), size=BATCH)
        yield Batch(np.vstack([bent, known[rows]]), np.vstack([targets, answers_before[rows]]))


def _lessons(model: Model, taught: Sequence[Taught]) -> Examples:
    """Where one drawing was taught twice, the later label counts."""
    latest: dict[bytes, tuple[Array, int]] = {}
    for strokes, label in taught:
        glyphs = glyphs_of(strokes, model.transform.reads_whole)
        if len(glyphs) != 1 or label not in model.classes:
            raise InputError("Teach one character at a time, as one of the network's classes.")
        [values] = model.transform.of_glyphs(glyphs)
        latest.pop(values.tobytes(), None)
        latest[values.tobytes()] = values, model.classes.index(label)
    values, labels = map(np.array, zip(*latest.values(), strict=True))
    targets = one_hot(labels, len(model.classes), head=model.network.architecture.head)
    return Examples.of(model.transform.inputs(values), targets)


def taught_jsonl(taught: Sequence[Taught]) -> str:
    """In the format that the reader takes for strokes."""
    lines = ({"label": label, "strokes": [np.asarray(s).tolist() for s in strokes]} for strokes, label in taught)
    return "".join(json.dumps(line) + "\n" for line in lines)
