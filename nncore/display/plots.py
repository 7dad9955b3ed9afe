"""The live charts, as plain SVG. Plotly takes half a second to start, during which the pad would freeze.

Lines are drawn on a square from 0 to 100 that stretches to fit. Labels are HTML, so they grow with the page's text.
"""

import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from nncore.display import markup
from nncore.engine.arrays import Array

MARKED_POINTS = 20  # A curve of no more than this shows each.


class Axis(NamedTuple):
    low: float
    high: float
    ticks: dict[float, str]
    log: bool = False

    def place(self, values: Array | Sequence[float] | float) -> Array:
        """From 0 at the low end to 100 at the high one."""
        values = np.clip(np.asarray(values, float), self.low, self.high)
        if self.log:
            return 100 * np.log(values / self.low) / math.log(self.high / self.low)
        return 100 * (values - self.low) / (self.high - self.low)


def _round_numbers(low: float, high: float, digits: Sequence[int] = (1, 2, 5)) -> list[float]:
    """Such as 0.1, 0.2, 0.5, 1, from at most `low` to at least `high`."""
    powers = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)) + 1)
    numbers = [float(f"{digit}e{power}") for power in powers for digit in digits]
    first, last = max(each for each in numbers if each <= low), min(each for each in numbers if each >= high)
    return [each for each in numbers if first <= each <= last]


def linear_axis(high: float, most: float = math.inf) -> Axis:
    """From 0 to a round number that is at least `high`, or to `most` if that is nearer."""
    top = min(_round_numbers(high, high)[-1], most)
    step = _round_numbers(top / 5, top / 5)[-1]
    return Axis(0, top, {count * step: f"{count * step:g}" for count in range(int(top / step + 1e-9) + 1)})


def _decade(tick: float) -> str:
    return f"{tick:g}" if 1e-3 <= tick <= 1e4 else power_of_ten(round(math.log10(tick)))


def log_axis(values: Array) -> Axis:
    positive = values[np.isfinite(values) & (values > 0)].clip(1e-30, 1e30)
    low, high = (float(positive.min()), float(positive.max())) if len(positive) else (1.0, 1.0)
    low = min(low, high / 3)  # One point, or a flat curve, still gets a span.
    ticks = _round_numbers(low, high)
    if len(ticks) <= 7:
        return Axis(ticks[0], ticks[-1], {tick: f"{tick:g}" for tick in ticks}, log=True)
    powers = _round_numbers(low, high, (1,))
    shown = [power for power in powers[:: math.ceil(len(powers) / 5)] if ticks[0] <= power <= ticks[-1]]
    return Axis(ticks[0], ticks[-1], {tick: _decade(tick) for tick in shown}, log=True)


def share_axis(values: Array) -> Axis:
    """Up to 100 %, from 0 unless all the values are high."""
    low = next(low for low in (90, 80, 50, 0) if values.min(initial=1) >= low / 100 or not low)
    step = {90: 2, 80: 5, 50: 10, 0: 25}[low]
    return Axis(low / 100, 1, {share / 100: f"{share}%" for share in range(low, 101, step)})


def line(x: Array, y: Array, kind: str) -> str:
    """Of places on the axes."""
    points = [f"{across:.2f} {100 - up:.2f}" for across, up in zip(x.tolist(), y.tolist(), strict=True)]
    dots = "".join(f"M{point}h0" for point in points) if len(points) <= MARKED_POINTS else ""
    return (
        f'<path class="line {kind}" d="M{"L".join(points)}"/><path class="dots {kind}" d="{dots}"/>' if points else ""
    )


def mark(x: float, words: str, row: int = 0) -> str:
    """A dotted upright line. Its label is on whichever side has more room."""
    side = "right" if x > 50 else "left"
    style = f"{side}:{100 - x if x > 50 else x:.1f}%;padding-top:{1.2 * row:.1f}em"
    return f'<span class="mark {side}" style="{style}">{escape(words)}</span>'


def plot(x: Axis, y: Axis | None, shapes: str, description: str, x_title: str, overlay: str = "") -> str:
    labels = [f'<span class="x" style="left:{x.place(tick):.1f}%">{words}</span>' for tick, words in x.ticks.items()]
    grid = ""
    if y:
        labels += [
            f'<span class="y" style="bottom:{y.place(tick):.1f}%">{words}</span>' for tick, words in y.ticks.items()
        ]
        grid = "".join(f"M0 {100 - y.place(tick):.1f}h100" for tick in y.ticks)
    drawing = f'<svg viewBox="0 0 100 100" preserveAspectRatio="none"><path class="grid" d="{grid}"/>{shapes}</svg>'
    area = f'<div class="area">{drawing}{overlay}{"".join(labels)}</div>'
    frame = markup.attributes(class_="plot" if y else "plot bare", role="img", aria_label=description)
    return f'<div {frame}>{area}<span class="x-title">{escape(x_title)}</span></div>'


def legend(entries: Iterable[tuple[str, str]]) -> str:
    """Each entry is a kind of line, and its words."""
    return markup.row((f'<span><i class="{kind}"></i>{escape(words)}</span>' for kind, words in entries), "legend")


def power_of_ten(exponent: int) -> str:
    return f"10<sup>{exponent}</sup>".replace("-", "−") if exponent else "1"
