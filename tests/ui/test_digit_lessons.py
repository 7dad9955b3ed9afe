"""What the lessons on digits say will happen, does."""

from functools import cache

import numpy as np
import pytest

import nncore
from nncore.classics.ng import PYTORCH_RUNS, pytorch_recipe
from nncore.training.curves import plot_curves
from nncore.ui.lessons import ng, overfitting, pytorch, rashid
from nncore.ui.lessons.overfitting import UNCURED

trained = cache(nncore.train)
three_seeds = pytest.mark.parametrize("seed", range(3))


def on_new(recipe):
    return trained(recipe).kept.validation_accuracy


def peak(recipe):
    return max(point.validation_accuracy for point in trained(recipe).history)


def first_weights(recipe):
    return trained(recipe).network.layers[0].weights


def smoothness(weights):
    """How alike the weights of neighbouring pixels are."""
    tiles = weights.reshape(-1, 20, 20)
    return np.corrcoef(tiles[:, :, 1:].ravel(), tiles[:, :, :-1].ravel())[0, 1]


@pytest.mark.parametrize("module", [ng, overfitting, pytorch, rashid])
def test_each_right_answer_is_on_offer(module):
    assert all(view.question.right in view.question.answers for view in module.LESSON.views)


@three_seeds
def test_accuracy_peaks_and_falls_and_a_penalty_wins_it_back(seed):
    uncured = UNCURED.but(seed=seed)
    cured = uncured.but(l2=3)
    assert peak(uncured) > on_new(uncured) + 0.08
    assert on_new(cured) > on_new(uncured) + 0.05
    assert trained(cured).kept.train_accuracy < trained(uncured).kept.train_accuracy - 0.2


def test_with_true_labels_there_is_a_gap_but_hardly_a_fall():
    clean = UNCURED.but(label_noise=0)
    assert peak(clean) - 0.01 < on_new(clean) < trained(clean).kept.train_accuracy - 0.03
    for recipe, marked in ((clean, False), (UNCURED, True)):
        assert (f"peak {peak(recipe):.1%}" in plot_curves(trained(recipe).history, recipe, "accuracy")) == marked


def test_too_much_penalty_is_worse_than_none():
    assert on_new(UNCURED.but(l2=30)) < on_new(UNCURED) - 0.03


def test_dropout_prevents_part_of_the_fall():
    half, most = UNCURED.but(dropout=0.5), UNCURED.but(dropout=0.8)
    assert on_new(UNCURED) + 0.03 < on_new(half) < peak(UNCURED) - 0.03
    assert on_new(most) > peak(UNCURED) - 0.025


def test_only_the_cost_on_new_digits_warns_of_the_fall():
    stopped, whole = trained(UNCURED.but(patience=10)), trained(UNCURED)
    assert stopped.kept.validation_cost == min(point.validation_cost for point in stopped.history)
    assert stopped.kept.validation_accuracy > whole.kept.validation_accuracy + 0.05
    assert stopped.kept.train_cost > stopped.history[-1].train_cost > whole.kept.train_cost


def test_more_data_beats_the_old_peak_unless_it_is_learnt_by_heart_too():
    more = overfitting.with_more_data(10_000)
    assert (more.epochs, UNCURED.epochs) == (15, 150)
    assert trained(more).kept.step == pytest.approx(trained(UNCURED).kept.step, rel=0.02)
    assert on_new(more) > peak(UNCURED) + 0.02
    assert on_new(more.but(epochs=150)) == pytest.approx(on_new(UNCURED), abs=0.03)


def test_tiles_become_patches_and_not_whole_digits():
    inputs, targets = trained(ng.NG).examples("train").arrays()
    typical_digits = [inputs[targets.argmax(axis=1) == digit].mean(axis=0) for digit in range(10)]
    assert smoothness(first_weights(ng.NG)) > 0.6
    assert np.abs(np.corrcoef(first_weights(ng.NG), typical_digits)[:25, 25:]).max() < 0.6


def test_a_penalty_smooths_the_tiles():
    assert smoothness(first_weights(ng.with_penalty(10))) > smoothness(first_weights(ng.with_penalty(0))) + 0.15


def test_lbfgs_gets_further_than_descent_in_fifty_steps():
    assert trained(ng.NG).kept.step == trained(ng.plain_descent(50)).kept.step == 50
    assert trained(ng.NG).kept.train_cost < trained(ng.plain_descent(50)).kept.train_cost / 2


def test_rashids_rule_learns_about_as_well_as_the_gradient():
    assert on_new(rashid.RASHID) == pytest.approx(0.95, abs=0.01)
    assert on_new(rashid.RASHID.but(bug="none")) == pytest.approx(on_new(rashid.RASHID), abs=0.015)


def test_the_larger_batch_does_not_help_while_lambda_is_kept():
    control = PYTORCH_RUNS[-2].recipe
    assert (control.batch_size, control.l2) == (300, pytorch_recipe(1, 250).l2)
    assert f"λ = {control.l2:g}" == pytorch.PENALTY.right
    assert trained(control).kept.train_accuracy == pytest.approx(0.66, abs=0.03)
