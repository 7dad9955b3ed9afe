"""Charts for Welch's network."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nncore.classics import welch
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.gradients.report import GradientReport
from nncore.ui.charts import COLOURS, Figure, axis, dots, figure, line, numbers

WEIGHT_RANGE, STEP_RANGE = 8.0, 30.0  # How far a visitor can go, either way.


def _contour(x: Array, y: Array, z: Array, title: str, **rest: Any) -> dict[str, Any]:
    look = {"colorscale": "Cividis", "line": {"width": 0}, "colorbar": {"title": {"text": title}, "thickness": 12}}
    return {"type": "contour", "x": numbers(x), "y": numbers(y), "z": numbers(z), "name": title, **look, **rest}


def _cost_along(
    network: Network, direction: Array, origin: float, span: Array, now: float, curve: bool, across: str
) -> Figure:
    """The cost as the network moves in one direction. It has not moved at `origin`, and the visitor is at `now`."""

    def cost_at(place: float) -> float:
        return welch.cost(welch.moved(network, (place - origin) * direction))

    costs = [cost_at(place) for place in span]
    traces = [
        line("Every value", span, costs, visible=curve),
        dots(f"Start: {cost_at(origin):.4f}", [origin], [cost_at(origin)], 7, 11, "circle-open"),
        dots(f"Now: {cost_at(now):.4f}", [now], [cost_at(now)], 1, 15),
    ]
    # The axes stand still, so that the dot is seen to move, unless it climbs far above the valley.
    top = 1.08 * min(max(costs), max(4 * cost_at(origin), cost_at(now)))
    x = axis(across, range=numbers(1.05 * span[[0, -1]]))
    return figure(traces, x, axis("Cost J", range=[0, top]))


def one_weight(network: Network, index: int, value: float, curve: bool = True) -> Figure:
    direction, span = np.eye(len(network.parameters))[index], np.linspace(-WEIGHT_RANGE, WEIGHT_RANGE, 161)
    return _cost_along(network, direction, network.parameters[index], span, value, curve, "The weight")


def along_gradient(network: Network, step: float, curve: bool = True) -> Figure:
    span = np.linspace(-STEP_RANGE, STEP_RANGE, 121)
    return _cost_along(network, welch.gradient(network), 0, span, step, curve, "Step, in gradients")


def _bars(name: str, colour: int, **data: Any) -> dict[str, Any]:
    return {"type": "bar", "name": name, "marker": {"color": COLOURS[colour]}, **data}


def answers(network: Network) -> Figure:
    hours, real = welch.students("train", 3)
    names = [f"{sleep:g} h sleep<br>{study:g} h study" for sleep, study in hours]
    traces = [
        _bars("Real score", 7, x=names, y=numbers(real), texttemplate="%{y:.0f}"),
        _bars("The network's guess", 1, x=names, y=numbers(welch.scores(network, hours)), texttemplate="%{y:.0f}"),
    ]
    return figure(traces, axis("Three students", tickangle=0), axis("Test score", range=[0, 102]))


def slopes(report: GradientReport, names: Sequence[str]) -> Figure:
    nudged = dots("By nudging", report.numerical, [], 4, 9, "x") | {"y": list(names)}
    calculated = _bars("By calculus", 5, x=numbers(report.analytic), y=list(names), orientation="h")
    return figure([calculated, nudged], axis("Slope of the cost"), axis("Weight", autorange="reversed", dtick=1))


def surface(network: Network, paths: Mapping[str, Array]) -> Figure:
    across, up, costs, shadows = welch.surface(network, list(paths.values()))
    traces = [_contour(across, up, np.log10(costs + 1e-9), "log₁₀ J")]
    for index, (name, shadow) in enumerate(zip(paths, shadows, strict=True)):
        some = shadow[np.unique(np.geomspace(1, len(shadow), 150).round().astype(int) - 1)]
        traces.append(
            line(
                name,
                some[:, 0],
                some[:, 1],
                (5, 4)[index],
                mode="lines+markers",
                marker={"size": 5, "symbol": ("circle", "square")[index]},
            )
        )
    traces.append(dots("Start", [0], [0], 2, 13, "star"))
    return figure(traces, axis("One direction among the weights"), axis("Another direction"))


def race(network: Network, paths: Mapping[str, Array]) -> Figure:
    traces = []
    for index, (name, path) in enumerate(paths.items()):
        steps = np.unique(np.geomspace(1, len(path) - 1 or 1, 120).round().astype(int)).clip(max=len(path) - 1)
        traces.append(
            line(name, steps, [welch.cost(Network(network.architecture, path[step])) for step in steps], (5, 4)[index])
        )
    return figure(traces, axis("Step", log=True, dtick=1), axis("Cost J", log=True))


def predictions(network: Network, marks: Mapping[str, Array]) -> Figure:
    sleep, study = np.linspace(0, 12, 40), np.linspace(0, 7, 40)
    scores = welch.scores(network, np.stack(np.meshgrid(sleep, study), axis=-1).reshape(-1, 2)).reshape(40, 40)
    traces = [_contour(sleep, study, scores, "Score", contours={"start": 0, "end": 100, "size": 5})]
    for index, (name, hours) in enumerate(marks.items()):
        traces.append(dots(name, hours[:, 0], hours[:, 1], (5, 4)[index], 13, ("circle", "diamond")[index]))
        traces[-1]["marker"]["line"] = {"color": "white", "width": 1.5}
    return figure(traces, axis("Hours of sleep", range=[0, 12]), axis("Hours of study", range=[0, 7]))
