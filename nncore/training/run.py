"""One recipe, trained on one data set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, NotRequired, Protocol, Self, TypedDict

import numpy as np

from nncore import limits
from nncore.arguments import Flag, checked
from nncore.data.bundled import BUNDLED, CHANGED, renamed_if_changed
from nncore.data.dataset import Dataset, Part
from nncore.data.examples import Examples
from nncore.data.readers import Data
from nncore.data.readers.contents import CORRECTIONS
from nncore.data.rescaling import rescaled
from nncore.data.sources import dataset_named, load_dataset, refuse_corrections
from nncore.display import markup, notebook
from nncore.engine.arrays import Batch
from nncore.engine.backprop import Backward
from nncore.engine.initialisers import initialise
from nncore.engine.network import Network
from nncore.errors import InputError
from nncore.models.formats import AnyModel, as_model
from nncore.models.model import Model, architecture_for
from nncore.models.scoring import Score, score
from nncore.recipes.presets import suggested
from nncore.recipes.recipe import Recipe
from nncore.threads import one_thread
from nncore.training.batches import examples_of
from nncore.training.curves import plot_curves
from nncore.training.progress import History, Point, Progress
from nncore.training.states import State
from nncore.training.training import Training, Watcher


class Summary(TypedDict):
    """How a run did. The costs are without the penalty; an accuracy is None for a number to predict."""

    outcome: State | None
    epochs_done: float
    train_accuracy: float | None
    train_cost: float | None
    validation_accuracy: float | None
    validation_cost: float | None
    test_accuracy: NotRequired[float | None]
    test_cost: NotRequired[float | None]
    seconds: float


class Trained(Protocol):
    """What can be read of a run: a Run, or one that a workspace keeps."""

    @property
    def recipe(self) -> Recipe: ...
    @property
    def model(self) -> Model: ...
    @property
    def history(self) -> Sequence[Point]: ...
    @property
    def kept(self) -> Point: ...
    @property
    def outcome(self) -> State | None: ...


def check_recipe(recipe: Recipe, dataset: Dataset) -> None:
    """Refuses what cannot work on this data, before any memory or time is spent."""
    architecture = architecture_for(recipe, dataset.transform, dataset.classes)
    if recipe.uses_scipy:
        limit = limits.BFGS_WEIGHTS if recipe.optimizer == "bfgs" else limits.LBFGS_WEIGHTS
        limit.check(architecture.count)
    if recipe.augmentation and dataset.transform.kind == "table":
        raise InputError("Augmentation bends pictures, but this data is a table; set it to 0.")
    if recipe.smoothing and dataset.transform.kind == "table":
        raise InputError("Smoothing compares neighbouring pixels, but this data is a table; set it to 0.")
    if recipe.patience and not len(dataset.validation):
        raise InputError("Early stopping needs validation, but there are too few drawings for that; set patience to 0.")
    if recipe.dropout and not recipe.hidden:
        raise InputError("Dropout leaves out hidden neurons, but this network has none; set it to 0.")
    if recipe.label_noise and not dataset.classes:
        raise InputError("Label noise swaps classes, but this data has a number to predict; set it to 0.")
    if recipe.points and not dataset.takes_points:
        raise InputError("Points can only be added to data with two inputs and classes; set points to none.")
    if any(point.label > len(dataset.classes) for point in recipe.points):
        raise InputError(f"The class of an added point must be from 1 to {len(dataset.classes)}.")
    if recipe.points and np.abs(dataset.transform.of_table(np.array(recipe.points)[:, :2])).max() > limits.FARTHEST:
        raise InputError("An added point is too far from the other examples.")
    for name in ("augmentation", "dropout"):
        if recipe[name] and recipe.uses_scipy:
            raise InputError(f"{recipe.optimizer} needs the same cost at every step; set {name} to 0.")


def starting_network(recipe: Recipe, dataset: Dataset, start: Model | None = None) -> Network:
    """Random weights, or a copy of those of `start`."""
    check_recipe(recipe, dataset)
    architecture = architecture_for(recipe, dataset.transform, dataset.classes)
    dtype = dataset.train.targets.dtype
    if start is None:
        return initialise(architecture, recipe.initialisation, recipe.seed, dtype)
    if not start.suits(dataset) or replace(start.network.architecture, dot=architecture.dot) != architecture:
        raise InputError(
            "To train a network further, its layers, activation, output, classes and kind of data must stay the same."
        )
    return Network(architecture, start.network.parameters.astype(dtype))


class Run:
    """A recipe's training and its result. `network` and `history` follow it; `outcome` is None until it ends."""

    def __init__(self, recipe: Recipe, dataset: Dataset, start: Model | None = None) -> None:
        self.dataset = renamed_if_changed(dataset)
        self.recipe = recipe.but(data=self.dataset.name)
        self.network = starting_network(recipe, dataset, start)
        self.history = History()
        self.outcome: State | None = None
        self.continued = start is not None
        self.kept_step = 0  # Where `network` is from: the last step, unless the run diverged or stopped early.

    def __repr__(self) -> str:
        about = f"Run {self.model.shape} on {self.recipe.data}"
        if not self.history:
            return f"<{about}: not started>"
        unit = "iteration" if self.recipe.uses_scipy else "epoch"
        name = "validation_accuracy" if self.dataset.classes else "validation_cost"
        value = getattr(self.kept, name)
        score = "no validation" if value is None else f"{name.replace('_', ' ')} {notebook.cell(name, value)}"
        return f"<{about}: {self.outcome or State.RUNNING} at {unit} {round(self.history[-1].epoch, 1):g}, {score}>"

    def _repr_html_(self) -> str:
        measures = ["cost", "accuracy"] if self.dataset.classes else ["cost"]
        figures = [markup.figure(plot_curves(self.history, self.recipe, each), each.capitalize()) for each in measures]
        return notebook.output(self, markup.row(figures))

    def train(
        self,
        watcher: Watcher | None = None,
        on_point: Callable[["Run"], object] | None = None,
        backward: Backward | None = None,
    ) -> Self:
        """Trains to the end. `on_point` is called after each new point of the curves. `backward` replaces ours."""

        def record(progress: Progress) -> None:
            self._keep(progress)
            self.history.append(progress.point)
            if on_point:
                on_point(self)

        outcome, kept = Training(self.recipe, self.dataset, self.network, record, backward).run(watcher or Watcher())
        self._keep(kept)
        self.outcome = outcome
        return self

    def _keep(self, progress: Progress) -> None:
        self.network, self.kept_step = Network(self.network.architecture, progress.parameters), progress.point.step

    def examples(self, part: Part) -> Examples:
        """That part of the data as this run sees it."""
        return examples_of(self.dataset, part, self.recipe, self.network)

    @checked
    def score(
        self, part: Annotated[Part, '"train", "validation" or "test"'], on_chunk: Callable[[], None] | None = None
    ) -> Score | None:
        """On all of that part of the data; None if there is no such part."""
        examples = self.examples(part)

        def chunks() -> Iterator[Batch]:
            for chunk in examples.chunks():
                if on_chunk:
                    on_chunk()
                yield chunk

        with one_thread(), np.errstate(all="ignore"):
            return score(self.network, chunks(), bool(self.dataset.classes)) if len(examples) else None

    @property
    def model(self) -> Model:
        """The network as it is now, ready to use or to save."""
        return Model(self.network, self.recipe, self.dataset.classes, self.dataset.transform)

    @property
    def kept(self) -> Point:
        """The point of the curves that `network` is from."""
        return next(point for point in reversed(self.history) if point.step <= self.kept_step)

    @checked
    def summary(self, test: Flag = False, *, on_chunk: Callable[[], None] | None = None) -> Summary:
        """The kept network's scores. The test data is touched only if `test` is true.

        Scoring a large network takes a while, which `on_chunk` may pause or end.
        """
        train_cost, train_accuracy = self.score("train", on_chunk) or (None, None)
        last = self.kept if self.outcome == State.DIVERGED else self.history[-1]
        summary = Summary(
            outcome=self.outcome,
            epochs_done=last.epoch,
            train_accuracy=train_accuracy,
            train_cost=train_cost,
            validation_accuracy=self.kept.validation_accuracy,
            validation_cost=self.kept.validation_cost,
            seconds=self.history[-1].seconds,
        )
        if test:
            cost, accuracy = self.score("test", on_chunk) or (None, None)
            summary.update({"test_accuracy": accuracy, "test_cost": cost})
        return summary


