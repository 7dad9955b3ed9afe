"""What every format says about a model besides its weights, and putting the two together again."""

from typing import NamedTuple

import msgspec
import numpy as np

from nncore import limits
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.errors import InputError
from nncore.files import Versioned, check_version
from nncore.ink.transform import Transform
from nncore.models.model import Model, architecture_for
from nncore.recipes.recipe import Recipe

VERSION = 2


class _Header(Versioned):
    recipe: dict[str, str]
    classes: tuple[str, ...]
    transform: Transform


class Description(NamedTuple):
    """A model without its weights."""

    recipe: Recipe
    classes: tuple[str, ...]
    transform: Transform


def header_of(model: Model) -> str:
    return msgspec.json.encode(_Header(VERSION, model.recipe.texts(), model.classes, model.transform)).decode()


def description_in(header: str) -> Description:
    check_version(header, VERSION)
    said = msgspec.json.decode(header, type=_Header)
    return Description(Recipe().but(said.recipe), said.classes, said.transform)


def assemble_model(description: Description, layers: list[tuple[Array, Array]]) -> Model:
    """`layers` holds each layer's weights, (units, inputs), and biases, (units,)."""
    recipe, classes, transform = description
    limits.CLASSES.check(len(classes))
    architecture = architecture_for(recipe, transform, classes)
    dtype = np.float64 if layers[0][0].dtype == np.float64 and transform.kind == "table" else np.float32
    network = Network(architecture, np.zeros(architecture.count, dtype))
    if [(w.shape, b.shape) for w, b in layers] != [(w.shape, b.shape) for w, b in network.layers]:
        raise InputError("Its weights do not have the shape that its recipe describes.")
    for (weights, biases), stored in zip(network.layers, layers, strict=True):
        weights[:], biases[:] = stored
    if not np.isfinite(network.parameters).all():
        raise InputError("Some of its weights are not finite numbers.")
    return Model(network, recipe, classes, transform)
