"""`digitlab train` and `digitlab sweep`."""

import signal
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import numpy as np

from nncore.cli import common
from nncore.data.dataset import Dataset
from nncore.data.sources import dataset_named, recipe_name
from nncore.errors import InputError
from nncore.files import check_writable, write_bytes
from nncore.models.formats import WRITERS, load_model, save_model
from nncore.recipes.export import read_settings
from nncore.recipes.plan import plan
from nncore.recipes.presets import PRESETS, preset
from nncore.recipes.recipe import SETTINGS, Recipe, setting_named
from nncore.spreadsheet import to_csv
from nncore.training import sweep as sweeps
from nncore.training.advice import REMARKS, symptom, why_no_best
from nncore.training.run import Run, prepare
from nncore.training.states import State
from nncore.training.stopping import Stop
from nncore.training.training import Training, Watcher

INTERRUPTED = 130


class _UntilInterrupted(Watcher):
    """Turns Ctrl-C into a stop at the next safe moment."""

    def __init__(self) -> None:
        self._interrupted = False
        signal.signal(signal.SIGINT, self._interrupt)

    def _interrupt(self, *_: object) -> None:
        self._interrupted = True

    def between_steps(self, training: Training) -> None:
        if self._interrupted:
            raise Stop

    within_step = between_steps


def recipe_options(command: common.Command) -> common.Command:
    for setting in reversed(SETTINGS.values()):
        metavar = f"[{'|'.join(setting.choices)}]" if setting.choices else "VALUE"
        explanation = f"{setting.help}  [default: {setting.text(setting.default)}]"
        command = click.option(f"--{setting.name}", setting.attribute, metavar=metavar, help=explanation)(command)
    command = click.option("--recipe", metavar="FILE", help="Start from a recipe file.")(command)
    return click.option("--preset", metavar="NAME", help=f"Start from a preset: {', '.join(PRESETS)}.")(command)


def _prepared(options: dict[str, Any], hints: dict[str, Any], base: Recipe | None = None) -> tuple[Recipe, Dataset]:
    """Flags win over the recipe file, and that over the preset."""
    name, file = options.pop("preset"), options.pop("recipe")
    if options["data"]:
        options["data"] = recipe_name(options["data"])
    base = preset(name) if name else base
    settings = (read_settings(file) if file else {}) | {k: v for k, v in options.items() if v is not None}
    return prepare(base, dataset_named((base or Recipe()).but(settings).data, **hints), settings)


@click.command()
@recipe_options
@common.hints
@click.option("--start", metavar="NAME|FILE", help="Train this network further, instead of starting at random.")
@click.option("--out", metavar="FILE", help="Save the network: as .npz, .mat or .onnx.")
@click.option("--test", is_flag=True, help="Also score the test data. Keep this for your final choice.")
@common.as_json
def train(start: str | None, out: str | None, test: bool, as_json: bool, **options: Any) -> int:
    """Train a network. Ctrl-C keeps it as far as it got."""
    model = load_model(start) if start else None
    run = Run(*_prepared(options, common.take_hints(options), model.recipe.after_changes() if model else None), model)
    if out:
        check_writable(out)
        if writer := WRITERS.get(Path(out).suffix.lower()):
            writer(run.model)  # A format that cannot hold this network refuses now, not after the work.
    with common.progress_bar(run.recipe.epochs, "Epochs") as bar:
        run.train(_UntilInterrupted(), lambda run: bar.update(int(run.history[-1].epoch) - bar.pos))

    # An unfinished network never takes the place of a file that is already there.
    unfinished = run.outcome not in (State.FINISHED, State.STOPPED_EARLY)
    if unfinished and (Path(out).exists() if out else run.outcome == State.STOPPED):
        path = Path(out or "digitlab.npz")
        names = (path.with_stem(f"{path.stem}-{run.outcome}{n or ''}") for n in range(10_000))
        out = str(next(name for name in names if not name.exists()))
    if out:
        save_model(run.model, out)
    common.show({**run.summary(test), "saved": out}, as_json)
    if remark := symptom(run):
        click.echo(REMARKS[remark], err=True)
    return INTERRUPTED if run.outcome == State.STOPPED else int(unfinished)


@click.command()
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="SETTING=VALUES",
    help="A list (lambda=0,1,10; hidden=25,50x20) or a range (learning-rate=log:0.001:1:4; epochs=lin:5:20:4).",
)
@click.option("--seeds", type=click.IntRange(1), default=1, show_default=True, help="Runs of each combination.")
@click.option("--random", type=click.IntRange(0), default=0, help="Try this many random combinations, not all.")
@click.option("--out", metavar="FILE", help="Save the rows as CSV, after each run.")
@click.option("--test", is_flag=True, help="Also give the test score of the best combination.")
@common.as_json
@recipe_options
@common.hints
def sweep(
    vary: tuple[str, ...], seeds: int, random: int, out: str | None, test: bool, as_json: bool, **options: Any
) -> int:
    """Train every combination of some settings, on all cores. Ctrl-C keeps the finished rows."""
    from joblib import parallel_config

    varied = {setting_named(name).name: values for name, _, values in (each.partition("=") for each in vary)}
    if len(varied) < len(vary):
        raise InputError("Give each setting to --vary once, with all its values.")
    hints = common.take_hints(options)
    base, dataset = _prepared(options, hints)
    recipes = plan(base, sweeps.resolve_data_sources(varied), seeds, random)
    if out:
        check_writable(out)
    cells: list[sweeps.Cell] = []
    try:
        with (
            # A terminal sends Ctrl-C to the workers too. They leave it to this process, which ends them.
            parallel_config("loky", initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)),
            common.progress_bar(len(recipes), "Runs") as bar,
            closing(sweeps.run_cells(recipes, sweeps.dataset_finder(dataset, **hints))) as results,
        ):
            for cell in results:
                cells.append(cell)
                if out:
                    ordered = sorted(cells, key=lambda cell: recipes.index(cell.recipe))
                    write_bytes(out, to_csv([cell.row(varied) for cell in ordered]).encode())
                common.clear_bar()
                row = cell.row(varied)
                if as_json:
                    common.show(row, as_json)
                else:
                    score = "validation_accuracy" if dataset.classes else "validation_cost"
                    click.echo("  ".join(f"{k} {common.plain(k, row[k])}" for k in (*varied, "seed", score, "outcome")))
                bar.update(1)
    except KeyboardInterrupt:
        click.echo(f"Interrupted after {len(cells)} of {len(recipes)} runs.", err=True)
        return INTERRUPTED

    choice = sweeps.best(cells)
    if choice is None:
        click.echo(why_no_best(cells), err=True)
        return 1
    click.echo(_best_in_words(choice, varied, test), err=as_json)
    return 0


def _best_in_words(choice: sweeps.Choice, varied: Iterable[str], test: bool) -> str:
    settings = " ".join(f"--{name} {choice.recipe.texts()[name]}" for name in varied)
    means = []
    for part in ["validation", "test"] if test else ["validation"]:
        if scores := choice.scores(part):
            means.append(f"{part} {choice.measure} {common.plain(choice.measure, float(np.mean(scores)))}")
    return f"Best: {settings} ({', '.join(means)})"
