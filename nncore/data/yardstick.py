"""Known digits and a known reader of digits, for measuring what a file does not say about itself."""

import zipfile
from functools import cache

import numpy as np

from nncore.data.bundled import FOLDER
from nncore.engine.activations import sigmoid
from nncore.engine.arrays import Array
from nncore.ink.transform import CENTRED

KNOWN = 1000  # Digits enough to measure an accuracy to about one point.


@cache
def known_digits() -> tuple[Array, Array]:
    """MNIST's first pictures, (KNOWN, 28, 28), and their labels. Unpacking all 70,000 would take half a second."""
    with zipfile.ZipFile(FOLDER / "mnist.npz") as archive, archive.open("images.npy") as stream:
        np.lib.format.read_magic(stream)
        np.lib.format.read_array_header_1_0(stream)
        pictures = np.frombuffer(stream.read(KNOWN * 28 * 28), np.uint8).reshape(KNOWN, 28, 28)
    with np.load(FOLDER / "mnist.npz") as arrays:
        return pictures, arrays["labels"][:KNOWN]


def digit_outputs(glyphs: Array) -> Array:
    """The classic network's outputs, (glyphs, 10), for pictures of light ink on black."""
    a = CENTRED.inputs(CENTRED.of_glyphs(glyphs))
    with np.load(FOLDER / "classic.npz") as classic:
        for layer in (1, 2):
            a = sigmoid(a @ classic[f"weights_{layer}"].T + classic[f"biases_{layer}"])
    return a
