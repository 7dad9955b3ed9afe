"""The panel beside the network: one neuron opened up or, until one is chosen, the ways in."""

import math
from html import escape

import numpy as np

from nncore.data.targets import sums_per_class
from nncore.display import markup, pictures, plots
from nncore.display.arithmetic import added, bracketed, number, two_places
from nncore.engine.arrays import Array
from nncore.models.explanation import evidence
from nncore.ui.components.wording import with_article
from nncore.ui.live import answer, gallery
from nncore.ui.live.controls import panel_button
from nncore.ui.live.picture import neuron_name, output_name
from nncore.ui.live.scene import Scene

FAVOURITES = 6
TABLE_TERMS = 3
SHORT_NAME = 7  # Letters that fit on a button beside the others.


def inspector(scene: Scene) -> str:
    """During the walk, the hidden neuron that it follows is open."""
    neuron = scene.view.neuron or (scene.neuron if scene.model.recipe.hidden else None)
    return _opened(scene, *neuron) if neuron else _ways_in(scene)


def _ways_in(scene: Scene) -> str:
    model, reading = scene.model, scene.reading
    tile = "a neuron" if model.recipe.hidden else "an output"
    drawn = "a bar for each input" if model.transform.kind == "table" else "one for each pixel"
    words = f"Each tile shows {tile}'s weights, {drawn}. Click {tile} to see how it gets its value."
    if model.transform.is_plane:
        words = f"Each tile shows where {tile} fires. Click one to see how it gets its value at the ring."
    pieces = [f"<div><h2>Look inside</h2><p>{words}</p></div>"]
    if reading.label is not None and model.transform.reads_ink:
        why = evidence(model, reading.inputs[-1]).reshape(model.transform.shape)
        strong = 2 * np.abs(why).sum() / max(np.count_nonzero(why), 1)  # Scaled to the strongest, most would be blank.
        picture = markup.image(pictures.signed(why, strong), "Ink for and against the answer")
        said = escape(model.classes[int(reading.outputs[-1].argmax())]) if model.classes else "a higher number"
        words = f'<p><i class="swatch plus"></i>Ink for {said}<br><i class="swatch minus"></i>Ink against it</p>'
        pieces.append(markup.row([picture, words], "evidence"))
    buttons = []
    if reading.label is not None and model.classes:
        runner_up = int(np.argsort(reading.outputs[-1])[-2])
        buttons += [
            why_not_button(scene, runner_up),
            panel_button(scene, "There and back", "walk", title=f"Follow one update on this {scene.noun}."),
        ]
    if scene.samples:
        buttons.append(panel_button(scene, "Examples", "examples", title="Browse what it learns from."))
    return "".join([*pieces, markup.row([answer.teaching(scene)], "teach"), markup.row(buttons, "row actions")])


def why_not_button(scene: Scene, index: int) -> str:
    name = with_article(scene.model.classes[index])
    is_answer = int(scene.reading.outputs[-1].argmax()) == index
    question = "Why" if is_answer else "Why not"
    words = f"{question} {name}?"
    return markup.button(words if len(name) <= SHORT_NAME else f"{question}…?", "why", index, aria_label=words)


def _opened(scene: Scene, layer: int, index: int) -> str:
    model, quiet = scene.model, (layer, index) in scene.view.silenced
    network, is_output = model.network, layer == len(model.recipe.hidden)
    shared = is_output and len(model.classes) > network.architecture.sizes[-1]
    unit = 0 if shared else index
    title = output_name(scene, index) if is_output else neuron_name(layer, unit)
    close = markup.button(
        "×", "neuron", f"{layer},{index}", aria_label="Close the neuron", class_="close", data_escape=True
    )
    heading = f"<h2>{escape(title)}{' <small>(silenced)</small>' if quiet else ''}</h2>"
    pieces = [markup.row([heading, close if scene.view.neuron else ""], "title")]
    if shared:
        first, second = map(escape, model.classes)
        pieces.append(f'<p class="quiet">One neuron gives “{second}”; “{first}” is 1 minus that.</p>')
    if scene.activities is None:
        pieces.append("<p>Draw something to see it work.</p>")
    else:
        pieces += [_product(scene, layer, unit), _sum_and_curve(scene, layer, unit)]
    if not is_output:
        pieces.append(_votes(scene, layer, unit))
    pieces.append(_favourites(scene, layer, unit))
    if is_output:
        buttons = [why_not_button(scene, index)] if model.classes and scene.activities else []
    else:
        buttons = [markup.button("Let it speak" if quiet else "Silence it", "silence", f"{layer},{unit}")]
    if model.classes and scene.activities:
        buttons.append(panel_button(scene, "There and back", "walk"))
    return "".join([*pieces, markup.row(buttons, "row actions")])


def _square(values: Array) -> Array:
    """A layer's values in rows, as its neurons are drawn."""
    side = math.ceil(math.sqrt(len(values)))
    return np.pad(values.astype(float), (0, -len(values) % side), constant_values=np.nan).reshape(-1, side)


