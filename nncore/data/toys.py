"""Made-up points in the plane, in two classes. With only two inputs, all that a network says can be drawn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nncore.data.dataset import Dataset, assemble
from nncore.data.targets import one_hot
from nncore.engine.arrays import Array
from nncore.ink.transform import Transform

CLASSES = ("blue", "orange")
TRAIN, VALIDATION, TEST = 200, 100, 100
# The points lie within about ±2 as they are, so a neuron's weights multiply the very numbers on the axes.
UNSCALED = Transform("table", (2,), columns=("x1", "x2"), mean=(0, 0), scale=(1, 1))


def _polar(radii: Array, angles: Array) -> Array:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _clusters(sides: Array, rng: np.random.Generator) -> Array:
    count = len(sides)
    around = _polar(0.95 * np.sqrt(rng.random(count)), rng.uniform(0, 2 * np.pi, count))
    return sides[:, None] * (1.0, 0.7) + (0.2, 0.3) + around


def _xor(sides: Array, rng: np.random.Generator) -> Array:
    first = rng.choice([-1, 1], len(sides))
    return np.column_stack([first, -sides * first]) * rng.uniform(0.2, 2, (len(sides), 2))


def _circle(sides: Array, rng: np.random.Generator) -> Array:
    count = len(sides)
    radii = np.where(sides > 0, 0.9 * np.sqrt(rng.random(count)), rng.uniform(1.35, 2, count))
    return _polar(radii, rng.uniform(0, 2 * np.pi, count))


def _moons(sides: Array, rng: np.random.Generator) -> Array:
    upper = _polar(rng.uniform(1.05, 1.45, len(sides)), rng.uniform(0, np.pi, len(sides))) - (0.6, 0.35)
    return -sides[:, None] * upper


def _spiral(sides: Array, rng: np.random.Generator) -> Array:
    along = np.sqrt(rng.uniform(0.01, 1, len(sides)))  # The root spreads the points evenly along the arm.
    arm = _polar(2 * along, 3 * np.pi * along)
    return sides[:, None] * arm + rng.normal(0, 0.05, arm.shape)


class Toy(NamedTuple):
    title: str
    place: Callable[[Array, np.random.Generator], Array]  # A point for each side: -1 is blue, and 1 orange.


TOYS = {
    "clusters": Toy("Two clusters", _clusters),
    "xor": Toy("Four corners (XOR)", _xor),
    "circle": Toy("A disc in a ring", _circle),
    "moons": Toy("Two moons", _moons),
    "spiral": Toy("Two spirals", _spiral),
}


def toy(name: str) -> Dataset:
    labels = np.arange(TRAIN + VALIDATION + TEST) % 2
    points = TOYS[name].place(2 * labels - 1, np.random.default_rng(0)).round(2).astype(np.float32)
    splits = np.split(np.arange(len(labels)), [TRAIN, TRAIN + VALIDATION])
    return assemble(name, CLASSES, UNSCALED, points, one_hot(labels, 2), splits)
