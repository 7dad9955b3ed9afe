"""Options and output that several commands share."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, get_args

import click
import msgspec

from nncore.data.readers.contents import Frame, Header, Layout, Target, ZeroLabel
from nncore.models.formats import DEFAULT_MODEL, load_model
from nncore.models.formats.students import CHOICES
from nncore.models.model import Model

Command = Callable[..., Any]

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")

_CONVENTIONS = {
    "layout": "For your own weights: how their pixels run.",
    "zero": "For your own weights: which output is the digit 0.",
    "scale": "For your own weights: the range of their pixels.",
    "activation": "For your own weights: their hidden neurons.",
}

_HINTS: dict[str, dict[str, Any]] = {
    "label_column": {"help": "The label's column: a name, a number from 1, first, last or none."},
    "target": {"type": click.Choice(get_args(Target)), "help": "Whether the labels are classes or a number."},
    "layout": {"type": click.Choice(get_args(Layout)), "help": "Pixels row by row, column by column, or not pixels."},
    "zero_label": {"type": click.Choice(get_args(ZeroLabel)), "help": "The label that means the digit 0."},
    "frame": {"type": click.Choice(get_args(Frame)), "help": "Centre pictures as drawn characters, or only resize."},
    "header": {"type": click.Choice(get_args(Header)), "help": "Whether a table's first row holds its columns' names."},
    "ignore": {"metavar": "COLUMNS", "help": "Columns to leave out, such as name,alive."},
    "keep": {"metavar": "COLUMNS", "help": "Columns to use as inputs although they look like row numbers."},
    "holdout": {"type": float, "help": "The share of a file for validation, and again for test.  [default: 0.15]"},
}


def model(command: Command) -> Command:
    """Options that name a network, and correct how someone's own weights are understood."""
    for name, explanation in reversed(_CONVENTIONS.items()):
        option = click.option(f"--model-{name}", type=click.Choice(CHOICES[name]), help=explanation)
        command = option(command)
    explanation = "classic, wide, a saved network, or your own weights as .npz or .mat.  [default: classic]"
    return click.option("--model", default=DEFAULT_MODEL, metavar="NAME|FILE", help=explanation)(command)


def take_model(source: str, options: dict[str, Any]) -> Model:
    """Loads it under the corrections among `options`, and tells what was found out about it."""
    loaded = load_model(
        source, **{name: given for name in _CONVENTIONS if (given := options.pop(f"model_{name}", None))}
    )
    for note in loaded.notes:
        click.echo(plain("", note), err=True)
    return loaded


def hints(command: Command) -> Command:
    """Options that correct how a file is understood."""
    for name, details in reversed(_HINTS.items()):
        command = click.option("--" + name.replace("_", "-"), **details)(command)
    return command


def take_hints(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name in _HINTS if (value := options.pop(name)) is not None}


def show(result: Mapping[str, Any], as_json: bool) -> None:
    """One JSON line, or a line for each entry."""
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(result), indent=0).decode())
        return
    for name, value in result.items():
        if value not in (None, [], {}):
            click.echo(f"{name.replace('_', ' '):<22}{plain(name, value)}")


def plain(name: str, value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{plain('', key)}: {plain(name, each)}" for key, each in value.items())
    if isinstance(value, list):
        return " ".join(plain(name, each) for each in value)
    if isinstance(value, float):
        return f"{value:.2%}" if name.endswith(("accuracy", "recognised", "by_class")) else f"{value:.4g}"
    return "".join(character if character.isprintable() else "?" for character in str(value))  # No terminal codes.


def progress_bar(total: int, label: str) -> Any:
    """Silent unless a person is watching."""
    return click.progressbar(length=total, label=label, show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty())


def clear_bar() -> None:
    """Makes room for a line of results."""
    if sys.stderr.isatty():
        click.echo("\r\033[K", nl=False, err=True)
