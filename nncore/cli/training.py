"""`digitlab train` and `digitlab sweep`."""

import signal
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import numpy as np

from nncore.cli import common
from nncore.data.dataset import Dataset
from nncore.data.own import load_dataset
from nncore.engine.training import Stop, Training
from nncore.errors import InputError
from nncore.experiments import sweep as sweeps
from nncore.experiments.export import read_settings, to_csv
from nncore.experiments.insight import REMARKS, symptom
from nncore.experiments.model_file import WRITERS, load_model, save_model
from nncore.experiments.presets import PRESETS, preset
from nncore.experiments.recipe import SETTINGS, Recipe, setting_named
from nncore.experiments.run import Run, prepare
from nncore.files import check_writable, write_bytes

INTERRUPTED = 130


def recipe_options(command: common.Command) -> common.Command:
    for setting in reversed(SETTINGS.values()):
        metavar = f"[{'|'.join(setting.choices)}]" if setting.choices else "VALUE"
        explanation = f"{setting.help}  [default: {setting.text(setting.default)}]"
        command = click.option(f"--{setting.name}", setting.attribute, metavar=metavar, help=explanation)(command)
    command = click.option("--recipe", metavar="FILE", help="Start from a recipe file.")(command)
    return click.option("--preset", metavar="NAME", help=f"Start from a preset: {', '.join(PRESETS)}.")(command)


def _prepared(options: dict[str, Any], base: Recipe | None = None) -> tuple[Recipe, Dataset]:
    """Flags win over the recipe file, and that over the preset."""
    hints, name, file = common.take_hints(options), options.pop("preset"), options.pop("recipe")
    base = preset(name) if name else base
    settings = (read_settings(file) if file else {}) | {k: v for k, v in options.items() if v is not None}
    return prepare(base, load_dataset((base or Recipe()).but(settings).data, **hints), settings)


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
    run = Run(*_prepared(options, model.recipe.settled() if model else None), model)
    if out:
        check_writable(out)
        if writer := WRITERS.get(Path(out).suffix.lower()):
            writer(run.model)  # A format that cannot hold this network refuses now, not after the work.
    interrupts = []
    signal.signal(signal.SIGINT, lambda *_: interrupts.append(True))

    def stop_if_interrupted(training: Training) -> None:
        if interrupts:
            training.measure()
            raise Stop("stopped")

    with common.progress_bar(run.recipe.epochs, "Epochs") as bar:
        run.train(stop_if_interrupted, lambda run: bar.update(int(run.history[-1].epoch) - bar.pos))

    # An unfinished network never takes the place of a file that is already there.
    unfinished = run.outcome in ("stopped", "diverged")
    if unfinished and (Path(out).exists() if out else run.outcome == "stopped"):
        path = Path(out or "digitlab.npz")
        names = (path.with_stem(f"{path.stem}-{run.outcome}{n or ''}") for n in range(10_000))
        out = str(next(name for name in names if not name.exists()))
    if out:
        save_model(run.model, out)
    common.show(run.summary(test) | {"saved": out}, as_json)
    if remark := symptom(run):
        click.echo(REMARKS[remark], err=True)
    return INTERRUPTED if run.outcome == "stopped" else int(unfinished)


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
    base, dataset = _prepared(options)
    recipes = sweeps.plan(base, varied, seeds, random)
    if out:
        check_writable(out)
    cells: list[sweeps.Cell] = []
    try:
        with (
            # A terminal sends Ctrl-C to the workers too. They leave it to this process, which ends them.
            parallel_config("loky", initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)),
            common.progress_bar(len(recipes), "Runs") as bar,
            closing(sweeps.run_cells(recipes, sweeps.finder(dataset))) as results,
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

    if choice := sweeps.best(cells):
        settings = " ".join(f"--{name} {choice.recipe.texts()[name]}" for name in varied)
        means = {
            part: float(np.mean(choice.scores(part)))
            for part in ("validation", "test")[: 1 + test]
            if choice.scores(part)
        }
        scores = ", ".join(
            f"{part} {choice.measure} {common.plain(choice.measure, mean)}" for part, mean in means.items()
        )
        click.echo(f"Best: {settings} ({scores})", err=as_json)
    return 0
