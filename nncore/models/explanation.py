"""Why a model answered as it did."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from nncore.data.examples import CHUNK
from nncore.data.targets import sums_per_class
from nncore.engine.activations import sigmoid
from nncore.engine.arrays import Array
from nncore.engine.backprop import deltas_of
from nncore.engine.heads import softmax
from nncore.engine.network import Activity, Network
from nncore.models.model import Model

MOST_STEPS, STEP = 300, 0.2  # Of the search for the least change; a step is this share of an input's range.
WINNING_LEAD = 0.05  # In z. With less, the printed outputs would look level.
SOFTENING = 2.0  # On the map, z is divided by this.
UNSQUASHED_SCALE = 12  # Outputs from 0 to 1 that are z itself are stretched to the size of an ordinary z.


def evidence(model: Model, inputs: Array) -> Array:
    """For each pixel of one character: how much the answer's z falls if that pixel's ink is wiped away.

    `inputs` and the result are both (features,).
    """
    inked = np.flatnonzero(inputs > model.transform.offset + 0.02)[:CHUNK]
    wiped = np.tile(inputs, (len(inked) + 1, 1))
    wiped[np.arange(len(inked)), inked] = model.transform.offset
    with np.errstate(all="ignore"):
        z = model.network.forward(wiped)[-1].z
        z = sums_per_class(z) if model.classes else z
        answer = z[:, z[-1].argmax()]
        result = np.zeros(len(inputs))
        result[inked] = answer[-1] - answer[:-1]
    return np.nan_to_num(result)


def silenced(model: Model, neurons: Iterable[tuple[int, int]]) -> Model:
    """A copy in which those hidden neurons, each a (layer, unit) from 0, pass nothing on."""
    network = model.network.copy()
    for layer, unit in neurons:
        network.layers[layer + 1].weights[:, unit] = 0
    return replace(model, network=network)


def votes(model: Model, activities: list[Activity]) -> Array:
    """What each unit below the outputs adds to each class's sum, (units, classes), for the first example."""
    terms = activities[-1].inputs[0][:, None] * model.network.layers[-1].weights.T
    return sums_per_class(terms) if model.classes else terms


def shapes(model: Model, layer: int, units: Sequence[int]) -> Array:
    """What those neurons look for, (units, features).

    In the first layer that is their weights. Higher up it is the shapes below, mixed by their weights, which
    leaves out the bends of the activations and so is only a rough guide.
    """
    mixed = model.network.layers[layer].weights[list(units)]
    for below in reversed(model.network.layers[:layer]):
        mixed = mixed @ below.weights
    return mixed


def input_slopes(network: Network, activities: list[Activity], direction: Array) -> Array:
    """How fast `direction` · z of the last layer rises with each input. It is backprop, taken one layer further."""
    head = network.architecture.head._replace(delta=lambda z, a, y: y)
    deltas = deltas_of(
        Network(replace(network.architecture, head=head), network.parameters), activities, direction[None]
    )
    return deltas[0][0] @ network.layers[0].weights


@np.errstate(all="ignore")
def least_change(model: Model, inputs: Array, wanted: int) -> Array | None:
    """Inputs near these, (features,), for which that class wins; None if the search finds none.

    Each step changes the few inputs that help most, within what a picture can hold. Then as much as
    possible is taken back. So the change is small, though a smaller one may exist.
    """
    network, (low, high) = model.network, model.transform.input_range
    outputs = np.eye(network.architecture.sizes[-1], dtype=inputs.dtype)
    per_step, span = max(len(inputs) // 50, 1), high - low

    def lead(x: Array) -> float:
        z = sums_per_class(network.forward(x[None])[-1].z)[0]
        return float(z[wanted] - np.delete(z, wanted).max())

    changed = inputs.copy()
    for _ in range(MOST_STEPS):
        if lead(changed) > WINNING_LEAD:
            break
        activities = network.forward(changed[None])
        z = sums_per_class(activities[-1].z)[0]
        rival = int(np.where(np.arange(len(z)) == wanted, -np.inf, z).argmax())
        by_class = sums_per_class(outputs)
        slopes = input_slopes(network, activities, by_class[:, wanted] - by_class[:, rival])
        room = np.where(slopes > 0, (high - changed).clip(0), (low - changed).clip(max=0))
        moves = room.clip(-STEP * span, STEP * span)
        best = np.argsort(-slopes * moves)[:per_step]
        changed[best] += moves[best]
    else:
        return None
    for share in np.linspace(0.02, 1, 50):
        smaller = inputs + inputs.dtype.type(share) * (changed - inputs)
        if lead(smaller) > WINNING_LEAD:
            return smaller
    return changed


def most_similar(inputs: Array, among: Array, count: int) -> Array:
    """The rows of `among`, (examples, features), that are nearest to `inputs`, the nearest first."""
    distances = np.einsum("ij,ij->i", among, among) - 2 * among @ inputs.astype(among.dtype)
    return np.argsort(distances, kind="stable")[:count]


@np.errstate(all="ignore")
def most_exciting(model: Model, layer: int, unit: int, among: Array, count: int) -> Array:
    """The rows of `among` that give that neuron the largest sum, the largest first."""
    network = model.network
    below = among if layer == 0 else network.forward(among)[layer].inputs
    return np.argsort(-(below @ network.layers[layer].weights[unit]), kind="stable")[:count]


@np.errstate(all="ignore")
def map_places(model: Model, inputs: Array) -> Array:
    """A place in the unit circle, (examples, 2), for each example. Each class has its own on the rim.

    An example is pulled towards each class by that class's output, softened so that doubt shows. An untrained
    network leaves them all near the middle. Nothing is fitted, so places hold still between frames.
    """
    z = np.nan_to_num(sums_per_class(model.network.forward(inputs)[-1].z))
    if not model.network.architecture.head.sums_to_one and model.network.architecture.head.output is not sigmoid:
        z = z * UNSQUASHED_SCALE
    return softmax(z / SOFTENING) @ class_places(len(model.classes))


def class_places(classes: int) -> Array:
    """(classes, 2): clockwise from the left, with y down."""
    angles = np.pi + 2 * np.pi * np.arange(classes) / classes
    return np.column_stack([np.cos(angles), np.sin(angles)])
