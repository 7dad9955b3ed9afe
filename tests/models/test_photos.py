"""Real photos and pictures, which no network was trained on."""

import numpy as np
import pytest

import nncore
from nncore.data.readers.drawings import open_picture
from nncore.ink.drawing import characters_of
from nncore.models.prediction import read_characters

CASES = {
    "photo-clean-2.jpg": "2",
    "photo-corner-shadow-2.jpg": "2",
    "photo-vignette-2.jpg": "2",
    "photo-desk-edge-3.jpg": "3",
    "photo-sheet-on-desk-3.jpg": "3",
    "photo-sticky-note-7.jpg": "7",
    "photo-ruled-with-margin-5.jpg": "5",
    "photo-squared-pencil-6.jpg": "6",
    "photo-light-pressure-8.jpg": "8",
    "photo-blank-paper.jpg": None,
    "screenshot-border-7.png": "7",
    "two-lines.png": "123 456",
    "small-zero.png": "9107",
}


@pytest.mark.parametrize("network", ["classic", "wide"])
@pytest.mark.parametrize("name", CASES)
def test_pictures_that_were_once_misread(shared, network, name):
    [reading] = nncore.predict(nncore.load_model(network), shared / "files/cases" / name)
    assert (reading.label, reading.recognised) == (CASES[name], CASES[name] is not None)


@pytest.mark.outside
def test_phone_photos(shared):
    """Every second one, for time: the half that the ink finder was not developed on."""
    files = [file for folder in (shared / "files/phone").iterdir() for file in sorted(folder.iterdir())[1::2]]
    found = [characters_of(open_picture(file.read_bytes(), file.name)) for file in files]
    for name, least in (("classic", 0.98), ("wide", 0.99)):
        model = nncore.load_model(name)
        readings = [read_characters(model, characters) for characters in found]
        right = np.array([reading.label == file.parent.name for reading, file in zip(readings, files, strict=True)])
        assert right.mean() >= least
        assert np.mean(~right & [reading.recognised for reading in readings]) < 0.007
