"""Training examples as buttons: pressing one has the network read it."""

from collections.abc import Iterable
from html import escape

import numpy as np

from nncore.data.targets import NO_CLASS
from nncore.display import markup, pictures
from nncore.lab.tasks import data_cache
from nncore.models.explanation import most_exciting
from nncore.models.model import Model
from nncore.ui.live.samples import Samples, table_row
from nncore.ui.live.scene import Scene

PAGE, TABLE_PAGE = 40, 8
TABLE_COLUMNS = 3
EXCITING_WORK = 2e8  # Weights × examples searched, for a neuron above the first layer.


def thumbnails(samples: Samples, indices: Iterable[int], labelled: bool = True) -> str:
    buttons, transform = [], samples.transform
    for index in indices:
        inputs, label = samples.train[index : index + 1].arrays()[0][0], samples.label("train", index)
        if transform.kind == "table":
            values = table_row(inputs, transform)[:TABLE_COLUMNS]
            content = markup.text(
                ", ".join(f"{name} = {value:g}" for name, value in zip(transform.names, values, strict=False))
            )
        else:
            content = markup.image(pictures.example(inputs, transform), "")
        name = f"Training example {index + 1}, labelled {label}"
        attributes = markup.attributes(data_action="example", data_value=f"train,{index}", aria_label=name, title=name)
        buttons.append(
            f"<button {attributes}>{content}{f'<small>{escape(label)}</small>' if labelled else ''}</button>"
        )
    return markup.row(buttons, "thumbnails rows" if transform.kind == "table" else "thumbnails")


@data_cache(16)
def favourites(model: Model, samples: Samples, layer: int, unit: int, count: int) -> str:
    """Remembered, because they do not change with the drawing."""
    among = (
        samples.searched
        if layer == 0
        else samples.searched[: max(int(EXCITING_WORK / len(model.network.parameters)), 100)]
    )
    return thumbnails(samples, most_exciting(model, layer, unit, among, count).tolist(), labelled=False)


def class_chips(scene: Scene, action: str, chosen: int | None, words: str) -> str:
    """A button for each class or, if there are many, a list."""
    classes = scene.model.classes
    if len(classes) > 12:
        options = {"": "Choose…"} | {str(index): name for index, name in enumerate(classes)}
        return markup.select(options, "" if chosen is None else str(chosen), action, aria_label=words.format("…"))
    return "".join(
        markup.button(
            name, action, index, aria_pressed=str(index == chosen).lower(), aria_label=words.format(name), class_="chip"
        )
        for index, name in enumerate(classes)
    )


def examples(scene: Scene) -> str:
    samples, view = scene.samples, scene.view
    if samples is None:
        return "<p>The data that this network learnt from is not here.</p>"
    indices = np.arange(len(samples.train))
    if view.browse_class is not None:
        indices = np.flatnonzero(samples.train_labels == view.browse_class)
    size = TABLE_PAGE if samples.transform.kind == "table" else PAGE
    pages = max(-(-len(indices) // size), 1)
    first = view.browse_page % pages * size
    chips = ""
    if samples.classes:
        chips = markup.button("All", "browse", "", aria_pressed=str(view.browse_class is None).lower(), class_="chip")
        chips += class_chips(scene, "browse", view.browse_class, "Only {}")
        if (samples.train_labels == NO_CLASS).any():
            chips += markup.button(
                "None of these",
                "browse",
                NO_CLASS,
                aria_pressed=str(view.browse_class == NO_CLASS).lower(),
                class_="chip",
            )
    paging = [
        markup.button("‹", "browse-page", -1, aria_label="Previous examples", class_="chip repeats"),
        markup.text(f"{min(first + 1, len(indices)):,}–{min(first + size, len(indices)):,} of {len(indices):,}"),
        markup.button("›", "browse-page", 1, aria_label="Next examples", class_="chip repeats"),
    ]
    heading = "<h2>What it learns from <small>(press one to try it)</small></h2>"
    return markup.row([heading, markup.row([chips], "chips"), *paging]) + thumbnails(
        samples, indices[first : first + size].tolist()
    )
