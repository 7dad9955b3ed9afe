"""A gradient check's result in words."""

import numpy as np

from nncore.gradients.mistakes import MISTAKES
from nncore.gradients.report import GradientReport


def verdict(report: GradientReport, planted: bool = False) -> str:
    """`planted` says that a mistake was put in on purpose, so that a pass needs explaining."""
    skipped = f" ({report.skipped:,} skipped at a ReLU's kink)" if report.skipped else ""
    difference = f"relative difference {report.relative_difference:.1e}"
    if report.passed:
        hidden = " The planted mistake makes no difference with this network and λ." if planted else ""
        return f"Passed on all {report.checked:,} weights{skipped}: {difference}.{hidden}"
    if report.diagnosis:
        cause = f"Likely mistake: {report.diagnosis}. {MISTAKES[report.diagnosis].description}"
    else:
        cause = f"The differences match no single known mistake, so the check cannot tell why. {_clue(report)}"
    layers = " and ".join(map(str, report.wrong_layers))
    where = f"layers {layers}" if len(report.wrong_layers) > 1 else f"layer {layers}"
    return f"Failed on {report.wrong.sum():,} of {report.checked:,} weights{skipped}, in {where}: {difference}. {cause}"


@np.errstate(all="ignore")
def _clue(report: GradientReport) -> str:
    """A mistake spreads towards the inputs, so the place to look is the last layer that is wrong."""
    layer = report.wrong_layers[-1]
    analytic, numerical = report.by_layer(report.analytic)[layer - 1], report.by_layer(report.numerical)[layer - 1]
    length, right_length = np.linalg.norm(analytic), np.linalg.norm(numerical)
    ratio, cosine = length / right_length, analytic @ numerical / (length * right_length)
    return f"In layer {layer} the gradient is {ratio:.3g} times as long as it should be, at a cosine of {cosine:.2f}."
