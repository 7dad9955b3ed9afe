"""What goes into a network, and its answer in words."""

from functools import lru_cache
from html import escape

import numpy as np
from PIL import ImageDraw

from nncore.display import markup, pictures
from nncore.display.arithmetic import number
from nncore.ink.transform import Transform
from nncore.lab.snapshot import UNTRAINED
from nncore.lab.taught import taught_network
from nncore.models.prediction import REFUSAL_THRESHOLD
from nncore.training.states import State
from nncore.ui.components.wording import with_article
from nncore.ui.live import plane
from nncore.ui.live.ink import INVITATION, Ink
from nncore.ui.live.samples import table_row
from nncore.ui.live.scene import Scene

CLOSE_CALL = 0.25  # The best output is within this of the next.
CLEAR = 0.7  # And for a sure answer, at least this far above it.
MOST_TO_TEACH, MOST_LETTERS_TO_TEACH = 12, 30  # With more classes, or longer names, a list replaces the buttons.
MOST_TABLE_INPUTS = 60
THUMBNAIL = 320
FOUND = "#ff8a00"  # The frame around the ink that was found in a photo.


def prompt(scene: Scene) -> str:
    """The heading over the pad."""
    kind = scene.model.transform.kind
    if scene.model.transform.is_plane:
        adding = scene.view.adding is not None and scene.can_add_points
        return f"<h2>{plane.title(scene.model)} <small>(click to {'add a point' if adding else 'ask'})</small></h2>"
    if scene.example and scene.samples:
        part = "training" if scene.example[0] == "train" else "new"
        return f"<h2>Labelled {escape(scene.samples.label(*scene.example))} <small>(a {part} example)</small></h2>"
    if kind == "table":
        words = "You give it numbers"
    elif scene.ink.photo:
        words = "Your photo"
    else:
        words = "You give it a photo" if kind == "photo" else "You draw"
    return f"<h2>{words}</h2>"


def table_inputs(scene: Scene) -> str:
    transform = scene.model.transform
    cells = transform.cells(scene.view.row or table_row(scene.values[0], transform))
    fields = []
    for place, (name, cell) in enumerate(list(cells.items())[:MOST_TABLE_INPUTS]):
        if name in transform.words:
            options = {"": "(not known)"} | {word: word for word in transform.words[name]}
            control = markup.select(options, str(cell or ""), "input", data_field=place)
        else:
            control = f"<input {markup.attributes(value=f'{cell:.12g}', data_action='input', data_field=place)}>"
        fields.append(markup.labelled(name, control))
    if len(cells) > MOST_TABLE_INPUTS:
        fields.append(markup.text(f"…and {len(cells) - MOST_TABLE_INPUTS:,} more", "quiet"))
    return "".join(fields)


def source(scene: Scene) -> str:
    """What lies on the pad, other than the visitor's own ink."""
    ink, transform = scene.ink, scene.model.transform
    if transform.is_plane:
        return plane.plane(scene)
    if transform.kind == "table":
        return markup.row([table_inputs(scene)], "no-pad table-inputs")
    no_pad = "" if transform.reads_ink else "no-pad"
    if scene.example:
        return markup.image(pictures.example(scene.reading.inputs[0], transform), "The example", class_=no_pad)
    if ink.photo:
        return _thumbnail(ink, transform, no_pad)
    if no_pad:
        return '<p class="no-pad">This network reads photos, not the pad.</p>'
    if ink is INVITATION:
        path = "M" + "L".join(f"{x:.0f} {y:.0f}" for x, y in ink.strokes[0].tolist())
        example = f'<svg viewBox="0 0 280 280" aria-hidden="true"><path d="{path}"/></svg>'
        return example + '<p class="below">Now draw your own</p>'
    return "" if ink.strokes else f"<p>Draw {'a digit ' if scene.model.refusal == 'not a digit' else ''}here</p>"


