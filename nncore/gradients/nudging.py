"""One weight's nudge, close up: what the gradient check does to every weight in turn."""

import numpy as np

from nncore.engine import backprop
from nncore.engine.arrays import Array
from nncore.gradients.check import Problem
from nncore.gradients.report import GradientReport


def steepest_weight(report: GradientReport) -> int:
    """Its place among the parameters. It is in the first layer, where nearly every mistake shows."""
    slopes = report.architecture.split(report.numerical)[0].weights
    return int(np.abs(np.nan_to_num(slopes)).argmax())


def cost_changes(problem: Problem, place: int, nudges: Array) -> Array:
    """How much the cost rises when each of `nudges` is added to the parameter at that place."""
    nudged, before, changes = problem.network.copy(), backprop.cost(*problem), []
    for nudge in nudges:
        nudged.parameters[place] = problem.network.parameters[place] + nudge
        changes.append(backprop.cost(nudged, problem.batch, problem.decay) - before)
    return np.array(changes)
