"""A network together with all that is needed to use it."""

from dataclasses import dataclass

from nncore import limits
from nncore.data.bundled import BUNDLED, bundled
from nncore.data.dataset import DIGITS, Dataset
from nncore.data.targets import output_count
from nncore.display import markup, notebook, pictures
from nncore.engine.activations import ACTIVATIONS
from nncore.engine.heads import HEADS
from nncore.engine.network import Architecture, Network
from nncore.errors import InputError
from nncore.ink.transform import CENTRED, NG, RASHID, Transform
from nncore.models.products import dot_for
from nncore.recipes.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Model:
    """A network, the recipe that made it, the names of its classes, and how an example becomes its inputs."""

    network: Network
    recipe: Recipe
    classes: tuple[str, ...]  # Empty where the network predicts a number.
    transform: Transform
    notes: tuple[str, ...] = ()  # What was found out in loading it, for a user to check. They are not stored.

    def __repr__(self) -> str:
        classes = notebook.classes_in_words(self.classes)
        return f"<Model {self.shape}: {self.network.architecture.count:,} weights, {classes}, for {self.recipe.data}>"

    def _repr_html_(self) -> str:
        return notebook.output(self, markup.row([self.tiles_html()]), notes=self.notes)

    def tiles_html(self) -> str:
        """A figure with the weights of each neuron of the first layer."""
        weights, shape = self.network.layers[0].weights, self.transform.shape
        picture, limit = pictures.tiles(weights, shape)
        shown, neuron = pictures.tile_count(len(weights), shape), "hidden neuron" if self.recipe.hidden else "output"
        caption = (
            f"The weights of each {neuron}" if shown == len(weights) else f"The weights of the first {shown} {neuron}s"
        )
        key = markup.colour_key(limit, "weight" if len(shape) > 1 else "a bar for each input:", colour=len(shape) == 3)
        return markup.figure(
            markup.image(picture, caption, class_="tiles") + markup.row([f"<span>{key}</span>"], "key"), caption
        )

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

    def check_reads(self, dataset: Dataset) -> None:
        """Refuses data whose examples do not even fit the network."""
        if (self.transform.features, len(self.classes)) != (dataset.transform.features, len(dataset.classes)):
            raise InputError(f"{dataset.name} does not have the inputs and classes of this {self.shape} network.")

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
        dot=dot_for(recipe, sizes),
    )
    limits.WEIGHTS.check(architecture.count)
    return architecture
