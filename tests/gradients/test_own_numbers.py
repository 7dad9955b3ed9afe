"""No correct gradient fails, and no wrong one passes that its digits can tell."""

import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import nncore
from nncore.cli.checking import gradcheck
from nncore.gradients.report import GradientReport
from nncore.gradients.student import ARCHITECTURE, SET_UP
from nncore.lab.snapshot import Snapshot
from nncore.ui.lessons.my_gradient import verdict_of
from tests.gradients.homework import (
    ARRANGEMENTS,
    IN_THE_PASS,
    IN_THE_PENALTY,
    gradients,
    sines,
    unrolled,
    with_softmax,
)

RIGHT = unrolled(gradients())
THETA = unrolled([sines(5, 4, "F"), sines(3, 6, "F")])
LABELS = ["", "grad ", "Out[3]: ", "Theta1_grad =\n", "layer 2: ", "dW1 (5, 4) ", "grads['W2'] = ", "Gradient 1\n"]


def printed(array, rng):
    """The array in a random one of NumPy's ways, and a bound on how far that moves each number."""
    moved = np.full(array.shape, 2e-7) + 2e-6 * np.abs(array)
    if rng.random() < 0.4:
        decimals = rng.integers(3, 8)
        array, moved = np.round(array, decimals), moved + 10.0**-decimals
    if rng.random() < 0.2:
        array = array.astype(np.float32)
    precision = int(rng.integers(3, 12))
    options = {
        "precision": precision,
        "suppress": bool(rng.integers(2)),
        "floatmode": str(rng.choice(["fixed", "unique", "maxprec", "maxprec_equal"])),
        "sign": str(rng.choice(["-", "+", " "])),
        "linewidth": int(rng.choice([20, 75, 1000])),
        "legacy": [False, False, "1.13", "1.25"][rng.integers(4)],
    }
    if options["floatmode"] == "unique":
        options["legacy"] = False  # NumPy cannot print with both.
    saved = io.StringIO()
    np.savetxt(saved, array, fmt=str(rng.choice(["%.18e", f"%.{precision}f", f"%.{precision}g"])), delimiter=",")
    with np.printoptions(**options):
        ways = [str(array), repr(array), str(array.tolist()), str(list(array)), saved.getvalue()]
    return ways[rng.integers(len(ways))], moved + 10.0**-precision * np.maximum(1, 10 * np.abs(array))


def check_a_random_print(seed):
    rng = np.random.default_rng(seed)
    l2 = rng.choice([0, 0.1, 1, 3, 10])
    set_up = {"fill": rng.choice(["F", "C"]), "labels": (np.arange(5) + rng.integers(3)) % 3}
    arrange = ARRANGEMENTS[rng.choice(list(ARRANGEMENTS))]
    right = arrange(*gradients(l2, **set_up))

    def paste(arrays):
        texts, bounds = zip(*(printed(array, rng) for array in arrays), strict=True)
        return "\n".join(rng.choice(LABELS) + text for text in texts), unrolled(bounds)

    text, _ = paste(right)
    assert nncore.check_numbers(text, l2).passed, text
    assert nncore.check_numbers(text).passed, text

    mistake = rng.choice([*IN_THE_PASS, *IN_THE_PENALTY, "unknown", "one number"])
    wrong = arrange(*gradients(l2, mistake, **set_up))
    if mistake == "one number":
        wrong[0].flat[rng.integers(wrong[0].size)] += 10 ** -rng.uniform(1, 6)
    text, bounds = paste(wrong)
    if (np.abs(unrolled(wrong) - unrolled(right)) > 1.5 * bounds).any():
        report = nncore.check_numbers(text, l2)
        assert not report.passed, (mistake, text)
        if mistake in IN_THE_PASS:
            assert not nncore.check_numbers(text).passed, (mistake, text)


@pytest.mark.parametrize("seed", range(0, 200, 50))
def test_numpy_print_options(seed):
    for each in range(seed, seed + 50):
        check_a_random_print(each)


@pytest.mark.parametrize("mistake", IN_THE_PASS + IN_THE_PENALTY)
@pytest.mark.parametrize("fill", ["F", "C"])
def test_a_mistake_is_named(mistake, fill):
    wrong = gradients(3, mistake, fill)
    assert nncore.check_numbers(wrong, 3).diagnosis == mistake
    # With the numerical gradient beside it, λ need not be given.
    report = nncore.check_numbers(str(np.c_[unrolled(gradients(3, "", fill), fill), unrolled(wrong, fill)]))
    assert (report.passed, report.diagnosis, report.l2) == (False, mistake, 3)
    assert mistake not in str(report).replace("reshaped", "")


