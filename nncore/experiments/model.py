"""A network together with all that is needed to use it."""

from dataclasses import dataclass

from nncore import limits
from nncore.data.bundled import BUNDLED, bundled
from nncore.data.dataset import DIGITS, Dataset
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.heads import HEADS
from nncore.engine.network import Architecture, Network, even_handed_dot
from nncore.errors import InputError
from nncore.experiments.recipe import Recipe
from nncore.ink.transform import CENTRED, NG, RASHID, Transform


@dataclass(frozen=True, eq=False)
class Model:
    network: Network
    recipe: Recipe
    classes: tuple[str, ...]  # Empty where the network predicts a number.
    transform: Transform

    @property
    def shape(self) -> str:
        return "-".join(map(str, self.network.architecture.sizes))

    @property
    def refusal(self) -> str:
        """What to say of something that it does not recognise."""
        return "not a digit" if set(self.classes) <= set(DIGITS) and self.transform.reads_ink else "not sure"

    def suits(self, dataset: Dataset) -> bool:
        return (self.classes, self.transform) == (dataset.classes, dataset.transform)

    def bundled_data(self) -> Dataset | None:
        """Bundled examples of the kind that this model reads, if there are any."""
        by_transform = {CENTRED: "drawings", NG: "ng", RASHID: "rashid"} if self.classes == DIGITS else {}
        for name in (self.recipe.data, by_transform.get(self.transform)):
            if name in BUNDLED and self.suits(bundled(name)):
                return bundled(name)
        return None


def architecture_for(recipe: Recipe, transform: Transform, classes: tuple[str, ...]) -> Architecture:
    """Two classes need only one output, unless the outputs must sum to 1."""
    if recipe.output == "softmax" and not classes:
        raise InputError("Softmax chooses between classes, but this data has a number to predict; use linear.")
    outputs = len(classes) if len(classes) > 2 or recipe.output == "softmax" else 1
    architecture = Architecture(
        (transform.features, *recipe.hidden, outputs),
        ACTIVATIONS[recipe.activation],
        HEADS[recipe.output],
        recipe.biases,
        even_handed_dot if recipe.initialisation == "zero" and recipe.hidden else Architecture.dot,
    )
    limits.WEIGHTS.check(architecture.count)
    return architecture
