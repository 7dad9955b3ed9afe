"""Charts of runs."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from nncore.engine.arrays import Array
from nncore.models.inspection import LayerHealth
from nncore.recipes.recipe import SETTINGS
from nncore.training.progress import Point
from nncore.training.run import Trained
from nncore.ui.charts import COLOURS, Figure, axis, figure, label, line, numbers, upright

MOST_POINTS = 2000
LEGEND_ROW, LEGEND_LETTERS = 20, 170  # The height of a row in pixels, and about how many letters fit in it.
TRAINING, VALIDATION, PENALTY = 7, 2, 3  # Places in COLOURS: grey and green, as on the Draw page, and pink.
ALONG = {"Epoch": "epoch", "Step": "step", "Seconds": "seconds"}
MEASURES = {
    "Validation accuracy": "validation_accuracy",
    "Validation cost": "validation_cost",
    "Training accuracy": "train_accuracy",
    "Training cost": "train_cost",
}


def _thinned(history: Sequence[Point]) -> list[Point]:
    return [*history[: -1 : len(history) // MOST_POINTS + 1], *history[-1:]]


def _column(history: Sequence[Point], name: str) -> list[Any]:
    return [getattr(point, name) for point in history]


def measure_axis(title: str, traces: Sequence[dict[str, Any]] = ()) -> dict[str, Any]:
    if "accuracy" in title.lower():
        return axis(title, tickformat=".1~%", hoverformat=".2%")
    # Left alone, Plotly labels every digit of a decade or two, and the labels collide.
    values = [value for trace in traces for value in trace["y"] if value]
    ticks = {"dtick": "D2"} if values and 5 < max(values) / min(values) < 500 else {"nticks": 5}
    return axis(title, log=True, hoverformat=".5~g", tickformat="~g", minorloglabels="complete") | ticks


def curves(run: Trained, measure: str) -> Figure:
    """`measure` is "cost" or "accuracy"."""
    history = _thinned(run.history)
    epochs, mode = _column(history, "epoch"), "lines" if len(history) > 20 else "lines+markers"
    traces = [line("Training", epochs, _column(history, f"train_{measure}"), TRAINING, "dash", mode=mode)]
    if history[-1].validation_cost is not None:
        traces.append(line("Validation", epochs, _column(history, f"validation_{measure}"), VALIDATION, mode=mode))
    per_step = history[-1].epoch / max(history[-1].step, 1)
    marks = [
        upright(step * per_step, f"{SETTINGS[name].label} {value:g}", height=1 - 0.1 * (index % 5))
        for index, (step, name, value) in enumerate(run.recipe.effective_changes())
        if step <= history[-1].step
    ]
    x = axis("Epoch", hoverformat=".3f")
    return figure(
        traces,
        x,
        measure_axis(measure.title(), traces),
        shapes=marks,
        showlegend=True,
        hovermode="x unified",
        uirevision=str(history[0]),
    )


def cost_and_penalty(run: Trained) -> Figure:
    chart, history = curves(run, "cost"), _thinned(run.history)
    if any(point.penalty for point in history):
        chart["data"].append(line("Penalty", _column(history, "epoch"), _column(history, "penalty"), PENALTY, "dot"))
    return chart


def legend_height(names: Collection[str]) -> int:
    """In pixels, on a laptop. A chart of many runs needs this much on top of its plot."""
    in_a_row = max(LEGEND_LETTERS // (max(map(len, names), default=0) + 8), 1)
    return LEGEND_ROW * math.ceil(len(names) / in_a_row)


def overlay(histories: Mapping[str, Sequence[Point]], measure: str, along: str) -> Figure:
    traces = [
        line(
            name,
            _column(history, ALONG[along]),
            _column(history, MEASURES[measure]),
            index,
            ("solid", "dash", "dot")[index // 8 % 3],
        )
        for index, (name, history) in enumerate(histories.items())
    ]
    # On a narrow screen the legend scrolls, rather than squeeze the plot.
    legend = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}
    legend |= {"maxheight": legend_height(histories) + 3 * LEGEND_ROW}
    return figure(traces, axis(along), measure_axis(measure, traces), legend=legend, hoverlabel={"namelength": -1})


def confusion(counts: Array, classes: Sequence[str]) -> Figure:
    """Only the mistakes are coloured: the diagonal would drown them."""
    places, names = list(range(len(classes))), [label(name) for name in classes]
    mistakes = np.where(np.eye(len(counts)), 0, counts)
    most = max(int(mistakes.max()), 1)  # With no span, Plotly would give every cell the middle colour.
    trace = {
        "type": "heatmap",
        "z": numbers(mistakes),
        "text": [[str(count or "") for count in row] for row in counts.tolist()],
        "texttemplate": "%{text}" if len(classes) <= 20 else "",
        "textfont": {"color": "#222222"},
        "colorscale": [[0, "#f4f2ee"], [1, "#e6862a"]],
        "zmin": 0,
        "zmax": most,
        "colorbar": {"title": {"text": "Mistakes"}, "thickness": 12} | ({"dtick": 1} if most < 10 else {}),
        "hovertemplate": "%{y} read as %{x}: %{text}<extra></extra>",
        "xgap": 1,
        "ygap": 1,
    }
    ticks = {"tickvals": places, "ticktext": names, "showgrid": False, "fixedrange": True}
    return figure(
        [trace],
        axis("Read as", False, **ticks),
        axis("True class", False, autorange="reversed", **ticks),
        showlegend=False,
    )


def layers(health: Sequence[LayerHealth], stuck: bool) -> Figure:
    values = [each.stuck for each in health[:-1]] if stuck else [each.gradient for each in health]
    trace = {
        "type": "bar",
        "x": list(range(1, len(values) + 1)),
        "y": numbers(values),
        "marker": {"color": COLOURS[stuck]},
    }
    trace |= {"texttemplate": "%{y:.0%}" if stuck else "%{y:.2g}", "textposition": "outside", "cliponaxis": False}
    y = axis("Saturated or dead neurons", tickformat=".0%", range=[0, 1]) if stuck else axis("Gradient size (RMS)")
    return figure([trace], axis("Layer (1 is nearest the inputs)", dtick=1), y, showlegend=False)
