"""`digitlab train` and `digitlab sweep`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import numpy as np

from nncore.cli import common
from nncore.cli.interrupts import Interrupts, deferred_interrupts
from nncore.cli.overwriting import ResultsFile, check_network_out, check_rows_out, free_name, input_paths, is_taken
from nncore.data.dataset import Dataset
from nncore.data.sources import dataset_named, recipe_name
from nncore.errors import InputError, WorkerLost
from nncore.models.formats import WRITERS, save_model
from nncore.recipes.export import read_settings
from nncore.recipes.plan import plan
from nncore.recipes.presets import PRESETS, preset
from nncore.recipes.recipe import SETTINGS, Recipe, setting_named
from nncore.spreadsheet import to_csv
from nncore.training import sweep as sweeps
from nncore.training.advice import REMARKS, symptom, why_no_best
from nncore.training.run import Run, Summary, prepare, run_from
from nncore.training.states import State
from nncore.training.stopping import Stop
from nncore.training.training import CURVE_SAMPLE, Training, Watcher

SECONDS_TO_SCORE = 0.5  # After a signal. A small network needs less, and a large one must not keep the user waiting.


class _UntilInterrupted(Watcher):
    """Turns a signal into a stop at the next safe moment."""

    def __init__(self, interrupts: Interrupts) -> None:
        self._interrupts = interrupts

    def between_steps(self, training: Training) -> None:
        if self._interrupts.status:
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
    options = dict(options)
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
    model = common.take_model(start, {}) if start else None
    run = run_from(
        model, *_prepared(options, common.take_hints(options), model.recipe.after_changes() if model else None)
    )
    if out:
        check_network_out(out, input_paths([run.recipe.data], start, options["recipe"]))
        if writer := WRITERS.get(Path(out).suffix.lower()):
            writer(run.model)  # A format that cannot hold this network refuses now, not after the work.
    with deferred_interrupts() as interrupts:
        with common.progress_bar(run.recipe.epochs, "Epochs") as bar:
            run.train(_UntilInterrupted(interrupts), lambda run: bar.update(int(run.history[-1].epoch) - bar.pos))

        unfinished = run.outcome not in (State.FINISHED, State.STOPPED_EARLY)
        if out and unfinished and is_taken(out):  # It never takes the place of a file that is already there.
            out = free_name(out, str(run.outcome))
        if out or interrupts.status:
            out = _save(run, out)  # Before the scoring, which can be slow.
        summary = _summary(run, test, interrupts)
        if interrupts.status and not out:  # The signal came during the scoring.
            out = _save(run, None)
        common.show({**summary, "saved": out}, as_json)
        if remark := symptom(run):
            click.echo(REMARKS[remark], err=True)
    return interrupts.status or int(unfinished)


def _save(run: Run, out: str | None) -> str:
    """Returns where it was saved."""
    out = out or free_name("digitlab.npz", State.STOPPED)
    save_model(run.model, out)
    return out


def _summary(run: Run, test: bool, interrupts: Interrupts) -> Summary:
    """If a signal leaves no time to score all the data, the scores are those of the curves."""

    def stop_if_late() -> None:
        if interrupts.seconds_since() > SECONDS_TO_SCORE:
            raise Stop

    try:
        return run.summary(test, on_chunk=stop_if_late)
    except Stop:
        click.echo(f"Scoring was cut short: the train scores are of at most {CURVE_SAMPLE:,} examples.", err=True)
    point = run.kept
    summary = Summary(
        outcome=run.outcome,
        epochs_done=point.epoch if run.outcome == State.DIVERGED else run.history[-1].epoch,
        train_accuracy=point.train_accuracy,
        train_cost=point.train_cost,
        validation_accuracy=point.validation_accuracy,
        validation_cost=point.validation_cost,
        seconds=run.history[-1].seconds,
    )
    if test:
        summary.update({"test_accuracy": None, "test_cost": None})
    return summary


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
@click.option("--dask", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is at this address.")
@common.as_json
@recipe_options
@common.hints
def sweep(
    vary: tuple[str, ...],
    seeds: int,
    random: int,
    out: str | None,
    test: bool,
    dask: str | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Train every combination of some settings, on all cores. Ctrl-C keeps the finished rows."""
    varied = {setting_named(name).name: values for name, _, values in (each.partition("=") for each in vary)}
    if len(varied) < len(vary):
        raise InputError("Give each setting to --vary once, with all its values.")
    hints = common.take_hints(options)
    base, dataset = _prepared(options, hints)
    resolved = sweeps.resolve_data_sources(varied)
    recipes = plan(base, resolved, seeds, random)
    if out:
        data = [base.data, *map(str, resolved.get("data", []))]
        check_rows_out(out, input_paths(data, recipe=options["recipe"]))
    cells: list[sweeps.Cell] = []
    file = ResultsFile(out) if out else None
    with deferred_interrupts() as interrupts:
        try:
            with (
                common.progress_bar(len(recipes), "Runs") as bar,
                closing(sweeps.run_cells(recipes, sweeps.dataset_finder(dataset, **hints), dask)) as results,
            ):
                for cell in interrupts.waiting_for(results):
                    cells.append(cell)
                    if file:
                        ordered = sorted(cells, key=lambda cell: recipes.index(cell.recipe))
                        file.save(to_csv([cell.row(varied) for cell in ordered]).encode())
                    _show_row(cell.row(varied), list(varied), bool(dataset.classes), as_json)
                    bar.update(1)
        except KeyboardInterrupt:
            click.echo(f"Interrupted after {len(cells)} of {len(recipes)} runs.", err=True)
            return interrupts.status
        except WorkerLost as error:
            click.echo(f"{error} The sweep ended after {len(cells)} of {len(recipes)} runs.", err=True)
            return 1

        choice = sweeps.best(cells)
        if choice is None:
            click.echo(why_no_best(cells), err=True)
        else:
            click.echo(_best_in_words(choice, varied, test), err=as_json)
    return interrupts.status or int(not sweeps.ranked(cells))


def _show_row(row: Mapping[str, Any], varied: Sequence[str], classify: bool, as_json: bool) -> None:
    common.clear_bar()
    if as_json:
        common.show(row, as_json)
    else:
        score = "validation_accuracy" if classify else "validation_cost"
        score = "train_cost" if row["validation_cost"] is None else score
        click.echo("  ".join(f"{name} {common.plain(name, row[name])}" for name in (*varied, "seed", score, "outcome")))


def _best_in_words(choice: sweeps.Choice, varied: Iterable[str], test: bool) -> str:
    settings = " ".join(f"--{name} {choice.recipe.texts()[name]}" for name in varied)
    means = []
    for part in ["validation", "test"] if test else ["validation"]:
        if scores := choice.scores(part):
            means.append(f"{part} {choice.measure} {common.plain(choice.measure, float(np.mean(scores)))}")
    return f"Best: {settings} ({', '.join(means)})"
