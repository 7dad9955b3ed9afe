"""Charts of a gradient check."""

from collections.abc import Mapping, Sequence

import numpy as np

from nncore.engine.arrays import Array
from nncore.gradients.report import ABSOLUTE, GradientReport
from nncore.ui.charts import Figure, axis, dots, figure, line, upright

_EDGES = np.arange(-16, 4.01, 0.5)  # Powers of ten.


def differences(report: GradientReport) -> Figure:
    x = axis("|backprop − numerical|", log=True, range=[-16.2, 4], dtick=4)
    y = axis("Share of weights", tickformat=".0%", rangemode="tozero")
    traces = []
    for index, values in enumerate(report.by_layer(report.differences)):
        powers = np.log10(np.nan_to_num(values, nan=np.inf).clip(10.0 ** _EDGES[0], 10.0 ** _EDGES[-1]))
        shares = np.histogram(powers, _EDGES)[0] / max(len(values), 1)
        traces.append(line(f"Layer {index + 1}", 10 ** (_EDGES[:-1] + 0.25), shares, index + 2, fill="tozeroy"))
    return figure(traces, x, y, shapes=[upright(ABSOLUTE, "tolerance")])


def scatter(report: GradientReport) -> Figure:
    """Every weight; of those that would land on the same spot, one is drawn."""
    pairs = zip(report.by_layer(report.numerical), report.by_layer(report.analytic), strict=True)
    traces, size = [], 5 if report.checked > 100 else 10
    for index, (numerical, analytic) in enumerate(pairs):
        spots = [
            np.nan_to_num(values / (np.abs(values).max(initial=0) or 1) * 90).round()
            for values in (numerical, analytic)
        ]
        kept = np.unique(spots[0] * 1000 + spots[1], return_index=True)[1]
        traces.append(
            dots(f"Layer {index + 1}", numerical[kept], analytic[kept], index + 2, size, ("circle", "x")[index % 2])
        )
    ends = [np.nanmin(report.numerical), np.nanmax(report.numerical)]
    traces.append(line("Equal", ends, ends, 7, "dot"))
    return figure(traces, axis("Numerical gradient"), axis("Backprop's gradient"))


def error_by_epsilon(epsilons: Array, errors: Mapping[str, Sequence[float]]) -> Figure:
    traces = [
        line(name, epsilons, each, index, mode="lines+markers") for index, (name, each) in enumerate(errors.items())
    ]
    return figure(traces, axis("ε (last layer only)", log=True), axis("Relative difference", log=True))
