"""The examples that the Draw page shows beside a network: on its map, behind a neuron, and to browse."""

import math
from functools import cached_property, lru_cache

import numpy as np

from nncore.data.dataset import Part, stratified_order
from nncore.data.examples import Examples
from nncore.data.targets import NO_CLASS, best_class, has_class
from nncore.display.arithmetic import number
from nncore.engine.arrays import Array
from nncore.ink.transform import Transform
from nncore.lab.tasks import DataSource, data_cache
from nncore.models.model import Model
from nncore.recipes.recipe import Recipe
from nncore.training.run import Run

SEARCHED, SEARCHED_NUMBERS = 5000, 2_000_000  # The most examples, and inputs in all, that are searched for look-alikes.
ON_THE_MAP = 250
WINDOW_MARGIN = 0.08
OUTLIER_SHARE, FEWEST_FOR_OUTLIERS = 0.01, 10  # The most at each end of an input; and examples needed to tell.


class Samples:
    """A data set's examples as a run with that recipe meets them: no more than it trains on, with its label noise."""

    def __init__(self, source: DataSource, recipe: Recipe) -> None:
        dataset = source.open()
        run = Run(recipe, dataset)
        self.classes, self.transform = dataset.classes, dataset.transform
        self.dataset = dataset
        self.train, self.validation = run.examples("train"), run.examples("validation")

    def part(self, part: Part) -> Examples:
        return self.train if part == "train" else self.validation

    @cached_property
    def train_labels(self) -> Array:
        return _labels(self.train)

    def label(self, part: Part, index: int) -> str:
        """In words."""
        example = self.part(part)[index : index + 1]
        if not self.classes:
            low, high = self.transform.target
            return number(low + float(example.arrays()[1][0, 0]) * (high - low), 4)
        [label] = _labels(example)
        return "none" if label == NO_CLASS else self.classes[label]

    @cached_property
    def searched(self) -> Array:
        """The inputs of the first training examples, whose order is mixed."""
        return self.train[: min(SEARCHED, SEARCHED_NUMBERS // self.transform.features)].arrays()[0]

    @cached_property
    def _plane_inputs(self) -> Array:
        parts = self.dataset.train, self.dataset.validation
        return np.concatenate([part[:SEARCHED].arrays()[0] for part in parts]).astype(float)

    @cached_property
    def outliers(self) -> int:
        """How many examples lie outside the window."""
        low, high = self.window
        return int(((self._plane_inputs < low) | (self._plane_inputs > high)).any(axis=1).sum())

    @cached_property
    def window(self) -> Array:
        """The lowest and the highest of each input, (2, inputs), with a margin around all examples but outliers."""
        low, high = np.array([_usual_range(values) for values in self._plane_inputs.T]).T
        margin = np.where(high > low, WINDOW_MARGIN * (high - low), 1)
        return np.array([low - margin, high + margin])

    @cached_property
    def mapped(self) -> tuple[Array, Array, Array]:
        """Some validation examples with a class: their places in that set, their inputs and their targets."""
        labels = _labels(self.validation) if self.classes else np.zeros(len(self.validation), int)
        order = stratified_order(labels)
        chosen = order[labels[order] != NO_CLASS][: min(ON_THE_MAP, SEARCHED_NUMBERS // self.transform.features)]
        return chosen, *self.validation[chosen].arrays()


def _usual_range(values: Array) -> tuple[float, float]:
    """Without the few values that lie farther from all the rest than those are wide."""
    ordered, few = np.sort(values), math.ceil(OUTLIER_SHARE * len(values))
    if len(values) >= FEWEST_FOR_OUTLIERS:
        low, high = ordered[few], ordered[-1 - few]
        if width := high - low:
            ordered = ordered[(ordered >= low - width) & (ordered <= high + width)]
    return ordered[0], ordered[-1]


def table_row(values: Array, transform: Transform) -> tuple[float, ...]:
    """In the table's own units. They are stored in float32, whose rounding would turn a 0 into 1.3e-08."""
    row = values.astype(float) * transform.scale + transform.mean
    errors = 1e-6 * np.abs(transform.scale) * np.maximum(np.abs(values), 1)
    return tuple(
        round(float(value), -math.ceil(math.log10(error))) + 0.0 for value, error in zip(row, errors, strict=True)
    )


def _labels(examples: Examples) -> Array:
    targets = examples.targets[examples.rows]
    return np.where(has_class(targets), best_class(targets), NO_CLASS)


_samples = data_cache(8)(Samples)


@lru_cache(256)
def _what_matters(recipe: Recipe, trained_on_it: bool) -> Recipe:
    """So that runs which meet the same examples share them."""
    plain = Recipe(hidden=(), output=recipe.output)
    if not trained_on_it:
        return plain
    return plain.but(
        train_size=recipe.train_size, label_noise=recipe.label_noise, seed=recipe.seed if recipe.label_noise else 0
    )


def samples_for(model: Model, source: DataSource) -> Samples:
    return _samples(source, _what_matters(model.recipe, source.name == model.recipe.data))
