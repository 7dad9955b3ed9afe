"""What the lessons on learning, backpropagation and the gradient check say is true."""

import math
import re
from itertools import combinations

import msgspec
import numpy as np
import plotly.graph_objects as go
import pytest

import nncore
from nncore.classics import welch
from nncore.engine.backprop import gradient_of
from nncore.gradients.check import error_by_epsilon
from nncore.gradients.nudging import cost_changes, steepest_weight
from nncore.gradients.student import course_problem
from nncore.models.checking import problem_for
from nncore.ui.charts import gradients as charts
from nncore.ui.charts import welch as welch_charts
from nncore.ui.components import by_hand
from nncore.ui.lessons import backprop, gradients, mystery
from nncore.ui.lessons import welch as lesson

SEEDS = range(lesson.LAST_SEED + 1)


def test_one_weight_is_never_enough():
    assert lesson.ONE_IS_NOT_ENOUGH.right == "No"
    x, y, _ = welch.examples()
    values = np.linspace(-welch_charts.WEIGHT_RANGE, welch_charts.WEIGHT_RANGE, 1601)
    for seed in SEEDS:
        for index in range(9):
            weights = np.tile(welch.start(seed).parameters, (len(values), 1))
            weights[:, index] = values
            hidden = 1 / (1 + np.exp(-weights[:, :6].reshape(-1, 3, 2) @ x.T))
            guesses = 1 / (1 + np.exp(-(weights[:, 6:, None] * hidden).sum(axis=1)))
            assert (((guesses - y.T) ** 2).sum(axis=1) / 2).min() > 1e-4  # The chart prints four decimals.
    assert 1000**9 / 1e9 / (365.25 * 86400) > 2 * 13.8e9


def test_nothing_in_and_a_small_step_down():
    assert lesson.DOWNHILL.right.startswith("Against")
    for network in map(welch.start, SEEDS):
        assert set(network.forward(welch.scaled(np.zeros((1, 2))))[0].a[0]) == {float(lesson.NOTHING_IN.right)}
        down, up = (welch.cost(welch.moved(network, step * welch.gradient(network))) for step in (-0.5, 0.5))
        assert down < welch.cost(network) < up


def test_a_rate_of_100_overshoots_and_seed_2_stops_short():
    assert lesson.TOO_FAST.right == "Higher than both"
    slow, quick, wild = (welch.descended(rate, lesson.DESCENT_STEPS) for rate in (3, 30, 100))
    assert welch.cost(quick[0].network) < welch.cost(slow[0].network) < welch.cost(wild[0].network)
    after_one_step = welch.moved(welch.start(), wild[1][1] - wild[1][0])
    for network in (after_one_step, wild[0].network):
        assert welch.scores(network, welch.students("train", 3)[0]).min() > 99
    assert welch.cost(welch.trained(seed=2)[0].network) > 1e-3


def test_two_fits_disagree_far_from_the_examples():
    assert lesson.ONLY_GUESSING.right == "Over 50 points"
    networks = [welch.trained(seed=seed)[0].network for seed in (1, 5)]
    hours, real = welch.students("train", 3)
    assert all(welch.scores(network, hours) == pytest.approx(real, abs=0.05) for network in networks)
    assert np.ptp([welch.scores(network, np.array([[0, 7]])) for network in networks]) > 50


def test_the_penalty_lowers_only_the_validation_cost():
    assert lesson.WHICH_COST.right == "The validation cost"
    free, held = (welch.with_fourth_example(l2, 3) for l2 in (0, 4e-4))
    assert held.kept.validation_cost < free.kept.validation_cost
    assert held.kept.train_cost > free.kept.train_cost
    assert welch.worst_miss(free.network, "train") < 0.05 < welch.worst_miss(held.network, "train")


