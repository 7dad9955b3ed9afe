import numpy as np
import pytest
from scipy.special import expit

import nncore
from nncore.classics.figures import figures
from nncore.gradients import student
from nncore.gradients.mistakes import MISTAKES
from nncore.gradients.verdict import verdict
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


def homework(theta, x, y, l2, mistake="", order="C"):
    """Ng's exercise as a student would write it, with no use of the engine."""
    t1, t2 = theta[:20].reshape((5, 4), order=order), theta[20:].reshape((3, 6), order=order)
    a1 = np.c_[np.ones(5), x]
    a2 = np.c_[np.ones(5), expit(a1 @ t1.T)]
    a3, wanted = expit(a2 @ t2.T), np.eye(3)[y]
    cost = -(wanted * np.log(a3) + (1 - wanted) * np.log(1 - a3)).sum() / 5
    cost += l2 / 10 * ((t1[:, 1:] ** 2).sum() + (t2[:, 1:] ** 2).sum())
    h = a2[:, 1:]
    slope = {"missing-slope": 1, "slope-of-output": expit(h) * (1 - expit(h)), "unknown": h}.get(mistake, h * (1 - h))
    back = t2[:, 1:].reshape((5, 3), order=order).T if mistake == "reshape" else t2[:, 1:]
    d2 = (a3 - wanted) @ back * slope
    parts = []
    for sums, t in ((d2.T @ a1, t1), ((a3 - wanted).T @ a2, t2)):
        penalised = t if mistake == "penalised-bias" else np.c_[np.zeros(len(t)), t[:, 1:]]
        parts.append((sums / (1 if mistake == "missing-mean" else 5) + l2 / 5 * penalised).ravel(order))
    return cost, np.concatenate(parts)


def numbers(l2, mistake, order):
    made = {"np": np}
    exec(student.SET_UP, made)
    theta = np.concatenate([made["Theta1"].ravel(order), made["Theta2"].ravel(order)])
    return homework(theta, made["X"], made["y"], l2, mistake, order)[1]


PRINTS = {
    "numpy": lambda g, right: repr(g),
    "numpy, two columns": lambda g, right: str(np.c_[right, g]),
    "list of scalars": lambda g, right: str(list(g)),
    "octave": lambda g, right: "grad =\n\n" + "".join(f"  {v:.4e}\n" for v in g),
    "matlab, two columns": lambda g, right: (
        "".join(f"{a:10.4f}{b:10.4f}\n" for a, b in zip(right, g, strict=True))
        + "The above two columns you get should be very similar.\nRelative Difference: 2.3e-11\n"
    ),
    "scale factor": lambda g, right: "ans =\n\n   1.0e-01 *\n\n" + "".join(f"{10 * v:10.4f}\n" for v in g),
    "a row in parts": lambda g, right: "".join(
        f" Columns {i + 1} through {i + 8}:\n\n" + " ".join(f"{v:.5g}" for v in g[i : i + 8]) + "\n"
        for i in range(0, 38, 8)
    ),
    "decimal commas": lambda g, right: "\r\n".join(f"{v:.6f}".replace(".", ",") for v in g),
}


@pytest.mark.parametrize("style", PRINTS)
@pytest.mark.parametrize("order", ["C", "F"])
def test_printed_numbers(style, order):
    for mistake in ("", "missing-slope", "slope-of-output", "reshape", "missing-mean", "penalised-bias", "unknown"):
        report = nncore.check_numbers(PRINTS[style](numbers(3, mistake, order), numbers(3, "", order)), 3)
        assert (report.passed, report.diagnosis) == (not mistake, mistake if mistake in MISTAKES else None)
    assert report.wrong_layers == [1]


def test_an_unknown_mistake_gets_a_clue_instead_of_a_name():
    gradient = numbers(0, "", "C")
    gradient[:20] *= -3
    words = verdict(nncore.check_numbers(repr(gradient)))
    assert "cannot tell why. In layer 1 the gradient is 3 times as long as it should be, at a cosine of -1.00" in words


def test_the_wrong_count_is_named():
    with pytest.raises(nncore.InputError, match="Found 3 numbers"):
        nncore.check_numbers("1.0 2.0 3.0")


@pytest.mark.parametrize("mistake", ["", "missing-slope", "penalised-bias"])
def test_own_functions(mistake):
    report = nncore.check_functions(lambda *a: homework(*a)[0], lambda *a: homework(*a, mistake)[1], l2=3)
    assert (report.passed, report.diagnosis) == (not mistake, mistake or None)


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
