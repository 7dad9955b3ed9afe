"""Charts of a sweep."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nncore.recipes.recipe import SETTINGS, Recipe
from nncore.training.sweep import Choice
from nncore.ui.charts import COLOURS, Figure, axis, dots, figure, label, line, numbers
from nncore.ui.charts.learning import measure_axis


def _levels(recipes: Sequence[Recipe], name: str) -> list[Any]:
    return sorted({recipe[name] for recipe in recipes})


def _ticks(name: str, levels: list[Any]) -> dict[str, Any]:
    texts = [label(SETTINGS[name].text(level)) for level in levels]
    return axis(
        SETTINGS[name].label, tickvals=list(range(len(levels))), ticktext=texts, range=[-0.5, len(levels) - 0.5]
    )


def _score_axis(found: Sequence[Choice]) -> dict[str, Any]:
    if found and found[0].part == "train":
        return measure_axis("Training cost")
    return measure_axis(f"Validation {found[0].measure if found else 'accuracy'}")


def spread(found: Sequence[Choice], recipes: Sequence[Recipe], name: str, by: str | None = None) -> Figure:
    """The mean over seeds against one setting, with bars from the worst seed to the best."""
    levels, traces = _levels(recipes, name), []
    for index, level in enumerate(_levels(recipes, by) if by else [None]):
        chosen = sorted((c for c in found if not by or c.recipe[by] == level), key=lambda c: c.recipe[name])
        sound = [choice for choice in chosen if not choice.went_wrong]
        means, low, high = (np.array([each(choice.scores()) for choice in sound]) for each in (np.mean, np.min, np.max))
        title = f"{SETTINGS[by].label} {SETTINGS[by].text(level)}" if by else "Mean and range of the seeds"
        bars = {"array": numbers(high - means), "arrayminus": numbers(means - low), "color": COLOURS[index % 8]}
        places = [levels.index(choice.recipe[name]) for choice in sound]
        traces.append(line(title, places, means, index, mode="lines+markers", error_y=bars))
    return figure(traces + _diverged(found, name, levels), _ticks(name, levels), _score_axis(found), yaxis2=_STRIP)


def cloud(found: Sequence[Choice], recipes: Sequence[Recipe], name: str) -> Figure:
    """With many settings varied: every combination against one of them, and the best at each value."""
    levels, sound = _levels(recipes, name), [choice for choice in found if not choice.went_wrong]
    places = [levels.index(choice.recipe[name]) for choice in sound]
    means = [float(np.mean(choice.scores())) for choice in sound]
    best = min if sound and sound[0].measure == "cost" else max
    tried = sorted(set(places))
    peaks = [best(mean for place, mean in zip(places, means, strict=True) if place == at) for at in tried]
    traces = [dots("Mean of seeds", places, means, size=7), line("Best", tried, peaks, 1)]
    return figure(traces + _diverged(found, name, levels), _ticks(name, levels), _score_axis(found), yaxis2=_STRIP)


_STRIP = {"overlaying": "y", "range": [0, 1], "visible": False}  # Diverged runs have no score to stand at.


def _diverged(found: Sequence[Choice], name: str, levels: list[Any]) -> list[dict[str, Any]]:
    places = [levels.index(choice.recipe[name]) for choice in found if choice.went_wrong]
    return [
        dots("Diverged or stalled", places, [0.04] * len(places), 4, 11, "x") | {"yaxis": "y2", "hoverinfo": "name"}
    ] * bool(places)


def curves(found: Mapping[str, Choice]) -> Figure:
    traces = []
    for index, (name, choice) in enumerate(found.items()):
        histories = [cell.history for cell in choice.cells]
        moments = list(zip(*histories, strict=False))[1:]  # The untrained start would only squash the scale.
        epochs = [points[0].epoch for points in moments]
        values = [[getattr(point, f"{choice.part}_{choice.measure}") for point in points] for points in moments]
        outline = [*map(max, values), *map(min, values[::-1])]
        band: dict[str, Any] = {
            "fill": "toself",
            "fillcolor": COLOURS[index],
            "opacity": 0.2,
            "mode": "none",
            "hoverinfo": "skip",
        }
        traces.append(line(name, epochs + epochs[::-1], outline, index, showlegend=False, legendgroup=index, **band))
        traces.append(line(name, epochs, [np.mean(each) for each in values], index, legendgroup=index))
    return figure(traces, axis("Epoch"), _score_axis(list(found.values())))


def heat_map(found: Sequence[Choice], recipes: Sequence[Recipe], across: str, up: str) -> Figure:
    columns, rows = _levels(recipes, across), _levels(recipes, up)
    means, texts, marks = np.full((len(rows), len(columns)), np.nan), [[""] * len(columns) for _ in rows], []
    style = ".2%" if not found or found[0].measure == "accuracy" else ".3g"
    for choice in found:
        row, column = rows.index(choice.recipe[up]), columns.index(choice.recipe[across])
        if choice.went_wrong:
            marks.append({"x": column, "y": row, "text": f"✗ {choice.went_wrong}", "showarrow": False})
        else:
            means[row, column] = np.mean(choice.scores())
            texts[row][column] = format(means[row, column], style)
    trace = {
        "type": "heatmap",
        "z": numbers(means),
        "text": texts,
        "texttemplate": "%{text}",
        "hovertemplate": "%{text}<extra></extra>",
        "hoverongaps": False,
        "colorscale": "Cividis",
        "colorbar": {
            "title": {"text": _score_axis(found)["title"]["text"], "side": "right"},
            "thickness": 12,
            "tickformat": style,
        },
        "xgap": 2,
        "ygap": 2,
    }
    plain = {"showgrid": False}
    return figure(
        [trace], _ticks(across, columns) | plain, _ticks(up, rows) | plain, showlegend=False, annotations=marks
    )
