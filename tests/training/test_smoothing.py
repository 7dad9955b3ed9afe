"""The penalty on differences between neighbouring weights."""

import numpy as np
import pytest

import nncore
from nncore.data.bundled import bundled
from nncore.engine import backprop
from nncore.engine.gradcheck import central_differences
from nncore.engine.network import Network
from nncore.gradients.check import check
from nncore.gradients.fast import fast_numerical_gradient
from nncore.gradients.smoothing import Smoothing
from nncore.models import checking
from nncore.training.training import Training, Watcher
from tests.engine.test_backprop import problem


def roughness(network):
    tiles = network.layers[0].weights.reshape(-1, 20, 20).astype(float)
    return ((tiles[:, 1:] - tiles[:, :-1]) ** 2).sum() + ((tiles[:, :, 1:] - tiles[:, :, :-1]) ** 2).sum()


def test_only_neighbours_in_one_plane_of_one_tile_count():
    network, _ = problem((12, 2, 3))
    weights = network.layers[0].weights
    weights[:] = 0
    weights[0, 5] = 3  # The last corner of the first plane: two neighbours.
    weights[1, 7] = 1  # The middle of an edge: three.
    assert Smoothing(0.5, (2, 2, 3)).penalty(network) == pytest.approx(0.5 / 2 * (2 * 9 + 3 * 1))


@pytest.mark.parametrize("shape", [(3, 4), (3, 2, 2), (1, 12)])
@pytest.mark.parametrize("hidden", [(), (4, 3)])
def test_both_gradients_match_plain_central_differences(shape, hidden):
    (network, batch), smoothing = problem((12, *hidden, 3)), Smoothing(0.7, shape)

    def cost(theta):
        nudged = Network(network.architecture, theta)
        return backprop.cost(nudged, batch, 0.1) + smoothing.penalty(nudged)

    expected = pytest.approx(central_differences(cost, network.parameters), abs=1e-7)
    assert backprop.gradient_of(network, batch, 0.1, smoothing.added_to(backprop.backward)) == expected
    assert fast_numerical_gradient(network, batch, 0.1, smoothing=smoothing) == expected


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"optimizer": "sgd", "learning_rate": 0.5},
        {"optimizer": "momentum", "learning_rate": 0.1},
        {"batch_size": 0, "epochs": 60},
        {"optimizer": "lbfgs", "epochs": 20},
    ],
)
def test_it_smooths_and_is_counted_in_the_penalty(quick, settings):
    plain, smooth = (nncore.train(quick.but(settings), smoothing=smoothing) for smoothing in (0, 40))
    assert smooth.outcome == "finished"
    assert smooth.kept.validation_accuracy > 0.6
    assert roughness(smooth.network) < roughness(plain.network) / 2
    expected = backprop.penalty(smooth.network, 4 / 2000) + 40 / (2 * 2000) * roughness(smooth.network)
    assert smooth.kept.penalty == pytest.approx(expected, rel=1e-4)


def test_scipy_reaches_the_minimum_of_the_smoothed_cost(quick):
    run = nncore.train(quick, optimizer="lbfgs", hidden="none", train_size=100, epochs=500, smoothing=40)
    backward = Smoothing(40 / 100, (20, 20)).added_to(backprop.backward)
    assert run.outcome == "finished"
    assert np.abs(backprop.gradient_of(run.network, run.examples("train").batch(), 4 / 100, backward)).max() < 0.005


def test_a_run_goes_on_exactly_from_a_checkpoint(quick):
    class Saving(Watcher):
        def between_steps(self, training):
            training.next_look = 21
            if training.step == 21:
                self.checkpoint = training.checkpoint()

    saving = Saving()
    run = nncore.Run(quick.but(smoothing=40), bundled("mnist"))
    again = Training(run.recipe, run.dataset, run.network, lambda progress: None)
    run.train(saving)
    _, kept = again.run(Watcher(), saving.checkpoint)
    assert (kept.parameters == run.network.parameters).all()


def test_the_gradient_check_sees_it(quick, monkeypatch):
    model = nncore.train(quick, smoothing=40).model
    assert nncore.check_gradient(model).passed
    assert nncore.check_gradient(model, bug="missing-slope").diagnosis == "missing-slope"
    plain = checking.problem_for(model)
    assert check(plain, backprop.gradient_of(*plain)).passed

    monkeypatch.setattr(Smoothing, "slope", lambda self, weights: 0 * weights)
    assert nncore.check_gradient(model).wrong_layers == [1]


@pytest.mark.parametrize(
    ("settings", "reason"), [({"smoothing": 1, "data": "welch"}, "a table"), ({"smoothing": -1}, "smoothing must be")]
)
def test_what_cannot_work_is_refused(quick, settings, reason):
    with pytest.raises(nncore.InputError, match=reason):
        nncore.train(quick, **settings)
