"""Charts for Welch's network."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nncore.classics import welch
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.ui.charts import Figure, axis, dots, figure, line, numbers


def _contour(x: Array, y: Array, z: Array, title: str, **rest: Any) -> dict[str, Any]:
    look = {"colorscale": "Cividis", "line": {"width": 0}, "colorbar": {"title": {"text": title}, "thickness": 12}}
    return {"type": "contour", "x": numbers(x), "y": numbers(y), "z": numbers(z), "name": title, **look, **rest}


def one_weight(network: Network, index: int, name: str) -> Figure:
    values, direction = np.linspace(-8, 8, 161), np.eye(len(network.parameters))[index]
    now = network.parameters[index]
    costs = [welch.cost(welch.moved(network, (value - now) * direction)) for value in values]
    return figure(
        [line("Cost", values, costs), dots("Now", [now], [welch.cost(network)], 1)], axis(name), axis("Cost J")
    )


def along_gradient(network: Network, step: float) -> Figure:
    gradient = welch.gradient(network)

    def costs(steps: Array | list[float]) -> list[float]:
        return [welch.cost(welch.moved(network, each * gradient)) for each in steps]

    steps = np.linspace(-30, 30, 121)
    marks = [("Now", 0, 1, "circle"), ("Step up", step, 4, "triangle-up"), ("Step down", -step, 2, "triangle-down")]
    traces = [
        dots(f"{name}: {costs([at])[0]:.4f}", [at], costs([at]), colour, 12, symbol)
        for name, at, colour, symbol in marks
    ]
    return figure([line("Cost", steps, costs(steps)), *traces], axis("Step, in gradients"), axis("Cost J"))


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
    return figure(traces, axis("Towards where descent ends"), axis("Across it, towards where BFGS ends"))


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
    traces = [_contour(sleep, study, scores, "Score", contours={"start": 40, "end": 100, "size": 5})]
    for index, (name, hours) in enumerate(marks.items()):
        traces.append(dots(name, hours[:, 0], hours[:, 1], (5, 4)[index], 13, ("circle", "diamond")[index]))
        traces[-1]["marker"]["line"] = {"color": "white", "width": 1.5}
    return figure(traces, axis("Hours of sleep", range=[0, 12]), axis("Hours of study", range=[0, 7]))
