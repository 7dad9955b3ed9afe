import numpy as np
import plotly.graph_objects as go

import nncore
from nncore.classics import welch
from nncore.display import pictures
from nncore.models import inspection
from nncore.models.inspection import layer_health
from nncore.recipes.plan import plan
from nncore.training import sweep
from nncore.ui.charts import gradients, learning, sweeps
from nncore.ui.charts import welch as welch_charts
from nncore.ui.components import panels


def test_tiles_are_upright():
    weights = np.zeros((25, 20, 20))
    weights[6, 0, :] = 1  # The top row of the second tile in the second row.
    sheet = np.asarray(pictures.tiles(weights.reshape(25, 400), (20, 20), 1)[0])
    rows, columns = np.nonzero(sheet == 254)
    assert (sheet.shape, set(rows), columns.min(), columns.max()) == ((118, 118), {26}, 26, 45)


def test_a_confusion_matrix_without_mistakes_is_pale():
    [cells] = learning.confusion(np.diag([5, 7]), ["a", "b"])["data"]
    assert np.max(cells["z"]) == cells["zmin"] < cells["zmax"]


def test_every_chart_fits_plotlys_schema_and_has_axis_titles(quick):
    run = nncore.train(quick, changes="9:lambda:0")
    report, varied = nncore.check_gradient(run.model, "reshape"), {"learning-rate": "0.02,1000", "hidden": "3,4"}
    found, recipes = sweep.choices(nncore.sweep(varied, quick, seeds=2)), plan(quick, varied)
    health, start = layer_health(run.model, run.examples("train")), welch.start()
    paths = {"a": welch.descended(3, 20)[1], "b": welch.trained()[1]}
    for figure in (
        learning.cost_and_penalty(run),
        learning.curves(run, "accuracy"),
        overlay := learning.overlay({"<a href='x'>": run.history}, "Validation cost", "Seconds"),
        learning.confusion(inspection.answers(run.model, run.examples("validation")).confusion(10), run.model.classes),
        learning.layers(health, True),
        learning.layers(health, False),
        gradients.differences(report),
        gradients.scatter(report),
        sweeps.spread(found, recipes, *varied),
        sweeps.heat_map(found, recipes, *varied),
        sweeps.cloud(found, recipes, "hidden"),
        sweeps.curves({"a": found[0]}),
        welch_charts.surface(start, paths),
        welch_charts.race(start, paths),
        welch_charts.one_weight(start, 0, 1.5),
        welch_charts.along_gradient(start, 3),
    ):
        layout = go.Figure(figure).layout
        assert layout.xaxis.title.text and layout.yaxis.title.text
    assert "<" not in overlay["data"][0]["name"]
    assert "<img" not in panels.verdict(report, "<img>")
