"""The accuracy that the docs promise, on drawings that no network was trained on."""

from dataclasses import replace

import numpy as np
import pytest

import nncore
from nncore.models.scoring import score
from tests import samples as s
from tests.models.non_digits import smooth_scribbles, touching_pairs

SETS = ("pendigits.jsonl.gz", "digilets.jsonl.gz", "paint.npz")


@pytest.fixture(scope="module")
def models():
    return {"classic": nncore.load_model("classic"), "wide": nncore.load_model("wide"), "default": nncore.train().model}


@pytest.mark.parametrize(("name", "least"), [("classic", 0.975), ("default", 0.97), ("wide", 0.992)])
def test_mnist(models, name, least):
    assert score(models[name].network, nncore.load_dataset("mnist").test).accuracy >= least


@pytest.mark.parametrize(
    ("name", "mean", "each"), [("classic", 0.975, 0.93), ("default", 0.965, 0), ("wide", 0.99, 0.97)]
)
def test_real_drawings(shared, models, name, mean, each):
    results = [nncore.evaluate(models[name], shared / "drawings" / file) for file in SETS]
    assert np.mean([result["accuracy"] for result in results]) >= mean
    for digit in "0123456789":
        rows = [result["confusion"][digit] for result in results]
        assert sum(row[digit] for row in rows) / sum(sum(row.values()) for row in rows) >= each
    assert np.average([r["recognised"] for r in results], weights=[r["examples"] for r in results]) >= 0.97
    assert nncore.evaluate(models[name], shared / "drawings/letters.jsonl.gz")["recognised"] <= 0.1


@pytest.mark.parametrize(("name", "least"), [("classic", 0.94), ("wide", 0.97)])
def test_mouse_drawings(shared, models, name, least):
    assert nncore.evaluate(models[name], shared / "files/mouse")["accuracy"] >= least


@pytest.mark.parametrize("name", ["classic", "wide"])
def test_most_smooth_scribbles_are_refused(models, name):
    assert np.mean([nncore.predict(models[name], strokes)[0].recognised for strokes in smooth_scribbles(500)]) <= 0.14


@pytest.mark.parametrize("name", ["classic", "wide"])
def test_touching_digits_are_seldom_misread(models, name):
    readings = [(number, nncore.predict(models[name], strokes)[0]) for number, strokes in touching_pairs()]
    assert np.mean([reading.recognised and reading.label != number for number, reading in readings]) <= 0.02
    assert np.mean([reading.recognised and reading.label == number for number, reading in readings]) >= 0.6


@pytest.mark.parametrize("name", ["classic", "wide"])
def test_touching_digits_in_a_picture_are_seldom_one_digit(models, name):
    pictures = [s.picture(s.placed(strokes, 0.6), width=5) for _, strokes in touching_pairs()]
    readings = [nncore.predict(models[name], picture)[0] for picture in pictures]
    assert np.mean([reading.recognised and len(reading.label) == 1 for reading in readings]) <= 0.02


def test_only_digits_are_suspected_of_touching(classic):
    letters = replace(classic, classes=tuple("ABCDEFGHIJ"))
    crowded = [strokes for strokes in smooth_scribbles(500) if nncore.predict(classic, strokes)[0].crowded]
    assert crowded
    for strokes in crowded:
        assert not nncore.predict(classic, strokes)[0].recognised
        assert nncore.predict(letters, strokes)[0].recognised


def test_photos(shared, classic):
    photos = sorted((shared / "files/photos").iterdir())
    assert sum(nncore.predict(classic, photo)[0].label == photo.name[0] for photo in photos) >= 15


@pytest.mark.parametrize("name", ["classic", "wide"])
def test_ready_made_networks_come_from_their_presets(name):
    assert nncore.load_model(name).recipe == nncore.preset(name)
