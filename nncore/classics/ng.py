"""Andrew Ng's digit network, and the runs of a well-known PyTorch version of it."""

from typing import NamedTuple

from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe


class PyTorchRun(NamedTuple):
    name: str
    reported: float | None  # Its training accuracy in %, as published; None for a control of ours.
    band: tuple[float, float]  # Where a faithful repeat falls.
    recipe: Recipe


def pytorch_recipe(lm: float, batch: int = 250, epochs: int = 1200, seed: int = 0) -> Recipe:
    """Its BCELoss also averages over the ten outputs, and it divides its penalty by the batch size, not by m."""
    return preset("ng").but(
        optimizer="sgd", learning_rate=0.5 / 10, l2=lm * 10 * 5000 / batch, batch_size=batch, epochs=epochs, seed=seed
    )


PYTORCH_RUNS = [
    PyTorchRun("lm 0", 96.58, (95.5, 97.5), pytorch_recipe(0)),
    PyTorchRun("lm 0, again", 96.16, (95.5, 97.5), pytorch_recipe(0, seed=1)),
    PyTorchRun("lm 1", 66.50, (64, 70), pytorch_recipe(1)),
    PyTorchRun("lm 1, 1,500 epochs", 67.50, (64, 70), pytorch_recipe(1, epochs=1500)),
    PyTorchRun("lm 1, batch 300", 74.26, (72, 76.5), pytorch_recipe(1, batch=300)),
    PyTorchRun("Control: batch 300, λ kept", None, (64, 70), pytorch_recipe(1, batch=300).but(l2=200)),
    PyTorchRun("Control: a true λ of 1", None, (95, 97.5), pytorch_recipe(0).but(l2=1)),
]
