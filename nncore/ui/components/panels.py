"""Pieces of the page as HTML. Any text that a user may have written is escaped here."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np

from nncore.engine.arrays import Array
from nncore.gradients.report import GradientReport
from nncore.gradients.verdict import verdict as verdict_in_words
from nncore.ink.transform import Transform
from nncore.lab.live import LiveRun
from nncore.models.explanation import evidence
from nncore.models.model import Model
from nncore.models.prediction import Reading
from nncore.training.advice import REMARKS, symptom
from nncore.ui.components import pictures

MOST_BARS = 12


def text(words: str, kind: str = "") -> str:
    return f'<span class="{kind}">{escape(words)}</span>'


def empty_chart(html: str) -> str:
    return f'<div class="empty"><span>{html}</span></div>'


def image(picture: pictures.Image.Image, description: str) -> str:
    return f'<img src="{pictures.address(picture)}" alt="{escape(description)}">'


def answer(model: Model | None, reading: Reading, message: str = "") -> dict[str, str]:
    """With several characters, the pictures and bars are those of the last."""
    slots = dict.fromkeys(("prediction", "seen", "why"), "")
    slots |= {"kind": "Answer", "note": escape(message or "Draw on the pad, in any size.")}
    slots |= {"bars": "", "classes": class_row(model, teachable=False) if model else ""}
    if model is None or reading.label is None:
        return slots
    inputs, outputs = reading.inputs[-1], reading.outputs[-1]
    sure = "" if reading.confidence is None else f"{min(reading.confidence, 0.99):.0%} sure."
    if len(reading.inputs) > 1:
        sure += f" Showing the last of {len(reading.inputs)}."
    note = sure if reading.recognised else f"<b>{model.refusal.capitalize()}.</b> No output is high enough."
    look = f'class="{"" if reading.recognised else "doubt"}" style="font-size:{min(1, 2.2 / len(reading.label)):.2f}em"'
    slots |= {
        "prediction": f"<span {look}>{escape(reading.label)}</span>",
        "kind": "Answer" if reading.recognised else "Nearest guess",
        "note": escape(message) or note,
        "bars": "".join(_bar(value, value == outputs.max()) for value in outputs[: MOST_BARS * bool(model.classes)]),
    }
    if model.transform.kind != "table":
        slots["seen"] = image(pictures.example(inputs, model.transform), "The picture that the network sees")
    if model.transform.reads_ink:
        why = evidence(model, inputs).reshape(model.transform.shape)
        strong = 2 * np.abs(why).sum() / max(np.count_nonzero(why), 1)  # Scaled to the strongest, most would be blank.
        slots["why"] = image(pictures.signed(why, strong), "Ink for and against the answer")
    return slots


def _bar(value: float, best: bool) -> str:
    label = f"{value:.2f}".replace("0.", ".").replace("1.00", "1.0")
    height = np.clip(value, 0, 1) * 44 + 1
    return f'<div class="{"best" if best else ""}">{label}<i style="height:{height:.0f}px"></i></div>'


def class_row(model: Model, teachable: bool) -> str:
    button = '<button data-action="teach" data-label="{0}" aria-label="That was a {0}" title="Teach it">{0}</button>'
    cell = button if teachable else "<span>{0}</span>"
    return "".join(cell.format(escape(name)) for name in model.classes[:MOST_BARS])


def teach_hint(taught: int, teachable: bool) -> str:
    hint = "Wrong? Press the right one to teach it." if teachable else "The network's outputs, from 0 to 1."
    return hint + (f' <button data-action="unteach">Forget last ({taught} taught)</button>' if taught else "")


def weights(name: str, model: Model) -> dict[str, str]:
    first, shape = model.network.layers[0].weights, model.transform.shape
    picture, limit = pictures.tiles(first, shape)
    shown = pictures.Grid.of(len(first), shape).units
    units = f"{'hidden' if model.recipe.hidden else 'output'} unit"
    count = f"each {units}" if shown == len(first) else f"the first {shown} {units}s"
    return {
        "tiles": image(picture, f"The weights of {count}"),
        "title": f"<b>Weights of {count}</b> · {escape(name)}, {model.shape}",
        "key": colour_key(
            limit, "weight" if len(shape) > 1 else "a stripe for each input: weight", colour=len(shape) == 3
        ),
    }


def colour_key(limit: float, what: str, colour: bool = False) -> str:
    """For colour pictures, each weight sets how bright its own colour is."""
    ramp = "#000,#fff" if colour else f"{pictures.NEGATIVE},{pictures.NEUTRAL},{pictures.POSITIVE}"
    return f'{what} −{limit:.2g} <i class="ramp" style="background:linear-gradient(90deg,{ramp})"></i> +{limit:.2g}'


def excited(model: Model, reading: Reading) -> str:
    """Frames around the tiles of the units that the drawing turns more than half on."""
    if reading.label is None or not model.recipe.hidden:
        return ""
    with np.errstate(all="ignore"):
        active = model.network.forward(reading.inputs[-1:])[0].a[0]
    grid = pictures.Grid.of(len(active), model.transform.shape)
    on = np.flatnonzero(active[: grid.units] > 0.5 * max(active.max(), 1))
    width, height = grid.width - pictures.GAP + 1, grid.height - pictures.GAP + 1
    path = "".join(f"M{x - 0.5} {y - 0.5}h{width}v{height}h-{width}z" for x, y in map(grid.corner, on.tolist()))
    frame = f'viewBox="0 0 {grid.size[0]} {grid.size[1]}" role="img" aria-label="{len(on)} units are excited"'
    return f'<svg {frame}><path d="{path}"/></svg>'


def status(run: LiveRun | None) -> str:
    if run is None or not run.history:
        return "Starting…" if run else "<span class=quiet>Train starts over from random weights.</span>"
    point = run.kept
    where = f"epoch {point.epoch:.1f} of {run.recipe.epochs}, step {point.step:,}"
    score = (
        f"cost {point.validation_cost:.4g}"
        if point.validation_accuracy is None
        else f"accuracy {point.validation_accuracy:.1%}"
    )
    line = f"<b>Run {run.number} {run.state}</b> · {where} · validation {score}"
    return f"{line}<br>{text(REMARKS[remark], 'warn')}" if (remark := symptom(run)) else line


def verdict(report: GradientReport, caption: str = "", planted: bool = False) -> str:
    mark = text("✓ ", "good") if report.passed else text("✗ ", "bad")
    return mark + escape(verdict_in_words(report, planted)) + (caption and " " + text(f"({caption})", "quiet whole"))


def summary(found: Mapping[str, Any]) -> str:
    """What was understood of a data file."""
    classes = [f"{name} ({count:,})" for name, count in found["classes"].items()]
    shape = "×".join(map(str, found["shape"][:-3:-1])) if len(found["shape"]) > 1 else ""
    kind = "rows" if found["kind"] == "table" else found["kind"]
    rows = {
        "File": found["name"],
        "Examples": f"{found['examples']:,} {kind}{shape and ' of ' + shape}, {found['features']:,} inputs each",
        "Labels": ", ".join(classes[:30]) + "…" * (len(classes) > 30)
        or ("a number to predict" if found["target"] else "none"),
        "Label column": found["label_column"],
        "Split": ", ".join(f"{count:,} {part}" for part, count in (found["split"] or {}).items()),
        "Notes": " ".join(found["notes"]),
    }
    return (
        "<dl>" + "".join(f"<dt>{name}</dt><dd>{escape(value)}</dd>" for name, value in rows.items() if value) + "</dl>"
    )


def gallery(inputs: Array, captions: Iterable[str], transform: Transform) -> str:
    figures = (
        f"<figure>{image(pictures.example(row, transform), caption)}<figcaption>{escape(caption)}</figcaption></figure>"
        for row, caption in zip(inputs, captions, strict=True)
    )
    return f'<div class="lab-gallery">{"".join(figures)}</div>'
