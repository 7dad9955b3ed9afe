import numpy as np
import pytest

import nncore
from nncore.data.augment import Bend
from nncore.data.bundled import BUNDLED, bundled
from nncore.engine import backprop
from nncore.models.inspection import distinct_units, layer_health
from nncore.recipes.plan import plan
from nncore.training.advice import symptom


@pytest.mark.parametrize("name", BUNDLED)
def test_splits_stay_apart(name):
    data = bundled(name)
    rows = np.concatenate([data.train.rows, data.validation.rows, data.test.rows])
    assert len(np.unique(rows)) == len(rows)


def test_a_seed_fixes_the_run(quick):
    first, again, other = (nncore.train(quick, seed=seed, augmentation=0.3).network.parameters for seed in (1, 1, 2))
    assert (first == again).all()
    assert not (first == other).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "sgd", "batch_size": 1, "epochs": 1, "learning_rate": 0.1},
        {"optimizer": "sgd", "batch_size": 0, "epochs": 100, "learning_rate": 1},
        {"optimizer": "momentum", "learning_rate": 0.2, "schedule": "linear"},
        {"optimizer": "lbfgs", "epochs": 30},
        {"activation": "relu", "output": "softmax", "hidden": "30x20", "initialisation": "he", "schedule": "steps"},
        {"activation": "tanh", "output": "squared-error", "biases": False},
        {"hidden": "none"},
    ],
)
def test_it_learns(quick, settings):
    assert nncore.train(quick.but(epochs=10, l2=0.5), **settings).kept.validation_accuracy > 0.85


def test_a_full_batch_in_chunks_is_one_step_down_the_whole_gradient(quick):
    recipe = quick.but(optimizer="sgd", batch_size=0, epochs=1, learning_rate=1, l2=50)
    run = nncore.Run(recipe, bundled("mnist"))
    expected = run.network.parameters - backprop.gradient_of(run.network, run.examples("train").batch(), 50 / 2000)
    np.testing.assert_allclose(run.train().network.parameters, expected, atol=1e-5)


def test_the_training_curve_samples_every_class():
    assert nncore.train(nncore.preset("ng"), epochs=1).history[0].train_accuracy < 0.2


@pytest.mark.parametrize("optimizer", ["adam", "sgd", "momentum"])
def test_the_highest_rate_and_lambda_diverge_and_keep_finite_weights(quick, optimizer):
    run = nncore.train(quick, optimizer=optimizer, learning_rate=1000, l2=100_000)
    assert run.outcome == symptom(run) == "diverged"
    assert np.isfinite(run.network.parameters).all()
    assert nncore.check_gradient(run.model).passed


def test_early_stopping_keeps_the_best_network():
    run = nncore.train(nncore.preset("overfitting"), patience=10)
    assert run.outcome == "stopped early"
    assert (
        run.score("validation").cost
        == min(point.validation_cost for point in run.history)
        < run.history[-1].validation_cost
    )


def test_training_further_starts_where_it_left_off(quick):
    first = nncore.train(quick)
    assert nncore.train(start=first.model).history[0].validation_cost == first.kept.validation_cost
    with pytest.raises(nncore.InputError, match="must stay the same"):
        nncore.train(start=first.model, hidden=7)


@pytest.mark.parametrize(
    ("name", "expected"),
    [(name, name) for name in ("rate-too-high", "rate-too-low", "overfitting", "too-much-lambda")]
    + [("zero-weights", "symmetry"), ("deep-sigmoid", "underfitting"), ("deep-relu", None), ("ng", None)],
)
def test_each_preset_shows_what_its_name_says(name, expected):
    run = nncore.train(nncore.preset(name))
    assert symptom(run) == expected
    assert (run.kept.train_accuracy > 0.9) == (name in ("overfitting", "deep-relu", "ng"))
    if name.startswith("deep"):
        first, *_, last = layer_health(run.model, run.examples("train"))
        assert (first.gradient < last.gradient / 100) == (name == "deep-sigmoid")


@pytest.mark.parametrize("settings", [{}, {"batch_size": 1, "epochs": 1}, {"hidden": "13x7", "activation": "tanh"}])
def test_zero_weights_stay_identical(quick, settings):
    assert distinct_units(nncore.train(quick, initialisation="zero", **settings).model) == 1


def test_bending_moves_ink_but_keeps_the_digit(classic):
    examples = bundled("mnist").validation[:300]
    inputs, targets = examples.arrays()
    bent = Bend((20, 20), 0.8)(inputs, np.random.default_rng(0))
    assert np.abs(bent - examples.arrays()[0]).mean() > 0.03
    assert (classic.network.outputs(bent).argmax(axis=1) == targets.argmax(axis=1)).mean() > 0.9


def test_a_cell_equals_the_single_run_and_a_diverged_one_harms_no_other(quick):
    cells = nncore.sweep({"learning-rate": "0.001,0.02,1000"}, quick, seeds=2)
    assert [cell.result["outcome"] for cell in cells] == ["finished"] * 4 + ["diverged"] * 2
    assert cells[3].result["validation_cost"] == nncore.train(quick, seed=1).kept.validation_cost
    assert nncore.best(cells).recipe == quick
    assert not any("test" in name for name in cells[0].row(["learning-rate"]))


def test_plans(quick):
    assert [r.l2 for r in plan(quick, {"lambda": "log:0.1:100:4"})] == [0.1, 1, 10, 100]
    assert [r.hidden for r in plan(quick, {"hidden": "10,20x5,none"})] == [(10,), (20, 5), ()]
    assert [r.train_size for r in plan(quick, {"train-size": "lin:100:300:3"})] == [100, 200, 300]
    drawn = plan(quick, {"lambda": "log:1:10", "activation": "relu,tanh", "hidden": "lin:5:50"}, seeds=2, random=6)
    assert len(drawn) == 12
    assert len({r.l2 for r in drawn}) == 6
    with pytest.raises(nncore.InputError, match="runs in a sweep"):
        plan(quick, {"lambda": "lin:1:100:100", "epochs": "lin:1:100:100"})
