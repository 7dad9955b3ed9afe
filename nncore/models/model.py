"""A network together with all that is needed to use it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import threadpool_info

from nncore import limits
from nncore.data.bundled import BUNDLED, bundled
from nncore.data.dataset import DIGITS, Dataset
from nncore.data.targets import output_count
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.arrays import Array
from nncore.engine.heads import HEADS
from nncore.engine.network import Architecture, Network
from nncore.errors import InputError
from nncore.ink.transform import CENTRED, NG, RASHID, Transform
from nncore.recipes.recipe import Recipe

# With AVX-512, OpenBLAS has a quicker way to find x Wᵀ, but takes it only if the result is small.
SMALL_MATRIX_PROCESSORS = {"SkylakeX", "Cooperlake", "SapphireRapids"}
SMALL_RESULT = 1200  # Examples × units.
BLOCK = 32  # Examples in one small product.
BLOCKED_INPUTS, BLOCKED_UNITS = range(200, 801), range(8, 31)  # Other layers gain nothing by it.


@dataclass(frozen=True, eq=False)
class Model:
    """A network, the recipe that made it, the names of its classes, and how an example becomes its inputs."""

    network: Network
    recipe: Recipe
    classes: tuple[str, ...]  # Empty where the network predicts a number.
    transform: Transform
    notes: tuple[str, ...] = ()  # What was found out in loading it, for a user to check. They are not stored.

    @property
    def shape(self) -> str:
        """Such as 400-25-10."""
        return "-".join(map(str, self.network.architecture.sizes))

    @property
    def reads_digits(self) -> bool:
        reads_characters = self.transform.reads_ink and not self.transform.reads_whole
        return bool(self.classes) and set(self.classes) <= set(DIGITS) and reads_characters

    @property
    def refusal(self) -> str:
        """What to say of something that it does not recognise."""
        return "not a digit" if self.reads_digits else "not sure"

    def suits(self, dataset: Dataset) -> bool:
        """Whether that data's inputs and targets mean to this model what its own did."""
        return (self.classes, self.transform) == (dataset.classes, dataset.transform)

    def bundled_data(self) -> Dataset | None:
        """Bundled examples of the kind that this model reads, if there are any."""
        by_transform = {CENTRED: "drawings", NG: "ng", RASHID: "rashid"} if self.classes == DIGITS else {}
        for name in (self.recipe.data, by_transform.get(self.transform)):
            if name in BUNDLED and self.suits(bundled(name)):
                return bundled(name)
        return None


def architecture_for(recipe: Recipe, transform: Transform, classes: tuple[str, ...]) -> Architecture:
    """The recipe's layers, between that data's inputs and outputs."""
    head = HEADS[recipe.output]
    if head.sums_to_one and not classes:
        raise InputError(
            f"{recipe.output.capitalize()} chooses between classes, but this data has a number to predict; use linear."
        )
    sizes = (transform.features, *recipe.hidden, output_count(len(classes), head))
    architecture = Architecture(
        sizes=sizes,
        activation=ACTIVATIONS[recipe.activation],
        head=head,
        biases=recipe.biases,
        dot=_dot_for(recipe, sizes),
    )
    limits.WEIGHTS.check(architecture.count)
    return architecture


def _dot_for(recipe: Recipe, sizes: tuple[int, ...]) -> Callable[..., Array]:
    """The matrix product to use. They differ only in speed and in rounding."""
    if recipe.initialisation == "zero" and recipe.hidden:
        return symmetry_preserving_dot
    suits_blocks = sizes[0] in BLOCKED_INPUTS and sizes[1] in BLOCKED_UNITS and not 0 < recipe.batch_size <= BLOCK
    return blocked_dot if suits_blocks and _small_products_are_quicker() else Architecture.dot


@cache
def _small_products_are_quicker() -> bool:
    return any(library.get("architecture") in SMALL_MATRIX_PROCESSORS for library in threadpool_info())


def blocked_dot(a: Array, b: Array, out: Array | None = None) -> Array:
    """`np.dot`, but a narrow layer's weighted sums are found for BLOCK examples at a time."""
    inputs, units = b.shape
    suits_blocks = out is None and inputs in BLOCKED_INPUTS and units in BLOCKED_UNITS and a.ndim == 2
    if suits_blocks and len(a) * units > SMALL_RESULT and len(a) % BLOCK == 0:
        return (a.reshape(-1, BLOCK, inputs) @ b).reshape(-1, units)
    return a.dot(b, out)


def symmetry_preserving_dot(a: Array, b: Array, out: Array | None = None) -> Array:
    """A slower `np.dot` that rounds every unit's sum in the same way.

    BLAS rounds some columns differently from others. Training amplifies that, until units that
    started equal, and in exact arithmetic would stay so, have drifted apart.
    """
    return np.einsum("...j,jk->...k", a, np.ascontiguousarray(b), out=out)
