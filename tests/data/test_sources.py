"""A run learns from the data that the user meant, whatever its name and however large its numbers."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nncore
from tests import samples as s


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def digitlab(line, code=0):
    done = subprocess.run([sys.executable, "-m", "nncore", *line.split()], capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stderr if code else json.loads(done.stdout)


def test_a_sweep_trains_on_a_cut_bundled_set_as_it_was_given():
    mnist = nncore.load_dataset("mnist")
    cut = replace(mnist, train=mnist.train[:50])
    cells = nncore.sweep({"lambda": [0, 1]}, data=cut, epochs=2)
    alone = nncore.train(data=cut, epochs=2, l2=1)
    assert cells[1].result["validation_cost"] == alone.kept.validation_cost
    assert cells[1].result["validation_accuracy"] < 0.7
    assert alone.recipe.data != "mnist"  # That recipe would repeat another run.


def test_a_folder_named_like_a_bundled_set():
    for label, strokes in {"1": s.ONE, "7": s.SEVEN}.items():
        Path("digits", label).mkdir(parents=True)
        for number in range(5):
            s.picture(s.placed(strokes, slant=number / 20)).save(f"digits/{label}/{number}.png")

    for line in ("train --data digits", "sweep --data digits --vary seed=0,1", "data digits"):
        [sentence] = digitlab(line, 2).splitlines()
        assert "./digits" in sentence and "bundled:digits" in sentence
    with pytest.raises(nncore.InputError, match="both a bundled data set and a folder"):
        nncore.train(data="digits")

    assert digitlab("data ./digits --json")["classes"] == {"1": 5, "7": 5}
    for source, classes in [("./digits", 2), (Path("digits"), 2), ("bundled:digits", 10)]:
        run = nncore.train(data=source, epochs=1, train_size=100)
        assert len(run.model.classes) == len(nncore.train(run.recipe).model.classes) == classes


def test_a_file_named_like_a_ready_made_network(quick):
    nncore.save_model(nncore.train(quick, hidden=7, epochs=1).model, "classic")
    [sentence] = digitlab("gradcheck --model classic", 2).splitlines()
    assert "./classic" in sentence and "bundled:classic" in sentence
    assert nncore.load_model("./classic").shape == nncore.load_model(Path("classic")).shape == "400-7-10"
    assert nncore.load_model("bundled:classic").shape == nncore.load_model().shape == "400-25-10"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e200, 1), (1e-200, 1), (1, 1e200), (1, 1e-200), (1e200, 1e-200)])
def test_very_large_and_very_small_numbers_train_save_load_and_predict(x_unit, y_unit):
    x = np.linspace(1, 2, 60)
    y = 3 * x + 0.05
    np.savetxt("t.csv", np.column_stack([x * x_unit, y * y_unit]), delimiter=",", header="x,y", comments="")
    run = nncore.train(data="t.csv", epochs=100)
    assert run.outcome == "finished"
    nncore.save_model(run.model, "m.npz")
    model = nncore.load_model("m.npz")
    np.testing.assert_allclose([reading.value / y_unit for reading in nncore.predict(model, "t.csv")], y, rtol=0.05)
    assert 0 < nncore.evaluate(model, "t.csv")["root_mean_square_error"] / y_unit < 0.2
