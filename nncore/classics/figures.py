"""The published figures of the five systems, recomputed."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nncore.classics import welch
from nncore.classics.ng import PYTORCH_RUNS
from nncore.data.bundled import bundled, course_digits, mnist
from nncore.data.targets import one_hot
from nncore.engine import backprop
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.arrays import Batch
from nncore.engine.gradcheck import numerical_gradient
from nncore.engine.heads import HEADS
from nncore.engine.network import Architecture, Network
from nncore.errors import InputError
from nncore.gradients.report import GradientReport
from nncore.gradients.student import course_problem, places
from nncore.models.checking import check_gradient
from nncore.models.inspection import distinct_units
from nncore.models.model import Model
from nncore.models.scoring import score
from nncore.recipes.presets import preset
from nncore.training.run import Run, train
from nncore.training.sweep import run_cells


class Figure(NamedTuple):
    """One published number, beside ours."""

    system: int
    name: str
    expected: float | str
    measured: float
    holds: bool


def _equal(system: int, name: str, expected: str, measured: float) -> Figure:
    """To the last digit given."""
    slack = 0.5001 * 10.0 ** -len(expected.partition(".")[2])
    return Figure(system, name, float(expected), float(measured), bool(abs(measured - float(expected)) <= slack))


def _within(system: int, name: str, low: float, high: float, measured: float) -> Figure:
    return Figure(system, name, f"{low:g} to {high:g}", float(measured), bool(low <= measured <= high))


def _percent(accuracy: float | None) -> float:
    assert accuracy is not None
    return 100 * accuracy


def figures(weights: Model | None = None) -> Iterator[Figure]:
    """`weights` are those of Ng's course, which are not bundled."""
    if weights and not weights.suits(bundled("ng")):
        raise InputError("Those are not weights for the data of Ng's course.")
    yield from ng_data(weights)
    yield from pytorch_runs()
    yield from study_and_sleep()
    yield from test_network()
    yield from symmetry()
    yield from rashid()
    yield from logistic_neuron()


def ng_data(weights: Model | None) -> Iterator[Figure]:
    values, labels = course_digits(*mnist()[:2])
    inputs = values / 255
    batch = Batch(inputs, one_hot(labels, 10, np.float64))
    yield _equal(1, "smallest pixel", "-0.132", inputs.min())
    yield _equal(1, "largest pixel", "1.128", inputs.max())
    zero = Run(preset("ng").but(initialisation="zero"), bundled("ng")).network.copy(np.float64)
    yield _equal(1, "cost at zero weights (10 ln 2)", f"{10 * math.log(2):.9f}", backprop.cost(zero, batch))
    if weights:
        network = weights.network.copy(np.float64)
        for l2, expected in ((0, "0.287629"), (1, "0.383770"), (3, "0.576051")):
            cost = backprop.cost(network, batch, backprop.weight_decay(l2, len(inputs)))
            yield _equal(1, f"course weights: cost at lambda {l2}", expected, cost)
        for part, expected in (("train", "97.52"), ("test", "93.39")):
            accuracy = score(network, getattr(bundled("ng"), part)).accuracy or 0
            yield _equal(1, f"course weights: {part} accuracy, %", expected, 100 * accuracy)


def pytorch_runs() -> Iterator[Figure]:
    results = {cell.recipe: cell.result for cell in run_cells([run.recipe for run in PYTORCH_RUNS])}
    for run in PYTORCH_RUNS:
        yield _within(
            1,
            f"PyTorch run ({run.name}): train accuracy, %",
            *run.band,
            _percent(results[run.recipe]["train_accuracy"]),
        )
    yield _within(
        1,
        "PyTorch run (lm 0): test accuracy, %",
        91.2,
        93.2,
        _percent(results[PYTORCH_RUNS[0].recipe]["test_accuracy"]),
    )


