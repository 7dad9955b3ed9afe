"""Whoever checks a printed sum with a calculator gets the printed result, and that result is the engine's."""

import html
import math
import operator
import re
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import nncore
from nncore.display.arithmetic import added, number, told_apart, worked
from nncore.engine import backprop
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.heads import HEADS
from nncore.engine.network import Network
from nncore.ink.transform import Transform
from nncore.models.model import Model, architecture_for
from nncore.models.update import one_update
from nncore.ui.live.messages import NUDGES, View
from nncore.ui.live.walk import Walk

NUMBER = r"−?\d+(?:\.\d+)?(?:e[+−]\d+)?"
TERM = rf"\(*{NUMBER}\)*"
SUM = re.compile(rf"({TERM}(?: [+−×÷] {TERM})+) = ({NUMBER})")


def exact(printed):
    return Decimal(printed.replace("−", "-"))


def rounds_to(value, printed):
    """Within half of the last printed place."""
    half = Fraction(10) ** exact(printed).as_tuple().exponent / 2
    return abs(Fraction(value) - Fraction(exact(printed))) <= half * Fraction(1_000_001, 1_000_000)


def plain(line):
    return re.sub(r"(bias|weight|steepness|input|slope|δ) (?=[(−\d])", "", html.unescape(re.sub("<.*?>", "", line)))


def results_of(line):
    """Of the line's sums, each of which is worked out afresh from what is printed."""
    found = SUM.findall(plain(line))
    for left, result in found:
        python = re.sub(NUMBER, lambda match: f"Fraction('{match[0]}')", left).translate(str.maketrans("−×÷", "-*/"))
        assert rounds_to(eval(python, {"Fraction": Fraction}), result), line
    return [result for _, result in found]


def last_number(line):
    return re.findall(NUMBER, plain(line))[-1]


def is_the_engines(printed, value, slack=0.0):
    return abs(float(exact(printed)) - value) <= 0.0051 * abs(value) + slack or rounds_to(value, printed)


def test_only_exact_numbers_lose_their_last_zeros():
    values = [-1.0, -0.999997, 0.0, -0.0, 0.25, 123456.0, 1.5e-12]
    assert list(map(number, values)) == ["−1", "−1.00", "0", "0", "0.25", "123456", "1.5e−12"]
    assert told_apart(0.99951, 0.99948) == ("1.000", "0.999")


def test_sums_and_products_of_any_size_add_up_as_printed():
    rng = np.random.default_rng(0)
    for _ in range(1500):
        a, b = (rng.normal(size=2) * 10 ** rng.uniform(-12, 11) * 10 ** rng.uniform(-2, 2, 2)).tolist()
        b = -a * (1 + 10 ** rng.uniform(-5, -1)) if rng.random() < 0.2 else b  # They all but cancel.
        first, second, total = added([a, b])
        assert results_of(f"{first} + ({second}) = {total}") == [total]
        assert is_the_engines(total, a + b), (a, b)
        first, second, product = worked(operator.mul, a, b, result=a * b)
        assert results_of(f"{first} × ({second}) = {product}") == [number(a * b)]


def random_walk(seed):
    """Through any kind of network, from one with no weights to speak of to one that is saturated."""
    rng = np.random.default_rng(seed)
    recipe = nncore.Recipe(
        hidden=[(), (1,), (7,), (40,), (5, 4), (4, 4, 4, 4)][rng.integers(6)],
        activation=str(rng.choice(list(ACTIVATIONS))),
        output=str(rng.choice(list(HEADS))),
        biases=bool(rng.random() < 0.8),
    )
    transform = Transform("table", (6,), mean=(0.0,) * 6, scale=(1.0,) * 6)
    classes = tuple("abcdefghij"[: rng.choice([2, 3, 10])])
    architecture = architecture_for(recipe, transform, classes)
    weights = rng.normal(size=architecture.count) * rng.choice([0, 0.01, 0.3, 1, 1, 4, 30])
    model = Model(Network(architecture, weights.astype(np.float32)), recipe, classes, transform)
    view = View(walk_label=int(rng.integers(len(classes))), walk_nudge=int(rng.integers(len(NUDGES))))
    layer = int(rng.integers(max(len(recipe.hidden), 1)))
    neuron = layer, int(rng.integers(architecture.sizes[layer + 1]))
    scene = SimpleNamespace(model=model, view=view, neuron=neuron, noun="example")
    return Walk(scene, one_update(model, rng.normal(size=6).astype(np.float32), view.walk_label))


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_every_line_of_the_walk_adds_up_and_is_the_engines(first_seed):
    for seed in range(first_seed, first_seed + 100):
        walk = random_walk(seed)
        network, batch, layer, unit = walk.update.before, walk.update.batch, walk.layer, walk.unit
        activities = network.forward(batch.x)
        deltas = backprop.deltas_of(network, activities, batch.y)
        slope = network.architecture.split(backprop.gradient_of(network, batch))[layer].weights[unit, walk.source]

        fires, cost = walk.forward().lines
        assert len(results_of(fires)) == network.architecture.biases, seed
        assert all(is_the_engines(z, activities[layer].z[0, unit]) for z in results_of(fires)), seed
        assert last_number(fires) == number(activities[layer].a[0, unit]), seed
        assert last_number(cost) == number(backprop.cost(network, batch)), seed

        errors = [result for line in walk.errors().lines for result in results_of(line)]
        largest = np.sort(np.abs(deltas[-1][0]))[::-1][:3]
        assert [error.lstrip("−") for error in errors] == list(map(number, largest)), seed
        assert set(errors) <= set(map(number, deltas[-1][0])), seed

        if len(deltas) > 1:
            lines = walk.back().lines
            [first], [blame], [delta] = map(results_of, lines)
            assert f": {first} + " in lines[1] and f"= {blame} × " in lines[2], seed
            assert is_the_engines(delta, deltas[layer][0, unit]), seed

        assert results_of(walk.gradient().lines[1]) == [number(slope)], seed

        _, nudged, backpropagated = walk.nudge().lines
        size = NUDGES[walk.scene.view.walk_nudge]
        up, down = (walk.update.nudged_cost(layer, unit, walk.source, nudge) for nudge in (size, -size))
        assert results_of(nudged) == [number((up - down) / (2 * size))], seed
        assert last_number(backpropagated) == number(slope), seed

        lines = walk.step().lines
        [step], [weight] = map(results_of, lines)
        assert step in lines[1], seed
        assert is_the_engines(step, -walk.update.rate * slope), seed
        assert is_the_engines(weight, walk.update.after.layers[layer].weights[unit, walk.source]), seed

        after = backprop.cost(walk.update.after, batch)
        assert math.isfinite(after) and last_number(walk.answer().lines[1]) == number(after), seed