def calculate(latex, known):
    """As a reader would, who knows only these symbols."""
    for symbol in sorted(known, key=len, reverse=True):
        latex = latex.replace(symbol, f"({known[symbol]})")
    python = re.sub(r"\)\s+\(", ")*(", latex.replace(r"\times", "*")).replace("\\", "")
    return eval(python, {"sigma": lambda z: 1 / (1 + math.exp(-z)), "ln": math.log})


def read_off(svg):
    """The inputs, weights and biases that the picture prints."""

    def printed(kind):
        return [text.replace("−", "-") for text in re.findall(rf'class="{kind}">([^<]+)<', svg)]

    wires = ["1A", "2A", "1B", "2B", "AC", "BC", "AD", "BD"]
    known = {f"w_{{{wire}}}": weight for wire, weight in zip(wires, printed("weight"), strict=True)}
    known |= {f"b_{name[0]}": name.split()[-1] for name in printed("name") if "bias" in name}
    return known | dict(zip(["x_1", "x_2"], printed("value"), strict=True))


def cost_by_hand(known, nudge):
    known = known | {"w_{1A}": float(known["w_{1A}"]) + nudge}
    for name, sources in {"A": "12", "B": "12", "C": "AB", "D": "AB"}.items():
        terms = [f"w_{{{each}{name}}} {'x' if each.isdigit() else 'a'}_{each}" for each in sources]
        known[f"a_{name}"] = calculate(rf"\sigma({' + '.join(terms)} + b_{name})", known)
    return -math.log(known["a_C"]) - math.log(1 - known["a_D"])


@pytest.mark.parametrize("first_input", by_hand.FIRST_INPUTS)
def test_every_step_can_be_redone_from_what_was_printed_before(first_input):
    walk = by_hand.Walk(first_input)
    steps = walk.steps()
    known, redone = read_off(walk.diagram(steps[0]).svg()), 0
    for step in steps:
        for symbol, *workings, result in step.equations:
            decimals = len(result.partition(".")[2])
            for working in workings:
                assert calculate(working, known) == pytest.approx(float(result), abs=0.499 * 10**-decimals), working
                redone += 1
            assert known.setdefault(symbol, result) == result, f"{symbol} means two things"
    assert redone == 2 * 18
    assert [known["J_+"], known["J_-"]] == [f"{cost_by_hand(known, nudge):.6f}" for nudge in (0.01, -0.01)]
    assert all(abs(float(known[f"a_{name}"]) - 0.5) > 0.05 for name in "ABCD")
    last_picture = walk.diagram(steps[-1]).svg().replace("−", "-")
    assert all(known[f"{kind}_{name}"] in last_picture for kind in ("a", r"\delta") for name in "ABCD")

    assert backprop.WHICH_WAY.right == "Raise it"
    assert float(known[r"w_{AC}^\text{new}"]) > float(known["w_{AC}"])
    before, after = re.search(r"from (\S+) to (\S+)\. ", steps[-1].words).groups()
    assert float(after) < float(before) == float(known["J"])


def test_lambda_changes_only_the_slopes_of_weights():
    assert backprop.PENALISED.right == "Only the weights'"
    network = course_problem().network
    change = gradient_of(*course_problem(3)) - gradient_of(*course_problem(0))
    for (dw, db), layer in zip(network.architecture.split(change), network.layers, strict=True):
        assert dw == pytest.approx(3 / 5 * layer.weights)
        assert not db.any()


def test_from_zero_the_tiles_are_alike_but_not_blank():
    assert backprop.ALIKE.right == "All the same"
    tiles = nncore.train(nncore.preset("zero-weights"), epochs=2).network.layers[0].weights
    assert tiles.any()
    assert (tiles == tiles[0]).all()


@pytest.fixture(scope="module")
def model():
    classic = nncore.load_model("classic")
    return nncore.Model(classic.network, classic.recipe.but(smoothing=0), classic.classes, classic.transform)


