"""Weights in the layout of Ng's course, for Octave and MATLAB."""

import io
from dataclasses import replace

import numpy as np

from nncore import limits
from nncore.data.dataset import DIGITS
from nncore.data.readers.arrays import Arrays
from nncore.data.readers.pixels import picture_shape
from nncore.engine.activations import sigmoid
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.ink.transform import NG
from nncore.models.formats.header import Description, assemble_model, description_in, header_of
from nncore.models.model import Model
from nncore.recipes.presets import PRESETS


def _transposed(weights: Array, shape: tuple[int, ...]) -> Array:
    """Swaps the first layer's inputs between row-by-row and column-by-column order."""
    if len(shape) == 1:
        return weights
    return weights.reshape(len(weights), *shape).swapaxes(-1, -2).reshape(weights.shape)


def why_not_mat(model: Model) -> str | None:
    """A sentence, if this model cannot be written."""
    architecture = model.network.architecture
    if architecture.activation.function is sigmoid and architecture.head.output is sigmoid:
        return None
    return "The course's .mat layout holds only networks with sigmoids throughout; use ONNX or .npz."


def to_mat(model: Model) -> bytes:
    """Theta1, Theta2, ... as in Ng's course: biases first, pixels column by column, the digit 0 last."""
    from scipy.io import savemat

    recipe, transform = model.recipe, model.transform
    if reason := why_not_mat(model):
        raise InputError(reason)
    thetas: list[Array] = []
    for weights, biases in model.network.copy(np.float64).layers:
        biases = biases if recipe.biases else np.zeros(len(weights))
        if not thetas:  # The course has no input offset, so it moves into the biases.
            weights, biases = _transposed(weights, transform.shape), biases + transform.offset * weights.sum(axis=1)
        thetas.append(np.column_stack([biases, weights]))
    if model.classes == DIGITS:
        thetas[-1] = np.roll(thetas[-1], -1, axis=0)
    header = header_of(replace(model, recipe=recipe.but(biases=True), transform=replace(transform, offset=0.0)))
    buffer = io.BytesIO()
    savemat(buffer, {f"Theta{number}": theta for number, theta in enumerate(thetas, 1)} | {"digitlab": header})
    return buffer.getvalue()


def from_mat(arrays: Arrays) -> Model:
    arrays = {name.lower(): array for name, array in arrays.items()}
    thetas = [arrays[name] for number in range(1, limits.LAYERS.most + 2) if (name := f"theta{number}") in arrays]
    if not thetas:
        raise InputError("It has no Theta1, so it does not hold a network's weights.")
    if "digitlab" in arrays:
        recipe, classes, transform = description_in(arrays["digitlab"].item())
    elif (shape := picture_shape(thetas[0].shape[1] - 1)) and len(shape) == 2 and len(thetas[-1]) == 10:
        recipe = PRESETS["ng"].recipe.but(hidden=[len(theta) for theta in thetas[:-1]])
        classes, transform = DIGITS, replace(NG, shape=shape)
    else:
        raise InputError("Its weights are not those of a digit network: square pictures in, ten outputs.")
    if classes == DIGITS:
        thetas[-1] = np.roll(thetas[-1], 1, axis=0)
    layers = [(theta[:, 1:], theta[:, 0]) for theta in thetas]
    stored_shape = (*transform.shape[:-2], *reversed(transform.shape[-2:]))
    layers[0] = _transposed(thetas[0][:, 1:], stored_shape), thetas[0][:, 0]
    return assemble_model(Description(recipe, classes, transform), layers)
