"""Options and output that several commands share."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, get_args

import click
import msgspec

from nncore.data.readers.contents import Frame, Layout, Target
from nncore.models.formats import DEFAULT_MODEL

Command = Callable[..., Any]

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
model = click.option(
    "--model",
    default=DEFAULT_MODEL,
    metavar="NAME|FILE",
    help="classic, wide, a model file or the course's .mat weights.  [default: classic]",
)

_HINTS: dict[str, dict[str, Any]] = {
    "label_column": {"help": "The label's column: a name, a number from 1, first, last or none."},
    "target": {"type": click.Choice(get_args(Target)), "help": "Whether the labels are classes or a number."},
    "layout": {"type": click.Choice(get_args(Layout)), "help": "Pixels row by row, column by column, or not pixels."},
    "frame": {"type": click.Choice(get_args(Frame)), "help": "Centre pictures as drawn characters, or only resize."},
    "holdout": {"type": float, "help": "The share of a file for validation, and again for test.  [default: 0.15]"},
}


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
