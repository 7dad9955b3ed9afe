"""The model file: a versioned .npz without pickle."""

import io

import numpy as np

from nncore.data.readers.arrays import Arrays
from nncore.errors import InputError
from nncore.models.formats.header import assemble_model, description_in, header_of
from nncore.models.model import Model


def to_npz(model: Model, more: Arrays | None = None) -> bytes:
    """`more` arrays can be stored beside the model's own."""
    arrays = {"header": np.array(header_of(model)), **(more or {})}
    for number, (weights, biases) in enumerate(model.network.layers, 1):
        arrays |= {f"weights_{number}": weights, f"biases_{number}": biases}
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def from_npz(arrays: Arrays) -> Model:
    if "header" not in arrays:
        raise InputError("It is not a Digit Lab model file.")
    numbers = range(1, sum(name.startswith("weights_") for name in arrays) + 1)
    description = description_in(arrays["header"].item())
    return assemble_model(description, [(arrays[f"weights_{n}"], arrays[f"biases_{n}"]) for n in numbers])
