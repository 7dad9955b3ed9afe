"""The map: examples that the network never trains on, placed by what it makes of them."""

from html import escape

import numpy as np

from nncore.data.splitting import TOO_FEW
from nncore.data.targets import best_class
from nncore.display import markup, pictures
from nncore.display.arithmetic import number
from nncore.engine.arrays import Array
from nncore.models.explanation import class_places, map_places
from nncore.models.prediction import class_outputs
from nncore.ui.live.samples import ON_THE_MAP, Samples
from nncore.ui.live.scene import Scene

RADIUS = 38  # Percent of the map.
ARROWS = {"ArrowRight": (1, 0), "ArrowLeft": (-1, 0), "ArrowDown": (0, 1), "ArrowUp": (0, -1)}
SHAPES = "●▲■◆✚"
# Each example has a small offset of its own, or those that the network is sure of would hide each other.
_SPREAD = np.random.default_rng(0).normal(0, (2.6, 3.2), (ON_THE_MAP, 2)).clip(-7, 7)


def _places(scene: Scene, inputs: Array, targets: Array | None = None) -> Array:
    """In percent, y down. For a number to predict: the true one across, and the answer up."""
    if scene.model.classes:
        return 50 + RADIUS * map_places(scene.pictured, inputs)
    said = class_outputs(scene.pictured, inputs)[:, 0]
    truth = said if targets is None else targets[:, 0]
    return np.column_stack([10 + 80 * truth, 90 - 80 * said]).clip(2, 98)


def _mark_places(scene: Scene, inputs: Array, targets: Array) -> Array:
    places = _places(scene, inputs, targets)
    return places + _SPREAD[: len(places)] if scene.model.classes else places


def next_mark(scene: Scene, key: str) -> int | None:
    """The example that an arrow key leads to. Each key goes through them all, in its own direction."""
    if scene.samples is None or not len(scene.samples.validation):
        return None
    indices, inputs, targets = scene.samples.mapped
    order: list[int] = indices[np.argsort(_mark_places(scene, inputs, targets) @ ARROWS[key])].tolist()
    place = order.index(scene.view.peek) + 1 if scene.view.peek in order else 0
    return order[place % len(order)]


def _ring(scene: Scene, samples: Samples) -> str:
    """Around the mark that the keyboard is on."""
    indices, inputs, targets = samples.mapped
    places = _mark_places(scene, inputs, targets)[indices == scene.view.peek].tolist()
    return "".join(f'<span class="you peeked" style="left:{x:.1f}%;top:{y:.1f}%"></span>' for x, y in places)


def heading(scene: Scene) -> str:
    if not scene.model.classes:
        return "<h2>Its answers against the truth</h2>"
    what = "digits" if scene.model.refusal == "not a digit" else "examples"
    meaning = "Each mark shows an example's true label. Its place shows the network's answer: a stray is a mistake."
    return f'<h2 title="{meaning}">How it sorts new {what} <small>(point at one)</small></h2>'


def _caption(x: float, y: float, words: str, hue: str = "gray") -> str:
    return f'<text class="rim" style="--hue:{hue}" x="{x:.0f}%" y="{y:.0f}%">{words}</text>'


def _glyphs(classes: tuple[str, ...]) -> list[str]:
    """A short name is its own mark. Longer ones get shapes, so that colour is never the only clue."""
    return [escape(name) if len(name) <= 2 else SHAPES[index % len(SHAPES)] for index, name in enumerate(classes)]


def _captions(classes: tuple[str, ...]) -> str:
    if not classes:
        return '<line x1="10%" y1="90%" x2="90%" y2="10%"/>' + _caption(75, 96, "truth →") + _caption(14, 8, "↑ answer")
    captions, glyphs = [], _glyphs(classes)
    for index, (x, y) in enumerate(class_places(len(classes)).tolist()):
        if len(classes[index]) > 2 and len(classes) <= len(pictures.HUES):
            height = 50 + RADIUS * y + (14 if y < -0.5 else -14)  # On the inner side of its group.
            words = f"{glyphs[index]} {escape(classes[index][:14])}"
            captions.append(_caption(50 + 0.8 * RADIUS * x, height, words, pictures.hue(index)))
    return "".join(captions)


def examples(scene: Scene) -> str:
    if scene.samples is None:
        return heading(scene) + '<div class="empty">The data that this network learnt from is not here.</div>'
    if not len(scene.samples.validation):
        return f'{heading(scene)}<div class="empty">{TOO_FEW}</div>'
    classes, (indices, inputs, targets) = scene.model.classes, scene.samples.mapped
    places, glyphs = _mark_places(scene, inputs, targets), _glyphs(classes) or [SHAPES[0]]
    labels = best_class(targets).tolist() if classes else [0] * len(indices)
    marks = "".join(
        f'<text x="{x:.1f}%" y="{y:.1f}%" style="--hue:{pictures.hue(label)}" data-hover="peek" '
        f'data-action="example" data-value="validation,{index}">{glyphs[label]}</text>'
        for index, (x, y), label in zip(indices.tolist(), places.tolist(), labels, strict=True)
    )
    words = f"A map of {len(indices)} validation examples. The arrow keys go through them, and Enter reads one."
    frame = f'class="places" role="application" tabindex="0" data-keys="map-key" aria-label="{words}"'
    return f"{heading(scene)}<svg {frame}>{marks}{_captions(classes)}</svg>"


def yours(scene: Scene) -> str:
    """The drawing's place on the map, and the example that is pointed at."""
    samples, html = scene.samples, ""
    if samples is None or not len(samples.validation):
        return ""
    if scene.reading.label is not None and scene.model.classes:
        [(x, y)] = _places(scene, scene.reading.inputs[-1:]).tolist()
        words = "yours" if scene.is_own else "this one"
        html = f'<span class="you{" high" if y < 30 else ""}" style="left:{x:.1f}%;top:{y:.1f}%"><b>{words}</b></span>'
    index = scene.view.peek
    if index is not None and index < len(samples.validation):
        inputs = samples.validation[index : index + 1].arrays()[0]
        outputs = class_outputs(scene.pictured, inputs)[0]
        low, high = samples.transform.target
        said = samples.classes[int(outputs.argmax())] if samples.classes else number(low + outputs[0] * (high - low), 4)
        picture = (
            ""
            if samples.transform.kind == "table"
            else markup.image(pictures.example(inputs[0], samples.transform), "The example pointed at")
        )
        html += markup.figure(picture, f"Labelled {samples.label('validation', index)}, read as {said}")
        html += _ring(scene, samples)
    return html
