"""Examples that are ready to train on, split three ways."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np

from nncore.data.examples import Examples
from nncore.data.targets import best_class, has_class
from nncore.display import notebook
from nncore.engine.arrays import Array
from nncore.ink.transform import Transform

DIGITS = tuple("0123456789")
Part = Literal["train", "validation", "test"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """The network learns from `train`, choices are made on `validation`, and `test` is for the end.

    `train` is in a mixed order, so that its first n examples are a fair sample.
    """

    name: str
    classes: tuple[str, ...]  # Empty where the target is a number.
    transform: Transform
    train: Examples
    validation: Examples
    test: Examples
    notes: tuple[str, ...] = field(default=(), kw_only=True)  # How its file was understood.

    def __repr__(self) -> str:
        count = self.transform.features
        inputs = f"{count:,} {'input' if count == 1 else 'inputs'}, {notebook.classes_in_words(self.classes)}"
        split = f"{len(self.train):,} train, {len(self.validation):,} validation, {len(self.test):,} test"
        return f"<Dataset {self.name}: {inputs}; {split}>"

    def _repr_html_(self) -> str:
        """The first training examples."""
        transform = self.transform
        inputs, targets = self.train[: 5 if transform.kind == "table" else notebook.MOST_PICTURES].arrays()
        if self.classes:
            known = zip(best_class(targets), has_class(targets), strict=True)
            labels = [self.classes[index] if has_one else "none" for index, has_one in known]
        else:
            low, high = transform.target
            labels = [f"{low + target * (high - low):.4g}" for target in targets[:, 0].tolist()]
        if transform.kind != "table":
            return notebook.output(self, notebook.examples(inputs, labels, transform), notes=self.notes)
        rows = [transform.cells(row) for row in (inputs * transform.scale + transform.mean).round(9)]
        labelled = [row | {transform.label or "label": label} for row, label in zip(rows, labels, strict=True)]
        return notebook.output(self, notebook.table(labelled, len(self.train)), notes=self.notes)

    @property
    def takes_points(self) -> bool:
        """Whether an example is a point in the plane with a class, so that one can be added by a click."""
        return self.transform.is_plane and self.transform.features == 2 and bool(self.classes)


AnyDataset = Annotated[Dataset, "a Dataset, which load_dataset gives"]


def assemble(
    name: str, classes: tuple[str, ...], transform: Transform, values: Array, targets: Array, splits: list[Array]
) -> Dataset:
    """`splits` holds the rows for training, validation and test."""
    parts = (Examples(values, targets, rows, transform.gain, transform.offset) for rows in splits)
    return Dataset(name, classes, transform, *parts)


def natural_order(name: str) -> list[str]:
    """A sort key that puts 2 before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def stratified_order(labels: Array) -> Array:
    """A fixed random order in which every stretch holds each class in about its true proportion."""
    rng = np.random.default_rng(0)
    position = np.empty(len(labels))
    for label in sorted(set(labels.tolist())):
        rows = np.flatnonzero(labels == label)
        position[rng.permutation(rows)] = (np.arange(len(rows)) + rng.random() / 2) / len(rows)
    return np.argsort(position, kind="stable")
