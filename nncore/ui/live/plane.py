"""For data with one or two inputs, all that a network says fits in one picture: its boundary, or its curve.

Places in the picture run from 0 to 100, across and up. Inputs are in the network's own, scaled units.
"""

import math
from collections.abc import Sequence
from html import escape

import numpy as np
from PIL import Image

from nncore.data.targets import best_class
from nncore.display import markup, pictures, plots
from nncore.display.arithmetic import number
from nncore.engine.arrays import Array
from nncore.models.model import Model
from nncore.models.prediction import class_outputs
from nncore.recipes.recipe import AddedPoint
from nncore.ui.live.samples import Samples
from nncore.ui.live.scene import Scene

MOST_DOTS = 500  # Of each part of the data.
FINEST_GRID, COARSEST_GRID, GRID_WORK = 96, 16, 2e8  # Points along a side, and weights × points.
SHARP = 320  # Pixels along a side of the boundary's picture.
MAP_SIDE = 32  # And of one neuron's map.
NUMBER_COLOURS = 9  # Dots that stand for a number get one of so many.
PALE = 1.7  # Colours end at this multiple of the largest value, so that dots and wires show on them.
MARGIN = 0.15  # Above and below the targets, which run from 0 to 1.


def window(model: Model, samples: Samples | None) -> Array:
    """The lowest and the highest of each input that are in view, (2, inputs)."""
    if samples:
        return samples.window
    return np.outer([-2.5, 2.5], np.ones(model.transform.features))


def _grid(bounds: Array, side: int) -> Array:
    """Inputs at the middles of side × side cells, row by row from the top; for one input, a single row."""
    shares = (np.arange(side) + 0.5) / side
    if bounds.shape[1] == 2:
        shares = np.stack(np.meshgrid(shares, shares[::-1]), axis=-1)
    return (bounds[0] + shares.reshape(-1, bounds.shape[1]) * (bounds[1] - bounds[0])).astype(np.float32)


def _places(inputs: Array, bounds: Array) -> Array:
    return 100 * (inputs - bounds[0]) / (bounds[1] - bounds[0])


def row_at(scene: Scene, across: float, up: float) -> tuple[float, ...]:
    """The inputs at a place in the picture, in the table's own units and no finer than a pixel can say."""
    transform, (low, high) = scene.model.transform, window(scene.model, scene.samples)
    shares = np.array([across, up][: transform.features]).clip(0, 100) / 100
    row = (low + shares * (high - low)) * transform.scale + transform.mean
    pixels = (high - low) * np.abs(transform.scale) / SHARP
    return tuple(
        round(float(value), -math.floor(math.log10(pixel))) + 0.0 for value, pixel in zip(row, pixels, strict=True)
    )


@np.errstate(all="ignore")
def neuron_maps(scene: Scene, layer: int, units: range, columns: int | None = None) -> Image.Image:
    """A tile for each of those neurons: how strongly it fires at every place."""
    bounds = window(scene.model, scene.samples)
    firing = np.nan_to_num(scene.pictured.network.forward(_grid(bounds, MAP_SIDE))[layer].a[:, units].T)
    firing = firing / max(np.abs(firing).max(), 1)
    if bounds.shape[1] == 1:  # A curve, filled from zero.
        heights, firing = np.linspace(1, -1, MAP_SIDE)[:, None], firing[:, None]
        firing = np.sign(firing) * ((heights * firing > 0) & (np.abs(heights) <= np.abs(firing)))
    return pictures.tiles(firing.reshape(len(units), -1), (MAP_SIDE, MAP_SIDE), PALE, columns)[0]


def _background(model: Model, bounds: Array) -> Image.Image:
    side = int(np.clip(math.sqrt(GRID_WORK / len(model.network.parameters)), COARSEST_GRID, FINEST_GRID))
    outputs = class_outputs(model, _grid(bounds, side)).clip(-1, 2).astype(np.float32).T.reshape(-1, side, side)
    if not model.classes:
        return pictures.signed(2 * outputs[0] - 1, 1)
    winners = np.unique(outputs.argmax(axis=0))
    ranked = np.sort(outputs, axis=0)
    enlarged = [_enlarged(plane) for plane in (*outputs[winners], ranked[-1] - ranked[-2])]
    return pictures.regions(winners[np.argmax(enlarged[:-1], axis=0)], enlarged[-1])