def study_and_sleep() -> Iterator[Figure]:
    start = welch.start()
    yield _equal(2, "cost at the start", "0.0568435", welch.cost(start))
    for name, step, expected in (("up", 3, "0.1152011"), ("down", -3, "0.0228897")):
        yield _equal(
            2, f"cost after a step {name}", expected, welch.cost(welch.moved(start, step * welch.gradient(start)))
        )
    yield _within(2, "BFGS iterations (about 52)", 42, 62, len(welch.trained()[1]) - 1)
    costs = np.array([welch.cost(Network(start.architecture, point)) for point in welch.descended(3, 9000)[1]])
    yield _equal(2, "steps of descent to reach 1e-6", "8070", (costs > 1e-6).sum())
    stuck = sum(welch.cost(welch.trained(seed=seed)[0].network) > 1e-5 for seed in range(100))
    yield _within(2, "starts of 100 that end in a worse minimum (about 11)", 6, 16, stuck)
    free, held = welch.with_fourth_example(0).kept, welch.with_fourth_example(4e-4).kept
    assert free.validation_cost is not None and held.validation_cost is not None
    yield _within(2, "overfitted: training cost (about 1e-11)", 0, 1e-9, free.train_cost)
    # Many networks fit four points exactly. Which one BFGS finds turns on rounding: a change of 1e-15 in
    # the starting weights moves this between 0.004 and 0.04. What holds is that it is worse than with the penalty.
    yield _within(2, "overfitted: test cost (0.0101 in one run; chaotic)", 0.003, 0.1, free.validation_cost)
    yield _equal(2, "with the penalty: J", "0.002618", held.train_cost + held.penalty)
    yield _equal(2, "with the penalty: test cost", "0.0027", held.validation_cost)


def test_network() -> Iterator[Figure]:
    published = {
        0: ("2.100950569902", "0.522310080021", "-0.0092783", "-0.0000030", "0.3145450", "0.0465597"),
        3: ("2.146359815024", "0.555328497790", "-0.0092783", "-0.0167680", "0.3145450", "0.0015005"),
    }
    for l2, (cost, norm, *entries) in published.items():
        problem = course_problem(l2)
        gradient = backprop.gradient_of(*problem)
        yield _equal(3, f"lambda {l2}: J", cost, backprop.cost(*problem))
        yield _equal(3, f"lambda {l2}: the gradient's norm", norm, float(np.linalg.norm(gradient)))
        for number, entry in zip((1, 6, 21, 38), entries, strict=True):
            yield _equal(3, f"lambda {l2}: gradient entry {number}", entry, gradient[places("F")][number - 1])
        for epsilon, low, high in ((1e-4, 0, 1e-9), (1e-3, 1.9e-9, 2.3e-9)):
            report = GradientReport(problem.network.architecture, gradient, numerical_gradient(*problem, epsilon))
            yield _within(
                3, f"lambda {l2}: relative difference at epsilon {epsilon:g}", low, high, report.relative_difference
            )


def symmetry() -> Iterator[Figure]:
    run = train(preset("zero-weights").but(data="ng"))
    yield _equal(3, "distinct hidden neurons after 30 epochs from zero", "1", distinct_units(run.model))
    yield _within(3, "its train accuracy, % (about 32)", 20, 45, _percent(run.summary()["train_accuracy"]))


def rashid() -> Iterator[Figure]:
    recipes = [preset("rashid").but(bug=bug, seed=seed) for bug in ("rashid", "none") for seed in range(3)]
    results = {cell.recipe: cell.result for cell in run_cells(recipes)}
    for recipe in recipes:
        name = f"{'true gradient' if recipe.bug == 'none' else 'his rule'}, seed {recipe.seed}: test accuracy, %"
        yield _within(4, name, 94, 100, _percent(results[recipe]["test_accuracy"]))
    wrong = check_gradient(Run(preset("rashid"), bundled("rashid")).model, bug="rashid").wrong_layers
    yield _equal(4, "the last layer in which his rule fails the check", "1", max(wrong, default=0))


def logistic_neuron() -> Iterator[Figure]:
    neuron = Network(Architecture((2, 1), ACTIVATIONS["sigmoid"], HEADS["cross-entropy"]), np.array([1.0, 2, 2]))
    batch = Batch(x=np.array([[1.0, 3], [2, 4]]), y=np.array([[1.0], [0]]))
    yield _equal(5, "J", "6.000064773", backprop.cost(neuron, batch))
    slopes = zip(("dw1", "dw2", "db"), ("0.999932159", "1.999802620", "0.499935231"), strict=True)
    for (name, expected), slope in zip(slopes, backprop.gradient_of(neuron, batch), strict=True):
        yield _equal(5, name, expected, slope)
    # With 300 test pictures, an accuracy is uncertain by about 5 points either way.
    for data, name, low, high in (("cats", "ships (about 84)", 77, 91), ("cats-all", "all others (about 66)", 59, 73)):
        accuracy = train(preset("cat-neuron").but(data=data)).summary(test=True)["test_accuracy"]
        yield _within(5, f"cats against {name}: test accuracy, %", low, high, _percent(accuracy))
