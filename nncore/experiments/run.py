"""One recipe, trained on one data set."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from nncore import limits
from nncore.data.augment import Bend
from nncore.data.dataset import Dataset
from nncore.data.own import load_dataset
from nncore.engine.arrays import Examples
from nncore.engine.initialisers import initialise
from nncore.engine.mistakes import MISTAKES
from nncore.engine.network import Network
from nncore.engine.optimizers import SCIPY_METHODS
from nncore.engine.scoring import Score, score
from nncore.engine.threads import one_thread
from nncore.engine.training import Progress, Training
from nncore.errors import InputError
from nncore.experiments.model import Model, architecture_for
from nncore.experiments.presets import suggested
from nncore.experiments.recipe import Change, Recipe
from nncore.files import PathLike


class Point(NamedTuple):
    """One point of the curves. The costs are without the penalty."""

    step: int
    epoch: float
    seconds: float
    train_cost: float
    train_accuracy: float | None
    validation_cost: float
    validation_accuracy: float | None
    penalty: float


def examples_for(examples: Examples, network: Network) -> Examples:
    """Two classes are stored as one target, but softmax has an output for each."""
    if examples.targets.shape[1] == network.architecture.sizes[-1]:
        return examples
    return replace(examples, targets=np.column_stack([1 - examples.targets, examples.targets]))


def check_recipe(recipe: Recipe, dataset: Dataset) -> None:
    """Refuses what cannot work on this data, before any memory or time is spent."""
    architecture = architecture_for(recipe, dataset.transform, dataset.classes)
    if recipe.optimizer in SCIPY_METHODS:
        (limits.BFGS_WEIGHTS if recipe.optimizer == "bfgs" else limits.LBFGS_WEIGHTS).check(architecture.count)
    if recipe.augmentation and dataset.transform.kind == "table":
        raise InputError("Augmentation bends pictures, but this data is a table; set it to 0.")
    if recipe.augmentation and recipe.optimizer in SCIPY_METHODS:
        raise InputError(f"{recipe.optimizer} needs the same examples at every step; set augmentation to 0.")


class Run:
    """`network` and `history` follow the training; `outcome` is None until it ends."""

    def __init__(self, recipe: Recipe, dataset: Dataset, start: Model | None = None) -> None:
        check_recipe(recipe, dataset)
        self.recipe, self.dataset = recipe.but(data=dataset.name), dataset
        self.history: list[Point] = []
        self.outcome: str | None = None
        self.continued = start is not None
        architecture = architecture_for(recipe, dataset.transform, dataset.classes)
        if start is None:
            self.network = initialise(architecture, recipe.initialisation, recipe.seed, dataset.train.targets.dtype)
        elif start.suits(dataset) and replace(start.network.architecture, dot=architecture.dot) == architecture:
            self.network = Network(architecture, start.network.parameters.astype(dataset.train.targets.dtype))
        else:
            raise InputError("To train a network further, its layers, output and kind of data must stay the same.")
        self.kept_step = 0  # Where `network` is from: the last step, unless early stopping went back.

    def train(
        self,
        on_step: Callable[[Training], None] = lambda training: None,
        on_point: Callable[["Run"], None] = lambda run: None,
        on_chunk: Callable[[Training], None] = lambda training: None,
    ) -> Self:
        recipe = self.recipe
        training = Training(
            self.network.copy(), self.examples("train"), self.examples("validation"), recipe, bool(self.dataset.classes)
        )
        if recipe.bug != "none":
            training.differentiate = MISTAKES[recipe.bug].differentiate
        if recipe.augmentation:
            training.augment = Bend(self.dataset.transform.shape, recipe.augmentation)
        applied = 0

        def stepped(training: Training) -> None:
            nonlocal applied
            on_step(training)
            while applied < len(changes := self.recipe.changes) and changes[applied].step <= training.step:
                applied += 1
                training.plan = recipe.but({change.setting: change.value for change in changes[:applied]})

        def measured(progress: Progress) -> None:
            self.network, self.kept_step = progress.network, progress.step
            when = progress.step, progress.epoch, progress.seconds
            self.history.append(Point(*when, *progress.train, *progress.validation, progress.penalty))
            on_point(self)

        training.on_step, training.on_progress, training.on_chunk = stepped, measured, on_chunk
        outcome = training.run()
        self.network, self.kept_step = training.latest.network, training.latest.step
        self.outcome = outcome
        return self

    def change(self, change: Change) -> None:
        """Changes the rate or λ from a step on. It joins the recipe, which therefore still repeats the run."""
        past = [old for old in self.recipe.changes if old.step <= change.step]
        self.recipe = self.recipe.but(changes=[*past, change, *self.recipe.changes[len(past) :]])

    def examples(self, part: str) -> Examples:
        examples: Examples = getattr(self.dataset, part)
        size = self.recipe.train_size if part == "train" else 0
        return examples_for(examples[: size or None], self.network)

    def score(self, part: str) -> Score | None:
        """On all of "train", "validation" or "test"; None if the data has no such part."""
        examples = self.examples(part)
        with one_thread(), np.errstate(all="ignore"):
            return score(self.network, examples, bool(self.dataset.classes)) if len(examples) else None

    @property
    def model(self) -> Model:
        return Model(self.network, self.recipe, self.dataset.classes, self.dataset.transform)

    @property
    def kept(self) -> Point:
        """The point of the curves that `network` is from."""
        return next(point for point in reversed(self.history) if point.step <= self.kept_step)

    def summary(self, test: bool = False) -> dict[str, Any]:
        result: dict[str, Any] = {"outcome": self.outcome, "epochs_done": self.history[-1].epoch}
        for part in ("train", "validation", "test")[: 2 + test]:
            cost, accuracy = self.score(part) or (None, None)
            result |= {f"{part}_accuracy": accuracy, f"{part}_cost": cost}
        return result | {"seconds": self.history[-1].seconds}


def prepare(recipe: Recipe | None, data: Dataset | PathLike | None, settings: dict[str, Any]) -> tuple[Recipe, Dataset]:
    """Without a recipe, the settings that are not given are chosen to suit the data."""
    given = (recipe or Recipe()).but(settings)
    dataset = data if isinstance(data, Dataset) else load_dataset(data or given.data)
    return (recipe or suggested(dataset)).but(settings).but(data=dataset.name), dataset


def train(
    recipe: Recipe | None = None,
    data: Dataset | PathLike | None = None,
    *,
    start: Model | None = None,
    on_point: Callable[[Run], None] = lambda run: None,
    **settings: Any,
) -> Run:
    """Trains a network, from random weights or from `start`, and returns the finished run."""
    recipe = recipe or (start.recipe.settled() if start else None)
    return Run(*prepare(recipe, data, settings), start).train(on_point=on_point)
