"""Why not an 8? The least change that would make an output win, and the training examples that look most alike."""

from html import escape

import numpy as np

from nncore.engine.arrays import Array
from nncore.models.explanation import least_change, most_similar
from nncore.models.prediction import class_outputs
from nncore.ui.components import markup, pictures
from nncore.ui.components.arithmetic import number
from nncore.ui.components.wording import with_article
from nncore.ui.live import gallery
from nncore.ui.live.scene import Scene

SIMILAR, SIMILAR_ROWS = 6, 2
TABLE_CHANGES = 4


def why(scene: Scene) -> str:
    model, wanted = scene.model, scene.view.why
    if scene.reading.label is None or wanted is None:
        return "<p>Draw something first.</p>"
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
    before, after = scene.reading.outputs[-1][wanted], class_outputs(model, changed[None])[0, wanted]
    result = f"Output {name} goes from {before:.2f} to {after:.2f}, which is then the highest."
    difference = changed - inputs
    if transform.kind == "table":
        old, new = (values * transform.scale + transform.mean for values in (inputs, changed))
        moved = [at for at in np.argsort(-np.abs(difference)).tolist() if difference[at]]
        lines = [
            f"{escape(transform.names[at])} from {number(old[at])} to {number(new[at])}" for at in moved[:TABLE_CHANGES]
        ]
        rest = f", and {len(moved) - TABLE_CHANGES} more" if moved[TABLE_CHANGES:] else ""
        return f"<p>The smallest change that was found: {'; '.join(lines)}{rest}.</p><p>{result}</p>"
    figures = [
        markup.figure(markup.image(pictures.example(inputs, transform), "The drawing"), "this"),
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
            markup.image(pictures.example(changed, transform), "The changed drawing"),
            f"reads as {model.classes[wanted]}",
        ),
    ]
    key = (
        '<i class="swatch plus"></i>Add this ink, <i class="swatch minus"></i>wipe this. '
        if transform.reads_ink
        else ""
    )
    words = f"<p>{key}It is the least that a quick search found.</p><p>{result}</p>"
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
