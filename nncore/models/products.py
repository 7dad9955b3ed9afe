"""Matrix products for the engine to use in place of `np.dot`. They differ only in speed and in rounding."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from threadpoolctl import threadpool_info

from nncore.engine.arrays import Array
from nncore.engine.network import Architecture
from nncore.recipes.recipe import Recipe

# With AVX-512, OpenBLAS has a quicker way to find x Wᵀ, but takes it only if the result is small.
SMALL_MATRIX_PROCESSORS = {"SkylakeX", "Cooperlake", "SapphireRapids"}
SMALL_RESULT, SMALL_WORK = 1200, 1_000_000  # Examples × units, and that × inputs.
BLOCKS = (16, 10, 8, 4)  # Examples in one small product, the best first.
BLOCKED_INPUTS = range(200, 801)  # Other layers gain nothing by it.
SMALL_BATCH = 32  # Up to this, choosing a block takes longer than it saves.


def dot_for(recipe: Recipe, sizes: tuple[int, ...]) -> Callable[..., Array]:
    if recipe.initialisation == "zero" and recipe.hidden:
        return symmetry_preserving_dot
    suits_blocks = sizes[0] in BLOCKED_INPUTS and not 0 < recipe.batch_size <= SMALL_BATCH
    return blocked_dot if suits_blocks and _small_products_are_quicker() else Architecture.dot


@cache
def _small_products_are_quicker() -> bool:
    return any(library.get("architecture") in SMALL_MATRIX_PROCESSORS for library in threadpool_info())


@lru_cache(256)
def _block_for(x_shape: tuple[int, ...], units: int) -> int:
    """0 if the product is best taken whole."""
    if len(x_shape) != 2 or x_shape[1] not in BLOCKED_INPUTS or x_shape[0] * units <= SMALL_RESULT:
        return 0
    most = min(SMALL_RESULT, SMALL_WORK // x_shape[1]) // units
    return next((block for block in BLOCKS if block <= most and x_shape[0] % block == 0), 0)


def blocked_dot(a: Array, b: Array, out: Array | None = None) -> Array:
    """`np.dot`, but a layer's weighted sums are found for a few examples at a time."""
    if out is None and b.flags.f_contiguous and (block := _block_for(a.shape, b.shape[1])):
        return (a.reshape(-1, block, a.shape[1]) @ b).reshape(len(a), -1)
    return a.dot(b, out)


def symmetry_preserving_dot(a: Array, b: Array, out: Array | None = None) -> Array:
    """A slower `np.dot` that rounds every unit's sum in the same way.

    BLAS rounds some columns differently from others. Training amplifies that, until units that
    started equal, and in exact arithmetic would stay so, have drifted apart.
    """
    return np.einsum("...j,jk->...k", a, np.ascontiguousarray(b), out=out)
