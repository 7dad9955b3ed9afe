"""One neuron with two inputs, whose two weights and bias the visitor drags."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from nncore.display import markup
from nncore.display.arithmetic import bracketed, two_places
from nncore.display.pictures import NEGATIVE, POSITIVE
from nncore.engine.network import Network
from nncore.models.model import Model
from nncore.models.scoring import score
from nncore.ui.live.messages import LARGEST_DIAL
from nncore.ui.live.scene import Scene

DIALS = ("Weight w₁", "Weight w₂", "Bias b")
_SOURCES_AT = (22, 70, 118)  # Heights in the drawing.


@lru_cache(64)
def with_dials(model: Model, dials: tuple[float, ...]) -> Model:
    parameters = np.array(dials, model.network.parameters.dtype)
    return replace(model, network=Network(model.network.architecture, parameters))


def _drawing(dials: tuple[float, ...], given: list[str], output: float) -> str:
    parts = []
    for height, weight, words in zip(_SOURCES_AT, dials, given, strict=True):
        look = f'stroke="{POSITIVE if weight > 0 else NEGATIVE}" stroke-width="{0.5 + 1.3 * abs(weight):.1f}"'
        parts.append(f'<path d="M92 {height}L200 70" {look} stroke-linecap="round"/>')
        parts.append(f'<text x="84" y="{height + 5}" class="given">{words}</text>')
        parts.append(f'<text x="124" y="{0.72 * height + 11:.0f}" class="weight">× {bracketed(_tenths(weight))}</text>')
    parts.append('<path d="M230 70h62m-9 -6l9 6l-9 6" stroke="currentColor" fill="none" stroke-width="2"/>')
    parts.append('<circle cx="220" cy="70" r="36" class="body"/>')
    parts.append('<text x="220" y="66">add up,</text><text x="220" y="83">squash</text>')
    parts.append(f'<text x="322" y="76" class="result">{two_places(output)}</text>')
    return f'<svg class="lab-diagram" viewBox="0 0 350 136" role="img" aria-label="The neuron">{"".join(parts)}</svg>'


def _tenths(value: float) -> str:
    return f"{value:z.1f}".replace("-", "−")


def neuron(scene: Scene) -> str:
    assert scene.activities is not None and scene.samples is not None
    dials, [activity] = scene.view.dials, scene.activities
    first, second = (two_places(value) for value in activity.inputs[0].tolist())
    html = "<h2>The neuron <small>(asked about the ring; click to move it)</small></h2>"
    html += _drawing(dials, [f"x₁ = {first}", f"x₂ = {second}", "always 1"], float(activity.a[0, 0]))
    for place, (label, value) in enumerate(zip(DIALS, dials, strict=True)):
        slider = markup.attributes(
            type="range",
            min=-LARGEST_DIAL,
            max=LARGEST_DIAL,
            step=0.1,
            value=value,
            data_action="dial",
            data_field=place,
        )
        html += f'<label class="dial"><span>{label}</span><input {slider}><output>{_tenths(value)}</output></label>'
    train = scene.samples.train
    _, accuracy = score(scene.model.network, train.chunks(), True)
    right = round((accuracy or 0) * len(train))
    praise = markup.text(" ✓ All of them!", "good") if right == len(train) else " Can you get them all?"
    return f'{html}<p class="tally">It sorts <b>{right} of the {len(train)}</b> filled points rightly.{praise}</p>'
