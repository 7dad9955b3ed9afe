"""A run's working copy of its network: the same formulas, laid out for speed."""

from dataclasses import replace

from nncore.aligned import aligned_empty
from nncore.engine.activations import sigmoid
from nncore.engine.network import Architecture, Network
from nncore.recipes.recipe import Recipe

TINY_BATCH = 4  # With so few examples, a step's time goes to calling NumPy and not to arithmetic.


def working_copy(network: Network, recipe: Recipe) -> Network:
    parameters = aligned_empty(network.parameters.shape, network.parameters.dtype)
    parameters[:] = network.parameters
    is_tiny = 0 < recipe.batch_size <= TINY_BATCH and not recipe.uses_scipy
    return Network(_with_scipys_sigmoid(network.architecture) if is_tiny else network.architecture, parameters)


def _with_scipys_sigmoid(architecture: Architecture) -> Architecture:
    """It is one call where ours is four, though slower for each number."""
    from scipy.special import expit

    activation, head = architecture.activation, architecture.head
    if activation.function is sigmoid:
        activation = activation._replace(function=expit)
    if head.output is sigmoid:
        head = head._replace(output=expit)
    return replace(architecture, activation=activation, head=head)
