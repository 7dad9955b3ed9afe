"""The examples of a run, cut into the batches of each step."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nncore.data.augment import Bend
from nncore.data.dataset import Dataset, Part
from nncore.data.examples import CHUNK, Examples
from nncore.data.targets import examples_for, one_hot, with_label_noise
from nncore.engine import backprop
from nncore.engine.arrays import Array, Batch
from nncore.engine.dropout import dropout_masks
from nncore.engine.network import Network
from nncore.recipes.recipe import AddedPoint, Recipe

# A run's seed is joined with one of these, so that no use of chance disturbs another.
ORDER, VARIATION, LABEL_NOISE = 1, 2, 3


def examples_of(dataset: Dataset, part: Part, recipe: Recipe, network: Network) -> Examples:
    """One part of the data as a run sees it. Only the training part is cut short, given wrong labels or added to."""
    examples: Examples = getattr(dataset, part)
    if part == "train" and recipe.train_size:
        examples = examples[: recipe.train_size]
    if part == "train" and recipe.label_noise:
        rng = np.random.default_rng([recipe.seed, LABEL_NOISE])
        examples = with_label_noise(examples, len(dataset.classes), recipe.label_noise, rng)
    if part == "train" and recipe.points:
        examples = _with_points(examples, recipe.points, dataset)
    return examples_for(examples, network)


def _with_points(examples: Examples, points: Sequence[AddedPoint], dataset: Dataset) -> Examples:
    inputs, targets = examples.arrays()
    rows = dataset.transform.of_table(np.array([(point.first, point.second) for point in points]))
    labels = one_hot(np.array([point.label - 1 for point in points]), len(dataset.classes), targets.dtype)
    return Examples.of(np.concatenate([inputs, rows], dtype=inputs.dtype), np.concatenate([targets, labels]))


class LargeBatch(NamedTuple):
    """A batch that is made a chunk at a time, because all at once it might not fit in memory."""

    size: int
    chunks: Callable[[], Iterable[Batch]]


def cost_and_gradient(
    network: Network, batch: LargeBatch, decay: float, backward: backprop.Backward, on_chunk: Callable[[], None]
) -> tuple[float, Array]:
    """J and its gradient are means over the examples, so they are the weighted means of those of the chunks."""
    cost, gradient = 0.0, np.zeros_like(network.parameters)
    for x, y, masks in batch.chunks():
        on_chunk()
        activities, share = network.forward(x, masks), len(x) / batch.size
        cost += share * backprop.cost_from(network, activities[-1].z, y, decay)
        gradient += share * backward(network, activities, y, decay)
    return cost, gradient


class Batches:
    """Shuffles the examples for each epoch, and adds the recipe's bending and dropout."""

    def __init__(self, examples: Examples, recipe: Recipe, network: Network, shape: tuple[int, ...]) -> None:
        """`shape` is that of one example."""
        self._examples, self._recipe, self._architecture = examples, recipe, network.architecture
        self._bend = Bend(shape, recipe.augmentation) if recipe.augmentation else None
        self._varies = bool(recipe.augmentation or recipe.dropout)
        self._shuffler = np.random.default_rng([recipe.seed, ORDER])
        self._shuffler_states = {0: self._shuffler.bit_generator.state}  # As it was before the present epoch.
        whole = recipe.uses_scipy or not recipe.batch_size
        self.size = len(examples) if whole else min(recipe.batch_size, len(examples))
        self.per_epoch = math.ceil(len(examples) / self.size)
        self.are_large = self.size > CHUNK

    def whole(self) -> LargeBatch:
        """All the examples as they are, in the order of memory."""
        return LargeBatch(len(self._examples), self._examples[np.argsort(self._examples.rows)].cached_chunks())

    def shuffler_state(self, step: int) -> Mapping[str, Any]:
        """What `restore` needs to go on from the step that has been reached."""
        return self._shuffler_states.get(step // self.per_epoch, self._shuffler.bit_generator.state)

    def restore(self, step: int, shuffler_state: Mapping[str, Any]) -> None:
        self._shuffler_states = {step // self.per_epoch: shuffler_state}

    def starting_at(self, step: int) -> Iterator[Batch | LargeBatch]:
        """The batch of that step and of every later one, without end."""
        self._shuffler.bit_generator.state = self.shuffler_state(step)
        if self.per_epoch == 1 and not self._varies:
            return itertools.repeat(self.whole() if self.are_large else self._examples.batch())
        return self._shuffled(*divmod(step, self.per_epoch))

    def _shuffled(self, first_epoch: int, batches_done: int) -> Iterator[Batch | LargeBatch]:
        cut = self._large_batches if self.are_large else self._small_batches
        for epoch in itertools.count(first_epoch):
            self._shuffler_states = {epoch: self._shuffler.bit_generator.state}
            shuffled = self._examples[self._shuffler.permutation(len(self._examples))]
            yield from cut(shuffled, epoch, batches_done * self.size if epoch == first_epoch else 0)

    def _small_batches(self, examples: Examples, epoch: int, first: int) -> Iterator[Batch]:
        """Converting a chunk of several batches at once is quicker than converting each."""
        length = CHUNK // self.size * self.size
        for chunk_start in range(first // length * length, len(examples), length):
            x, y, masks = self._chunk(examples, epoch, chunk_start, chunk_start + length)
            for start in range(max(first - chunk_start, 0), len(x), self.size):
                rows = slice(start, start + self.size)
                yield Batch(x[rows], y[rows], [mask[rows] for mask in masks] if masks else ())

    def _large_batches(self, examples: Examples, epoch: int, first: int) -> Iterator[LargeBatch]:
        for start in range(first, len(examples), self.size):
            end = min(start + self.size, len(examples))
            yield LargeBatch(end - start, partial(self._chunks, examples, epoch, start, end))

    def _chunks(self, examples: Examples, epoch: int, first: int, end: int) -> Iterator[Batch]:
        for start in range(first, end, CHUNK):
            yield self._chunk(examples, epoch, start, min(start + CHUNK, end))

    def _chunk(self, examples: Examples, epoch: int, start: int, end: int) -> Batch:
        x, y = examples[start:end].arrays()
        if not self._varies:
            return Batch(x, y)
        # Seeded by its place in the run, so that a run can be taken up again at any step.
        rng, dropout = np.random.default_rng([self._recipe.seed, VARIATION, epoch, start]), self._recipe.dropout
        masks = dropout_masks(self._architecture, len(x), dropout, rng, x.dtype) if dropout else ()
        return Batch(self._bend(x, rng) if self._bend else x, y, masks)
