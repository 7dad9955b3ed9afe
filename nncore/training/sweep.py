"""Many runs that differ in a few settings, spread over the cores by joblib."""

import os
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, get_args

import numpy as np

from nncore.arguments import Count, Flag, checked, described
from nncore.data.bundled import bundled, is_bundled
from nncore.data.dataset import Dataset, Part
from nncore.data.readers import Data
from nncore.data.readers.contents import CORRECTIONS
from nncore.data.sources import dataset_named, recipe_name
from nncore.display import notebook
from nncore.errors import InputError, WorkerLost
from nncore.lists import SliceableList
from nncore.recipes.plan import Values, plan
from nncore.recipes.recipe import Recipe, setting_named
from nncore.training.cluster import on_cluster
from nncore.training.progress import Point
from nncore.training.run import AnyRecipe, Run, Summary, check_recipe, prepare
from nncore.training.states import State
from nncore.training.workers import on_all_cores

if TYPE_CHECKING:
    import pandas as pd  # Slow to import.


@dataclass(frozen=True)
class Cell:
    """One finished run of a sweep."""

    recipe: Recipe
    result: Summary  # With the test scores.
    history: list[Point] = field(repr=False)

    def row(self, varied: Iterable[str], test: bool = False) -> dict[str, Any]:
        """The varied settings and the result, as a row of a table."""
        plain = {name: self.recipe.plain()[name] for name in (*varied, "seed")}
        return plain | {name: value for name, value in self.result.items() if test or not name.startswith("test")}


class Choice(NamedTuple):
    """The cells that differ only in their seed."""

    cells: list[Cell]

    def __repr__(self) -> str:
        settings = ", ".join(f"{name} {text}" for name, text in self.recipe.differences(Recipe()).items())
        scores = ", ".join(notebook.cell(self.measure, score) for score in self.scores())
        return f"<Choice of {settings or 'the defaults'}: {self.part} {self.measure} {scores}>"

    @property
    def recipe(self) -> Recipe:
        return min((cell.recipe for cell in self.cells), key=lambda recipe: recipe.seed)

    @property
    def went_wrong(self) -> State | None:
        """How one of its runs ended, if one diverged or stalled."""
        outcomes = (cell.result["outcome"] for cell in self.cells)
        return next((outcome for outcome in outcomes if outcome and outcome.went_wrong), None)

    @property
    def measure(self) -> str:
        """What it is compared by: accuracy or, for a number to predict and without validation, cost."""
        return "cost" if self.cells[0].result["validation_accuracy"] is None else "accuracy"

    @property
    def part(self) -> str:
        """Where it is compared: on "validation" or, if the data has none, on "train"."""
        return "train" if self.cells[0].history[0].validation_cost is None else "validation"

    def scores(self, part: str | None = None) -> list[float]:
        """Each seed's accuracy or cost on "train", "validation" or "test"; by default, where it is compared."""
        if part not in (None, *get_args(Part)):
            raise InputError(f'There is no part named {described(part)}; there are "train", "validation" and "test".')
        results: list[Mapping[str, Any]] = [cell.result for cell in self.cells]
        scores = [result[f"{part or self.part}_{self.measure}"] for result in results]
        return [score for score in scores if score is not None]


class Sweep(SliceableList[Cell]):
    """A list of the cells of a sweep."""

    def __init__(self, cells: Iterable[Cell] = (), varied: Iterable[str] = ()) -> None:
        super().__init__(cells)
        self.varied = [setting_named(name).name for name in varied]

    def __repr__(self) -> str:
        about = f"Sweep of {len(self):,} {'run' if len(self) == 1 else 'runs'}"
        if (choice := best(self)) is None:
            return f"<{about}: no best>"
        settings = ", ".join(f"{name} {choice.recipe.texts()[name]}" for name in self.varied)
        score = notebook.cell(choice.measure, float(np.mean(choice.scores())))
        return f"<{about}: best {settings}, validation {choice.measure} {score}>"

    def _repr_html_(self) -> str:
        rows = [cell.row(self.varied) | {"epochs_done": None, "seconds": None} for cell in self]  # To fit the page.
        return notebook.output(self, notebook.table(rows))

    @checked
    def to_frame(self, test: Flag = False) -> "pd.DataFrame":
        """A row for each run, as `digitlab sweep --out` writes them. `test` adds the test scores."""
        import pandas as pd

        return pd.DataFrame([cell.row(self.varied, bool(test)) for cell in self])


