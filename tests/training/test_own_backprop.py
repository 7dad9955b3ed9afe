import numpy as np
import pytest

import nncore
from nncore.gradients.mistakes import MISTAKES
from tests import samples

QUICK = {"data": "mnist", "train_size": 1000, "epochs": 2}


def gradient(theta1, theta2, x, y, l2, first_penalised=1, slope=lambda a: a * (1 - a)):
    """With the course's sizes written in, as students do."""
    m = len(x)
    a1 = np.c_[np.ones(m), x.reshape(m, 400)]
    a2 = np.c_[np.ones(m), 1 / (1 + np.exp(-a1 @ theta1.T))]
    delta3 = 1 / (1 + np.exp(-a2 @ theta2.T)) - y
    delta2 = (delta3 @ theta2 * slope(a2))[:, 1:26]
    slopes = delta2.T @ a1 / m, delta3.T @ a2 / m
    for each, theta in zip(slopes, (theta1, theta2), strict=True):
        each[:, first_penalised:] += l2 / m * theta[:, first_penalised:]
    return slopes


@pytest.mark.parametrize("settings", [{}, {"batch_size": 0, "train_size": 5000}, {"optimizer": "lbfgs"}])
def test_it_ends_where_our_backprop_does(settings):
    settings = QUICK | {"optimizer": "sgd", "learning_rate": 1, "l2": 50} | settings
    theirs, ours = nncore.train_with_backprop(gradient, **settings), nncore.train(**settings)
    assert theirs.network.parameters == pytest.approx(ours.network.parameters, abs=1e-4)
    assert theirs.recipe == ours.recipe


def test_every_step_uses_their_slopes():
    def frozen_in_training(theta1, theta2, x, y, l2):
        slopes = gradient(theta1, theta2, x, y, l2)
        return [0 * each for each in slopes] if len(x) == 100 else slopes

    run = nncore.train_with_backprop(frozen_in_training, **QUICK, batch_size=100)
    assert (run.network.parameters == nncore.Run(run.recipe, run.dataset).network.parameters).all()


def test_the_saved_network_reads_handwriting_whatever_the_function_did_to_its_arguments(tmp_path):
    def untidy(*arguments):
        slopes = gradient(*arguments)
        for array in arguments[:4]:
            array[:] = 0
        return slopes

    nncore.save_model(nncore.train_with_backprop(untidy, epochs=2).model, tmp_path / "mine.npz")
    model = nncore.load_model(tmp_path / "mine.npz")
    assert model.shape == "400-25-10"
    assert [nncore.predict(model, strokes)[0].label for strokes in (samples.THREE, samples.SEVEN)] == ["3", "7"]


@pytest.mark.parametrize(
    ("wrong", "bug"),
    [
        (lambda *given: gradient(*given, slope=np.ones_like), "missing-slope"),
        (lambda *given: gradient(*given, first_penalised=0), "penalised-bias"),
        (lambda *given: gradient(*given[:4], 0), "missing-penalty"),
    ],
)
def test_a_wrong_gradient_is_refused_with_the_verdict(wrong, bug):
    assert nncore.check_backprop(wrong).diagnosis == bug
    with pytest.raises(nncore.InputError, match="nothing was trained") as refusal:
        nncore.train_with_backprop(wrong, **QUICK, on_point=pytest.fail)
    assert MISTAKES[bug].description in str(refusal.value)


def test_without_lambda_no_penalty_is_needed():
    assert nncore.train_with_backprop(lambda *given: gradient(*given[:4], 0), **QUICK, l2=0).outcome == "finished"


def test_a_gradient_that_goes_wrong_as_the_weights_grow_is_refused():
    with pytest.raises(nncore.InputError, match="not for the trained ones"):
        nncore.train_with_backprop(lambda theta1, *rest: gradient(theta1.clip(-0.13, 0.13), *rest), **QUICK)


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        (
            lambda t1, t2, x, y, l2: x @ t1.T,
            r"Theta1 25×401, .* X 16×400 and Y 16×10, and raised ValueError in line \d",
        ),
        (lambda theta, x, y: 0, "raised TypeError: .* takes 3 positional"),
        (lambda *given: None, "25×401 and 10×26 like the Thetas, but it returned None"),
        (lambda *given: np.zeros(10285), "one array of 10,285 in a row"),
        (lambda *given: (1.0, *gradient(*given)), "it returned 3 things"),
        (lambda *given: [each.T for each in gradient(*given)], "returned 401×25 and 26×10"),
        (lambda *given: ("a", "b"), "not made of numbers"),
        (lambda *given: [np.nan * each for each in gradient(*given)], "nothing was trained"),
    ],
)
def test_a_broken_function_gets_a_sentence(broken, words):
    with pytest.raises(nncore.InputError, match=words):
        nncore.train_with_backprop(broken, **QUICK)


@pytest.mark.parametrize("setting", ["hidden=9x9", "activation=relu", "output=softmax", "dropout=0.5", "bug=reshape"])
def test_settings_that_the_function_cannot_follow_are_refused(setting):
    name, value = setting.split("=")
    with pytest.raises(nncore.InputError, match=f"set {name} to"):
        nncore.train_with_backprop(gradient, **QUICK, **{name: value})
