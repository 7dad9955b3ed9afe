"""The lines of the network's picture: the strongest votes on their way forward, or the blame on its way back."""

import numpy as np

from nncore.engine.arrays import Array
from nncore.engine.network import Activity
from nncore.models.explanation import votes
from nncore.models.model import Model
from nncore.models.update import Update
from nncore.ui.live import geometry
from nncore.ui.live.geometry import Grid
from nncore.ui.live.messages import Neuron, Stage
from nncore.ui.live.scene import Scene

WIRES_FOR, WIRES_AGAINST = 4, 2

Spot = tuple[float, float]  # In the picture.


def _wire(start: Spot, end: Spot, share: float, about: str) -> str:
    (x1, y1), (x2, y2) = start, end
    bend = max(x2 - 22, (x1 + x2) / 2)
    path = f'd="M{x1:.1f} {y1:.1f}C{bend:.1f} {y1:.1f} {bend:.1f} {y2:.1f} {x2:.1f} {y2:.1f}"'
    width, side = 0.45 + 1.25 * abs(share), "plus" if share > 0 else "minus"
    return (
        f'<g class="{side}" data-wire="{about}"><path class="halo" stroke-width="{width + 0.7:.1f}" {path}/>'
        f'<path stroke-width="{width:.1f}" {path}/><circle cx="{x1:.1f}" cy="{y1:.1f}" r="{0.9 + width / 2:.1f}"/></g>'
    )


def _centre(grid: Grid, unit: int) -> Spot:
    left, top = grid.corner(unit)
    return left + 0.88 * grid.cell, top + grid.cell / 2


def _strongest(terms: Array) -> list[tuple[int, float]]:
    """The largest few of each sign, with each one's share of the largest of all."""
    order, largest = np.argsort(terms), float(np.abs(terms).max()) or 1
    chosen = [unit for unit in order[:WIRES_AGAINST] if terms[unit] < 0] + [
        unit for unit in order[-WIRES_FOR:] if terms[unit] > 0
    ]
    return [(int(unit), float(terms[unit]) / largest) for unit in chosen if abs(terms[unit]) > 0.05 * largest]


def _entrance(grid: Grid, unit: int) -> Spot:
    left, top = grid.corner(unit)
    return left, top + grid.cell / 2


def _fan(grid: Grid, unit: int, terms: Array, ends: dict[int, Spot], strength: float = 1.0) -> str:
    """From one neuron to those of `ends` with the strongest terms."""
    drawn = np.where([index in ends for index in range(len(terms))], np.nan_to_num(terms), 0)
    return "".join(
        _wire(_centre(grid, unit), ends[index], share * strength, f"{unit},{index}")
        for index, share in _strongest(drawn)
    )


def _blame(update: Update, neuron: Neuron, grids: list[Grid], outputs: dict[int, Spot]) -> str:
    """What reaches a neuron from the layer above it."""
    layer, unit = neuron
    terms = update.deltas[layer + 1] * update.before.layers[layer + 1].weights[:, unit]
    if layer + 1 < len(grids):
        return _fan(grids[layer], unit, terms, {each: _entrance(grids[layer + 1], each) for each in range(len(terms))})
    if len(terms) < len(outputs):  # An output that two classes share is drawn as the second.
        terms = np.array([0, *terms])
    return _fan(grids[layer], unit, terms, outputs)


def _from_below(model: Model, activities: list[Activity], neuron: Neuron, grids: list[Grid]) -> str:
    """Into a neuron, and on down through the layers, each time by the neuron that pushes it up most."""
    (layer, unit), drawn = neuron, []
    for above in range(layer, 0, -1):
        terms = np.nan_to_num(activities[above].inputs[0] * model.network.layers[above].weights[unit])
        end = _entrance(grids[above], unit)
        drawn += [_wire(_centre(grids[above - 1], source), end, share, "") for source, share in _strongest(terms)[-2:]]
        unit = int(terms.argmax())
    return "".join(drawn)


@np.errstate(all="ignore")
def wires(scene: Scene, grids: list[Grid], rows: dict[int, tuple[float, float]], target: int | None) -> str:
    """As SVG. `rows` has the place of each output that is drawn.

    The votes are those for `target`, unless a neuron that votes is open: then they are its own.
    """
    model, activities, neuron, last = scene.pictured, scene.activities, scene.neuron, grids[-1]
    outputs = {index: (geometry.OUTPUTS_AT, top + height / 2) for index, (top, height) in rows.items()}
    if activities is None or target is None or target not in outputs:
        return ""
    if scene.stage in Stage.backward():
        flows = scene.stage == Stage.BACK and model.recipe.hidden
        return _blame(scene.update, neuron, grids, outputs) if flows and scene.update and neuron else ""
    if not model.recipe.hidden:
        if model.network.architecture.sizes[-1] == 1:  # Where two classes share it, its weights are the second's.
            return _wire(_centre(last, 0), outputs[max(outputs)], 0.5, f"0,{max(outputs)}")
        return _wire(_centre(last, target), outputs[target], 0.5, f"{target},{target}")
    terms = np.nan_to_num(votes(model, activities))
    if neuron and neuron[0] == last.layer and not scene.update:
        strength = min(abs(float(activities[last.layer].a[0, neuron[1]])), 1)
        drawn = _fan(last, neuron[1], terms[neuron[1]], outputs, strength)
    else:
        strongest = _strongest(terms[:, target])
        drawn = "".join(
            _wire(_centre(last, unit), outputs[target], share, f"{unit},{target}") for unit, share in strongest
        )
    followed = neuron if neuron and neuron[0] <= last.layer else (last.layer, int(terms[:, target].argmax()))
    return drawn + _from_below(model, activities, followed, grids)
