"""Weights in the layout of Ng's course, for Octave and MATLAB."""

import io
from dataclasses import replace

import numpy as np

from nncore import limits
from nncore.data.dataset import DIGITS
from nncore.data.readers.arrays import Arrays
from nncore.engine.activations import sigmoid
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.models.formats import usage
from nncore.models.formats.header import Description, assemble_model, description_in, header_of
from nncore.models.model import Model


def transposed(weights: Array, shape: tuple[int, ...]) -> Array:
    """Swaps the pixels in each row between row-by-row and column-by-column order."""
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
            weights, biases = transposed(weights, transform.shape), biases + transform.offset * weights.sum(axis=1)
        thetas.append(np.column_stack([biases, weights]))
    if model.classes == DIGITS:
        thetas[-1] = np.roll(thetas[-1], -1, axis=0)
    header = header_of(replace(model, recipe=recipe.but(biases=True), transform=replace(transform, offset=0.0)))
    variables = {f"Theta{number}": theta for number, theta in enumerate(thetas, 1)}
    buffer = io.BytesIO()
    savemat(buffer, variables | {"digitlab": header} | _usage(model), do_compression=True)
    return buffer.getvalue()


def _usage(model: Model) -> dict[str, object]:
    """Instructions, the code that prepares examples, and for digits some that are prepared already."""
    transform = model.transform
    variables: dict[str, object] = {"readme": usage.octave_readme(model), "prepare": usage.octave_prepare(transform)}
    if transform.kind == "table":
        variables |= {"mu": np.array(transform.mean, float), "sigma": np.array(transform.scale, float)}
    if usage.reads_digits(model):
        values, labels = usage.mnist_test_values(transform)
        with np.errstate(all="ignore"):
            answers = model.network.outputs(transform.inputs(values)).argmax(axis=1)
        variables |= {
            "X": transposed(values.astype(float) * transform.gain, transform.shape),
            "y": np.where(labels == 0, 10.0, labels)[:, None],
            "accuracy": np.mean(answers == labels),
        }
    return variables


def from_mat(arrays: Arrays) -> Model:
    """A file that `to_mat` wrote."""
    arrays = {name.lower(): array for name, array in arrays.items()}
    thetas = [arrays[name] for number in range(1, limits.LAYERS.most + 2) if (name := f"theta{number}") in arrays]
    if not thetas:
        raise InputError("It has no Theta1, so it does not hold a network's weights.")
    recipe, classes, transform = description_in(arrays["digitlab"].item())
    if classes == DIGITS:
        thetas[-1] = np.roll(thetas[-1], 1, axis=0)
    layers = [(theta[:, 1:], theta[:, 0]) for theta in thetas]
    stored_shape = (*transform.shape[:-2], *reversed(transform.shape[-2:]))
    layers[0] = transposed(thetas[0][:, 1:], stored_shape), thetas[0][:, 0]
    return assemble_model(Description(recipe, classes, transform), layers)
