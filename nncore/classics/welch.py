"""Stephen Welch's 2-3-1 network, which predicts a test score from hours of sleep and study."""

from dataclasses import replace

import numpy as np

from nncore.data.bundled import bundled
from nncore.data.dataset import Part
from nncore.engine import backprop
from nncore.engine.arrays import Array, Batch
from nncore.engine.heads import HEADS, Head
from nncore.engine.network import Network
from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.training.run import Run, train
from nncore.training.training import Training, Watcher

# He sums the costs of his three examples where the engine takes their mean.
_MEAN = HEADS["squared-error"]
_SUMMED = Head(_MEAN.output, lambda z, y: 3 * _MEAN.cost(z, y), lambda z, a, y: 3 * _MEAN.delta(z, a, y))


def _run(**settings: object) -> Run:
    run = Run(preset("welch").but(settings), bundled("welch"))
    run.network = Network(replace(run.network.architecture, head=_SUMMED), run.network.parameters)
    return run


def start(seed: int = 0) -> Network:
    """The untrained network."""
    return _run(seed=seed).network


def examples() -> Batch:
    """His first three students."""
    return bundled("welch").train[:3].batch()


def students(part: Part, count: int = 4) -> tuple[Array, Array]:
    """Their hours of (sleep, study) and their real scores, before either is scaled."""
    data = bundled("welch")
    x, y = getattr(data, part)[:count].arrays()
    return x * data.transform.scale, y[:, 0] * data.transform.target[1]


def cost(network: Network) -> float:
    return backprop.cost(network, examples())


def gradient(network: Network) -> Array:
    return backprop.gradient_of(network, examples())


def moved(network: Network, change: Array) -> Network:
    return Network(network.architecture, network.parameters + change)


class _PathTracker(Watcher):
    def __init__(self) -> None:
        self.path: list[Array] = []

    def between_steps(self, training: Training) -> None:
        self.path.append(training.network.parameters.copy())
        training.next_look = training.step + 1


def trained(**settings: object) -> tuple[Run, Array]:
    """The run, and its parameters after every step."""
    tracker = _PathTracker()
    return _run(**settings).train(tracker), np.array(tracker.path)


def descended(rate: float, steps: int, seed: int = 0) -> tuple[Run, Array]:
    """Like `trained`, by plain gradient descent."""
    return trained(optimizer="sgd", batch_size=0, learning_rate=rate, epochs=steps, seed=seed)


def fourth_example_recipe(l2: float, seed: int = 3) -> Recipe:
    """The overfitting experiment. Its cost is the mean, and his four test points are the validation data."""
    return preset("welch").but(train_size=4, l2=l2, seed=seed, epochs=1000)


def with_fourth_example(l2: float, seed: int = 3) -> Run:
    return train(fourth_example_recipe(l2, seed))


def surface(network: Network, paths: list[Array], size: int = 35) -> tuple[Array, Array, Array, list[Array]]:
    """The cost on the plane through the start and the ends of two paths, and the paths' shadows on it."""
    axes, _ = np.linalg.qr(np.column_stack([path[-1] - network.parameters for path in paths]))
    shadows = [(path - network.parameters) @ axes for path in paths]
    low, high = np.vstack(shadows).min(axis=0), np.vstack(shadows).max(axis=0)
    margin = 0.2 * (high - low) + 0.3
    across, up = np.linspace(low - margin, high + margin, size).T
    costs = np.array([[cost(moved(network, axes @ (x, y))) for x in across] for y in up])
    return across, up, costs, shadows


def scaled(hours: Array) -> Array:
    """The network's inputs for rows of (sleep, study)."""
    return bundled("welch").transform.of_table(hours.astype(float))


def scores(network: Network, hours: Array) -> Array:
    """Predicted scores for rows of (sleep, study)."""
    return network.outputs(scaled(hours))[:, 0] * bundled("welch").transform.target[1]


def worst_miss(network: Network, part: Part) -> float:
    """The most points by which it misses the score of one of those four students."""
    hours, real = students(part)
    return float(np.abs(scores(network, hours) - real).max())
