"""Every result that docs/lecture.md promises.

A result in bold must be the answer of the view that the row opens; the lessons' own tests measure those.
Any other must have a check here, which is given the settings of the row's link.
"""

import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

import nncore
from nncore.engine.backprop import gradient_of
from nncore.gradients.student import course_problem
from nncore.training.advice import symptom
from nncore.training.sweep import ranked
from nncore.ui import lessons
from nncore.ui.web.links import from_link
from tests.fixtures.examples import HOME, PAGES

ROWS = re.findall(r"^\| [\d–]+ \| \[.*?\]\((\S+?)\) \| .*? \| ?(.*?) ?\|$", PAGES[HOME / "docs/lecture.md"], re.M)
CHECKS = {}


def checks(result):
    return lambda check: CHECKS.setdefault(result, check)


def accuracy(recipe):
    return nncore.train(recipe).kept.validation_accuracy


@checks("The network has 400 pixels, 25 hidden neurons and 10 outputs")
def the_first_network(recipe):
    assert nncore.load_model("classic").shape == "400-25-10"


@checks("The corner turns orange")
def added_points(recipe):
    corner = [(1.9, 1.9), (1.7, 2.0), (2.0, 1.8)]
    for points, orange in (([], False), ([(*point, 2) for point in corner], True)):
        outputs = nncore.train(recipe, points=points).network.outputs(np.array(corner, np.float32))
        assert ((outputs > 0.5) == orange).all()


@checks("It ends under 70 % if left alone, and over 90 % with the change")
def a_low_rate(recipe):
    assert accuracy(recipe) < 0.7
    assert accuracy(recipe.but(changes="600:learning-rate:0.5")) > 0.9


@checks("The cost jumps about, and the page says that the rate is too high")
def a_high_rate(recipe):
    run = nncore.train(recipe)
    assert (np.diff([point.train_cost for point in run.history]) > 0).sum() > 5
    assert symptom(run) == "rate-too-high"


@checks("Six layers of sigmoids stay under 20 %, and six of ReLUs pass 85 %")
def depth(recipe):
    assert accuracy(recipe) < 0.2
    assert accuracy(nncore.preset("deep-relu")) > 0.85


@checks("Two layers win, with over 95 %")
def spirals(recipe):
    best = nncore.best(nncore.sweep({"hidden": "2, 4, 8x8"}, recipe, seeds=3))
    assert best.recipe.hidden == (8, 8) and min(best.scores("validation")) > 0.95


@checks("λ = 3 wins, by at least 5 points")
def penalties(recipe):
    first, second, _ = ranked(nncore.sweep({"lambda": "0, 3, 30"}, recipe, seeds=3))
    assert first.recipe.l2 == 3
    assert np.mean(first.scores("validation")) - np.mean(second.scores("validation")) >= 0.05


@checks("A right gradient passes, even if it is rounded to four places")
def rounding(recipe):
    network, *rest = course_problem()
    layers = network.architecture.split(gradient_of(network, *rest))
    matrices = [np.column_stack([biases, weights]).round(4) for weights, biases in layers]
    assert nncore.check_numbers("\n".join(map(str, matrices))).passed


def test_every_row_is_read_and_every_check_is_used():
    assert len(ROWS) == PAGES[HOME / "docs/lecture.md"].count("](http")
    assert set(CHECKS) <= {result for _, result in ROWS}


@pytest.mark.parametrize(("link", "result"), ROWS, ids=[link.partition("8501")[2] for link, _ in ROWS])
def test_a_row_shows_what_it_promises(link, result):
    address = urlsplit(link)
    query, recipe = dict(parse_qsl(address.query)), None
    if address.path == "/":
        recipe, problems = from_link(query)
        assert problems == []
    else:
        views = lessons.course()[address.path[1:]].views
        [view] = [each for each in views if each.title == query.get("view", views[0].title)]
        if result.startswith("**"):
            assert result == f"**{view.question.right}**"
            return
    if result:
        CHECKS[result](recipe)