@pytest.mark.parametrize(
    "text",
    [
        f"grad {RIGHT}\nJ = 2.1009",
        f"2.100950569902 {RIGHT}",
        f"In [3]: cost(theta)\nOut[3]:\n{(np.float64(2.1009), RIGHT)}",
        str(dict(zip(["dW1", "db1", "dW2", "db2"], ARRANGEMENTS["W1 b1 W2 b2"](*gradients()), strict=True))),
        f"{RIGHT.shape}\n{RIGHT!r}".replace("array", "tensor").replace("])", "], dtype=torch.float64)"),
        "\n".join(f"grad[{n}] = {value:.6f}" for n, value in enumerate(RIGHT)),
        "\n".join(f"{n}: numerical {value:.6f}, backprop {value:.6f}" for n, value in enumerate(RIGHT)),
        "\n".join(f"{n:<3} {value:9.6f}" for n, value in enumerate(RIGHT)) + "\ndtype: float64",
        ",numerical,analytic\n" + "\n".join(f'{n},"{value}","{value}"' for n, value in enumerate(RIGHT)),
        "\r\n".join(f"{value:.6f};{value:.6f}".replace(".", ",") for value in RIGHT),
        "\n".join(f"{value:.5g}" for value in RIGHT).replace("-0", "\u22120"),
        f"numerical {RIGHT}\nbackprop {np.round(RIGHT, 4)}",
        str(np.r_[np.round(RIGHT[:20], 6), np.round(RIGHT[20:], 3)]),
        "\n".join(f"{n}. {value:.5f}" for n, value in enumerate(RIGHT, 1)),
        "\n".join(f"i={n // 5} j={n % 5} grad={value:.6f}" for n, value in enumerate(RIGHT)),
        "\n".join(f"∂J/∂w {n} = {value:.6f}" for n, value in enumerate(RIGHT)),
        "\n".join(f"finite diff: {value:.6f}, mine: {value:.6f}" for value in RIGHT),
        "\n".join(f"numerical={value:.8f} backprop={value:.8f} diff=1.20e-11" for value in RIGHT),
        "\n".join(f"theta={weight:.4f} grad={value:.6f}" for weight, value in zip(THETA, RIGHT, strict=True)),
        "J = 2.1009\n" + "\n".join(f"{value:.6f}".replace(".", ",") for value in RIGHT),
        str(list(enumerate(RIGHT))),
        str(list(enumerate(RIGHT.tolist()))),
        "".join(f"nudged\n{matrix}\nbackprop\n{matrix}\n" for matrix in gradients()),
        "".join(f"0.weight torch.Size({list(matrix.shape)}) {matrix.T!r}\n" for matrix in gradients()),
        "".join(f"  [1,{n}] =\n\n{matrix}\n" for n, matrix in enumerate(gradients(), 1)),
        "".join(f"# type: matrix\n# rows: {len(matrix)}\n# columns: 4\n{matrix}\n" for matrix in gradients()),
        f"X = {sines(5, 3, 'F')}\ny = [1 2 0 1 2]\ngrad = {RIGHT}",
        f"theta = {THETA}\ngrad = {RIGHT}",
        f"\x1b[31mOut[\x1b[1m3\x1b[0m]: \x1b[0m{RIGHT!r}",
        f"ml-2027> python3.11 ex4.py --lam 0\nPython 3.11.4 (Jul 5 2023, 13:45:01)\n>>> grad\n{RIGHT}\nTook 0.02 s",
        "Checking Backpropagation... \n"
        + "".join(f"{value:10.4f}{value:10.4f}\n" for value in RIGHT)
        + "the relative difference will be small (less than 1e-9).\nRelative Difference: 2.3e-11\n"
        + "Cost at (fixed) debugging parameters (w/ lambda = 3.000000): 0.576051",
    ],
    ids=lambda text: re.sub(r"\W+", "-", text[:16]),
)
def test_what_surrounds_the_numbers_is_left_out(text):
    report = nncore.check_numbers(text)
    assert (report.passed, report.l2) == (True, 0)


