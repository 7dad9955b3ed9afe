"""The table of the weights on which two gradients differ most."""

from typing import Any, Literal

import numpy as np
import streamlit as st

from nncore.gradients.report import GradientReport

_DIGITS = {name: st.column_config.NumberColumn(format="%.4g") for name in ("Backprop", "Numerical", "Difference")}


def show(report: GradientReport, count: int, height: int | Literal["auto"] = "auto") -> None:
    st.dataframe(worst(report, count), hide_index=True, height=height, column_config=_DIGITS)


def worst(report: GradientReport, count: int = 10) -> list[dict[str, Any]]:
    layers = report.architecture.split(np.arange(len(report.analytic)))
    rows = []
    for place in np.argsort(-np.nan_to_num(report.differences))[:count]:
        number = sum(place >= layer.weights[0, 0] for layer in layers)
        weights, biases = layers[number - 1]
        unit, source = divmod(place - weights[0, 0], weights.shape[1])
        where = (
            f"neuron {place - biases[0] + 1}, bias"
            if unit >= len(weights)
            else f"neuron {unit + 1}, input {source + 1}"
        )
        values = report.analytic[place], report.numerical[place], report.differences[place]
        rows.append({"Worst weights": f"Layer {number}, {where}"} | dict(zip(_DIGITS, values, strict=True)))
    return rows
