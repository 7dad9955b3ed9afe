"""Charts of a gradient check."""

from collections.abc import Mapping, Sequence

import numpy as np

from nncore.engine.arrays import Array
from nncore.engine.network import Architecture
from nncore.gradients.report import ABSOLUTE, GradientReport
from nncore.ui.charts import Figure, axis, dots, figure, line, numbers, upright

_EDGES = np.arange(-16, 4.01, 0.5)  # Powers of ten.


def differences(report: GradientReport) -> Figure:
    x = axis("Size of the difference", log=True, range=[-16.2, 4], dtick=4)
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
    return figure(traces, axis("Each weight's slope, by nudging"), axis("By backprop"))


def nudged(span: Array, changes: Array, nudge: float, up: float, down: float, backprop: float) -> Figure:
    """The cost around one weight, the line through its two nudges, and the line of backprop's slope."""
    traces = [
        line("Cost", span, changes, 7),
        line("Backprop's slope", span, backprop * span, 0, "dash"),
        line("Nudged", [-nudge, nudge], [down, up], 4, mode="lines+markers", marker={"size": 11}),
    ]
    margin = 0.25 * np.ptp(changes) or 1
    y = axis("Change in the cost", range=numbers([changes.min() - margin, changes.max() + margin]))
    return figure(traces, axis("Change in one weight"), y)


def groups(architecture: Architecture) -> dict[str, Array]:
    """The places of each kind of parameter, in a network with one hidden layer."""
    layers = architecture.split(np.arange(architecture.count))
    places: dict[str, Array] = {}
    for name, (weights, biases) in zip(("Hidden", "Output"), layers, strict=True):
        places |= {f"{name} weights": weights.ravel(), f"{name} biases": biases}
    return places


def group_scatter(report: GradientReport, places: Array) -> Figure:
    numerical = report.numerical[places]
    ends = [min(numerical.min(), 0), max(numerical.max(), 0)]
    traces = [line("Equal", ends, ends, 7, "dot"), dots("Slopes", numerical, report.analytic[places])]
    x, y = (axis(title, nticks=5, tickformat="~g") for title in ("By nudging", "By backprop"))
    return figure(traces, x, y, showlegend=False, margin={"l": 56, "r": 10, "t": 6, "b": 40})


def slopes(architecture: Architecture, gradient: Array) -> Figure:
    places = groups(architecture)
    traces = [
        dots(name, each + 1, gradient[each], 2 * (index // 2), 8, ("circle", "x")[index % 2])
        for index, (name, each) in enumerate(places.items())
    ]
    return figure(traces, axis(f"The {architecture.count} weights and biases"), axis("Slope"))


def error_by_epsilon(epsilons: Array, errors: Mapping[str, Sequence[float]], at: int, curves: bool) -> Figure:
    """A dot marks `epsilons[at]`. The axes stand still, so that it is seen to move."""
    traces = []
    for index, (name, each) in enumerate(errors.items()):
        traces.append(line(name, epsilons, each, index, visible=curves, showlegend=False))
        traces.append(dots(name, [epsilons[at]], [each[at]], index, 14, ("circle", "diamond")[index]))
    x = axis("The nudge, ε", log=True, range=numbers(np.log10([epsilons[0] / 2, epsilons[-1] * 2])))
    return figure(traces, x, axis("Relative difference", log=True, range=[-12, 0.7]))