def test_a_mistake_changes_only_backprop_and_only_then_colours_the_tiles(model):
    assert (gradients.WHO_IS_FOOLED.right, gradients.WHICH_LAYER.right) == ("Only backprop's", "No")
    right, flipped, slopeless = (
        nncore.check_gradient(model, bug, 3) for bug in ("none", "wrong-sign", "missing-slope")
    )
    assert (flipped.numerical == right.numerical).all()
    assert flipped.analytic == pytest.approx(-right.analytic)
    assert slopeless.wrong_layers == [1]
    assert not gradients.first_layer_tiles(right)[1].any()
    slopes, gaps = gradients.first_layer_tiles(flipped)
    assert gaps == pytest.approx(-2 * slopes, abs=1e-7)


def test_the_sum_under_the_nudge_is_right_and_nears_backprop(model):
    report, problem = nncore.check_gradient(model, l2=3), problem_for(model, l2=3)
    place, misses = steepest_weight(report), []
    for nudge in gradients.NUDGES:
        up, down = cost_changes(problem, place, np.array([nudge, -nudge]))
        words = gradients.nudge_in_words(nudge, up, down, report.analytic[place]).replace("−", "-")
        working, slope = re.search(r"about (.+) = \*\*(.+?)\*\*", words).groups()
        assert float(f"{eval(working.replace('÷', '/')):.3g}") == float(slope)
        misses.append(abs((up - down) / (2 * nudge) - report.analytic[place]))
    assert misses[0] < 1e-4 * abs(report.analytic[place]) < misses[-1]


def test_the_smallest_nudge_is_not_the_best():
    assert gradients.SMALLER.right == "No"
    problem = problem_for(nncore.load_model("classic"), l2=0)
    for dtype in (np.float64, np.float32):
        errors = error_by_epsilon(problem, gradients.EPSILONS, dtype)
        assert 100 * min(errors) < min(errors[0], errors[-1])


def test_a_reshaped_backprop_still_learns():
    assert gradients.STILL_LEARNS.right == "Over 80 %"
    run = nncore.train(gradients.recipe_for("reshape"), bug="reshape")
    assert run.kept.validation_accuracy > 0.8
    assert nncore.check_gradient(run.model, "reshape").wrong_layers == [1]


def test_each_mystery_leaves_the_evidence_that_its_clue_describes():
    found = {bug: list(mystery.findings(mystery.evidence(bug, mystery.LAMBDA)).values()) for bug in mystery.CLUES}
    assert all(first != second for first, second in combinations(found.values(), 2))
    for l2 in (0, 1, mystery.LAMBDA):
        found = {bug: list(mystery.findings(mystery.evidence(bug, l2)).values()) for bug in mystery.CLUES}
        marks = {bug: "".join(finding[0] for finding in findings) for bug, findings in found.items()}
        assert marks["missing-slope"] == marks["reshape"] == "✗✗✓✓"
        assert (marks["penalised-bias"], marks["missing-penalty"]) == (("✓✗✓✗", "✗✓✗✓") if l2 else ("✓✓✓✓", "✓✓✓✓"))
        assert found["missing-slope"][1].startswith("✗ Wrong: 4.0 times")
        assert found["reshape"][1] == "✗ Wrong, by no common factor"
        assert all(finding.startswith("✗ Wrong: 5.0 times") for finding in found["missing-mean"])
        assert all(finding.startswith("✗ Wrong: −1.0 times") for finding in found["wrong-sign"])


def test_the_charts_fit_plotlys_schema():
    report, span = mystery.evidence("reshape", 3), np.linspace(-2, 2, 5)
    for figure in (
        welch_charts.answers(welch.start()),
        welch_charts.slopes(report, [str(number) for number in range(38)]),
        charts.nudged(span, span**2, 1, 1, 1, 0),
        charts.group_scatter(report, np.arange(5)),
        charts.slopes(report.architecture, report.analytic),
        charts.error_by_epsilon(gradients.EPSILONS, {"float64": gradients.EPSILONS}, 3, False),
    ):
        layout = go.Figure(msgspec.json.decode(msgspec.json.encode(figure))).layout
        assert layout.xaxis.title.text and layout.yaxis.title.text