def _product(scene: Scene, layer: int, unit: int) -> str:
    assert scene.activities is not None
    transform, inputs = scene.model.transform, scene.activities[layer].inputs[0]
    weights = scene.pictured.network.layers[layer].weights[unit]
    terms = inputs * weights
    if layer == 0 and transform.kind == "table":
        largest = np.argsort(-np.abs(terms))[:TABLE_TERMS].tolist()
        lines = (
            f"<p>{escape(transform.names[at])}: {number(inputs[at])} × weight {bracketed(number(weights[at]))}</p>"
            for at in largest
        )
        what = "Its inputs" if len(terms) <= TABLE_TERMS else f"The strongest of its {len(terms):,} inputs"
        return markup.row([f'<p class="quiet">{what}, scaled:</p>', *lines], "terms")
    if layer == 0:
        given = pictures.example(inputs, transform)
        weighed, product = (pictures.tiles(values[None], transform.shape, gap=0)[0] for values in (weights, terms))
    else:
        given = pictures.signed(_square(inputs), max(float(np.abs(inputs).max()), 1))
        weighed, product = (
            pictures.signed(_square(values), float(np.abs(values).max())) for values in (weights, terms)
        )
    figures = [
        markup.figure(markup.image(given, "What it is given"), "layer before" if layer else scene.noun),
        markup.figure(markup.image(weighed, "Its weights"), "weights"),
        markup.figure(markup.image(product, "Each input times its weight"), "products"),
    ]
    return markup.row([figures[0], "<b>×</b>", figures[1], "<b>=</b>", figures[2]], "product")


def sum_in_words(inputs: Array, weights: Array, bias: float | None) -> str:
    total = float(inputs.astype(float) @ weights.astype(float))
    if bias is None:
        return f"Sum {number(total)}"
    printed = added([total, bias])
    return f"Sum {printed[0]} + bias {bracketed(printed[1])} = {printed[2]}"


def _sum_and_curve(scene: Scene, layer: int, unit: int) -> str:
    assert scene.activities is not None
    network, activity = scene.pictured.network, scene.activities[layer]
    weights, biases = network.layers[layer]
    z, a = float(activity.z[0, unit]), float(activity.a[0, unit])
    if not math.isfinite(z + a):
        return "<p>Its sum has overflowed.</p>"
    reach = max(6.0, 1.2 * abs(z))
    sums = np.linspace(-reach, reach, 61)
    if layer < len(network.layers) - 1:
        curve = network.architecture.activation.function(sums)
    else:  # Under softmax an output depends on the others too, so they are held as they are.
        varied = np.tile(activity.z[0].astype(float), (len(sums), 1))
        varied[:, unit] = sums
        curve = network.architecture.head.output(varied)[:, unit]
    x = plots.Axis(-reach, reach, {})
    y = plots.Axis(min(float(curve.min()), 0), max(float(curve.max()), 1), {})
    dot = f"M{x.place(z):.1f} {100 - y.place(a):.1f}h0"
    axes = f'<path class="grid" d="M0 {100 - y.place(0):.1f}h100M50 0v100"/>'
    drawing = f'{axes}{plots.line(x.place(sums), y.place(curve), "")}<path class="point" d="{dot}"/>'
    frame = 'viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Its activation curve"'
    picture = f"<svg {frame}>{drawing}</svg>"
    words = sum_in_words(activity.inputs[0], weights[unit], float(biases[unit]) if len(biases) else None)
    result = f"so it fires at <b>{two_places(a)}</b>"
    if layer == len(network.layers) - 1 and scene.reading.value is not None:
        result += f", meaning {number(scene.reading.value, 4)}"
    return markup.row([f'<p class="sum">{words},<br>{result}</p>', picture], "firing-curve")


def _votes(scene: Scene, layer: int, unit: int) -> str:
    """What it says to the layer above, by its weights."""
    model = scene.shown.model
    outgoing = model.network.layers[layer + 1].weights[:, unit]
    if scene.activities and scene.activities[layer].a[0, unit] < 0:  # As under tanh: every vote turns round.
        outgoing = -outgoing
    if layer + 1 < len(model.recipe.hidden):
        most, least = int(outgoing.argmax()) + 1, int(outgoing.argmin()) + 1
        return f"<p>In the next layer it pushes neuron {most} up most, and neuron {least} down most.</p>"
    if not model.classes:
        return f"<p>It {'raises' if outgoing[0] > 0 else 'lowers'} the answer.</p>"
    outgoing = sums_per_class(outgoing[None])[0]
    strong = np.abs(outgoing) >= 0.5 * np.abs(outgoing).max()
    sides = []
    for side, sign in (("for", 1), ("against", -1)):
        order = [index for index in np.argsort(-sign * outgoing).tolist() if sign * outgoing[index] > 0]
        named = [index for index in order if strong[index]][:3] or order[:1]
        if named:
            sides.append(f"{side} <b>{escape(', '.join(model.classes[index] for index in named))}</b>")
    return f'<p class="votes">It votes {" and ".join(sides)}.</p>' if sides else "<p>It has no votes yet.</p>"


def _favourites(scene: Scene, layer: int, unit: int) -> str:
    samples = scene.samples
    if samples is None or scene.model.transform.kind == "table":
        return ""
    found = gallery.favourites(scene.model, samples, layer, unit, FAVOURITES)
    return f'<div class="favourites"><p class="quiet">The training examples that excite it most:</p>{found}</div>'
