"""The gradient check of a model, with or without a planted mistake."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np

from nncore.arguments import checked
from nncore.data.dataset import AnyDataset, Dataset
from nncore.data.targets import examples_for
from nncore.engine import backprop
from nncore.engine.arrays import Batch
from nncore.engine.dropout import dropout_masks
from nncore.engine.heads import HEADS
from nncore.engine.network import Architecture, Network
from nncore.gradients.check import Problem, check, examples_to_check
from nncore.gradients.mistakes import MISTAKES, NO_MISTAKE, backward_with
from nncore.gradients.report import GradientReport
from nncore.gradients.smoothing import Smoothing
from nncore.models.formats import AnyModel, as_model
from nncore.models.model import Model
from nncore.recipes.recipe import SETTINGS


def problem_for(
    model: Model, dataset: Dataset | None = None, l2: float | None = None, bug: str = NO_MISTAKE
) -> Problem:
    """The model's cost on a few real examples, or on random ones where its data is not at hand.

    Under dropout, one draw of the masks is held fixed, so that the cost is the same function at every nudge.
    """
    architecture = replace(model.network.architecture, dot=Architecture.dot)
    if bug != NO_MISTAKE and (head := MISTAKES[bug].head):
        architecture = replace(architecture, head=HEADS[head])
    network = Network(architecture, model.network.parameters.astype(np.float64))
    count = examples_to_check(architecture)
    rng = np.random.default_rng(model.recipe.seed)
    if dataset := dataset or model.bundled_data():
        x, y = examples_for(dataset.train[:count], network).arrays()
    else:
        inputs, outputs = architecture.sizes[0], architecture.sizes[-1]
        x, y = rng.random((count, inputs)), np.eye(outputs)[rng.integers(outputs, size=count)]
    masks = dropout_masks(architecture, len(x), model.recipe.dropout, rng, np.float64) if model.recipe.dropout else ()
    l2 = model.recipe.after_changes().l2 if l2 is None else SETTINGS["lambda"].parse(l2)
    batch = Batch(x.astype(np.float64), y.astype(np.float64), masks)
    return Problem(network, batch, backprop.weight_decay(l2, len(x)))


@checked
@np.errstate(all="ignore")
def check_gradient(
    model: AnyModel,
    bug: str = NO_MISTAKE,
    l2: float | None = None,
    dataset: AnyDataset | None = None,
    *,
    on_unit: Annotated[Callable[[], None], "a function without arguments"] | None = None,
) -> GradientReport:
    """Backprop against central differences, for every weight. `bug` plants a mistake; `l2` replaces the model's λ.

    `on_unit` may pause or end a long check.
    """
    model, bug = as_model(model), SETTINGS["bug"].parse(bug)
    if dataset:
        model.check_reads(dataset)
    problem = problem_for(model, dataset, l2, bug)
    smoothing = Smoothing(model.recipe.smoothing / len(problem.batch.x), model.transform.shape)
    return check(problem, backprop.gradient_of(*problem, smoothing.added_to(backward_with(bug))), on_unit, smoothing)