AnyRecipe = Annotated[Recipe, 'a Recipe, such as preset("classic"). Give examples as data=(X, y) or data=path']
OnPoint = Annotated[Callable[[Run], object], "a function of one argument, the run"]


def run_from(start: Model | None, recipe: Recipe, dataset: Dataset) -> Run:
    """A run that has not begun. New rows of a table are scaled as those were that `start` learnt from."""
    if start is not None and dataset.name.removesuffix(CHANGED) not in BUNDLED:
        dataset = rescaled(dataset, start.transform)
    return Run(recipe, dataset, start)


def prepare(recipe: Recipe | None, data: Dataset | Data | None, settings: dict[str, Any]) -> tuple[Recipe, Dataset]:
    """The whole recipe, and its data. Without a recipe, the settings that are not given are chosen to suit the data.

    Any corrections among the `settings` say how to read the data.
    """
    corrections = {name: value for name, value in settings.items() if name in CORRECTIONS}
    settings = {name: value for name, value in settings.items() if name not in CORRECTIONS}
    given = (recipe or Recipe()).but(settings)
    if data is None:
        dataset = dataset_named(given.data, **corrections)
    elif isinstance(data, Dataset):
        dataset = renamed_if_changed(data)
    else:
        dataset = load_dataset(data, **corrections)
    if dataset is data or dataset.name.removesuffix(CHANGED) in BUNDLED:
        refuse_corrections(dataset.name, corrections)
    return (recipe or suggested(dataset)).but(settings).but(data=dataset.name), dataset


@checked
def train(
    recipe: AnyRecipe | None = None,
    data: Dataset | Data | None = None,
    *,
    start: AnyModel | None = None,
    on_point: OnPoint | None = None,
    **settings: Any,
) -> Run:
    """Trains a network, from scratch or from the weights of `start`, and returns the finished run.

    `settings` change the recipe, and `data` replaces its data: a name, a file, a DataFrame, `(X, y)` or a Dataset.
    `on_point(run)` is called for each point of the curves.
    """
    model = None if start is None else as_model(start)
    if recipe is None and model is not None:
        recipe = model.recipe.after_changes()
    return run_from(model, *prepare(recipe, data, settings)).train(on_point=on_point)
