"""Charts as pure functions from arrays to Plotly figures.

Figures are plain dictionaries: building plotly.graph_objects costs more than a whole live frame may.
The tests validate them against Plotly's schema instead.
"""

from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np

Figure = dict[str, Any]

# Okabe and Ito's colours, which stay distinct with colour blindness, on light and on dark.
COLOURS = ["#2f86cf", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b5a800", "#888888"]
GREY = "rgba(128,128,128,0.22)"


def numbers(values: Any) -> Any:
    """As lists for JSON, which has no NaN."""
    array = np.asarray(values, float)
    return np.where(np.isfinite(array), array, np.array(None)).tolist()


def label(text: str) -> str:
    """Plotly renders some HTML in names."""
    return escape(text, quote=False)


def line(name: str, x: Any, y: Any, index: int = 0, dash: str = "solid", **rest: Any) -> dict[str, Any]:
    style = {"color": COLOURS[index % len(COLOURS)], "width": 2, "dash": dash}
    return {
        "type": "scatter",
        "mode": "lines",
        "name": label(name),
        "x": numbers(x),
        "y": numbers(y),
        "line": style,
    } | rest


def dots(name: str, x: Any, y: Any, index: int = 0, size: int = 9, symbol: str = "circle") -> dict[str, Any]:
    marker = {"color": COLOURS[index % len(COLOURS)], "size": size, "symbol": symbol}
    return line(name, x, y, index, mode="markers", marker=marker)


def axis(title: str, log: bool = False, **rest: Any) -> dict[str, Any]:
    look = {"gridcolor": GREY, "zeroline": False, "automargin": True, "exponentformat": "power"}
    return {"title": {"text": label(title), "standoff": 6}, **look, **({"type": "log"} if log else {}), **rest}


def upright(x: float, text: str, height: float = 1) -> dict[str, Any]:
    """A dotted line up the chart, labelled at its top."""
    style = {"color": "#888888", "width": 1.5, "dash": "dot"}
    words = {"text": text, "textposition": "end", "textangle": 0, "xanchor": "left", "yanchor": "top"}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": height, "yref": "paper", "line": style, "label": words}


def figure(traces: Iterable[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Figure:
    base = {
        "xaxis": x,
        "yaxis": y,
        "margin": {"l": 56, "r": 10, "t": 26, "b": 40},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "showlegend": True,
        "uirevision": x["title"]["text"] + y["title"]["text"],  # Zoom is kept for as long as this stays the same.
    }
    return {"data": list(traces), "layout": base | layout}