def choices(cells: Iterable[Cell]) -> list[Choice]:
    """Groups the cells by all their settings but the seed."""
    groups: dict[Recipe, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(cell.recipe.but(seed=0), []).append(cell)
    return [Choice(group) for group in groups.values()]


def ranked(cells: Iterable[Cell]) -> list[Choice]:
    """Best first, by the mean of the seeds' scores. A choice with missing seeds cannot win by luck."""
    sound = [choice for choice in choices(cells) if not choice.went_wrong]

    def badness(choice: Choice) -> tuple[int, float]:
        mean = float(np.mean(choice.scores()))
        return -len(choice.cells), mean if choice.measure == "cost" else -mean

    return sorted(sound, key=badness)


@checked
def best(cells: Annotated[Iterable[Cell], "what sweep() returned"]) -> Choice | None:
    """The combination with the best mean validation score.

    None if the data has no validation, or if each has a run that diverged or stalled.
    """
    cells = list(cells)
    if strangers := [cell for cell in cells if not isinstance(cell, Cell)]:
        raise InputError(f"best() takes the cells that sweep() returned, and {described(strangers[0])} is not one.")
    return next((choice for choice in ranked(cells) if choice.part == "validation"), None)


def _cell(recipe: Recipe, dataset: Dataset | None) -> Cell:
    run = Run(recipe, dataset or bundled(recipe.data)).train()
    return Cell(recipe, run.summary(test=True), run.history)


def check_sweep(recipes: Sequence[Recipe], datasets: Mapping[str, Dataset]) -> None:
    """Refuses a sweep that cannot work, before any of it runs."""
    for recipe in recipes:
        check_recipe(recipe, datasets[recipe.data])
    if len({bool(dataset.classes) for dataset in datasets.values()}) > 1:
        raise InputError("Some of this data has classes and some a number to predict, so the scores do not compare.")
    if len({bool(len(dataset.validation)) for dataset in datasets.values()}) > 1:
        raise InputError("Some of this data has too few drawings to validate, so there is no score to compare.")


def run_cells(
    recipes: Sequence[Recipe], find: Callable[[str], Dataset] = dataset_named, cluster: str | None = None
) -> Generator[Cell, None, None]:
    """Yields the runs as they finish. `cluster` is the address of a Dask scheduler to run them."""
    datasets = {name: find(name) for name in {recipe.data for recipe in recipes}}
    check_sweep(recipes, datasets)
    # Workers load bundled data themselves, once, which is quicker than being sent it.
    to_send = {name: None if is_bundled(dataset) else dataset for name, dataset in datasets.items()}
    calls = [(recipe, to_send[recipe.data]) for recipe in recipes]
    yield from on_all_cores(_cell, calls) if cluster is None else on_cluster(cluster, _cell, calls)


@checked
def sweep(
    vary: Annotated[Mapping[str, Any], 'a dictionary of the values to try, such as {"hidden": [10, 25]}'],
    recipe: AnyRecipe | None = None,
    data: Dataset | Data | None = None,
    *,
    seeds: Count = 1,
    random: Count = 0,
    **settings: Any,
) -> Sweep:
    """Runs a sweep on all cores, or as `joblib.parallel_config` says. Returns its cells in the order of the grid."""
    if "n_jobs" in settings:
        raise InputError("To set n_jobs, call sweep() inside `with joblib.parallel_config(n_jobs=...)`.")
    base, dataset = prepare(recipe, data, settings)
    recipes = plan(base, resolve_data_sources(vary), int(seeds), int(random))
    corrections = {name: value for name, value in settings.items() if name in CORRECTIONS}
    done: dict[Recipe, Cell] = {}

    def in_order() -> Sweep:
        return Sweep((done[recipe] for recipe in recipes if recipe in done), vary)

    try:
        for cell in run_cells(recipes, dataset_finder(dataset, **corrections)):
            done[cell.recipe] = cell
    except WorkerLost as error:
        error.finished = in_order()
        raise
    return in_order()


def resolve_data_sources(vary: Mapping[str, Values]) -> dict[str, Values]:
    """If the data is varied, each source is replaced by the name that a recipe keeps for it."""
    named = dict(vary)
    for name, values in vary.items():
        if setting_named(name).name == "data":
            sources = [each.strip() for each in values.split(",")] if isinstance(values, str) else values
            sources = list(sources) if isinstance(sources, Iterable) else [sources]
            if not all(isinstance(source, str | os.PathLike) for source in sources):
                raise InputError("To vary the data, give names or paths. Arrays and DataFrames need a sweep each.")
            named[name] = [recipe_name(source) for source in sources if source]
    return named


def dataset_finder(dataset: Dataset, **corrections: Any) -> Callable[[str], Dataset]:
    """Finds data by name: the set at hand as it is, and any other by reading it."""
    return lambda name: dataset if name == dataset.name else dataset_named(name, **corrections)
