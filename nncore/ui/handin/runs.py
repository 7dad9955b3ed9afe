"""A run, as it is handed in."""

import numpy as np

from nncore.display import markup, pictures
from nncore.lab.items import RunItem
from nncore.lab.snapshot import Snapshot
from nncore.lab.workspace import Workspace
from nncore.models.model import Model
from nncore.models.scoring import score
from nncore.training.batches import examples_of
from nncore.training.curves import plot_curves
from nncore.training.states import State
from nncore.ui.components.wording import shape_in_words
from nncore.ui.handin.section import NO_VALIDATION, Section, cautions_about, repeat_run, settings_of
from nncore.ui.live import plane
from nncore.ui.live.samples import samples_for

MOST_TILES = 25


def run_section(workspace: Workspace, snapshot: Snapshot, run: RunItem, address: str, test: bool) -> Section:
    title = f"{run.title}: {run.name}" if run.name else run.title
    section = Section(title, _cautions(run), settings_of(run.recipes))
    label = f"The settings of {run.title}, from random weights" if run.continued else f"Repeat {run.title}"
    section.repeats.append(repeat_run(label, run.recipe, address))
    if not run.history:
        return section

    section.results.append(f"It has {shape_in_words(run.model)}.")
    section.figures["Cost"] = plot_curves(run.history, run.recipe, "cost")
    point = run.kept
    if point.validation_cost is None:
        section.cautions.append(NO_VALIDATION)
    else:
        score = _score_text(point.validation_cost, point.validation_accuracy)
        here = snapshot.has_data(run.recipe.data)
        size = f", on {len(workspace.dataset(run.recipe.data).validation):,} examples" if here else ""
        section.results.append(f"Validation {score}{size}.")
        if test:
            section.results.append(_test_score(workspace, snapshot, run))
        if run.model.classes:
            section.figures["Accuracy"] = plot_curves(run.history, run.recipe, "accuracy")

    if run.model.transform.is_plane:
        source = workspace.data_for(run.model)
        samples = samples_for(run.model, source) if source and source.name == run.recipe.data else None
        section.figures[plane.title(run.model)] = plane.still(run.model, samples)
    elif len(run.model.transform.shape) > 1:
        section.figures["Its first weights"] = _tiles(run.model)
    return section


def _cautions(run: RunItem) -> list[str]:
    unit = "iteration" if run.recipe.uses_scipy else "epoch"
    reached = f"{unit} {round(run.history[-1].epoch, 1) if run.history else 0:g} of {run.recipe.epochs}"
    cautions = []
    if run.state in (State.DIVERGED, State.STALLED, State.STOPPED_EARLY):
        kept = f" The scores and the picture are from {unit} {round(run.kept.epoch, 1):g}."
        cautions.append(f"It {run.state} at {reached}.{kept if run.kept != run.history[-1] else ''}")
    elif run.state != State.FINISHED:
        cautions.append(f"Unfinished: {run.state} at {reached}. Its link and its command train to the end.")
    if run.continued:
        cautions.append(
            "Continued from another network, which is not in this file. The settings alone do not repeat it."
        )
    return cautions + cautions_about(run.recipes)


def _score_text(cost: float, accuracy: float | None) -> str:
    return f"cost {cost:.4g}" if accuracy is None else f"accuracy {accuracy:.2%}, cost {cost:.4g}"


def _test_score(workspace: Workspace, snapshot: Snapshot, run: RunItem) -> str:
    if not snapshot.has_data(run.recipe.data):
        return "There is no test score, because its data is no longer here."
    examples = examples_of(workspace.dataset(run.recipe.data), "test", run.recipe, run.model.network)
    if not len(examples):
        return "Its data has no test examples."
    with np.errstate(all="ignore"):
        cost, accuracy = score(run.model.network, examples, bool(run.model.classes))
    return f"Test {_score_text(cost, accuracy)}, on {len(examples):,} examples."


def _tiles(model: Model) -> str:
    weights = model.network.layers[0].weights
    picture, _ = pictures.tiles(weights[:MOST_TILES], model.transform.shape)
    if picture.mode == "P":  # Blue and orange would print as the same grey.
        picture.putpalette(np.repeat(np.arange(256, dtype=np.uint8), 3).tobytes())
    neurons = "hidden neurons" if model.recipe.hidden else "outputs"
    key = f"{min(len(weights), MOST_TILES)} of {len(weights)} {neurons}. Dark is negative."
    return markup.image(picture, "A tile of weights for each neuron", class_="tiles") + markup.row(
        [markup.text(key)], "plane-key"
    )
