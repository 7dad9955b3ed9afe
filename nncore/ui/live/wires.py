"""The lines of the network's picture: the strongest votes on their way forward, or the blame on its way back."""

import numpy as np

from nncore.engine.arrays import Array
from nncore.models.explanation import votes
from nncore.ui.live import geometry
from nncore.ui.live.geometry import Grid
from nncore.ui.live.messages import Stage
from nncore.ui.live.scene import Scene

WIRES_FOR, WIRES_AGAINST = 4, 2


def _wire(start: tuple[float, float], end: tuple[float, float], share: float, about: str) -> str:
    (x1, y1), (x2, y2) = start, end
    bend = max(x2 - 22, (x1 + x2) / 2)
    path = f'd="M{x1:.1f} {y1:.1f}C{bend:.1f} {y1:.1f} {bend:.1f} {y2:.1f} {x2:.1f} {y2:.1f}"'
    width, side = 0.45 + 1.25 * abs(share), "plus" if share > 0 else "minus"
    return (
        f'<g class="{side}" data-wire="{about}"><path class="halo" stroke-width="{width + 0.7:.1f}" {path}/>'
        f'<path stroke-width="{width:.1f}" {path}/><circle cx="{x1:.1f}" cy="{y1:.1f}" r="{0.9 + width / 2:.1f}"/></g>'
    )


def _centre(grid: Grid, unit: int) -> tuple[float, float]:
    left, top = grid.corner(unit)
    return left + 0.88 * grid.cell, top + grid.cell / 2


def _strongest(terms: Array) -> list[tuple[int, float]]:
    """The largest few of each sign, with each one's share of the largest of all."""
    order, largest = np.argsort(terms), float(np.abs(terms).max()) or 1
    chosen = [unit for unit in order[:WIRES_AGAINST] if terms[unit] < 0] + [
        unit for unit in order[-WIRES_FOR:] if terms[unit] > 0
    ]
    return [(int(unit), float(terms[unit]) / largest) for unit in chosen if abs(terms[unit]) > 0.05 * largest]


def wires(scene: Scene, grids: list[Grid], rows: dict[int, tuple[float, float]], target: int | None) -> str:
    """As SVG. `rows` has the place of each output that is drawn, and the votes are those for `target`."""
    model, update, neuron = scene.pictured, scene.update, scene.neuron
    ends = {index: (geometry.OUTPUTS_AT, top + height / 2) for index, (top, height) in rows.items()}
    if (
        scene.activities is None
        or target not in ends
        or target is None
        or scene.stage in (Stage.ERROR, Stage.GRADIENT, Stage.NUDGE)
    ):
        return ""
    if not model.recipe.hidden:
        tile = min(target, model.network.architecture.sizes[-1] - 1)
        return _wire(_centre(grids[0], tile), ends[target], 0.5, f"{tile},{target}")
    last = grids[-1]
    if update and scene.stage == Stage.BACK:
        if neuron is None or neuron[0] != last.layer:
            return ""
        blame = update.deltas[-1] * update.before.layers[-1].weights[:, neuron[1]]
        offset = len(model.classes) - len(blame)  # A shared output is drawn as the last class.
        arriving = [(unit + offset, share) for unit, share in _strongest(blame) if unit + offset in ends]
        return "".join(
            _wire(_centre(last, neuron[1]), ends[index], share, f"{neuron[1]},{index}") for index, share in arriving
        )
    terms = np.nan_to_num(votes(model, scene.activities)[:, target])
    drawn = [_wire(_centre(last, unit), ends[target], share, f"{unit},{target}") for unit, share in _strongest(terms)]
    # Through the layers below: into the opened neuron, or else into the one with the strongest vote.
    layer, unit = neuron if neuron and neuron[0] <= last.layer else (last.layer, int(terms.argmax()))
    for above in range(layer, 0, -1):
        terms = np.nan_to_num(scene.activities[above].inputs[0] * model.network.layers[above].weights[unit])
        left, top = grids[above].corner(unit)
        end = left, top + grids[above].cell / 2
        drawn += [_wire(_centre(grids[above - 1], source), end, share, "") for source, share in _strongest(terms)[-2:]]
        unit = int(terms.argmax())
    return "".join(drawn)
