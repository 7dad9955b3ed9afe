"""The model file, a versioned .npz without pickle, and the layouts of other tools. See docs/files.md."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from nncore import limits
from nncore.data.bundled import FOLDER
from nncore.data.dataset import DIGITS
from nncore.data.readers.arrays import Arrays, load_mat, load_npz
from nncore.data.readers.contents import picture_shape
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.errors import InputError
from nncore.experiments.model import Model, architecture_for
from nncore.experiments.presets import PRESETS
from nncore.experiments.recipe import Recipe
from nncore.files import PathLike, read_bytes, reading, write_bytes
from nncore.ink.transform import NG, Transform

VERSION = 1
READY_MADE = ("classic", "wide")


class _Versioned(msgspec.Struct):
    version: int


class Header(_Versioned):
    recipe: dict[str, str]
    classes: tuple[str, ...]
    transform: Transform


def check_version(text: str | bytes, known: int) -> None:
    if (version := msgspec.json.decode(text, type=_Versioned).version) > known:
        raise InputError(f"It is from a newer Digit Lab (format {version}; this one reads {known}): please upgrade.")


def _header(model: Model) -> str:
    return msgspec.json.encode(Header(VERSION, model.recipe.texts(), model.classes, model.transform)).decode()


def _described(header: Array) -> tuple[Recipe, tuple[str, ...], Transform]:
    check_version(header.item(), VERSION)
    said = msgspec.json.decode(header.item(), type=Header)
    return Recipe().but(said.recipe), said.classes, said.transform


def _assembled(
    recipe: Recipe, classes: tuple[str, ...], transform: Transform, layers: list[tuple[Array, Array]]
) -> Model:
    limits.CLASSES.check(len(classes))
    architecture = architecture_for(recipe, transform, classes)
    dtype = np.float64 if layers[0][0].dtype == np.float64 and transform.kind == "table" else np.float32
    network = Network(architecture, np.zeros(architecture.count, dtype))
    if [(w.shape, b.shape) for w, b in layers] != [(w.shape, b.shape) for w, b in network.layers]:
        raise InputError("Its weights do not have the shape that its recipe describes.")
    for (weights, biases), stored in zip(network.layers, layers, strict=True):
        weights[...], biases[...] = stored
    if not np.isfinite(network.parameters).all():
        raise InputError("Some of its weights are not finite numbers.")
    return Model(network, recipe, classes, transform)


def to_npz(model: Model) -> bytes:
    arrays = {"header": np.array(_header(model))}
    for number, (weights, biases) in enumerate(model.network.layers, 1):
        arrays |= {f"weights_{number}": weights, f"biases_{number}": biases}
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _from_npz(arrays: Arrays) -> Model:
    if "header" not in arrays:
        raise InputError("It is not a Digit Lab model file.")
    numbers = range(1, sum(name.startswith("weights_") for name in arrays) + 1)
    return _assembled(*_described(arrays["header"]), [(arrays[f"weights_{n}"], arrays[f"biases_{n}"]) for n in numbers])


def _transposed(weights: Array, shape: tuple[int, ...]) -> Array:
    """Swaps the first layer's inputs between row-by-row and column-by-column order."""
    if len(shape) == 1:
        return weights
    return weights.reshape(len(weights), *shape).swapaxes(-1, -2).reshape(weights.shape)


def fits_mat(model: Model) -> bool:
    return model.recipe.activation == "sigmoid" and model.recipe.output in ("cross-entropy", "squared-error")


def to_mat(model: Model) -> bytes:
    """Theta1, Theta2, ... as in Ng's course: biases first, pixels column by column, the digit 0 last."""
    from scipy.io import savemat

    recipe, transform = model.recipe, model.transform
    if not fits_mat(model):
        raise InputError("The course's .mat layout holds only networks with sigmoids throughout; use ONNX.")
    thetas: list[Array] = []
    for weights, biases in model.network.copy(np.float64).layers:
        biases = biases if recipe.biases else np.zeros(len(weights))
        if not thetas:  # The course has no input offset, so it moves into the biases.
            weights, biases = _transposed(weights, transform.shape), biases + transform.offset * weights.sum(axis=1)
        thetas.append(np.column_stack([biases, weights]))
    if model.classes == DIGITS:
        thetas[-1] = np.roll(thetas[-1], -1, axis=0)
    header = _header(replace(model, recipe=recipe.but(biases=True), transform=replace(transform, offset=0.0)))
    buffer = io.BytesIO()
    savemat(buffer, {f"Theta{number}": theta for number, theta in enumerate(thetas, 1)} | {"digitlab": header})
    return buffer.getvalue()


