"""A student adds an activation, a head and an optimizer to a copy of the package, each in its one place."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import samples as s

HOME = Path(__file__).parents[1]
DOC = (HOME / "docs" / "engine.md").read_text("utf-8")
[SWISH] = re.findall(r"```py\n(.*?)```", DOC, re.DOTALL)
[COMMANDS] = re.findall(r"```console\n(.*?)```", DOC, re.DOTALL)

ARCTAN = """
def arctan(z):
    return 0.5 + np.arctan(z) / np.pi


HEADS["arctan"] = Head(
    arctan, lambda z, y: squared_error(arctan(z), y), lambda z, a, y: (a - y) / (np.pi * (1 + z**2))
)
"""
ADAGRAD = """
class Adagrad(Optimizer):
    def __init__(self, theta):
        super().__init__(theta)
        self.squares = np.zeros_like(theta)

    def step(self, g, rate):
        self.squares += g**2
        self.theta -= rate * g / (np.sqrt(self.squares) + 1e-8)


OPTIMIZERS["adagrad"] = Adagrad
"""
QUICK = "--data mnist --train-size 5000 --epochs 4 --batch-size 64 --lambda 0.1"


@pytest.fixture
def extended(tmp_path):
    """Appends code to a module of the copy's engine, and gives the copy's command line."""
    shutil.copytree(HOME / "nncore", tmp_path / "nncore")
    shutil.copytree(HOME / "data", tmp_path / "data")
    s.picture(s.THREE).save(tmp_path / "three.png")

    def digitlab(line, code=0):
        command = [sys.executable, "-m", "nncore", *line.removeprefix("digitlab").split()]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        if code == 2:
            [sentence] = done.stderr.splitlines()
            return sentence
        return [json.loads(each) for each in done.stdout.splitlines()] if "--json" in line else done.stdout

    def extend(module, code):
        with (tmp_path / "nncore" / "engine" / module).open("a", encoding="utf-8") as file:
            file.write("\n\n" + code)
        return digitlab

    return extend


def assert_reads_a_three(digitlab, model):
    assert digitlab(f"predict three.png --model {model} --json")[0]["label"] == "3"


def assert_works_everywhere(digitlab, setting, new, usual):
    [trained] = digitlab(f"train {QUICK} --{setting} {new} --out new.npz --json")
    assert trained["validation_accuracy"] > 0.85
    assert digitlab("gradcheck --model new.npz --json")[0]["passed"]
    assert_reads_a_three(digitlab, "new.npz")
    rows = digitlab(f"sweep {QUICK} --vary {setting}={usual},{new} --json")
    costs = {row[setting]: row["validation_cost"] for row in rows}
    assert costs[new] == trained["validation_cost"] != costs[usual]


def assert_exports_refuse(digitlab, folder, model, unknown):
    assert f"no operator for the {unknown}" in digitlab(f"export out.onnx --model {model}", 2)
    assert "only networks with sigmoids" in digitlab(f"export out.mat --model {model}", 2)
    assert not list(folder.glob("out.*"))


def test_the_worked_extension(extended, tmp_path):
    digitlab = extended("activations.py", SWISH)
    trained, checked, swept = map(digitlab, COMMANDS.splitlines())
    accuracy = re.search(r"validation accuracy +([\d.]+)%", trained)[1]
    assert float(accuracy) > 90
    assert checked.startswith("Passed on all 10,285 weights")
    assert re.search(rf"activation swish .* {accuracy}% .*finished", swept)
    assert_reads_a_three(digitlab, "swish.npz")
    assert_exports_refuse(digitlab, tmp_path, "swish.npz", "activation swish")

    extended("activations.py", 'ACTIVATIONS["swish"] = Activation(swish, lambda z, a: sigmoid(z))')
    assert digitlab("gradcheck --model swish.npz --json", 1)[0]["wrong_layers"] == [1]


def test_a_new_head(extended, tmp_path):
    digitlab = extended("heads.py", ARCTAN)
    assert_works_everywhere(digitlab, "output", "arctan", "squared-error")
    assert_exports_refuse(digitlab, tmp_path, "new.npz", "output arctan")


def test_a_new_optimizer(extended):
    digitlab = extended("optimizers.py", ADAGRAD)
    assert_works_everywhere(digitlab, "optimizer", "adagrad", "adam")
    # An optimizer leaves nothing but weights behind, so every format can hold its network.
    digitlab("export out.onnx --model new.npz")
    digitlab("export out.mat --model new.npz")
    assert_reads_a_three(digitlab, "out.mat")
