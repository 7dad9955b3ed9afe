"""`digitlab predict`, `evaluate`, `data` and `export`."""

from typing import Any

import click
from click.core import ParameterSource

import nncore
from nncore.cli import common
from nncore.cli.interrupts import deferred_interrupts
from nncore.cli.overwriting import check_network_out, input_paths, is_taken
from nncore.data.own import examine
from nncore.data.readers import read_path
from nncore.data.readers.contents import Hints
from nncore.data.sources import is_bundled_name, recipe_name
from nncore.errors import InputError
from nncore.files import BUNDLED_PREFIX

files = click.argument("files", nargs=-1, required=True, metavar="FILE...")


@click.command()
@files
@common.model
@common.hints
@common.as_json
def predict(files: tuple[str, ...], model: str, as_json: bool, **options: Any) -> None:
    """Read pictures, drawings or rows of data: a line for each, in order."""
    network, hints = common.take_model(model, options), common.take_hints(options)
    with common.progress_bar(len(files), "Files") as bar:
        for file in files:
            readings = nncore.predict(network, file, **hints)
            common.clear_bar()
            for number, reading in enumerate(readings, 1):
                if as_json:
                    common.show(reading.as_json(), as_json)
                else:
                    place = f"{file} #{number}" if len(readings) > 1 else file
                    click.echo(common.plain("", f"{place}: {_in_words(reading, network)}"))
            bar.update(1)


def _in_words(reading: nncore.Reading, model: nncore.Model) -> str:
    if reading.label is None or reading.confidence is None:
        return reading.label or "blank"
    answer = f"{reading.label} ({reading.confidence:.0%})"
    return answer if reading.recognised else f"{model.refusal}; nearest guess {answer}"


@click.command()
@files
@common.model
@common.hints
@common.as_json
def evaluate(files: tuple[str, ...], model: str, as_json: bool, **options: Any) -> None:
    """Accuracy, accuracy by class and the confusion matrix, for each labelled file."""
    network, hints = common.take_model(model, options), common.take_hints(options)
    for file in files:
        result = nncore.evaluate(network, file, **hints)
        confusion = None if as_json else result.pop("confusion", None)
        common.show(result, as_json)
        if confusion:
            click.echo(_matrix(confusion, network.classes) + "\n")


def _matrix(confusion: dict[str, dict[str, int]], classes: tuple[str, ...]) -> str:
    table: list[list[Any]] = [["true \\ read", *classes, "other"]]
    for truth, row in confusion.items():
        counts = [row.get(name, 0) for name in classes]
        table.append([truth, *counts, sum(row.values()) - sum(counts)])
    widths = [max(len(str(cell)) for cell in column) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(common.plain("", c).rjust(w) for c, w in zip(row, widths, strict=True)) for row in table)


@click.command()
@click.argument("file")
@common.hints
@common.as_json
def data(file: str, as_json: bool, **options: Any) -> None:
    """Show how a file or folder of data is understood."""
    hints = Hints(**common.take_hints(options))
    if recipe_name(file) != file or is_bundled_name(file):  # `train --data` must not take it for anything else.
        raise InputError(f"{file} names a bundled data set. This command shows how a file of your own is understood.")
    common.show(examine(read_path(file, hints), hints)[1], as_json)


@click.command()
@click.argument("out")
@common.model
@click.pass_context
def export(context: click.Context, out: str, model: str, **options: Any) -> int:
    """Save a network as OUT, in the format of its ending: .npz, .mat or .onnx."""
    network = common.take_model(model, options)
    check_network_out(out, input_paths(model=model))
    if context.get_parameter_source("model") == ParameterSource.DEFAULT and is_taken(out):
        raise InputError(
            f"{out} exists and would be replaced by the classic network; "
            "say which network to save, as in `digitlab export NEW.onnx --model YOURS.npz`."
        )
    with deferred_interrupts() as interrupts:
        nncore.save_model(network, out)
        # Not on stdout, which OUT may be.
        click.echo(common.plain("", f"Saved the network {model.removeprefix(BUNDLED_PREFIX)} as {out}."), err=True)
    return interrupts.status