def _from_mat(arrays: Arrays) -> Model:
    arrays = {name.lower(): array for name, array in arrays.items()}
    thetas = [arrays[name] for number in range(1, 10) if (name := f"theta{number}") in arrays]
    if not thetas:
        raise InputError("It has no Theta1, so it does not hold a network's weights.")
    if "digitlab" in arrays:
        recipe, classes, transform = _described(arrays["digitlab"])
    elif (shape := picture_shape(thetas[0].shape[1] - 1)) and len(shape) == 2 and len(thetas[-1]) == 10:
        recipe = PRESETS["ng"].recipe.but(hidden=[len(theta) for theta in thetas[:-1]])
        classes, transform = DIGITS, replace(NG, shape=shape)
    else:
        raise InputError("Its weights are not those of a digit network: square pictures in, ten outputs.")
    if classes == DIGITS:
        thetas[-1] = np.roll(thetas[-1], 1, axis=0)
    layers = [(theta[:, 1:], theta[:, 0]) for theta in thetas]
    layers[0] = _transposed(layers[0][0], (*transform.shape[:-2], *transform.shape[-2:][::-1])), layers[0][1]
    return _assembled(recipe, classes, transform, layers)


def to_onnx(model: Model) -> bytes:
    """Takes a batch of `inputs` as the network sees them, and gives `outputs`."""
    from onnx import TensorProto, helper, numpy_helper

    recipe, layers = model.recipe, model.network.copy(np.float32).layers
    last = {"softmax": "Softmax", "linear": "Identity"}.get(recipe.output, "Sigmoid")
    nodes, constants, flowing = [], [], "inputs"
    for number, (weights, biases) in enumerate(layers, 1):
        own = {f"weights_{number}": weights} | ({f"biases_{number}": biases} if recipe.biases else {})
        constants += [numpy_helper.from_array(array, name) for name, array in own.items()]
        nodes.append(helper.make_node("Gemm", [flowing, *own], [f"z_{number}"], transB=1))
        function, flowing = (last, "outputs") if number == len(layers) else (recipe.activation.title(), f"a_{number}")
        nodes.append(helper.make_node(function, [f"z_{number}"], [flowing]))
    sizes = model.network.architecture.sizes
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["examples", size])]
        for name, size in (("inputs", sizes[0]), ("outputs", sizes[-1]))
    ]
    graph = helper.make_graph(nodes, "digitlab", ends[0], ends[1], constants)
    exported = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    helper.set_model_props(exported, {"digitlab": _header(model)})
    return exported.SerializeToString()


WRITERS: dict[str, Callable[[Model], bytes]] = {".npz": to_npz, ".mat": to_mat, ".onnx": to_onnx}


def save_model(model: Model, path: PathLike) -> None:
    """The ending picks the format: .mat, .onnx, or else the model file."""
    write_bytes(path, WRITERS.get(Path(path).suffix.lower(), to_npz)(model))


def model_from_bytes(data: bytes, name: str) -> Model:
    with reading(name, "a model file"):
        return _from_mat(load_mat(data)) if data.startswith((b"MATLAB", b"#")) else _from_npz(load_npz(data))


@cache
def ready_made(name: str) -> Model:
    model = load_model(FOLDER / f"{name}.npz")
    model.network.parameters.flags.writeable = False  # Every visitor shares it.
    return model


def load_model(source: PathLike = "classic") -> Model:
    """A ready-made network by name, a model file, or weights in the course's .mat layout."""
    if source in READY_MADE:
        return ready_made(str(source))
    if not Path(source).suffix and not Path(source).exists():
        raise InputError(f"{source} is neither a file nor a ready-made network ({', '.join(READY_MADE)}).")
    return model_from_bytes(read_bytes(source), Path(source).name)
