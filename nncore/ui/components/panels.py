"""Pieces of the page as HTML. Any text that a user may have written is escaped here."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from PIL import Image

from nncore.display import pictures
from nncore.display.markup import colour_key, image, text
from nncore.engine.arrays import Array
from nncore.gradients.report import GradientReport
from nncore.gradients.verdict import finding
from nncore.ink.transform import Transform
from nncore.models.model import Model


def cell(html: str, height: str) -> str:
    return f'<div class="cell" style="--height:{height}">{html}</div>'


def sheet(heading: str, picture: Image.Image, description: str, key: str) -> str:
    """A grid of tiles between a heading and a colour key, which are both HTML."""
    return f'<h2>{heading}</h2><div class="sheet">{image(picture, description)}</div><p class="key">{key}</p>'


def weights(name: str, model: Model) -> str:
    first, shape = model.network.layers[0].weights, model.transform.shape
    picture, limit = pictures.tiles(first, shape)
    shown = pictures.tile_count(len(first), shape)
    neuron = "hidden neuron" if model.recipe.hidden else "output"
    which = f"each {neuron}" if shown == len(first) else f"the first {shown} {neuron}s"
    key = colour_key(limit, "weight" if len(shape) > 1 else "a bar for each input: weight", colour=len(shape) == 3)
    return sheet(f"The weights of {which} <small>({escape(name)})</small>", picture, f"The weights of {which}", key)


def verdict(report: GradientReport, caption: str = "", planted: bool = False) -> str:
    mark = text("✓ ", "good") if report.passed else text("✗ ", "bad")
    if report.other_cost:
        mark = ""  # It is neither right nor wrong.
    notes = "".join(f"<p>{text(note, 'quiet whole')}</p>" for note in report.notes)
    return mark + escape(finding(report, planted)) + (caption and " " + text(f"({caption})", "quiet whole")) + notes


def summary(found: Mapping[str, Any]) -> str:
    """What was understood of a data file."""
    classes = [f"{name} ({count:,})" for name, count in found["classes"].items()]
    shape = "×".join(map(str, found["shape"][:-3:-1])) if len(found["shape"]) > 1 else ""
    kind = "rows" if found["kind"] == "table" else found["kind"]
    inputs = "1 input" if found["features"] == 1 else f"{found['features']:,} inputs"
    rows = {
        "File": found["name"],
        "Examples": f"{found['examples']:,} {kind}{shape and ' of ' + shape}, {inputs} each",
        "Labels": ", ".join(classes[:30]) + "…" * (len(classes) > 30)
        or ("a number to predict" if found["target"] else "none"),
        "Split": ", ".join(f"{count:,} {part}" for part, count in (found["split"] or {}).items()),
    }
    entries = [f"<dt>{name}</dt><dd>{escape(value)}</dd>" for name, value in rows.items() if value]
    if found["notes"]:
        entries.append(f"<dt>Notes</dt><dd>{'<br>'.join(map(escape, found['notes']))}</dd>")
    return f"<dl>{''.join(entries)}</dl>"


def gallery(inputs: Array, captions: Iterable[str], transform: Transform) -> str:
    figures = (
        f"<figure>{image(pictures.example(row, transform), caption)}<figcaption>{escape(caption)}</figcaption></figure>"
        for row, caption in zip(inputs, captions, strict=True)
    )
    return f'<div class="lab-gallery">{"".join(figures)}</div>'
