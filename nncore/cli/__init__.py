"""The `digitlab` command: a thin door to the Python API."""

import io
import sys
from pathlib import Path

import click

from nncore.cli import checking, reading, training
from nncore.errors import InputError, NeedsCorrection

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the app keeps your work.  [default: DIGITLAB_HOME, or else your user data folder]",
)


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="digitlab")
@home_option
@click.pass_context
def digitlab(context: click.Context, home: Path | None) -> None:
    """Draw a digit and watch a neural network learn to read it. Without a command, opens the app."""
    if context.invoked_subcommand is None:
        context.invoke(serve, home=home)
    elif home and context.invoked_subcommand != "serve":
        raise click.UsageError(f"--home is where the app keeps its work; {context.invoked_subcommand} does not use it.")


@digitlab.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="0.0.0.0 opens the app to those on your network who have its code.",
)
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free one from 8501]")
@click.option("--public-url", default="", metavar="URL", help="The address at which a proxy offers the app.")
@click.option(
    "--embed-in", multiple=True, metavar="SITE", help="A site that may show the app in a frame. Repeat it for more."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@home_option
@click.pass_context
def serve(
    context: click.Context,
    host: str,
    port: int | None,
    public_url: str,
    embed_in: tuple[str, ...],
    no_browser: bool,
    home: Path | None,
) -> None:
    """Open the app."""
    from nncore.ui.web.launch import launch

    home = home or context.find_root().params["home"]  # It may also stand before `serve`.
    launch(host, port, browser=not no_browser, home=home, public_url=public_url, embed_in=embed_in)


for command in (
    training.train,
    training.sweep,
    reading.predict,
    reading.evaluate,
    reading.data,
    reading.export,
    checking.gradcheck,
    checking.reproduce,
):
    digitlab.add_command(command)


def _in_words(error: InputError | click.ClickException) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message()
    if not isinstance(error, NeedsCorrection):
        return str(error)
    flag = "--" + error.correction.replace("_", "-")
    if not error.candidates:
        return f"{error.cause}; give it with {flag}."
    choices = (name if name.isalnum() else f'"{name}"' for name in error.candidates)
    return f"{error.cause}; say which with {flag} {' or '.join(choices)}."


def _print_any_character() -> None:
    """Pipes and files get UTF-8, where Windows would choose a code page without λ. A terminal keeps its encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def main() -> None:
    """Every failure that is the input's fault ends in one line and a non-zero exit."""
    _print_any_character()
    try:
        sys.exit(digitlab.main(prog_name="digitlab", standalone_mode=False))
    except (InputError, click.ClickException) as error:
        message = _in_words(error)
        click.echo("Error: " + "".join(c if c.isprintable() else " " for c in message), err=True)
        sys.exit(2)
    except click.Abort:
        sys.exit(130)
