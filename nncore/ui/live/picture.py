"""The picture of the network: what it sees, each neuron's shape and firing, the outputs, and the strongest votes."""

from html import escape

import numpy as np

from nncore.data.targets import classes_with_outputs, per_class, sums_per_class
from nncore.display import markup, pictures
from nncore.display.arithmetic import two_places
from nncore.engine.arrays import Array
from nncore.models.explanation import shapes as shapes_of
from nncore.ui.live import geometry, plane
from nncore.ui.live.answer import table_inputs
from nncore.ui.live.geometry import Grid
from nncore.ui.live.messages import Stage
from nncore.ui.live.scene import Scene
from nncore.ui.live.wires import wires

MOST_INPUT_BARS = 12
ROOMY_OUTPUTS = 7  # So many long names have room for a line of their own.
LETTERS, LETTERS_IF_CROWDED = 16, 11


def seen(scene: Scene) -> str:
    transform, reading = scene.model.transform, scene.reading
    if transform.is_plane:
        return f"<h2>It sees</h2>{markup.figure(markup.row([table_inputs(scene)], 'plane-inputs'), '')}"
    if transform.kind == "table":
        heading = "It sees"
        values = reading.inputs[-1][:MOST_INPUT_BARS]
        content = markup.row((_signed_bar(value / 3) for value in values.tolist()), "input-bars")
        caption = f"{transform.features:,} scaled {'number' if transform.features == 1 else 'numbers'}"
    else:
        rows, columns = transform.shape[-2:]
        heading, caption = f"It sees {rows}×{columns}", f"{rows * columns:,} pixels"
        content = '<div class="blank"></div>'
        if reading.label is not None:
            content = markup.image(pictures.example(reading.inputs[-1], transform), "The picture that the network sees")
        if len(reading.inputs) > 1:
            caption = "The last one"
    return f"<h2>{heading}</h2>{markup.figure(content, caption)}"


def _signed_bar(share: float) -> str:
    """From the middle: to the right for a share above 0, and to the left for one below."""
    width = 50 * min(abs(share), 1)
    side = "plus" if share >= 0 else "minus"
    return f'<span class="bar signed"><i class="{side}" style="width:{width:.0f}%"></i></span>'


def _grids(scene: Scene) -> list[Grid]:
    """Without hidden layers, the outputs' own weights take their place."""
    sizes = scene.model.network.architecture.sizes
    return geometry.grids(sizes[1:-1] or sizes[-1:], scene.view.sheet)


def _tile_values(scene: Scene, grid: Grid) -> Array:
    update = scene.update
    if update and grid.layer == 0 and scene.stage in (Stage.GRADIENT, Stage.NUDGE):
        return update.before.architecture.split(update.gradient)[0].weights[list(grid.units)]
    return shapes_of(scene.pictured, grid.layer, grid.units)


def _shows_maps(scene: Scene) -> bool:
    return scene.model.transform.is_plane and scene.stage not in (Stage.GRADIENT, Stage.NUDGE)