@lru_cache(8)
def _thumbnail(ink: Ink, transform: Transform, no_pad: str) -> str:
    assert ink.photo is not None
    small = ink.photo.copy()
    small.thumbnail((THUMBNAIL, THUMBNAIL))
    if no_pad:
        return markup.image(small, "Your photo", class_=f"photo {no_pad}")
    small, scale = small.convert("RGB"), small.width / ink.photo.width
    for character in ink.characters(transform):
        left, top, right, bottom = (scale * side for side in character.box)
        ImageDraw.Draw(small).rectangle((left - 5, top - 5, right + 5, bottom + 5), outline=FOUND, width=3)
    return markup.image(small, "Your photo, with a frame around each character that was found", class_="photo")


def _is_untrained(scene: Scene) -> bool:
    run = scene.shown.run
    return scene.shown.name == UNTRAINED or bool(run and run.kept_step == 0 and not run.continued)


def _certainty(scene: Scene) -> str:
    """Outputs are not probabilities, and the best means little if the next is as high. So no percentage is given."""
    model, reading = scene.model, scene.reading
    if scene.shown.run and scene.shown.run.state == State.DIVERGED:
        return "Do not trust it: its training blew up."
    if _is_untrained(scene) and scene.pictured is scene.model:
        return "Only a guess: it has learnt nothing yet."
    if reading.confidence is None:
        return "The number that it predicts."
    if reading.crowded:
        return "<b>Not sure.</b> It may be two digits that touch."
    if not reading.recognised:
        return f"<b>{model.refusal.capitalize()}.</b> No output reaches {REFUSAL_THRESHOLD}."
    ranked = np.sort(reading.outputs, axis=1)  # (characters, classes)
    leads = ranked[:, -1] - ranked[:, -2]
    if leads.min() < CLOSE_CALL:
        best, second = np.argsort(-reading.outputs[leads.argmin()], kind="stable")[:2]
        which = "it" if len(leads) == 1 else f"the {model.classes[best]}"
        return escape(f"Unsure: {which} could be {with_article(model.classes[second])}.")
    if scene.ink is INVITATION and not scene.example and model.transform.reads_ink and not scene.update:
        return "That is our example. Try yours."
    return "It is sure." if leads.min() >= CLEAR else "It is fairly sure."


def answer(scene: Scene) -> str:
    reading, title = scene.reading, "It says"
    if reading.label is None:
        label, words = "", "No writing was found in it." if scene.ink.photo else "Nothing to read yet."
    else:
        label, words = reading.label if reading.value is None else number(reading.value, 4), _certainty(scene)
        if not reading.recognised:
            title = "Nearest guess"
    if scene.pictured is not scene.model:
        title = "Now it says"
    if scene.message and not scene.message.problem:
        words = escape(scene.message.words)
    look = markup.attributes(
        class_="prediction" if reading.recognised else "prediction doubt", data_testid="prediction"
    )
    size = f'style="font-size:{min(1, max(1.6 / max(len(label), 1), 0.22)):.2f}em"'
    prediction = f'<div {look} aria-live="polite"><span {size}>{escape(label)}</span></div>'
    return f'<h2>{title}</h2>{prediction}<p class="note">{words}</p>'


def teaching(scene: Scene) -> str:
    model, network = scene.shown.model, taught_network(scene.snapshot, scene.shown)
    html = ""
    if (
        scene.is_own
        and scene.ink.strokes
        and model.transform.reads_ink
        and len(scene.ink.characters(model.transform)) == 1
        and model.classes
    ):
        if (
            len(model.classes) * max(map(len, model.classes)) > MOST_LETTERS_TO_TEACH
            or len(model.classes) > MOST_TO_TEACH
        ):
            options = {"": "Choose…"} | {name: name for name in model.classes}
            controls = [markup.select(options, "", "teach", aria_label="That was")]
        else:
            controls = [
                markup.button(name, "teach", name, aria_label=f"That was {with_article(name)}")
                for name in model.classes
            ]
        html = "<p>Wrong? Teach it the right one:</p>" + markup.row(controls, "classes")
    if network and network.teaching:
        html += markup.button(f"Forget last ({len(network.teaching.drawings)} taught)", "forget", class_="small")
    return html
