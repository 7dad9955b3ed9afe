"""Examples that are ready to train on, split three ways."""

import re
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from nncore.data.examples import Examples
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

    @property
    def takes_points(self) -> bool:
        """Whether an example is a point in the plane with a class, so that one can be added by a click."""
        return self.transform.is_plane and self.transform.features == 2 and bool(self.classes)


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