def shapes(scene: Scene) -> str:
    """The tiles. They change with the network and not with the drawing, so they are a part of their own."""
    html = ""
    for grid in _grids(scene):
        if _shows_maps(scene):
            sheet = plane.neuron_maps(scene, grid.layer, grid.units, grid.columns)
            words = f"Where each neuron of layer {grid.layer + 1} fires"
        else:
            sheet, _ = pictures.tiles(_tile_values(scene, grid), scene.model.transform.shape, columns=grid.columns)
            words = f"The shape that each neuron of layer {grid.layer + 1} looks for"
        rows = -(-len(grid.units) // grid.columns)
        gap = grid.cell * pictures.GAP / ((sheet.width - pictures.GAP) / grid.columns)
        place = geometry.box(
            grid.left - gap / 2, grid.top - gap / 2, grid.columns * grid.cell + gap, rows * grid.cell + gap
        )
        html += markup.image(sheet, words, style=place)
    return html


def headings(scene: Scene) -> str:
    model = scene.model
    hidden, outputs = model.recipe.hidden, len(model.classes) or 1
    neurons = model.network.architecture.sizes[-1]
    what = "shapes" if model.transform.kind != "table" else "patterns"
    if scene.stage in (Stage.GRADIENT, Stage.NUDGE):
        first = "The first layer's gradients" if len(hidden) > 1 else "Each neuron's gradient"
    elif scene.stage == Stage.BACK and hidden:
        first = "Each neuron's blame <span>(delta, δ)</span>"
    elif not hidden:
        whose = "output's" if neurons == 1 else "outputs'"
        first = f"No hidden neurons <span>(the {whose} {'firing' if _shows_maps(scene) else 'weights'})</span>"
    elif len(hidden) == 1:
        noun, verb = ("neuron", "looks") if hidden[0] == 1 else ("neurons", "look")
        detail = "(where each fires)" if _shows_maps(scene) else f"{verb} for {what}"
        first = f"{hidden[0]:,} hidden {noun} <span>{detail}</span>"
    else:
        first = f"{len(hidden)} hidden layers <span>({', '.join(map(str, hidden))} neurons)</span>"
    if scene.stage in Stage.backward():
        second = "Errors (δ)"
    elif outputs > geometry.MOST_OUTPUTS:
        second = f"Top {geometry.MOST_OUTPUTS} of {outputs}"
    elif neurons < outputs:  # One output neuron decides between two classes, and each class has a bar.
        second = f"{outputs} classes"
    else:
        second = f"{outputs} {'output' if outputs == 1 else 'outputs'}"
    return f"<h2>{first}</h2><h2>{second}</h2>"


def key(scene: Scene) -> str:
    colour = len(scene.model.transform.shape) == 3
    ramp = f"{'fires' if _shows_maps(scene) else 'weight'} − {markup.ramp(colour)} +"
    if scene.stage in Stage.backward():
        entries = [ramp.replace("weight", "slope") if scene.stage in (Stage.GRADIENT, Stage.NUDGE) else ramp]
        entries += ['<i class="swatch minus"></i>δ &lt; 0: too low', '<i class="swatch plus"></i>δ &gt; 0: too high']
    elif not scene.model.recipe.hidden:
        entries = [ramp]
    else:
        entries = [ramp, f'<i class="firing"></i>{"at the ring" if _shows_maps(scene) else "how strongly it fires"}']
        up, down = ("votes for", "votes against") if scene.model.classes else ("raises it", "lowers it")
        entries += [f'<i class="wire plus"></i>{up}', f'<i class="wire minus"></i>{down}']
    return "".join(f"<span>{entry}</span>" for entry in entries)


def neuron_name(layer: int, unit: int) -> str:
    return f"Hidden neuron {unit + 1}" + (f" of layer {layer + 1}" if layer else "")


def output_name(scene: Scene, index: int) -> str:
    return f"Output {scene.model.classes[index]}" if scene.model.classes else "Output"


def _levels(scene: Scene, layer: int) -> tuple[Array, Array] | None:
    """Each neuron's value, and that as a share from -1 to 1: its activation or, on the way back, its delta."""
    if scene.update and scene.stage in (Stage.BACK, Stage.GRADIENT, Stage.NUDGE):
        deltas = scene.update.deltas[layer]
        return deltas, deltas / (np.abs(deltas).max() or 1)
    if scene.activities is None:
        return None
    a = np.nan_to_num(scene.activities[layer].a[0])
    return a, a / max(np.abs(a).max(), 1)


def _hidden_buttons(scene: Scene, grid: Grid) -> str:
    levels, html = _levels(scene, grid.layer), []
    blame = scene.stage in (Stage.BACK, Stage.GRADIENT, Stage.NUDGE)
    for unit in grid.units:
        value, share = (float(levels[0][unit]), float(levels[1][unit])) if levels else (0.0, 0.0)
        neuron, classes = (grid.layer, unit), "tile"
        if neuron in scene.view.silenced:
            classes, share = "tile silenced", 0.0
        elif levels:
            classes += " blamed" if blame else " reading mapped" if _shows_maps(scene) else " reading"
            classes += " minus" if share < 0 else ""
        style = f"{geometry.box(*grid.corner(unit), grid.cell, grid.cell)};--level:{abs(share):.2f}"
        pressed = str(neuron == scene.neuron).lower()
        html.append(
            f'<button class="{classes}" style="{style}" data-action="neuron" data-value="{grid.layer},{unit}" '
            f'data-level="{value:.4g}" aria-label="{neuron_name(*neuron)}" aria-pressed="{pressed}"></button>'
        )
    return "".join(html)


def _shortened(name: str, letters: int) -> str:
    """As HTML. The end stays, since long names often differ only there."""
    return escape(name if len(name) <= letters else f"{name[: letters - 5]}…{name[-4:]}")


def _tile_names(scene: Scene, grid: Grid) -> str:
    """Without hidden layers each tile belongs to an output, and says to which."""
    classes = scene.model.classes
    if not classes:
        return ""
    owners = classes_with_outputs(len(classes), scene.model.network.architecture.head)
    return "".join(
        f'<span class="tile-name" style="{geometry.box(*grid.corner(unit), grid.cell, grid.cell)}">'
        f"<b>{_shortened(classes[owners[unit]], LETTERS_IF_CROWDED)}</b></span>"
        for unit in grid.units
    )


def _others_button(grid: Grid) -> str:
    if not grid.others:
        return ""
    style = geometry.box(*grid.corner(None), grid.cell, grid.cell)
    words = f"{grid.others:,} more neurons of layer {grid.layer + 1}: show the next"
    return markup.button(
        f"+{grid.others}", "sheet", style=style, class_="others repeats", aria_label=words, title=words
    )


def _output_values(scene: Scene) -> Array | None:
    """For each class: its output or, on the way back, its error."""
    if scene.update and scene.stage in Stage.backward():
        return sums_per_class(scene.update.deltas[-1][None])[0]
    if scene.activities is None:
        return None
    outputs = np.nan_to_num(scene.activities[-1].a)
    return per_class(outputs)[0] if scene.model.classes else outputs[0]


def _output_buttons(
    scene: Scene, rows: dict[int, tuple[float, float]], values: Array | None, target: int | None
) -> str:
    model, html, errors = scene.model, [], scene.stage in Stage.backward()
    layer, long_names = len(model.recipe.hidden), max(map(len, model.classes), default=1) > 2
    crowded = long_names and len(rows) > ROOMY_OUTPUTS
    layout = " crowded" if crowded else " long" if long_names else ""
    for index, (top, height) in rows.items():
        value = 0.0 if values is None else float(values[index])
        printed = "" if values is None else two_places(value)
        bar = (
            _signed_bar(value)
            if errors
            else f'<span class="bar"><i style="width:{100 * min(max(value, 0), 1):.0f}%"></i></span>'
        )
        attributes = markup.attributes(
            class_=f"output{' best' if index == target and not errors else ''}{layout}",
            style=geometry.box(geometry.OUTPUTS_AT, top, geometry.WIDTH - geometry.OUTPUTS_AT, height),
            data_action="neuron",
            data_value=f"{layer},{index}",
            data_level=f"{value:.4g}",
            aria_label=output_name(scene, index),
            title=model.classes[index] if long_names else None,
            aria_pressed=str((layer, index) == scene.view.neuron).lower(),
        )
        name = _shortened(model.classes[index], LETTERS_IF_CROWDED if crowded else LETTERS) if model.classes else "="
        html.append(f"<button {attributes}><b>{name}</b>{bar}<small>{printed}</small></button>")
    return "".join(html)


def neurons(scene: Scene) -> str:
    """A button for each neuron, over its tile, and the wires."""
    model, grids, values = scene.model, _grids(scene), _output_values(scene)
    layer, chosen = len(model.recipe.hidden), scene.view.neuron
    sizes = np.abs(values) if values is not None and scene.stage in Stage.backward() else values
    rows = geometry.drawn_outputs(sizes, len(model.classes) or 1, chosen, layer)
    answer = None
    if scene.activities is not None:
        outputs = np.nan_to_num(scene.activities[-1].a)
        answer = int(per_class(outputs)[0].argmax()) if model.classes else 0
    target = chosen[1] if chosen and chosen[0] == layer and not scene.update else answer
    hidden = "".join(
        (_hidden_buttons(scene, grid) if layer else _tile_names(scene, grid)) + _others_button(grid) for grid in grids
    )
    flow = ' class="backward"' if scene.stage == Stage.BACK else ""
    frame = f'viewBox="0 0 {geometry.WIDTH:g} {geometry.HEIGHT:g}" aria-hidden="true"{flow}'
    lines = f"<svg {frame}>{wires(scene, grids, rows, target)}</svg>"
    return f"<div>{hidden}</div>{lines}<div>{_output_buttons(scene, rows, values, answer)}</div>"
