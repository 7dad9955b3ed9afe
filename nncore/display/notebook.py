"""What Jupyter shows for a result: its `repr`, and under it figures, tables and notes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path

from nncore.display import PLOT_STYLE, markup, pictures
from nncore.engine.arrays import Array
from nncore.ink.transform import Transform

MOST_ROWS, MOST_PICTURES = 20, 10


@cache
def _style() -> str:
    return "".join(sheet.read_text("utf-8") for sheet in (PLOT_STYLE, Path(__file__).with_name("notebook.css")))


def output(result: object, *pieces: str, notes: Iterable[str] = ()) -> str:
    """`pieces` are HTML. Each output carries its own style, because any other may be deleted."""
    heading = f"<p><b>{escape(repr(result).strip('<>'))}</b></p>"
    sentences = "".join(f"<p>{escape(note)}</p>" for note in notes)
    # The two other classes keep Jupyter from typesetting a label with dollar signs as a formula.
    classes = "lab in-notebook tex2jax_ignore mathjax_ignore"
    return f'<style>{_style()}</style><div class="{classes}">{heading}{"".join(pieces)}{sentences}</div>'


def table(rows: Sequence[Mapping[str, object]], total: int | None = None) -> str:
    """The first rows, and how many more there are. Columns without a value are left out."""
    shown = rows[:MOST_ROWS]
    names = [name for name in (shown[0] if shown else ()) if any(row[name] is not None for row in shown)]
    head = "".join(f"<th>{escape(name)}</th>" for name in names)
    body = "".join(
        f"<tr>{''.join(f'<td>{escape(cell(name, row[name]))}</td>' for name in names)}</tr>" for row in shown
    )
    more = (total or len(rows)) - len(shown)
    rest = f"<p>… and {more:,} more.</p>" if more else ""
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}"


def cell(name: str, value: object) -> str:
    """A value in words. Its name tells whether it is a share."""
    if isinstance(value, float):
        return f"{value:.1%}" if name.endswith(("accuracy", "confidence")) else f"{value:.4g}"
    return "" if value is None else str(value)


def examples(inputs: Iterable[Array], captions: Iterable[str], transform: Transform) -> str:
    """A small picture of each row of inputs, under its caption."""
    return markup.row(
        markup.figure(markup.image(pictures.example(row, transform), caption), caption)
        for row, caption in zip(inputs, captions, strict=True)
    )


def classes_in_words(classes: Sequence[str]) -> str:
    """For a `repr`."""
    return f"{len(classes)} classes" if classes else "a number to predict"
