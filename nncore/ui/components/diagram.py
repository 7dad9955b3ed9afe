"""A small network as SVG, with a number in each unit."""

from collections.abc import Sequence

from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.ui.components.pictures import NEGATIVE, POSITIVE

WIDTH, HEIGHT, RADIUS = 560, 390, 27


def diagram(
    network: Network, values: Sequence[Array | None], deltas: Sequence[Array | None], lit: tuple[int, int], side: int
) -> str:
    """`lit` is a (layer, unit) whose connections stand out: those into it if `side` is -1, out of it if 1."""
    sizes = network.architecture.sizes

    def centre(layer: int, unit: int) -> tuple[float, float]:
        return 50 + (WIDTH - 100) * layer / (len(sizes) - 1), 28 + (HEIGHT - 28) * (unit + 0.4) / sizes[layer]

    parts = []
    for layer, (weights, _) in enumerate(network.layers):
        for unit, row in enumerate(weights):
            for source, weight in enumerate(row):
                (x1, y1), (x2, y2) = centre(layer, source), centre(layer + 1, unit)
                on = lit == ((layer + 1, unit) if side < 0 else (layer, source)) and side
                look = f'stroke="{POSITIVE if weight > 0 else NEGATIVE}" stroke-width="{1 + 30 * abs(weight):.1f}"'
                parts.append(f'<path d="M{x1 + RADIUS} {y1}L{x2 - RADIUS} {y2}" {look} opacity="{1 if on else 0.22}"/>')
    for layer, (title, size) in enumerate(zip(("Inputs", "Hidden", "Outputs"), sizes, strict=True)):
        parts.append(f'<text x="{centre(layer, 0)[0]}" y="14" font-weight="600">{title}</text>')
        value, delta = values[layer], deltas[layer]
        for unit in range(size):
            x, y = centre(layer, unit)
            ring = f'fill="none" stroke="currentColor" stroke-width="{3 if lit == (layer, unit) else 1}"'
            parts.append(f'<circle cx="{x}" cy="{y}" r="{RADIUS}" {ring}/>')
            parts.append(f'<text x="{x}" y="{y + 5}">{"" if value is None else f"{value[unit]:.3f}"}</text>')
            if delta is not None:
                parts.append(f'<text x="{x}" y="{y + RADIUS + 14}" font-weight="700">δ {delta[unit]:.4f}</text>')
    frame = f'class="lab-diagram" viewBox="0 0 {WIDTH} {HEIGHT + 8}" role="img" aria-label="The network"'
    return f"<svg {frame}>{''.join(parts)}</svg>"
