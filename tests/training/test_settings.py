"""Dropout, label noise and the activations, through a whole run."""

import numpy as np
import pytest

import nncore
from nncore.data.bundled import bundled
from nncore.engine import backprop
from nncore.engine.dropout import dropout_masks
from nncore.gradients.check import check
from nncore.models.checking import problem_for
from nncore.training.batches import Batches

NEW = [("dropout", 0.3), ("label-noise", 0.3), ("activation", "gelu"), ("activation", "leaky-relu")]


def weights(recipe, **settings):
    return nncore.train(recipe, **settings).network.parameters


def targets(recipe, part="train", data=None, **settings):
    return nncore.Run(recipe.but(settings), data or bundled(recipe.data)).examples(part).arrays()[1]


@pytest.mark.parametrize(("name", "value"), NEW)
def test_it_learns_repeats_in_a_sweep_and_survives_the_model_file(quick, tmp_path, name, value):
    run = nncore.train(quick.but({name: value}))
    assert run.kept.validation_accuracy > 0.6
    usual, changed = nncore.sweep({name: [quick[name], value]}, quick)
    assert changed.result["validation_cost"] == run.kept.validation_cost != usual.result["validation_cost"]

    nncore.save_model(run.model, tmp_path / "m.npz")
    loaded, x = nncore.load_model(tmp_path / "m.npz"), run.examples("test")[:64].batch().x
    assert loaded.recipe[name] == value
    assert (loaded.network.outputs(x) == run.network.outputs(x)).all()


@pytest.mark.parametrize("batch_size", [128, 700, 0])
def test_dropout_is_seeded_and_acts_at_every_batch_size(quick, batch_size):
    recipe = quick.but(batch_size=batch_size, dropout=0.5)
    first = weights(recipe)
    assert (first == weights(recipe)).all()
    assert np.abs(first - weights(recipe, dropout=0)).max() > 0.01
    # With nothing dropped, the same path leads to the weights of a run without dropout.
    np.testing.assert_allclose(weights(recipe, dropout=1e-12), weights(recipe, dropout=0), atol=1e-3)


def test_masks_drop_their_share_and_keep_the_mean(quick):
    architecture = nncore.Run(quick.but(hidden="30x20"), bundled("mnist")).network.architecture
    masks = dropout_masks(architecture, 2000, 0.2, np.random.default_rng(0))
    assert [mask.shape for mask in masks] == [(2000, 30), (2000, 20)]
    for mask in masks:
        assert np.unique(mask) == pytest.approx([0, 1.25])
        assert mask.mean() == pytest.approx(1, abs=0.01)


def test_masks_differ_by_example_step_epoch_and_seed(quick):
    rows = []
    for seed in (0, 1):
        run = nncore.Run(quick.but(dropout=0.5, hidden=64, train_size=1024, seed=seed), bundled("mnist"))
        batches = Batches(run.examples("train"), run.recipe, run.network, (20, 20))
        stream = batches.starting_at(0)
        rows += [next(stream).masks[0] for _ in range(2 * batches.per_epoch)]
    assert len(np.unique(np.concatenate(rows), axis=0)) == 4 * 1024


def test_dropout_acts_only_in_training(quick):
    run = nncore.train(quick, dropout=0.5)
    without = nncore.train(start=run.model, dropout=0, epochs=1)
    assert without.history[0][3:] == run.history[-1][3:]  # The costs, the accuracies and the penalty.


def test_the_gradient_check_sees_dropout(quick):
    model = nncore.train(quick, dropout=0.4, hidden="12x8").model
    assert nncore.check_gradient(model).passed

    def ignoring_masks(network, activities, y, decay):
        return backprop.backward(network, [activity._replace(mask=None) for activity in activities], y, decay)

    problem = problem_for(model)
    assert check(problem, backprop.gradient_of(*problem, ignoring_masks)).wrong_layers == [1, 2]


@pytest.mark.parametrize("share", [0.1, 0.5, 1])
def test_label_noise_replaces_its_share_of_the_training_labels_alone(quick, share):
    true, noisy = targets(quick), targets(quick, label_noise=share)
    assert (noisy.sum(axis=1) == 1).all()
    assert (noisy != true).any(axis=1).mean() == pytest.approx(0.9 * share, abs=0.02)  # One in ten is right by luck.
    for part in ("validation", "test"):
        assert (targets(quick, part, label_noise=share) == targets(quick, part)).all()
    assert (targets(quick) == true).all()  # Every run shares the bundled set.


def test_label_noise_is_seeded(quick):
    first, again, other = (targets(quick, label_noise=0.3, seed=seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_label_noise_keeps_rashids_soft_targets():
    recipe = nncore.preset("rashid").but(train_size=500)
    true, noisy = targets(recipe), targets(recipe, label_noise=0.5)
    assert (noisy != true).any()
    np.testing.assert_allclose(np.sort(noisy), np.tile([0.01] * 9 + [0.99], (500, 1)), rtol=1e-6)


@pytest.mark.parametrize(("output", "outputs"), [("cross-entropy", 1), ("softmax", 2)])
def test_label_noise_swaps_two_classes_both_ways(tmp_path, output, outputs):
    (tmp_path / "t.csv").write_text("x,label\n" + "".join(f"{n},{'ab'[n % 2]}\n" for n in range(3000)))
    recipe, data = nncore.Recipe(output=output), nncore.load_dataset(tmp_path / "t.csv")
    true, noisy = targets(recipe, data=data), targets(recipe, data=data, label_noise=0.4)
    assert noisy.shape[1] == outputs
    for label in (0, 1):
        assert (noisy[true[:, -1] == label, -1] != label).mean() == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"dropout": 0.5, "hidden": "none"}, "has none"),
        ({"dropout": 0.5, "optimizer": "lbfgs"}, "same cost at every step"),
        ({"dropout": 1}, "dropout must be"),
        ({"label_noise": 1.5}, "label-noise must be"),
        ({"label_noise": 0.5, "data": "welch"}, "number to predict"),
    ],
)
def test_what_cannot_work_is_refused(quick, settings, reason):
    with pytest.raises(nncore.InputError, match=reason):
        nncore.train(quick, **settings)
