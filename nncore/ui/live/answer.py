"""What goes into a network, and its answer in words."""

from html import escape

import numpy as np

from nncore.lab.taught import taught_network
from nncore.models.prediction import REFUSAL_THRESHOLD
from nncore.ui.components import markup
from nncore.ui.live.ink import INVITATION
from nncore.ui.live.scene import Scene

CLOSE_CALL = 0.25  # The best output is within this of the next.
CLEAR = 0.8
MOST_TO_TEACH = 12
THUMBNAIL = 320


def source(scene: Scene) -> str:
    """What lies on the pad, other than the visitor's own ink."""
    ink, transform = scene.ink, scene.model.transform
    if ink.photo:
        small = ink.photo.copy()
        small.thumbnail((THUMBNAIL, THUMBNAIL))
        return markup.image(small, "Your photo", class_="photo")
    if not transform.reads_ink:
        return '<p class="no-pad">This network reads photos, not the pad.</p>'
    if ink is INVITATION:
        path = "M" + "L".join(f"{x:.0f} {y:.0f}" for x, y in ink.strokes[0].tolist())
        example = f'<svg viewBox="0 0 280 280" aria-hidden="true"><path d="{path}"/></svg>'
        return example + '<p class="below">Now draw your own digit here</p>'
    return "" if ink.strokes else "<p>Draw a digit here</p>"


def _certainty(scene: Scene) -> str:
    """Outputs are not probabilities, and the best means little if the next is as high. So no percentage is given."""
    model, reading = scene.model, scene.reading
    if reading.confidence is None:
        return "The number that it predicts."
    run, outputs = scene.shown.run, reading.outputs[reading.outputs.max(axis=1).argmin()]
    if scene.shown.name == "Untrained" or (run and run.kept_step == 0 and not run.continued):
        return "Only a guess: it has learnt nothing yet."
    if not reading.recognised:
        return f"<b>{model.refusal.capitalize()}.</b> No output reaches {REFUSAL_THRESHOLD}."
    second, best = np.argsort(outputs)[-2:]
    if outputs[best] - outputs[second] < CLOSE_CALL:
        return f"Unsure: it could be {escape(model.classes[second])}."
    return "It is sure." if outputs[best] >= CLEAR else "It is fairly sure."


def answer(scene: Scene) -> str:
    reading = scene.reading
    if reading.label is None:
        invitation = "This picture is blank." if scene.ink.photo else "Nothing to read yet."
        title, label, words = "It says", "", invitation
    else:
        title = "It says" if reading.recognised else "Nearest guess"
        title, label, words = (
            "The example is" if scene.ink is INVITATION and reading.recognised else title,
            reading.label,
            _certainty(scene),
        )
    if scene.message and not scene.message.problem:
        words = escape(scene.message.words)
    look = markup.attributes(
        class_="prediction" if reading.recognised else "prediction doubt", data_testid="prediction"
    )
    size = f'style="font-size:{min(1, 1.7 / max(len(label), 1)) ** 0.8:.2f}em"'
    prediction = f'<div {look} aria-live="polite"><span {size}>{escape(label)}</span></div>'
    return f'<h2>{title}</h2>{prediction}<p class="note">{words}</p>'


def teaching(scene: Scene) -> str:
    model, network = scene.shown.model, taught_network(scene.snapshot, scene.shown)
    html = ""
    if scene.ink.strokes and scene.ink is not INVITATION and model.transform.reads_ink and len(scene.ink.glyphs) == 1:
        buttons = (
            markup.button(name, "teach", name, aria_label=f"That was a {name}")
            for name in model.classes[:MOST_TO_TEACH]
        )
        html = "<p>Wrong? Teach it the right one:</p>" + markup.row(buttons, "classes")
    if network and network.teaching:
        html += markup.button(f"Forget last ({len(network.teaching.drawings)} taught)", "forget", class_="small")
    return html
