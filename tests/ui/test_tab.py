"""The Draw page without a browser: what a tab is sent, for every kind of network."""

import re

import numpy as np
import pytest

import nncore
from nncore.lab.items import CLASSIC
from nncore.ui.live.messages import Stage
from tests import samples as s
from tests.lab.helpers import ended, received
from tests.ui.visitor import Visitor

SHADY = "<u>&"
DIGITS = {"data": "mnist", "train_size": 200, "epochs": 1}


def add_table(space, label):
    rows = np.random.default_rng(0).normal(size=(120, 2))
    lines = "".join(f"{a:.3f},{b:.3f},{index % 2 * 0.37},{label(index, a)}\n" for index, (a, b) in enumerate(rows))
    space.examine({"t.csv": received(space, f"{SHADY},b,c,class\n{lines}".encode())})
    return space.add_dataset()


KINDS = {
    "no hidden layer": DIGITS | {"hidden": ()},
    "deep": DIGITS | {"hidden": (9, 200, 4), "activation": "tanh", "output": "softmax"},
    "squared error": DIGITS | {"output": "squared-error", "biases": False},
    "all zero": DIGITS | {"initialisation": "zero", "activation": "relu"},
    "blown up": DIGITS
    | {"activation": "relu", "output": "linear", "optimizer": "sgd", "learning_rate": 1000, "epochs": 30},
    "photos": {"data": "cats", "hidden": (), "epochs": 1},
    "a plane": {"data": "xor", "hidden": (3, 2), "epochs": 1},
    "a plane of numbers": {"data": "welch", "hidden": 3, "epochs": 1},
    "a plane that blew up": {"data": "moons", "output": "linear", "optimizer": "sgd", "learning_rate": 1000},
    "two classes": lambda index, a: SHADY if a > 0 else "no",
    "many classes": lambda index, a: f"{SHADY} kind {index % 15}",
    "a number": lambda index, a: f"{1e5 * a:.1f}",
}


@pytest.mark.parametrize("kind", KINDS)
def test_everything_opens_for_every_kind_of_network(space, kind):
    settings = KINDS[kind]
    if callable(settings):
        settings = {"data": add_table(space, settings), "epochs": 2, "hidden": 4}
    model = ended(space, space.train(nncore.Recipe(**settings))).model
    visitor, top = Visitor(space), len(model.recipe.hidden)
    visitor.draw(s.number(s.TWO, s.SEVEN))
    steps = [("neuron", f"{layer},0") for layer in range(top + 1)] + [("peek", "validation,1")]
    steps += [("panel", panel) for panel in ("more", "share", "examples")] + [("example", "train,1"), ("sheet", "")]
    steps += [("silence", "0,0")] * bool(top)
    if model.classes:
        steps += [("why", 0), ("why", 1), ("why", ""), ("panel", "walk"), ("walk-label", 1)]
        steps += [("stage", int(stage)) for stage in Stage]
    for step in steps:
        visitor.press(*step)
        for name, part in visitor.parts.items():
            assert "<u>" not in part and 'role="alert"' not in part, (step, name)
            assert not re.search(r"\b(nan|inf)\b", re.sub(r'src="[^"]*"', "", part)), (step, name)
    assert "There and back" in visitor.reads("drawer") or not model.classes


def test_random_weights_are_never_sure(space):
    ended(space, space.train(nncore.Recipe(**DIGITS)))
    space.train(nncore.Recipe(**DIGITS), paused=True)
    visitor = Visitor(space)
    assert "learnt nothing yet" in visitor.reads("answer")
    visitor.draw(s.THREE)
    assert "learnt nothing yet" in visitor.reads("answer")


def test_a_table_shows_its_own_numbers_and_keeps_what_is_typed(space):
    ended(space, space.train(nncore.Recipe(data=add_table(space, KINDS["two classes"]), epochs=2)))
    visitor = Visitor(space)

    def typed():
        return re.findall(r'<input value="(.*?)"', visitor.parts["source"])

    for index in range(8):
        visitor.press("example", f"train,{index}")
        assert typed()[2] in ("0", "0.37")
    visitor.press("input", "1234.5678", field="0")
    visitor.press("input", "many", field="1")
    assert "b must be an ordinary number" in visitor.reads("message")
    visitor.press("input", "−2", field="1")
    assert (typed()[:2], visitor.reads("message")) == (["1234.5678", "-2"], "")


def test_learnt_is_said_only_under_the_answer_that_was_taught(space):
    visitor = Visitor(space)
    visitor.draw(s.HOOKED_NINE)
    visitor.press("teach", "4")
    assert visitor.reads("answer") == "It says 4 Learnt: that is a 4."
    visitor.press("example", "train,0")
    assert "Learnt" not in visitor.reads("answer")
    visitor.press("silence", "0,3")
    visitor.draw(s.ONE)
    visitor.press("teach", "1")
    assert "silenced" not in visitor.reads("status")


def test_silence_belongs_to_one_tab_and_one_network(space):
    visitor, other = Visitor(space), Visitor(space)
    visitor.press("silence", "0,20")
    other.send()
    assert "1 neuron is silenced" in visitor.reads("status")
    assert "silenced" not in other.reads("status")
    ended(space, space.train(nncore.Recipe(**DIGITS, hidden=4)))
    visitor.press("neuron", "0,20")  # Pressed in the picture of the network that has just gone.
    assert "Look inside" in visitor.reads("inspector")
    visitor.press("show", CLASSIC)
    assert "silenced" not in visitor.reads("status") + visitor.parts["neurons"]
