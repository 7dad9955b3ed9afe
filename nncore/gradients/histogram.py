"""A gradient check, as a plot."""

import numpy as np

from nncore.display.plots import Axis, plot, power_of_ten
from nncore.gradients.report import ABSOLUTE, GradientReport


def histogram(report: GradientReport) -> str:
    """How many weights have each size of difference between backprop's slope and the nudged one."""
    x, edges = (
        Axis(1e-16, 1e2, {10.0**power: power_of_ten(power) for power in range(-16, 1, 4)}, log=True),
        np.linspace(0, 100, 37),
    )
    checked = ~np.isnan(report.numerical)
    places = x.place(np.nan_to_num(report.differences[checked], nan=np.inf))
    counts = {
        "agrees": np.histogram(places, edges)[0],
        "differs": np.histogram(places[report.wrong[checked]], edges)[0],
    }
    bars = ""
    for kind, heights in counts.items():
        heights = np.where(
            heights, np.maximum(92 * heights / max(counts["agrees"].max(), 1), 2), 0
        )  # One weight shows.
        path = "".join(
            f"M{left:.1f} 100v-{height:.1f}h2.3V100" for left, height in zip(edges, heights, strict=False) if height
        )
        bars += f'<path class="{kind}" d="{path}"/>'
    limit = f'<span class="mark left" style="left:{x.place(ABSOLUTE):.1f}%">too far apart →</span>'
    if (report.differences[checked & ~report.wrong] > ABSOLUTE).any():  # Very steep slopes may differ by more.
        limit = ""
    description = "How many weights have each size of difference"
    return plot(x, None, bars, description, "difference between the two, for each weight", limit)
