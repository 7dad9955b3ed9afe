"""A small network as SVG, with a number in each neuron."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from nncore.display.pictures import NEGATIVE, POSITIVE
from nncore.engine.arrays import Array
from nncore.engine.network import Network

WIDTH, MARGIN, RADIUS = 560, 62, 27
SPARE = 10  # Above and below, for the outermost names and deltas.
MOST_LABELLED = 12  # With more parameters than this, their numbers would overlap.

Neuron = tuple[int, int]  # Its layer, of which the inputs are 0, and its place in that.
Wire = tuple[Neuron, Neuron]


@dataclass(frozen=True)
class Diagram:
    """`names`, `values` and `deltas` have an entry for each layer, which is None where there is nothing to show."""

    network: Network
    names: Sequence[Sequence[str] | None]
    values: Sequence[Array | None]
    deltas: Sequence[Array | None]
    lit: Collection[Wire] = ()  # If there are any, the other wires fade.
    height: int = 260
    delta_decimals: int = 3

    def svg(self) -> str:
        height = self.height + 2 * SPARE
        frame = f'viewBox="0 {-SPARE} {WIDTH} {height}" style="max-height:{height}px" aria-label="The network"'
        parts = [*self._wires(), *self._weights(), *self._neurons()]
        return f'<svg class="lab-diagram" role="img" {frame}>{"".join(parts)}</svg>'

    def _centre(self, neuron: Neuron) -> Array:
        sizes, (layer, unit) = self.network.architecture.sizes, neuron
        across = MARGIN + (WIDTH - 2 * MARGIN) * layer / (len(sizes) - 1)
        return np.array([across, self.height * (unit + 0.5) / sizes[layer]])

    def _each_wire(self) -> Iterator[tuple[Array, Array, float, bool]]:
        """Where it starts and ends, its weight, and whether it is faded."""
        for layer, (weights, _) in enumerate(self.network.layers):
            for unit, source in np.ndindex(weights.shape):
                wire = (layer, source), (layer + 1, unit)
                start, end = self._centre(wire[0]), self._centre(wire[1])
                yield start, end, float(weights[unit, source]), bool(self.lit) and wire not in self.lit

    def _wires(self) -> Iterator[str]:
        largest = np.abs(self.network.parameters).max()
        for (x1, y1), (x2, y2), weight, faded in self._each_wire():
            colour, width = POSITIVE if weight > 0 else NEGATIVE, 1 + 4 * abs(weight) / largest
            look = f'stroke="{colour}" stroke-width="{width:.1f}" opacity="{0.2 if faded else 0.9}"'
            yield f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" {look}/>'

    def _weights(self) -> Iterator[str]:
        if self.network.architecture.count <= MOST_LABELLED:
            for start, end, weight, _ in self._each_wire():
                x, y = start + 0.72 * (end - start)  # Past where the wires cross.
                yield _text(x, y + 5, f"{round(weight, 2):g}", "weight")

    def _neurons(self) -> Iterator[str]:
        for layer, size in enumerate(self.network.architecture.sizes):
            names, values, deltas = self.names[layer], self.values[layer], self.deltas[layer]
            for unit in range(size):
                x, y = self._centre((layer, unit))
                yield f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{RADIUS}"/>'
                if names is not None:
                    yield _text(x, y - RADIUS - 6, names[unit], "name")
                if values is not None:
                    yield _text(x, y + 5, f"{values[unit]:.3f}" if layer else f"{values[unit]:.3g}", "value")
                if deltas is not None:
                    yield _text(x, y + RADIUS + 16, f"δ = {deltas[unit]:z.{self.delta_decimals}f}", "delta")


def _text(x: float, y: float, words: str, kind: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{kind}">{escape(words.replace("-", "−"))}</text>'
