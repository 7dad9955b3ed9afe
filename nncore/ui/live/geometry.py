"""Where each neuron stands in the network's picture, which is 100 high and WIDTH wide."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nncore.engine.arrays import Array
from nncore.ui.live.messages import Neuron

WIDTH, HEIGHT = 166.0, 100.0
OUTPUTS_AT = 122.0
ONE_LAYER, SEVERAL_LAYERS = 100.0, 114.0  # Widths.
SMALLEST_CELL, LARGEST_CELL = 7.4, 40.0
MOST_CELLS, CELLS_OF_A_SAMPLE = 100, 36  # For a layer that is drawn whole, and for one that is not.
IN_ONE_COLUMN = 5
MOST_OUTPUTS = 12


class Grid(NamedTuple):
    """The neurons of one layer that are drawn. If there are others, one more cell stands for them."""

    layer: int
    units: range
    others: int
    columns: int
    cell: float
    left: float
    top: float

    @property
    def rows(self) -> int:
        return math.ceil((len(self.units) + bool(self.others)) / self.columns)

    def corner(self, unit: int | None) -> tuple[float, float]:
        """Of that neuron's cell or, for any that is not drawn, of the one that stands for it."""
        place = self.units.index(unit) if unit in self.units and unit is not None else len(self.units)
        return self.left + place % self.columns * self.cell, self.top + place // self.columns * self.cell


def _best_fit(cells: int, width: float) -> tuple[float, int]:
    """The largest cell with which so many fit, and the number of columns."""
    fits = (
        (min(width / columns, HEIGHT / math.ceil(cells / columns), LARGEST_CELL), -columns)
        for columns in range(1, cells + 1 if cells > IN_ONE_COLUMN else 2)
    )
    cell, columns = max(fits)
    return cell, -columns


@lru_cache(256)
def grids(widths: tuple[int, ...], sheet: int) -> list[Grid]:
    """For layers of those widths. `sheet` pages through any layer that does not fit."""
    room = ONE_LAYER if len(widths) == 1 else SEVERAL_LAYERS
    between = 9.0 if len(widths) <= 3 else 5.0
    width = (room - between * (len(widths) - 1)) / len(widths)
    most = min(max(int(width / SMALLEST_CELL), 1) * int(HEIGHT / SMALLEST_CELL), MOST_CELLS)
    found = []
    for layer, size in enumerate(widths):
        cells = size if size <= most else min(most, CELLS_OF_A_SAMPLE)
        drawn = cells if cells == size else cells - 1
        first = sheet % math.ceil(size / drawn) * drawn
        units = range(first, min(first + drawn, size))
        cell, columns = _best_fit(cells, width)
        left = layer * (width + between) + (width - columns * cell) / 2
        top = (HEIGHT - math.ceil(cells / columns) * cell) / 2
        found.append(Grid(layer, units, size - len(units), columns, cell, left, top))
    return found


def drawn_outputs(
    outputs: Array | None, count: int, chosen: Neuron | None, layer: int
) -> dict[int, tuple[float, float]]:
    """The top and the height of each output's row. Of too many, the highest are drawn, and the chosen one."""
    classes = list(range(min(count, MOST_OUTPUTS)))
    if count > MOST_OUTPUTS and outputs is not None:
        highest = np.argsort(-outputs, kind="stable").tolist()
        first = [chosen[1]] if chosen and chosen[0] == layer else []
        classes = sorted(list(dict.fromkeys(first + highest))[:MOST_OUTPUTS])
    height = min(HEIGHT / len(classes), 20)
    top = (HEIGHT - height * len(classes)) / 2
    return {each: (top + row * height, height) for row, each in enumerate(classes)}


def box(left: float, top: float, width: float, height: float) -> str:
    """As CSS."""
    return f"left:{100 * left / WIDTH:.2f}%;top:{top:.2f}%;width:{100 * width / WIDTH:.2f}%;height:{height:.2f}%"
