"""What is said about a network's answer is held against the network itself."""

from dataclasses import replace

import numpy as np
import pytest

import nncore
from nncore.data.targets import sums_per_class
from nncore.engine import backprop
from nncore.engine.network import Network
from nncore.ink.transform import CENTRED
from nncore.models import explanation
from nncore.models.model import Model, architecture_for
from nncore.models.prediction import class_outputs
from nncore.models.update import one_update
from tests import samples as s

KINDS = [
    (3, {"hidden": (6,)}),
    (3, {"hidden": ()}),
    (2, {"hidden": (6,), "activation": "tanh"}),
    (2, {"hidden": (6, 5), "activation": "tanh", "output": "softmax"}),
    (4, {"hidden": (6,), "activation": "gelu", "output": "squared-error", "biases": False}),
]


def random_model(classes, **settings):
    recipe, names = nncore.Recipe(**settings), tuple("abcd"[:classes])
    architecture = architecture_for(recipe, CENTRED, names)
    parameters = np.random.default_rng(0).normal(0, 0.2, architecture.count).astype(np.float32)
    return Model(Network(architecture, parameters), recipe, names, CENTRED)


@pytest.fixture(params=KINDS, ids=str)
def model(request):
    return random_model(request.param[0], **request.param[1])


@pytest.fixture(scope="module")
def three(classic):
    return nncore.predict(classic, s.THREE)[0].inputs[0]


def sums(model, inputs):
    return model.network.forward(inputs[None])[-1].z


def test_votes_and_the_bias_add_up_to_each_output(model, three):
    biases = model.network.layers[-1].biases
    bias = sums_per_class(biases[None])[0] if len(biases) else 0
    votes = explanation.votes(model, model.network.forward(three[None]))
    assert votes.sum(axis=0) + bias == pytest.approx(sums_per_class(sums(model, three))[0], abs=1e-4)


def test_silencing_takes_away_just_that_neurons_votes_and_only_in_a_copy(classic, three):
    before = classic.network.parameters.copy()
    votes = explanation.votes(classic, classic.network.forward(three[None]))
    unit = int(np.abs(votes).sum(axis=1).argmax())
    lost = sums(classic, three) - sums(explanation.silenced(classic, [(0, unit)]), three)
    assert lost[0] == pytest.approx(votes[unit], abs=1e-4)
    assert np.array_equal(classic.network.parameters, before)


@pytest.mark.parametrize("wanted", [0, 1, 2, 4, 5, 6, 7, 8, 9])
def test_the_least_change_wins_and_is_still_a_picture(classic, three, wanted):
    changed, (low, high) = explanation.least_change(classic, three, wanted), classic.transform.input_range
    assert class_outputs(classic, changed[None]).argmax() == wanted
    assert low - 1e-6 <= changed.min() and changed.max() <= high + 1e-6
    assert class_outputs(classic, (three + 0.6 * (changed - three))[None]).argmax() != wanted


def test_the_least_change_wins_in_every_kind_of_network(model, three):
    weights, biases = model.network.layers[-1]
    weights -= weights.mean(axis=1, keepdims=True)  # Or one output may be out of any input's reach.
    biases[:] = 0
    runner_up = int(np.argsort(class_outputs(model, three[None])[0])[-2])
    assert class_outputs(model, explanation.least_change(model, three, runner_up)[None]).argmax() == runner_up


def test_no_change_is_claimed_where_none_can_win(three):
    model = random_model(3, hidden=(2,))
    model.network.layers[-1].biases[0] = -100
    assert explanation.least_change(model, three, 0) is None


@pytest.mark.parametrize("bias", [-50, 50])
def test_evidence_for_a_number_is_ink_that_raises_it(three, bias):
    model = random_model(0, hidden=(), output="linear")
    model.network.layers[0].biases[0] = bias
    expected = model.network.layers[0].weights[0] * (three - CENTRED.offset)
    assert explanation.evidence(model, three) == pytest.approx(expected, abs=1e-4)


def test_look_alikes_and_favourites_come_best_first(three):
    among, model = np.random.default_rng(1).normal(size=(50, 400)).astype(np.float32), random_model(3, hidden=(6, 5))
    nearest = np.argsort(np.linalg.norm(among - three, axis=1))[:5]
    assert explanation.most_similar(three, among, 5).tolist() == nearest.tolist()
    strongest = np.argsort(-model.network.forward(among)[1].z[:, 2])[:5]
    assert explanation.most_exciting(model, 1, 2, among, 5).tolist() == strongest.tolist()


def test_the_map_is_one_cloud_until_the_network_has_learnt(classic, three):
    [place] = explanation.map_places(classic, three[None])
    assert np.linalg.norm(explanation.class_places(10) - place, axis=1).argmin() == 3
    assert np.linalg.norm(place) > 0.6
    untrained = replace(classic, network=Network(classic.network.architecture, 0.01 * classic.network.parameters))
    assert np.linalg.norm(explanation.map_places(untrained, three[None])) < 0.1


def test_an_update_is_one_step_down_the_true_gradient_of_a_copy(model, three):
    before, update = model.network.parameters.copy(), one_update(model, three, 1)
    assert np.array_equal(model.network.parameters, before)
    assert update.after.parameters == pytest.approx(before - update.rate * update.gradient)
    assert backprop.cost(update.after, update.batch) < update.cost
    up, down = (update.nudged_cost(0, 0, 210, nudge) for nudge in (1e-5, -1e-5))
    slope = update.before.architecture.split(update.gradient)[0].weights[0, 210]
    assert (up - down) / 2e-5 == pytest.approx(slope, rel=1e-4, abs=1e-9)


def test_one_update_is_large_enough_to_change_the_answer(classic, three):
    answers = [one_update(classic, three, label).after.outputs(three[None]).argmax() for label in range(10)]
    assert sum(answer == label for label, answer in enumerate(answers)) > 5
