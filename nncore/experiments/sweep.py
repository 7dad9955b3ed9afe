"""Many runs that differ in a few settings, spread over the cores by joblib."""

import itertools
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nncore import limits
from nncore.data.bundled import BUNDLED, bundled
from nncore.data.dataset import Dataset
from nncore.data.own import load_dataset
from nncore.engine.training import Stop, Training
from nncore.errors import InputError
from nncore.experiments.recipe import Recipe, setting_named
from nncore.experiments.run import Point, Run, check_recipe, prepare
from nncore.files import PathLike

Values = str | Iterable[Any]  # A list, or text: "0.01,0.1,1", or a range such as "log:0.001:1:4" or "lin:10:50:5".


@dataclass(frozen=True)
class Cell:
    """One finished run of a sweep."""

    recipe: Recipe
    result: dict[str, Any]  # Run.summary(test=True)
    history: list[Point]

    def row(self, varied: Iterable[str], test: bool = False) -> dict[str, Any]:
        plain = {name: self.recipe.plain()[name] for name in (*varied, "seed")}
        return plain | {name: value for name, value in self.result.items() if test or not name.startswith("test")}


class Choice(NamedTuple):
    """The cells that differ only in their seed."""

    cells: list[Cell]

    @property
    def recipe(self) -> Recipe:
        return min((cell.recipe for cell in self.cells), key=lambda recipe: recipe.seed)

    @property
    def diverged(self) -> bool:
        return any(cell.result["outcome"] == "diverged" for cell in self.cells)

    @property
    def measure(self) -> str:
        return "cost" if self.cells[0].result["validation_accuracy"] is None else "accuracy"

    def scores(self, part: str = "validation") -> list[float]:
        return [value for cell in self.cells if (value := cell.result[f"{part}_{self.measure}"]) is not None]


def choices(cells: Iterable[Cell]) -> list[Choice]:
    groups: dict[tuple[str, ...], list[Cell]] = {}
    for cell in cells:
        groups.setdefault(tuple((cell.recipe.texts() | {"seed": ""}).values()), []).append(cell)
    return [Choice(group) for group in groups.values()]


def ranked(cells: Iterable[Cell]) -> list[Choice]:
    """Best first, by the mean over seeds on validation data. A choice with missing seeds cannot win by luck."""
    sound = [choice for choice in choices(cells) if not choice.diverged]
    return sorted(sound, key=lambda c: (-len(c.cells), np.mean(c.scores()) * (1 if c.measure == "cost" else -1)))


def best(cells: Iterable[Cell]) -> Choice | None:
    return next(iter(ranked(cells)), None)


def _values(name: str, values: Values, rng: np.random.Generator | None = None) -> list[Any]:
    """A range gives evenly spaced values or, with `rng`, one random value."""
    setting = setting_named(name)
    if isinstance(values, str) and values.strip().lower().startswith(("log:", "lin:")):
        try:
            scale, low, high, *count = values.strip().lower().split(":")
            steps = int(count[0]) if count else 5
            limits.SWEEP.check(steps)
            shares = rng.random(1) if rng else np.linspace(0, 1, steps)
            a, b = float(low), float(high)
            if scale == "log" and min(a, b) <= 0:
                raise ValueError
            spread = a * (b / a) ** shares if scale == "log" else a + (b - a) * shares
            values = [float(f"{value:.3g}") if isinstance(setting.default, float) else round(value) for value in spread]
        except InputError:
            raise
        except (ValueError, OverflowError):
            raise InputError(f"A range for {setting.name} looks like lin:0:10:5 or, above 0, log:0.001:1:4.") from None
    elif isinstance(values, str):
        values = [value.strip() for value in values.split(",") if value.strip()]
    if not (parsed := list(dict.fromkeys(map(setting.parse, values)))):
        raise InputError(f"Give at least one value for {setting.name}.")
    return parsed


def plan(base: Recipe, vary: Mapping[str, Values], seeds: int = 1, random: int = 0) -> list[Recipe]:
    """Every combination of the values, or `random` draws from them, each with several seeds."""
    if not vary or seeds < 1 or random < 0:
        raise InputError("A sweep needs at least one setting to vary, and at least one seed.")
    lists = [_values(name, values) for name, values in vary.items()]
    limits.SWEEP.check(seeds * (random or np.prod([len(values) for values in lists], dtype=float)))
    rng = np.random.default_rng(base.seed)

    def drawn() -> tuple[Any, ...]:
        options = [_values(name, values, rng) for name, values in vary.items()]
        return tuple(values[rng.integers(len(values))] for values in options)

    combinations = [drawn() for _ in range(random)] or itertools.product(*lists)
    recipes = [base.but(dict(zip(vary, combination, strict=True))) for combination in combinations]
    return list(dict.fromkeys(recipe.but(seed=recipe.seed + seed) for recipe in recipes for seed in range(seeds)))


def _cell(recipe: Recipe, dataset: Dataset | None, permit: Path | None) -> Cell | None:
    looked = 0.0

    def stop_if_told(training: Training) -> None:
        nonlocal looked
        if permit and time.monotonic() > looked + 0.1:
            looked = time.monotonic()
            if not permit.exists():
                raise Stop("stopped")

    run = Run(recipe, dataset or bundled(recipe.data)).train(stop_if_told, on_chunk=stop_if_told)
    return None if run.outcome == "stopped" else Cell(recipe, run.summary(test=True), run.history)


def run_cells(
    recipes: Sequence[Recipe], find: Callable[[str], Dataset] = load_dataset, permit: Path | None = None, jobs: int = -1
) -> Generator[Cell, None, None]:
    """Yields the runs as they finish. Given a `permit`, work goes on only for as long as that file exists."""
    from joblib import Parallel, delayed

    datasets = {name: find(name) for name in {recipe.data for recipe in recipes}}
    for recipe in recipes:
        check_recipe(recipe, datasets[recipe.data])
    # Workers load bundled data themselves, once, which is quicker than being sent it.
    tasks = (
        delayed(_cell)(recipe, None if recipe.data in BUNDLED else datasets[recipe.data], permit)
        for recipe in recipes
        if not permit or permit.exists()
    )
    results = Parallel(jobs, return_as="generator_unordered", batch_size=1, pre_dispatch="n_jobs")(tasks)
    try:
        for cell in results:
            if cell:
                yield cell
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib remarks on tasks that an interruption cancels.
            results.close()


def sweep(
    vary: Mapping[str, Values],
    recipe: Recipe | None = None,
    data: Dataset | PathLike | None = None,
    *,
    seeds: int = 1,
    random: int = 0,
    **settings: Any,
) -> list[Cell]:
    """Runs a sweep on all cores, and returns its cells in the order of the grid."""
    base, dataset = prepare(recipe, data, settings)
    recipes = plan(base, vary, seeds, random)
    done = {cell.recipe: cell for cell in run_cells(recipes, finder(dataset))}
    return [done[recipe] for recipe in recipes]


def finder(dataset: Dataset) -> Callable[[str], Dataset]:
    return lambda name: dataset if name == dataset.name else load_dataset(name)
