"""Gradient descent: the loop in which a network learns."""

from collections.abc import Callable, Iterable
from typing import Any

from nncore.engine import backprop
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.engine.optimizers import Optimizer


def descend(
    network: Network,
    optimizer: Optimizer,
    batches: Iterable[Any],
    rates: Iterable[float],
    decay: float = 0.0,
    gradient_of: Callable[[Network, Any, float], Array] = backprop.gradient_of,
) -> None:
    """Takes one step downhill for each learning rate, each on the next batch, and changes the network in place.

    A batch is whatever `gradient_of` takes: ordinarily a Batch of inputs and targets.
    """
    for rate, batch in zip(rates, batches, strict=False):
        gradient = gradient_of(network, batch, decay)
        optimizer.step(gradient, rate)
