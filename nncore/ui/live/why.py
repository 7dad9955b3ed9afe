"""Why not an 8? The least change that would make an output win, and the training examples that look most alike."""

from html import escape

import numpy as np

from nncore.display import markup, pictures
from nncore.display.arithmetic import told_apart, two_places
from nncore.engine.arrays import Array
from nncore.models.explanation import least_change, most_similar
from nncore.models.prediction import class_outputs
from nncore.ui.components.wording import with_article
from nncore.ui.live import gallery
from nncore.ui.live.samples import table_row
from nncore.ui.live.scene import Scene

SIMILAR, SIMILAR_ROWS = 6, 2
TABLE_CHANGES = 4


def why(scene: Scene) -> str:
    model, wanted = scene.model, scene.view.why
    if scene.reading.label is None or not model.classes:
        return "<h2>Why not?</h2><p>Draw something first.</p>"
    if wanted is None:
        wanted = int(np.argsort(scene.reading.outputs[-1])[-2])
    inputs, name = scene.reading.inputs[-1], escape(with_article(model.classes[wanted]))
    is_answer = int(scene.reading.outputs[-1].argmax()) == wanted
    chips = markup.row([gallery.class_chips(scene, "why", wanted, "Ask about {}")], "chips")
    heading = markup.row([f"<h2>{f'Why {name}?' if is_answer else f'Why not {name}?'}</h2>", chips])
    change = (
        "<p>That output is the highest already. Choose another, to see what would make it win.</p>"
        if is_answer
        else _change(scene, inputs, wanted)
    )
    return heading + markup.row([f"<div>{change}</div>", _similar(scene, inputs, wanted)], "halves")


def _change(scene: Scene, inputs: Array, wanted: int) -> str:
    model, transform = scene.model, scene.model.transform
    changed, name = least_change(model, inputs, wanted), escape(model.classes[wanted])
    if changed is None:
        return f"<p>The search found no change that makes {name} win.</p>"
    before, after = scene.reading.outputs[-1].tolist(), class_outputs(model, changed[None])[0].tolist()
    answer = int(np.argmax(before))
    winner, loser = told_apart(after[wanted], after[answer])
    result = (
        f"Output {name} goes from {two_places(before[wanted])} to <b>{winner}</b> and wins. "
        f"Output {escape(model.classes[answer])} goes from {two_places(before[answer])} to {loser}."
    )
    difference = changed - inputs
    if transform.kind == "table":
        old, new = table_row(inputs, transform), table_row(changed, transform)
        moved = [at for at in np.argsort(-np.abs(difference)).tolist() if difference[at]]
        lines = [
            f"{escape(transform.names[at])} from {' to '.join(told_apart(old[at], new[at]))}"
            for at in moved[:TABLE_CHANGES]
        ]
        rest = f", and {len(moved) - TABLE_CHANGES} more" if moved[TABLE_CHANGES:] else ""
        return f"<p>The smallest change that was found: {'; '.join(lines)}{rest}.</p><p>{result}</p>"
    figures = [
        markup.figure(markup.image(pictures.example(inputs, transform), f"The {scene.noun}"), scene.noun),
        "<b>+</b>",
        markup.figure(
            markup.image(
                pictures.tiles(difference[None], transform.shape, float(np.abs(difference).max()), gap=0)[0],
                "The change",
            ),
            "change",
        ),
        "<b>=</b>",
        markup.figure(
            markup.image(pictures.example(changed, transform), f"The changed {scene.noun}"),
            f"{model.classes[wanted]} wins",
        ),
    ]
    key = (
        '<i class="swatch plus"></i>Add this ink, <i class="swatch minus"></i>wipe this. '
        if transform.reads_ink
        else ""
    )
    words = f'<p>{key}</p><p>{result}</p><p class="quiet">That is the least change that a quick search found.</p>'
    return markup.row([markup.row(figures, "product"), markup.row([words], "stack")], "change")


def _similar(scene: Scene, inputs: Array, wanted: int) -> str:
    samples = scene.samples
    if samples is None:
        return ""
    among, count = samples.searched, SIMILAR_ROWS if samples.transform.kind == "table" else SIMILAR
    order = most_similar(inputs, among, len(among))
    of_that_class = order[samples.train_labels[order] == wanted]
    searched = f"of {len(among):,} training examples" if len(among) < len(samples.train) else "training examples"
    groups = {
        f"The most similar {searched}": order,
        f"The most similar labelled {scene.model.classes[wanted]}": of_that_class,
    }
    return markup.row(
        (
            f'<div><p class="quiet">{escape(title)}</p>{gallery.thumbnails(samples, found[:count].tolist())}</div>'
            for title, found in groups.items()
        ),
        "similar",
    )
