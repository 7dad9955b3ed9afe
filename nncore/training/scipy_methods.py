"""L-BFGS and BFGS. They see the whole training set at each step, and choose their own step length."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from nncore.engine.arrays import Array
from nncore.recipes.recipe import SCIPY_METHODS
from nncore.threads import one_thread


def minimise(
    method: str,
    cost_and_gradient: Callable[[Array], tuple[float, Array]],
    start: Array,
    iterations: int,
    on_iteration: Callable[[Array], None],
) -> None:
    """Goes downhill from `start` for that many iterations, or until it finds no lower cost.

    `on_iteration` is given each new flat vector of parameters, and may raise StopIteration to end there.
    """
    from scipy.optimize import minimize

    def in_float64(parameters: Array) -> tuple[float, Array]:
        cost, gradient = cost_and_gradient(parameters.astype(start.dtype))
        return cost, gradient.astype(np.float64)

    def callback(intermediate_result: Any) -> None:  # SciPy goes by the argument's name.
        on_iteration(intermediate_result.x)

    options = {"maxiter": iterations}
    if method == "lbfgs":
        options["maxfun"] = sys.maxsize  # Or it would give up after 15,000 evaluations, whatever the epochs.
    with one_thread():
        minimize(
            in_float64,
            start.astype(np.float64),
            jac=True,
            method=SCIPY_METHODS[method],
            callback=callback,
            options=options,
        )
