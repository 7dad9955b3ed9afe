"""The gradient check of a model, with or without a planted mistake."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nncore.data.dataset import Dataset
from nncore.engine import backprop, gradcheck
from nncore.engine.arrays import Array
from nncore.engine.gradcheck import GradientReport
from nncore.engine.heads import HEADS
from nncore.engine.mistakes import MISTAKES, diagnose, signatures
from nncore.engine.network import Architecture, Network
from nncore.experiments.model import Model
from nncore.experiments.recipe import SETTINGS
from nncore.experiments.run import examples_for


class Problem(NamedTuple):
    """A cost whose gradient is in question, in float64. Its few examples are its whole training set."""

    network: Network
    inputs: Array
    targets: Array
    decay: float

    def check(self, analytic: Array) -> GradientReport:
        with np.errstate(all="ignore"):
            return self.diagnosed(gradcheck.check(*self, analytic))

    def diagnosed(self, report: GradientReport) -> GradientReport:
        return report if report.passed else replace(report, diagnosis=diagnose(report, signatures(*self)))


def work_per_example(architecture: Architecture) -> int:
    """Roughly the operations in a check: for each weight, the rest of the forward pass from its unit on."""
    sizes, total = architecture.sizes, 0
    for index in range(1, len(sizes)):
        later = sizes[index + 1 :] or sizes[-1:]
        rest = 50 * sum(later) + sum(a * b for a, b in pairwise(later))
        total += 4 * sizes[index - 1] * sizes[index] * rest
    return total


def problem_for(model: Model, dataset: Dataset | None = None, l2: float | None = None, bug: str = "none") -> Problem:
    """Up to 16 real examples; random ones where the model's data is not at hand."""
    network = model.network.copy(np.float64)
    architecture = replace(network.architecture, dot=Architecture.dot)
    if bug != "none" and (head := MISTAKES[bug].head):
        architecture = replace(architecture, head=HEADS[head])
    count = int(np.clip(4e8 / work_per_example(architecture), 2, 16))
    if dataset := dataset or model.bundled_data():
        inputs, targets = examples_for(dataset.train[:count], network).arrays()
    else:
        rng, outputs = np.random.default_rng(0), architecture.sizes[-1]
        inputs, targets = rng.random((count, architecture.sizes[0])), np.eye(outputs)[rng.integers(outputs, size=count)]
    decay = SETTINGS["lambda"].parse(model.recipe.l2 if l2 is None else l2) / len(inputs)
    return Problem(Network(architecture, network.parameters), inputs.astype(float), targets.astype(float), decay)


def check_gradient(
    model: Model, bug: str = "none", l2: float | None = None, dataset: Dataset | None = None
) -> GradientReport:
    """Backprop against central differences, for every weight."""
    bug = SETTINGS["bug"].parse(bug)
    problem = problem_for(model, dataset, l2, bug)
    method = backprop.differentiate if bug == "none" else MISTAKES[bug].differentiate
    with np.errstate(all="ignore"):
        return problem.check(backprop.gradient_of(*problem, method))


def error_by_epsilon(problem: Problem, epsilons: Array, dtype: Any) -> list[float]:
    """The relative difference in the last layer: truncation spoils a large epsilon, and rounding a small one."""
    network, inputs, targets = problem.network.copy(dtype), problem.inputs.astype(dtype), problem.targets.astype(dtype)
    analytic, last = backprop.gradient_of(*problem), len(network.layers) - 1
    with np.errstate(all="ignore"):
        slopes = (
            gradcheck.numerical_gradient(network, inputs, targets, problem.decay, float(e), last) for e in epsilons
        )
        return [GradientReport(network.architecture, analytic, numerical).relative_difference for numerical in slopes]


def as_json(report: GradientReport) -> dict[str, Any]:
    names = ("passed", "checked", "skipped", "relative_difference", "wrong_layers", "diagnosis")
    return {name: getattr(report, name) for name in names}


def verdict(report: GradientReport, planted: bool = False) -> str:
    skipped = f" ({report.skipped:,} skipped at a ReLU's kink)" if report.skipped else ""
    difference = f"relative difference {report.relative_difference:.1e}"
    if report.passed:
        hidden = " The planted mistake makes no difference with this network and λ." * planted
        return f"Passed on all {report.checked:,} weights{skipped}: {difference}.{hidden}"
    layers = " and ".join(map(str, report.wrong_layers))
    cause = (
        f"Likely mistake: {report.diagnosis}. {MISTAKES[report.diagnosis].description}"
        if report.diagnosis
        else f"The differences match no single known mistake, so the check cannot tell why. {_clue(report)}"
    )
    where = f"layer{'s' * (len(report.wrong_layers) > 1)} {layers}"
    return f"Failed on {report.wrong.sum():,} of {report.checked:,} weights{skipped}, in {where}: {difference}. {cause}"


def _clue(report: GradientReport) -> str:
    """A mistake spreads towards the inputs, so the place to look is the last layer that is wrong."""
    layer = report.wrong_layers[-1]
    analytic, numerical = (report.by_layer(each)[layer - 1] for each in (report.analytic, report.numerical))
    with np.errstate(all="ignore"):
        ratio = np.linalg.norm(analytic) / np.linalg.norm(numerical)
        cosine = analytic @ numerical / (ratio * numerical @ numerical)
    return f"In layer {layer} the gradient is {ratio:.3g} times as long as it should be, at a cosine of {cosine:.2f}."
