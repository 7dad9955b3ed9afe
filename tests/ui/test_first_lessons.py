"""The answers of the lessons on one neuron and on hidden layers."""

import numpy as np
import pytest
from scipy.optimize import linprog

import nncore
from nncore.ui.lessons import course
from nncore.ui.live.by_hand import with_dials

PLACES = np.random.default_rng(0).uniform(-2, 2, (500, 2)).astype(np.float32)


def accuracy(data, **settings):
    return nncore.train(data=data, **settings).kept.validation_accuracy


@pytest.mark.parametrize("path", course())
def test_a_lesson_opens_on_a_question_that_offers_its_answer(path):
    views = course()[path].views
    assert views[0].question
    assert all(view.question.right in view.question.answers for view in views if view.question)


def test_doubling_keeps_the_line_and_makes_the_neuron_surer():
    model = nncore.train(data="clusters", epochs=1).model
    once, twice = (with_dials(model, dials).network.outputs(PLACES) - 0.5 for dials in ((1, -2, 0.5), (2, -4, 1)))
    assert (np.sign(once) == np.sign(twice)).all() and (np.abs(twice) > np.abs(once)).all()


def test_the_cost_keeps_falling_once_every_point_is_right():
    history = nncore.train(data="clusters").history
    costs = [point.train_cost for point in history if point.train_accuracy == 1]
    assert history[0].train_accuracy < 0.5
    assert len(costs) > 10 and (np.diff(costs) <= 0).all() and 0 < costs[-1] < 0.8 * costs[0]
    assert costs[-1] < 0.95 * costs[-10]  # Still visibly, at the end of the chart.


def test_cats_are_much_harder_to_tell_from_anything_than_from_ships():
    ships, anything = (nncore.train(nncore.preset("cat-neuron"), data).kept for data in ("cats", "cats-all"))
    assert ships.validation_accuracy > 0.8 and anything.validation_accuracy < ships.validation_accuracy - 0.15


def test_no_line_parts_the_four_corners():
    inputs, targets = nncore.load_dataset("xor").train.arrays()
    margins = (2 * targets - 1) * np.column_stack([inputs, np.ones(len(inputs))])
    assert linprog(np.zeros(3), -margins, -np.ones(len(inputs)), bounds=(None, None)).status == 2  # Infeasible.
    assert accuracy("xor", hidden=()) < 0.7 < 0.95 < accuracy("xor", hidden=6)


def test_three_neurons_fence_in_the_disc_and_two_do_not():
    assert max(accuracy("circle", hidden=2, seed=seed) for seed in range(5)) < 0.9
    assert accuracy("circle", hidden=3) > 0.95


def test_only_the_second_layers_maps_are_bent():
    flat = np.column_stack([PLACES, np.ones(len(PLACES))])
    first, second, _ = nncore.train(data="spiral").network.forward(PLACES)
    unexplained = [np.linalg.lstsq(flat, each.z)[1] / (len(flat) * each.z.var(axis=0)) for each in (first, second)]
    assert unexplained[0].max() < 1e-6 and unexplained[1].min() > 0.01