@pytest.mark.parametrize(
    "layout",
    [
        lambda wrong: f"numerical {RIGHT}\n" + "\n".join(f"grad[{n}] = {value}" for n, value in enumerate(wrong)),
        lambda wrong: f"y = [1 2 0 1 2]\nnumerical {RIGHT}\nbackprop {wrong}\nTook 0.02 s",
        lambda wrong: str(np.c_[RIGHT, wrong, RIGHT - wrong]),
        lambda wrong: f"{RIGHT[:20]}\n{wrong[:20]}\n{RIGHT[20:]}\n{wrong[20:]}",
        lambda wrong: str(np.c_[THETA, wrong]),
    ],
)
def test_what_is_right_in_a_text_does_not_hide_a_wrong_gradient(layout):
    assert nncore.check_numbers(layout(unrolled(gradients(0, "missing-slope")))).diagnosis == "missing-slope"


def test_a_gradient_with_numbers_missing_is_not_taken_for_clutter():
    with pytest.raises(nncore.InputError, match="Found 68 numbers"):
        nncore.check_numbers(f"numerical {RIGHT}\n" + "\n".join(f"grad = {value}" for value in RIGHT[:30]))


def test_the_verdict_says_what_was_left_out():
    assert "the text has 6 numbers, which" in str(nncore.check_numbers(f"[1 2 0 1 2]\n{RIGHT}\nTook 0.02 s"))
    assert "third column" in str(nncore.check_numbers(np.c_[RIGHT, RIGHT, 0 * RIGHT]))


def test_arrays_may_be_nested():
    w1, b1, w2, b2 = ARRANGEMENTS["W1 b1 W2 b2"](*gradients())
    assert nncore.check_numbers({"dW1": w1, "db1": b1, "dW2": w2, "db2": b2}).passed
    assert nncore.check_numbers(([b1, b2], [w1, w2])).passed


@pytest.mark.parametrize(
    ("wrong", "words"), [([0, 1, 2, 3], "layers 1 to 4"), ([0, 1, 3], "layers 1, 2 and 4"), ([1, 2], "layers 2 and 3")]
)
def test_many_wrong_layers_are_listed_briefly(wrong, words):
    deep = replace(ARCHITECTURE, sizes=(2,) * 5)
    analytic = np.ones(deep.count)
    for layer in wrong:
        deep.split(analytic)[layer].weights[:] = 2
    assert f"in the weights of {words}:" in nncore.verdict(GradientReport(deep, analytic, np.ones(deep.count)))


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_arrays_are_exact(name):
    arrays = ARRANGEMENTS[name](*gradients(0.37))
    report = nncore.check_numbers(arrays)
    assert (report.passed, report.l2) == (True, 0.37)
    arrays[0].flat[1] += 1e-6
    assert not nncore.check_numbers(arrays).passed


def test_the_stated_set_up_is_the_one_that_is_assumed():
    made = {}
    exec(SET_UP, made)
    assert all(np.array_equal(made[name], sines(*made[name].shape, "F")) for name in ("Theta1", "Theta2", "X"))
    words = str(nncore.check_numbers(unrolled(gradients(1, labels=made["y"]))))
    assert "right for λ = 1." in words
    assert "each column by column, for sines filled column by column and the labels 1, 2, 0, 1, 2" in words


@pytest.mark.parametrize(
    ("arrays", "l2", "cost"),
    [
        (gradients(3), 0, "λ = 3 in place of λ = 0"),
        (with_softmax(1), None, "softmax outputs with their cross-entropy, with λ = 1"),
        (gradients(0, "output-slope"), None, "half the squared error"),
        (gradients(0, "missing-mean"), 0, "summed over the examples"),
        ([each / 3 for each in gradients()], None, "averaged over the outputs too"),
    ],
)
def test_right_for_another_cost(arrays, l2, cost):
    for given in (arrays, np.c_[unrolled(arrays), unrolled(arrays)]):
        report = nncore.check_numbers(given, l2)
        assert not report.passed
        assert str(report).startswith("Right for another cost") and cost in report.other_cost


def test_a_wrong_penalty_passes_only_as_the_lambda_that_it_is_right_for():
    assert "right for λ = 1.5. That λ was worked out" in str(nncore.check_numbers(gradients(3, "half-penalty")))


def test_two_columns_that_agree_on_an_unknown_set_up_are_not_called_wrong():
    other = unrolled(gradients(labels=[0, 0, 0, 1, 2]))
    report = nncore.check_numbers(np.c_[other, other])
    assert not report.passed and str(report).startswith("Right for another cost: your own")


def test_two_columns_must_be_in_one_order():
    report = nncore.check_numbers(np.c_[RIGHT, unrolled(gradients(), "C")])
    assert not report.passed and "true gradient, if read as Theta1, Theta2, each row by row" in str(report)


