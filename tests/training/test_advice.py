"""Each piece of advice is given where it should be, and following it helps."""

import numpy as np
import pytest

import nncore
from nncore.training.advice import REMARKS, symptom

DIGITS = nncore.Recipe(data="mnist", train_size=2000, epochs=15, l2=1, batch_size=64, learning_rate=0.01)
DESCENT = DIGITS.but(optimizer="sgd", schedule="constant", learning_rate=0.5)
XOR = nncore.preset("xor").but(epochs=100)
CATS = nncore.preset("cat-neuron").but(data="cats-all")

# The advice, a recipe that needs it, and the changes that follow it.
CASES = [
    ("diverged", DESCENT.but(learning_rate=50), [{"learning_rate": 5}]),
    ("mistake", DESCENT.but(bug="wrong-sign"), [{"bug": "none"}]),
    ("mistake", DESCENT.but(bug="wrong-sign", learning_rate=0.002), [{"bug": "none"}]),
    ("mistake", DESCENT.but(bug="missing-mean"), [{"bug": "none"}]),
    ("mistake", DIGITS.but(bug="slope-ratio"), [{"bug": "none"}]),
    ("symmetry", DESCENT.but(initialisation="zero"), [{"initialisation": "glorot"}]),
    ("rate-too-high", XOR.but(learning_rate=10, schedule="constant"), [{"learning_rate": 0.3}]),
    ("rate-too-low", DESCENT.but(learning_rate=0.005), [{"learning_rate": 0.025}, {"epochs": 60}]),
    ("rate-too-low", DIGITS.but(train_size=30), [{"learning_rate": 0.05}, {"epochs": 60}]),
    # Without a hidden layer, this mistake changes nothing.
    ("rate-too-low", DESCENT.but(hidden="none", bug="reshape", learning_rate=5e-4), [{"learning_rate": 0.01}]),
    ("too-short", DIGITS.but(optimizer="lbfgs", epochs=5), [{"epochs": 20}]),
    ("overfitting", nncore.preset("overfitting").but(train_size=400), [{"patience": 10}, {"l2": 3}]),
    ("too-little-data", DESCENT.but(train_size=30, epochs=300, l2=0), [{"train_size": 300}]),
    ("too-much-lambda", DESCENT.but(l2=300), [{"l2": 30}]),
    ("too-much-lambda", XOR.but(l2=100), [{"l2": 0.1}]),
    ("too-much-smoothing", DIGITS.but(smoothing=3000), [{"smoothing": 300, "l2": 0.1}]),
    ("no-hidden-layer", XOR.but(hidden="none", l2=0), [{"hidden": 6}]),
    ("no-hidden-layer-or-lambda", XOR.but(hidden="none", l2=7), [{"hidden": 6, "l2": 0.1}]),
    ("too-narrow", DESCENT.but(hidden=2), [{"hidden": 12}]),
    ("too-narrow", XOR.but(hidden=1), [{"hidden": 6}]),
    ("underfitting", DIGITS.but(hidden="25x25x25x25x25x25"), [{"activation": "relu"}]),
    ("underfitting", DIGITS.but(activation="relu", learning_rate=0.3), [{"learning_rate": 0.06}]),
]


@pytest.mark.parametrize(("advice", "recipe", "remedies"), CASES, ids=[case[0] for case in CASES])
def test_following_the_advice_helps(advice, recipe, remedies):
    run = nncore.train(recipe)
    assert symptom(run) == advice
    for remedy in remedies:
        followed = nncore.train(recipe, **remedy)
        assert followed.kept.validation_accuracy > run.kept.validation_accuracy + 0.03, remedy


def test_every_piece_of_advice_has_a_case():
    assert set(REMARKS) - {advice for advice, _, _ in CASES} == {"stalled"}  # That one rests on a gradient check.


def test_the_rate_is_not_blamed_for_what_one_neuron_cannot_do():
    run = nncore.train(CATS)
    assert symptom(run) == "no-hidden-layer"
    for more in ({"learning_rate": 0.05}, {"epochs": 900}):
        assert nncore.train(CATS, **more).kept.validation_accuracy < run.kept.validation_accuracy + 0.02


def test_a_cost_that_a_new_penalty_raises_is_not_blamed_on_the_rate():
    start = nncore.train(DESCENT).model
    run = nncore.train(DESCENT, start=start, l2=30, learning_rate=0.1)
    assert np.all(np.array([point.train_cost for point in run.history[1:]]) > run.history[0].train_cost)
    assert symptom(run) is None


@pytest.mark.parametrize("settings", [{}, {"label_noise": 0.3}, {"hidden": "none"}, {"bug": "penalised-bias"}])
def test_a_run_that_went_well_gets_no_advice(settings):
    assert symptom(nncore.train(DIGITS, **settings)) is None
