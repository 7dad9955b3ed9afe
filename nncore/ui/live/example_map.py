"""The map: examples that the network never trains on, placed by what it makes of them."""

from html import escape

import numpy as np

from nncore.data.targets import best_class
from nncore.engine.arrays import Array
from nncore.models.explanation import class_places, map_places
from nncore.models.prediction import class_outputs
from nncore.ui.components import markup, pictures
from nncore.ui.live.samples import ON_THE_MAP
from nncore.ui.live.scene import Scene

RADIUS = 38  # Percent of the map.
COLOURS = 10
# Each example has a small offset of its own, or those that the network is sure of would hide each other.
_SPREAD = np.random.default_rng(0).normal(0, (2.6, 3.2), (ON_THE_MAP, 2)).clip(-7, 7)


def _places(scene: Scene, inputs: Array, targets: Array | None = None) -> Array:
    """In percent, y down. For a number to predict: the true one across, and the answer up."""
    if scene.model.classes:
        return 50 + RADIUS * map_places(scene.pictured, inputs)
    said = class_outputs(scene.pictured, inputs)[:, 0]
    truth = said if targets is None else targets[:, 0]
    return np.column_stack([10 + 80 * truth, 90 - 80 * said]).clip(2, 98)


def heading(scene: Scene) -> str:
    if not scene.model.classes:
        return "<h2>Its answers against the truth</h2>"
    what = "digits" if scene.model.refusal == "not a digit" else "examples"
    return f"<h2>How it sorts new {what} <small>(point at one)</small></h2>"


def examples(scene: Scene) -> str:
    if scene.samples is None:
        return heading(scene) + '<div class="empty">The data that this network learnt from is not here.</div>'
    classes, (indices, inputs, targets) = scene.model.classes, scene.samples.mapped
    places, marks = _places(scene, inputs, targets), []
    if classes:
        places, labels = places + _SPREAD[: len(places)], best_class(targets).tolist()
        glyphs = [escape(name) if len(name) <= 2 else "●▲■◆✚"[index % 5] for index, name in enumerate(classes)]
        names = [
            f'<text class="rim c{index % COLOURS}" x="{50 + 0.8 * RADIUS * x:.0f}%" y="{50 + RADIUS * y - 14 if y > -0.5 else 26:.0f}%">{glyphs[index]} {escape(classes[index][:14])}</text>'
            for index, (x, y) in enumerate(class_places(len(classes)).tolist())
            if len(classes[index]) > 2 and len(classes) <= COLOURS
        ]
    else:
        labels, glyphs = [0] * len(places), ["●"]
        names = [
            '<line x1="10%" y1="90%" x2="90%" y2="10%"/><text class="rim" x="75%" y="96%">truth →</text><text class="rim" x="14%" y="8%">↑ answer</text>'
        ]
    for index, (x, y), label in zip(indices.tolist(), places.tolist(), labels, strict=True):
        marks.append(
            f'<text x="{x:.1f}%" y="{y:.1f}%" class="c{label % COLOURS}" data-hover="peek" data-action="example" '
            f'data-value="validation,{index}">{glyphs[label]}</text>'
        )
    description = f"A map of {len(marks)} validation examples"
    return f'{heading(scene)}<svg class="places" role="img" aria-label="{description}">{"".join(marks)}{"".join(names)}</svg>'


def yours(scene: Scene) -> str:
    """The drawing's place on the map, and the example that is pointed at."""
    samples, html = scene.samples, ""
    if samples is None:
        return ""
    if scene.reading.label is not None and scene.model.classes:
        [(x, y)] = _places(scene, scene.reading.inputs[-1:]).tolist()
        html = f'<span class="you" style="left:{x:.1f}%;top:{y:.1f}%"><b>{"yours" if scene.is_own else "this one"}</b></span>'
    index = scene.view.peek
    if index is not None and index < len(samples.validation):
        inputs = samples.validation[index : index + 1].arrays()[0]
        outputs = class_outputs(scene.pictured, inputs)[0]
        low, high = samples.transform.target
        said = samples.classes[int(outputs.argmax())] if samples.classes else f"{low + outputs[0] * (high - low):.4g}"
        picture = (
            ""
            if samples.transform.kind == "table"
            else markup.image(pictures.example(inputs[0], samples.transform), "The example pointed at")
        )
        html += markup.figure(picture, f"{samples.label('validation', index)}, read as {said}")
    return html