def test_a_rough_numerical_gradient_is_not_blamed_on_backprop():
    first, second = gradients()
    a1 = np.c_[np.ones(5), sines(5, 3, "F")]

    def cost(theta):
        a2 = np.c_[np.ones(5), 1 / (1 + np.exp(-a1 @ theta[:20].reshape(5, 4).T))]
        z = a2 @ theta[20:].reshape(3, 6).T
        return (np.log1p(np.exp(z)) - np.eye(3)[[1, 2, 0, 1, 2]] * z).sum() / 5

    theta = unrolled([sines(5, 4, "F"), sines(3, 6, "F")], "C")
    one_sided = np.array([cost(theta + nudge) - cost(theta) for nudge in 1e-4 * np.eye(38)]) / 1e-4
    assert not nncore.check_numbers(one_sided).passed
    assert nncore.check_numbers(np.c_[one_sided, unrolled([first, second], "C")]).passed


@pytest.mark.parametrize(
    ("layer", "part", "factor", "words"),
    [
        (0, np.s_[:], -3, "in the weights and biases of layer 1: .* are -3 times what they should be"),
        (1, np.s_[:, 0], 0.2, "in the biases of layer 2: .* are 0.2 times"),
        (1, np.s_[:, 0], 0, "the biases of layer 2 are all zero"),
        (1, np.s_[0, 2], 2, "the weights of layer 2 are right but for 1 of the 15"),
    ],
)
def test_weights_and_biases_are_judged_apart(layer, part, factor, words):
    wrong = gradients(3, fill="C")
    wrong[layer][part] *= factor
    report = nncore.check_numbers(wrong)
    assert re.search(words, str(report)) and report.l2 == 3


def test_a_pass_on_few_digits_says_so():
    assert "print more digits" in str(nncore.check_numbers(np.round(RIGHT, 2)))
    assert "print more digits" not in str(nncore.check_numbers(RIGHT))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("1.0 2.0 3.0", "Found 3 numbers"),
        ("", "Found 0 numbers"),
        (str(RIGHT) * 4, "one check at a time"),
        (np.array2string(RIGHT, threshold=5), "left out"),
        (np.array2string(RIGHT[:, None], threshold=5), "left out"),
        ("0.25 " * 37 + "1e-9999999999999999999999", "too small"),
        ("0.25 " * 37 + "1e9999999999999999999999", "too large"),
        ("0.25 " * 37 + "1e200", "too large"),
        ("0.25\n" * 37 + "-Inf", "NaN or Inf"),
        (str(RIGHT * np.nan), "NaN or Inf"),
        (np.round(RIGHT, 1), "too few to judge"),
        ([["a"]], "must be text"),
        ("1" * 100_000, "too large"),
        ("[" * 100_001, "characters"),
    ],
    ids=range(14),
)
def test_odd_input_gets_a_sentence(given, words):
    with pytest.raises(nncore.InputError, match=words):
        nncore.check_numbers(given)


@pytest.mark.parametrize(
    ("name", "diagnosis", "words"),
    [
        ("right-numpy-port", None, "Passed .* sines filled row by row"),
        ("right-lambda3", None, "Passed .* right for λ = 3"),
        ("numpy-port-missing-slope", "missing-slope", "of layer 1"),
        ("row-for-column", "spared-row", "first row"),
        ("lambda-not-over-m", "undivided-penalty", "λ is not divided by m"),
        ("output-slope", "output-slope", "^Failed .* extra slope"),
        ("wrong-end", "wrong-end", "wrong end"),
        ("zeros", None, "The gradient is all zeros"),
    ],
)
def test_students_files_at_every_door(shared, name, diagnosis, words):
    path = shared / f"files/cases/gradient-{name}.txt"
    report = nncore.check_numbers(path.read_text())
    assert report.diagnosis == diagnosis and re.search(words, str(report))
    result = CliRunner().invoke(gradcheck, ["--mine", str(path), "--json"])
    assert json.loads(result.output)["verdict"] == str(report)


def test_the_verdict_of_a_workspace():
    assert verdict_of(Snapshot()) is None
    pasted = Snapshot().choosing("mine:text", str(RIGHT))
    assert verdict_of(pasted) == str(nncore.check_numbers(str(RIGHT)))
    assert "the penalty is left out" in verdict_of(pasted.choosing("mine:lambda", 3.0))
    assert verdict_of(pasted.choosing("mine:text", "0.5")).startswith("Found 1 number;")
