"""The live charts have sane axes however little there is to show."""

import re

import numpy as np
import pytest

import nncore
from nncore.display import plots
from nncore.training.curves import plot_curves


@pytest.fixture(scope="module")
def run(quick):
    return nncore.train(quick, changes=",".join(f"{step}:lambda:{step}" for step in range(7, 43, 7)))


def ticks(chart, axis):
    found = re.findall(rf'class="{axis}" style="\w+:([-\d.]+)%">(.*?)</span>', chart)
    return [float(place) for place, _ in found], [words for _, words in found]


@pytest.mark.parametrize("measure", ["cost", "accuracy"])
@pytest.mark.parametrize("points", [0, 1, 2, None])
def test_ticks_are_distinct_and_possible(run, measure, points):
    chart = plot_curves(run.history[:points], run.recipe, measure)
    for axis in "xy":
        places, labels = ticks(chart, axis)
        assert 2 <= len(set(labels)) == len(labels) <= 7
        assert places == sorted(set(places))
        assert all(0 <= float(label.rstrip("%")) <= 100 for label in labels)


@pytest.mark.parametrize("values", [[0.0], [np.nan, np.inf], [1e-40, 1e40], [5.0, 5.0]])
def test_a_log_axis_always_has_a_span(values):
    axis = plots.log_axis(np.array(values))
    assert 0 < axis.low < axis.high < np.inf
    assert 2 <= len(axis.ticks) <= 7


def test_labels_of_changes_point_inwards_and_never_share_a_row(run):
    chart = plot_curves(run.history, run.recipe, "cost")
    marks = re.findall(r'class="mark \w+" style="\w+:([\d.]+)%;padding-top:([\d.]+)em">(.*?)</span>', chart)
    assert len(marks) == 6
    assert all(float(from_its_edge) <= 50 for from_its_edge, _, _ in marks)
    labelled = {row: words.split()[-1] for _, row, words in marks if words}
    assert list(labelled.values()) == ["21", "28", "35", "42"]
