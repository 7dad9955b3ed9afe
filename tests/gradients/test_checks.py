import numpy as np
import pytest
from scipy.special import expit

import nncore
from nncore.classics.figures import figures
from nncore.gradients.mistakes import MISTAKES
from nncore.models.explanation import evidence
from nncore.models.scoring import score
from tests import samples as s


@pytest.mark.parametrize("bug", MISTAKES)
def test_a_planted_mistake_fails_and_is_named(classic, quick, bug):
    for model in (classic, nncore.train(quick, epochs=1, hidden="12x8").model):
        report = nncore.check_gradient(model, bug)
        assert (report.passed, report.diagnosis) == (False, bug)


def test_penalised_biases_hide_at_lambda_zero(classic):
    assert nncore.check_gradient(classic, "penalised-bias", l2=0).passed


def test_a_float32_network_and_a_minimum_pass(classic):
    report = nncore.check_gradient(classic)
    assert (report.passed, report.checked) == (True, 10_285)
    assert nncore.check_gradient(nncore.train(nncore.preset("welch")).model).passed


def homework(theta, x, y, l2, mistake=""):
    """Ng's exercise as a student would write it, with no use of the engine."""
    t1, t2 = theta[:20].reshape(5, 4), theta[20:].reshape(3, 6)
    a1 = np.c_[np.ones(5), x]
    a2 = np.c_[np.ones(5), expit(a1 @ t1.T)]
    a3, wanted = expit(a2 @ t2.T), np.eye(3)[y]
    cost = -(wanted * np.log(a3) + (1 - wanted) * np.log(1 - a3)).sum() / 5
    cost += l2 / 10 * ((t1[:, 1:] ** 2).sum() + (t2[:, 1:] ** 2).sum())
    h = a2[:, 1:]
    d2 = (a3 - wanted) @ t2[:, 1:] * (1 if mistake == "missing-slope" else h * (1 - h))
    parts = []
    for sums, t in ((d2.T @ a1, t1), ((a3 - wanted).T @ a2, t2)):
        penalised = t if mistake == "penalised-bias" else np.c_[np.zeros(len(t)), t[:, 1:]]
        parts.append((sums / 5 + l2 / 5 * penalised).ravel())
    return cost, np.concatenate(parts)


@pytest.mark.parametrize("mistake", ["", "missing-slope", "penalised-bias"])
def test_own_functions(mistake):
    report = nncore.check_functions(lambda *a: homework(*a)[0], lambda *a: homework(*a, mistake)[1], l2=3)
    assert (report.passed, report.diagnosis) == (not mistake, mistake or None)


@pytest.mark.outside
def test_every_published_figure_holds(shared):
    found = list(figures(nncore.load_model(shared / "files/ex4weights.mat")))
    assert [figure for figure in found if not figure.holds] == []
    assert {figure.system for figure in found} == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("name", ["classic", "wide"])
def test_teaching(name):
    model, validation = nncore.load_model(name), nncore.load_dataset("drawings").validation
    taught = nncore.teach(model, [nncore.Taught(s.DASH, "1"), nncore.Taught(s.HOOKED_NINE, "4")])
    again = s.placed(s.HOOKED_NINE, 0.6, slant=0.1)
    assert [nncore.predict(each, again)[0].label for each in (model, taught)] == ["9", "4"]
    assert nncore.predict(taught, s.DASH)[0].label == "1"
    before, after = (score(each.network, validation).accuracy for each in (model, taught))
    assert before - after < 0.005


def test_evidence_is_what_wiping_a_pixel_does(classic):
    [inputs] = nncore.predict(classic, s.THREE)[0].inputs
    why = evidence(classic, inputs)
    for pixel, sign in ((why.argmax(), 1), (why.argmin(), -1)):
        wiped = np.array([inputs, inputs])
        wiped[1, pixel] = classic.transform.offset
        assert -np.diff(classic.network.forward(wiped)[-1].z[:, 3])[0] * sign > 0
    assert not why[inputs == classic.transform.offset].any()
