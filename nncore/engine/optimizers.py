"""How a gradient becomes a change of the parameters. Optimizers know nothing of networks.

An optimizer is made for one parameter vector, and gives `step(gradient, rate)`, which moves that
vector in place and may overwrite the gradient.
"""

import math
from collections.abc import Callable

import numpy as np

from nncore.engine.arrays import Array

Step = Callable[[Array, float], None]


def sgd(parameters: Array) -> Step:
    def step(gradient: Array, rate: float) -> None:
        nonlocal parameters
        gradient *= rate
        parameters -= gradient

    return step


def momentum(parameters: Array, keep: float = 0.9) -> Step:
    velocity = np.zeros_like(parameters)

    def step(gradient: Array, rate: float) -> None:
        nonlocal velocity, parameters
        velocity *= keep
        velocity += gradient
        parameters -= np.multiply(velocity, rate, out=gradient)

    return step


def adam(parameters: Array, keep: float = 0.9, keep_squares: float = 0.999, epsilon: float = 1e-8) -> Step:
    """Steps by the gradient's recent mean, divided by its recent root mean square."""
    # Fading sums are kept instead of means: dividing by their total weight is then one scalar.
    total, squares = np.zeros_like(parameters), np.zeros_like(parameters)
    weight = weight_of_squares = 0.0

    def step(gradient: Array, rate: float) -> None:
        nonlocal total, squares, weight, weight_of_squares, parameters
        weight, weight_of_squares = keep * weight + 1, keep_squares * weight_of_squares + 1
        total *= keep
        total += gradient
        squares *= keep_squares
        squares += np.square(gradient, out=gradient)

        root = math.sqrt(weight_of_squares)
        change = np.sqrt(squares, out=gradient)
        change += epsilon * root
        np.divide(total, change, out=change)
        change *= rate * root / weight
        parameters -= change

    return step


OPTIMIZERS: dict[str, Callable[[Array], Step]] = {"adam": adam, "sgd": sgd, "momentum": momentum}

# These see the whole training set at each step and choose their own step length. Name: SciPy's name.
SCIPY_METHODS = {"lbfgs": "L-BFGS-B", "bfgs": "BFGS"}

# The share of the learning rate that is left, given the share of the run that is done.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1.0,
    "linear": lambda done: 1 - done,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
    "steps": lambda done: 0.1 ** int(3 * done),
}