def _enlarged(values: Array) -> Array:
    return np.asarray(Image.fromarray(values).resize((SHARP, SHARP), Image.Resampling.BILINEAR))


def _up(targets: Array) -> Array:
    """The place of an output or a target, where there is only one input."""
    return 100 * (targets + MARGIN) / (1 + 2 * MARGIN)


def _curves(model: Model, bounds: Array) -> str:
    inputs = _grid(bounds, FINEST_GRID)
    across, outputs = _places(inputs, bounds)[:, 0], class_outputs(model, inputs).clip(-1, 2)
    drawn = [1] if len(model.classes) == 2 else range(outputs.shape[1])
    return "".join(
        f'<g style="color:{pictures.hue(index) if model.classes else pictures.POSITIVE}">'
        f"{plots.line(across, _up(outputs[:, index]), 'fit')}</g>"
        for index in drawn
    )


def _dots(model: Model, inputs: Array, targets: Array, bounds: Array, kind: str) -> str:
    """A path for each colour. Neighbouring classes differ in shape too, so that colour is never the only clue."""
    places = _places(inputs, bounds).clip(0, 100)
    if model.classes:
        groups = best_class(targets)
        heights = groups if len(model.classes) == 2 else np.ones(len(groups))
    else:
        groups, heights = (targets[:, 0].clip(0, 1) * (NUMBER_COLOURS - 1)).round().astype(int), targets[:, 0]
    if places.shape[1] == 1:
        places = np.column_stack([places, _up(heights)])
    html = ""
    for group in np.unique(groups).tolist():
        if model.classes:
            colour, shape = pictures.hue(group), "square" if group % 2 else "round"
        else:
            colour = pictures.signed_colour(2 * group / (NUMBER_COLOURS - 1) - 1 if inputs.shape[1] == 2 else -1)
            shape = "outlined"
        # A PDF leaves out a square dot of no length at all.
        path = "".join(f"M{across:.1f} {100 - up:.1f}h0.01" for across, up in places[groups == group].tolist())
        html += f'<g class="{kind} {shape}" style="color:{colour}"><path class="rim" d="{path}"/><path d="{path}"/></g>'
    return html


def _points(model: Model, samples: Samples | None, added: Sequence[AddedPoint], bounds: Array) -> str:
    if samples is None:
        return ""
    html = _dots(model, *samples.validation[:MOST_DOTS].arrays(), bounds, "new")
    html += _dots(model, *samples.train[:MOST_DOTS].arrays(), bounds, "known")
    if added:
        rows = model.transform.of_table(np.array([(point.first, point.second) for point in added]))
        targets = np.eye(len(model.classes))[[point.label - 1 for point in added]]
        html += _dots(model, rows, targets, bounds, "added")
    return html


def axis_ends(low: float, high: float) -> list[str]:
    """Rounded to a tenth of the axis or finer, so that they differ however far from zero they lie."""
    if low == high:
        return [number(low)] * 2
    decimals = 1 - math.floor(math.log10(abs(high - low)))
    return [f"{round(end, decimals):z.12g}".replace("-", "−") for end in (low, high)]


def _axes(model: Model, bounds: Array) -> str:
    """Each axis has its name between its two ends."""
    transform = model.transform
    ends = (bounds * transform.scale + transform.mean).T.tolist()
    names = list(transform.names)
    if len(names) == 1:
        low, high = transform.target
        ends.append([low - MARGIN * (high - low), high + MARGIN * (high - low)])
        names.append("output" if model.classes else transform.label or "answer")
    html = ""
    for way, name, (low, high) in zip(("across", "up"), names, ends, strict=True):
        first, last = axis_ends(low, high)
        html += markup.row([markup.text(first), markup.text(name, "name"), markup.text(last)], f"axis {way}")
    return html


