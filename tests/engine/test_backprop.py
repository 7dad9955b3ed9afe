import copy
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neural_network import MLPClassifier, MLPRegressor

from nncore.engine import backprop, gradcheck
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.arrays import Batch
from nncore.engine.descent import descend
from nncore.engine.dropout import dropout_masks
from nncore.engine.heads import HEADS
from nncore.engine.initialisers import INITIALISERS, initialise
from nncore.engine.network import Architecture, Network
from nncore.engine.optimizers import OPTIMIZERS
from nncore.gradients.check import Problem, check
from nncore.gradients.fast import fast_numerical_gradient


def problem(sizes, activation="sigmoid", head="cross-entropy", biases=True, seed=0, scale=0.7):
    rng = np.random.default_rng(seed)
    architecture = Architecture(sizes, ACTIVATIONS[activation], HEADS[head], biases)
    inputs = rng.normal(size=(6, sizes[0])) * (rng.random((6, sizes[0])) < 0.8)
    targets = np.eye(sizes[-1])[np.arange(6) % sizes[-1]]
    return Network(architecture, scale * rng.normal(size=architecture.count)), Batch(inputs, targets)


@pytest.mark.parametrize(("activation", "head", "biases"), list(itertools.product(ACTIVATIONS, HEADS, [True, False])))
@pytest.mark.parametrize(("sizes", "dropout"), [((4, 3), 0), ((4, 5, 1), 0), ((4, 5, 4, 3, 3), 0), ((4, 6, 7, 3), 0.3)])
def test_backprop_and_the_fast_check_agree_with_the_plain_loop(sizes, dropout, activation, head, biases):
    network, batch = problem(sizes, activation, head, biases)
    masks = dropout_masks(network.architecture, 6, dropout, np.random.default_rng(0), float) if dropout else ()
    arguments = network, batch._replace(masks=masks), 0.3
    expected, fast = gradcheck.numerical_gradient(*arguments), fast_numerical_gradient(*arguments)
    kept = ~np.isnan(fast)
    assert kept.mean() > 0.5
    np.testing.assert_allclose(fast[kept], expected[kept], rtol=1e-6, atol=1e-8)
    np.testing.assert_allclose(backprop.gradient_of(*arguments)[kept], expected[kept], rtol=1e-6, atol=1e-8)


@given(
    st.lists(st.integers(1, 6), min_size=2, max_size=5),
    st.sampled_from(list(ACTIVATIONS)),
    st.sampled_from(list(HEADS)),
    st.sampled_from([0, 0.01, 1, 30, 1000]),
    st.integers(0, 99),
)
def test_the_check_raises_no_false_alarm(sizes, activation, head, scale, seed):
    arguments = *problem(tuple(sizes), activation, head, seed=seed, scale=scale), 0.1
    assert check(Problem(*arguments), backprop.gradient_of(*arguments)).passed


def test_the_check_catches_a_tenth_of_a_percent_in_one_weight():
    arguments = *problem((5, 4, 3)), 0.1
    right = backprop.gradient_of(*arguments)
    for place in np.flatnonzero(np.abs(right) > 1e-4):
        wrong = right.copy()
        wrong[place] *= 1.001
        assert np.flatnonzero(check(Problem(*arguments), wrong).wrong).tolist() == [place]


def test_kinks_are_skipped_and_counted():
    network = initialise(Architecture((9, 4, 3), ACTIVATIONS["relu"], HEADS["softmax"]), "he", 0, np.float64)
    arguments = network, Batch(np.zeros((1, 9)), np.eye(3)[:1]), 0.0
    report = check(Problem(*arguments), backprop.gradient_of(*arguments))
    assert (report.passed, report.skipped) == (True, 4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("optimizer", list(OPTIMIZERS))
@pytest.mark.parametrize(
    ("activation", "head"), [("sigmoid", "cross-entropy"), ("tanh", "softmax"), ("relu", "linear")]
)
def test_five_steps_match_scikit_learn(optimizer, activation, head):
    network, batch = problem((4, 5, 3), activation, head)
    inputs, targets = batch.x, batch.y
    oracle = (MLPRegressor if head == "linear" else MLPClassifier)(
        hidden_layer_sizes=(5,),
        activation=activation.replace("sigmoid", "logistic"),
        solver="adam" if optimizer == "adam" else "sgd",
        momentum=0.9 * (optimizer == "momentum"),
        nesterovs_momentum=False,
        alpha=0.6,
        learning_rate_init=0.05,
        batch_size=6,
    )
    labels = targets.argmax(axis=1) if head == "softmax" else targets
    oracle.partial_fit(inputs, labels, **({} if head == "linear" else {"classes": range(3)}))
    del oracle._optimizer  # That first step only built its layers.
    oracle.coefs_ = [weights.T.copy() for weights, _ in network.layers]
    oracle.intercepts_ = [biases.copy() for _, biases in network.layers]
    for _ in range(5):
        oracle.partial_fit(inputs, labels)
    descend(network, OPTIMIZERS[optimizer](network.parameters), [batch] * 5, [0.05] * 5, 0.6 / 6)
    for (weights, biases), theirs, their_biases in zip(network.layers, oracle.coefs_, oracle.intercepts_, strict=True):
        np.testing.assert_allclose(weights, theirs.T, atol=1e-4)
        np.testing.assert_allclose(biases, their_biases, atol=1e-4)


@pytest.mark.parametrize("head", list(HEADS))
@pytest.mark.parametrize("logit", [40, -40, 1000, -1000])
def test_costs_stay_finite(head, logit):
    assert np.isfinite(HEADS[head].cost(np.array([[logit, 0]], np.float32), np.array([[0, 1]], np.float32))).all()


@pytest.mark.parametrize(
    ("name", "spread"),
    {
        "glorot": (2 / 500) ** 0.5,
        "he": (2 / 400) ** 0.5,
        "uniform": 0.12 / 3**0.5,
        "normal": 1,
        "rashid": 0.1,
        "zero": 0,
    }.items(),
)
def test_initial_weights_have_their_spread(name, spread):
    architecture = Architecture((400, 100, 10), ACTIVATIONS["sigmoid"], HEADS["softmax"])
    assert name in INITIALISERS
    assert initialise(architecture, name, 0).layers[0].weights.std() == pytest.approx(spread, rel=0.02)


def test_a_copied_network_keeps_its_layers_attached():
    network = problem((2, 2, 2))[0]
    assert network.layers
    twin = copy.deepcopy(network)
    twin.parameters[:] = 7
    assert (twin.layers[0].weights == 7).all()
