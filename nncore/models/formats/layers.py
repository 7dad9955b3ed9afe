"""Finding the layers among the arrays that someone else's program saved."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nncore import limits
from nncore.data.dataset import DIGITS, natural_order
from nncore.data.readers.arrays import INPUTS, LABELS, Arrays, role_named
from nncore.data.readers.pixels import picture_shape
from nncore.engine.arrays import Array
from nncore.engine.network import Layer

UNROLLED_INPUTS = (400, 784)  # A flat vector does not say its sizes, so those of the course and of MNIST are tried.

_WEIGHTS = re.compile(r"(^|[/_])(theta|w)_?\d*$|weight|coef|kernel|^w_?[iho]", re.IGNORECASE)
_BIASES = re.compile(r"(^|/)b(_|\d|[iho]*$)|bias|intercept|^arr_", re.IGNORECASE)
_UNROLLED = re.compile(r"nn_?params|params|thetas?|theta_?vec|weights", re.IGNORECASE)


class Stack(NamedTuple):
    """One way in which some arrays make a network with a square picture in and ten outputs."""

    layers: list[Layer]
    names: list[str]  # Of the arrays that it uses.
    remark: str = ""  # What is worth telling about this way.

    @property
    def is_named(self) -> bool:
        """Whether the names alone say that these are weights."""
        return bool(_WEIGHTS.search(self.names[0]) or _UNROLLED.fullmatch(self.names[0]))

    @property
    def is_course(self) -> bool:
        return bool(re.search("theta|nn_?params", self.names[0], re.IGNORECASE))


def stacks_in(arrays: Arrays) -> list[Stack]:
    """Every way that fits, the most usual first."""
    numbers = {
        name: array
        for name, array in arrays.items()
        if array.dtype.kind in "fiu" and array.size > 1 and role_named(name) not in INPUTS + LABELS
    }
    vectors = {name: array.ravel() for name, array in numbers.items() if array.size == max(array.shape)}
    matrices = {name: array for name, array in numbers.items() if array.ndim == 2 and name not in vectors}
    biases = {name: vectors[name] for name in sorted(vectors, key=natural_order) if _BIASES.search(name)}
    for names in _sequences(list(matrices)):
        as_saved = [matrices[name] for name in names]
        stacks = [*_stacks(as_saved, names, biases), *_stacks([each.T for each in as_saved], names, biases)]
        if stacks and not _is_only_the_top(stacks[0], numbers):
            return stacks
    unrolled = [name for name in vectors if _UNROLLED.fullmatch(name) or len(arrays) == 1]
    return [stack for name in unrolled[:1] for stack in _rolled_up(vectors[name], name)]


def _is_only_the_top(stack: Stack, arrays: Arrays) -> bool:
    """Whether other weights feed these: 100 hidden units are as many as the pixels of a 10×10 picture."""
    inputs, own = stack.layers[0].weights.shape[1], {arrays[name].shape for name in stack.names}
    others = [arrays[name].shape for name in weight_names(arrays) if arrays[name].shape not in own]
    return any(len(shape) > 2 or (len(shape) == 2 and min(shape) > 1 and inputs in shape) for shape in others)


def weight_names(arrays: Arrays) -> list[str]:
    return [name for name in arrays if _WEIGHTS.search(name) or _UNROLLED.fullmatch(name)]


def _sequences(names: list[str]) -> Iterator[list[str]]:
    """Matrices that may be the layers, in order: W1, W2... apart from dW1, dW2...; or else all of them."""
    families: dict[str, list[str]] = {}
    for name in sorted(names, key=natural_order):
        families.setdefault(re.sub(r"\d+", "", name).lower(), []).append(name)
    named = [name for name in names if _WEIGHTS.search(name)]
    # The shortest name first: Theta1 was trained, and initial_Theta1 was not.
    numbered = [families[stem] for stem in sorted(families, key=len) if _WEIGHTS.search(families[stem][0])]
    for sequence in (*numbered, named, named[::-1], sorted(names, key=natural_order), names):
        if 0 < len(sequence) <= limits.LAYERS.most + 1:
            yield sequence


def _is_picture(inputs: int) -> bool:
    return len(picture_shape(inputs) or ()) == 2


def _stacks(matrices: list[Array], names: list[str], biases: Arrays) -> Iterator[Stack]:
    """If these are (units, inputs): with the biases apart, absent, or as one more column."""
    if len(matrices[-1]) != len(DIGITS):
        return
    inputs, extra = matrices[0].shape[1], {after.shape[1] - len(before) for before, after in pairwise(matrices)}
    if extra <= {0} and _is_picture(inputs):
        layers, unused = [], dict(biases)
        for matrix in matrices:
            name = next((name for name, vector in unused.items() if len(vector) == len(matrix)), None)
            layers.append(Layer(matrix, unused.pop(name) if name else np.zeros(len(matrix))))
        yield Stack(layers, [*names, *(name for name in biases if name not in unused)])
    if extra <= {1} and _is_picture(inputs - 1):
        yield Stack([Layer(matrix[:, 1:], matrix[:, 0]) for matrix in matrices], names)
        yield Stack([Layer(matrix[:, :-1], matrix[:, -1]) for matrix in matrices], names, "biases last")


def _rolled_up(vector: Array, name: str) -> Iterator[Stack]:
    """The course's nn_params: Theta1 and Theta2, one after the other."""
    for inputs in UNROLLED_INPUTS:
        hidden, rest = divmod(len(vector) - len(DIGITS), inputs + 1 + len(DIGITS))
        if hidden > 0 and not rest:
            first, second = np.split(vector, [hidden * (inputs + 1)])
            by_columns = [first.reshape(-1, hidden).T, second.reshape(-1, len(DIGITS)).T]
            by_rows = [first.reshape(hidden, -1), second.reshape(len(DIGITS), -1)]
            for thetas, remark in ((by_columns, "unrolled by columns"), (by_rows, "unrolled by rows")):
                yield Stack([Layer(theta[:, 1:], theta[:, 0]) for theta in thetas], [name], remark)