def _asked(scene: Scene, bounds: Array) -> str:
    """A ring where the network is being asked."""
    places = _places(scene.reading.inputs[-1], bounds).clip(0, 100)
    outputs = scene.reading.outputs[-1]
    height = outputs[-1] if len(outputs) == 2 else outputs.max()  # Two classes share the second one's curve.
    up = places[1] if len(places) == 2 else _up(height).clip(0, 100)
    return f'<i class="asked" style="left:{places[0]:.1f}%;bottom:{up:.1f}%"></i>'


def _picture(model: Model, samples: Samples | None, added: Sequence[AddedPoint], bounds: Array) -> tuple[str, str]:
    """Its HTML, and what it shows in words."""
    if model.transform.features == 1:
        words, background, curves = "The network's curve through the examples", "", _curves(model, bounds)
    else:
        words, curves = "The examples, on the network's answer for every place", ""
        background = markup.image(_background(model, bounds), "")
    points = _points(model, samples, added, bounds)
    drawing = f'<svg viewBox="0 0 100 100" preserveAspectRatio="none">{points}{curves}</svg>'
    return background + drawing, words


def still(model: Model, samples: Samples | None) -> str:
    """For paper, with its key."""
    bounds = window(model, samples)
    picture, words = _picture(model, samples, model.recipe.points, bounds)
    area = f'<div class="area" role="img" aria-label="{words}">{picture}</div>'
    return f'<div class="plane">{area}{_axes(model, bounds)}</div>{key(model, samples)}'


def plane(scene: Scene) -> str:
    """A click on it moves the ring, or adds a point."""
    bounds = window(scene.model, scene.samples)
    picture, words = _picture(scene.pictured, scene.samples, scene.added_points, bounds)
    content = picture + _asked(scene, bounds)
    area = f'<button class="area repeats" data-action="plane" data-place aria-label="{words}">{content}</button>'
    return f'<div class="plane no-pad">{area}{_axes(scene.model, bounds)}</div>'


def key(model: Model, samples: Samples | None) -> str:
    entries = ["● training", "○ new"]
    if model.classes and model.classes != ("blue", "orange"):
        entries += [
            f'<i class="swatch" style="color:{pictures.hue(index)}"></i>{escape(name)}'
            for index, name in enumerate(model.classes[: len(pictures.HUES)])
        ]
        if len(model.classes) > len(pictures.HUES):
            entries.append(f"{len(model.classes) - len(pictures.HUES):,} more reuse these colours")
    elif not model.classes and model.transform.features == 2:
        low, high = model.transform.target
        entries.append(f"{number(low)} {markup.ramp()} {number(high)}")
    if samples and samples.outliers:
        entries.append(f"{samples.outliers:,} far off, at the edge")
    return markup.row((f"<span>{entry}</span>" for entry in entries), "plane-key")


def title(model: Model) -> str:
    if model.transform.features == 1:
        return "Its curve"
    return "Its boundary" if model.classes else "Its answers"


def boundary(scene: Scene) -> str:
    """For a lesson, which has no pad."""
    if not scene.model.transform.is_plane:
        return ""
    heading = f"<h2>{title(scene.model)} <small>({escape(scene.shown.name)})</small></h2>"
    return heading + plane(scene) + key(scene.model, scene.samples)


def tools(scene: Scene) -> str:
    """Under the Draw page's plane: its key, and what a click on it does."""
    if not scene.model.transform.is_plane:
        return ""
    choices = markup.row(_click_choices(scene), "click-choices") if scene.can_add_points else ""
    return key(scene.model, scene.samples) + choices


def _click_choices(scene: Scene) -> list[str]:
    model, adding = scene.model, scene.view.adding
    choices = {None: "Ask"} | {index: f"+ {name}" for index, name in enumerate(model.classes)}
    if len(model.classes) == 2:
        controls = [
            markup.button(words, "adding", "" if index is None else index, aria_pressed=str(index == adding).lower())
            for index, words in choices.items()
        ]
    else:
        options = {"" if index is None else str(index): words for index, words in choices.items()}
        controls = [markup.select(options, "" if adding is None else str(adding), "adding", aria_label="A click will")]
    undo = markup.button(
        "Undo", "remove-point", disabled=not scene.added_points, class_="repeats", aria_label="Remove the last point"
    )
    return [*controls, undo]
