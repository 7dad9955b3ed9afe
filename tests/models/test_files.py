import csv
import io
import json
import os
import tomllib
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat
from scipy.special import expit

import nncore
from nncore.models.formats import model_from_bytes
from nncore.models.formats.mat import to_mat
from nncore.models.formats.npz import to_npz
from nncore.models.formats.onnx import to_onnx
from nncore.recipes.export import recipe_python, recipe_toml
from nncore.recipes.recipe import SETTINGS
from nncore.spreadsheet import to_csv
from nncore.ui.web.links import from_link
from tests import samples as s

FIXTURES = Path(__file__).parents[1] / "fixtures"

shapes = st.fixed_dictionaries(
    {"hidden": st.lists(st.integers(1, 9), max_size=3), "biases": st.booleans(), "l2": st.floats(0, 1e5)}
    | {name: st.sampled_from(SETTINGS[name].choices) for name in ("activation", "output", "initialisation")}
)


def untrained(settings):
    model = nncore.Run(nncore.Recipe(**settings), nncore.load_dataset("mnist")).model
    model.network.parameters[:] += np.random.default_rng(0).normal(0, 0.1, len(model.network.parameters))
    return model


@given(shapes)
def test_a_model_file_gives_identical_predictions(settings):
    model = untrained(settings)
    back = model_from_bytes(to_npz(model), "m.npz")
    assert (back.recipe, back.classes, back.transform) == (model.recipe, model.classes, model.transform)
    assert (nncore.predict(back, s.THREE)[0].outputs == nncore.predict(model, s.THREE)[0].outputs).all()


@given(shapes)
def test_onnx_runtime_agrees(settings):
    model = untrained(settings)
    [reading] = nncore.predict(model, s.number(s.ONE, s.TWO))
    [theirs] = onnxruntime.InferenceSession(to_onnx(model)).run(None, {"inputs": reading.inputs})
    np.testing.assert_allclose(theirs, reading.outputs, rtol=1e-3, atol=1e-3)


@given(st.data())
def test_a_damaged_model_file_is_refused_or_unharmed(classic, data):
    damaged = bytearray(to_npz(classic))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= 0xFF
    try:
        back = model_from_bytes(bytes(damaged[: data.draw(st.sampled_from([0, 100, 9000, None]))]), "m.npz")
    except nncore.InputError as error:
        assert "m.npz" in str(error)
    else:
        assert (back.network.parameters == classic.network.parameters).all()


def test_the_mat_export_works_as_the_course_would_use_it(classic, tmp_path):
    nncore.save_model(classic, tmp_path / "w.mat")
    thetas, [reading] = loadmat(tmp_path / "w.mat"), nncore.predict(classic, s.ZERO)
    x = (reading.inputs[0] - classic.transform.offset).reshape(20, 20).ravel(order="F")
    outputs = expit(thetas["Theta2"] @ np.r_[1, expit(thetas["Theta1"] @ np.r_[1, x])])
    assert outputs.argmax() + 1 == 10
    np.testing.assert_allclose(np.roll(outputs, 1), reading.outputs[0], atol=1e-4)
    np.testing.assert_allclose(
        nncore.predict(nncore.load_model(tmp_path / "w.mat"), s.ZERO)[0].outputs, reading.outputs, atol=1e-4
    )


def test_the_course_weights_read_the_pad_and_export_unchanged(shared):
    model = nncore.load_model(shared / "files/ex4weights.mat")
    assert [nncore.predict(model, each)[0].label for each in (s.SEVEN, s.ZERO, s.THREE)] == ["7", "0", "3"]
    ours, theirs = loadmat(io.BytesIO(to_mat(model))), loadmat(shared / "files/ex4weights.mat")
    for name in ("Theta1", "Theta2"):
        np.testing.assert_allclose(ours[name], theirs[name], atol=1e-6)


def test_a_version_1_model_still_opens():
    [reading] = nncore.predict(nncore.load_model(FIXTURES / "model-v1.npz"), s.THREE)
    assert (reading.label, reading.recognised) == ("3", True)


def test_a_newer_file_says_so(tmp_path):
    np.savez(tmp_path / "new.npz", header=json.dumps({"version": 3, "anything": []}))
    with pytest.raises(nncore.InputError, match="newer Digit Lab"):
        nncore.load_model(tmp_path / "new.npz")


def test_a_failed_save_leaves_the_old_file(classic, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "m.npz").write_text("precious")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(nncore.InputError, match="no space left"):
        nncore.save_model(classic, tmp_path / "m.npz")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


@given(shapes, st.floats(1e-8, 1000), st.text(min_size=1), st.integers(0, 2**32 - 1))
def test_links_files_and_code_hold_the_whole_recipe(settings, rate, data, seed):
    recipe = nncore.Recipe(**settings, learning_rate=rate, data=data, seed=seed, changes=[(5, "learning-rate", rate)])
    assert from_link(recipe.texts()) == (recipe, [])
    assert nncore.Recipe().but(tomllib.loads(recipe_toml(recipe))) == recipe
    assert eval(recipe_python(recipe).split("\n")[2].removeprefix("run = nncore.train")) == recipe


@given(
    st.sampled_from([*SETTINGS, "preset", "other"]),
    st.text() | st.sampled_from(["nan", "inf", "-1", "1e99", "9" * 5000]),
)
def test_a_bad_link_gives_a_message_and_keeps_the_rest(name, value):
    recipe, problems = from_link({name: value} | ({} if name == "epochs" else {"epochs": "7"}))
    assert problems or from_link(recipe.texts())[0] == recipe
    assert name == "epochs" or recipe.epochs == 7


def test_names_stay_text_in_a_spreadsheet():
    [row] = csv.DictReader(io.StringIO(to_csv([{"run": '=HYPERLINK("x"),\n', "cost": -1.5}])))
    assert row == {"run": '\'=HYPERLINK("x"),\n', "cost": "-1.5"}
