"""How a gradient g becomes a change of the parameters θ. Optimizers know nothing of networks."""

import math
from collections.abc import Callable

import numpy as np

from nncore.engine.arrays import Array


class Optimizer:
    """Moves one flat vector θ in place. Its attributes are arrays and numbers, so that a run can save them."""

    def __init__(self, theta: Array) -> None:
        self.theta = theta

    def step(self, g: Array, rate: float) -> None:
        raise NotImplementedError


class SGD(Optimizer):
    """Straight downhill."""

    def step(self, g: Array, rate: float) -> None:
        self.theta -= rate * g


class Momentum(Optimizer):
    """Like a heavy ball: the gradient changes a velocity v, and v moves θ."""

    beta = 0.9  # The share of the velocity that is left after a step.

    def __init__(self, theta: Array) -> None:
        super().__init__(theta)
        self.v = np.zeros_like(theta)

    def step(self, g: Array, rate: float) -> None:
        self.v *= self.beta
        self.v += g
        self.theta -= rate * self.v


class Adam(Optimizer):
    """Kingma and Ba (2015): each parameter steps by its recent mean gradient, over its recent root mean square."""

    beta1, beta2, epsilon = 0.9, 0.999, 1e-8

    def __init__(self, theta: Array) -> None:
        super().__init__(theta)
        self.m = np.zeros_like(theta)  # A fading mean of g.
        self.v = np.zeros_like(theta)  # A fading mean of g².
        self.t = 0

    def step(self, g: Array, rate: float) -> None:
        self.t += 1
        self.m *= self.beta1
        self.m += (1 - self.beta1) * g
        self.v *= self.beta2
        self.v += (1 - self.beta2) * g**2
        # Both means start at 0, so at first they are too small. The paper corrects that by dividing each by
        # 1 - beta**t, or, as here, by folding both corrections into the step size.
        alpha_t = rate * math.sqrt(1 - self.beta2**self.t) / (1 - self.beta1**self.t)
        self.theta -= alpha_t * self.m / (np.sqrt(self.v) + self.epsilon)


OPTIMIZERS: dict[str, type[Optimizer]] = {"adam": Adam, "sgd": SGD, "momentum": Momentum}

# The share of the learning rate that is left, given the share of the run that is done.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1.0,
    "linear": lambda done: 1 - done,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
    "steps": lambda done: 0.1 ** int(3 * done),
}
