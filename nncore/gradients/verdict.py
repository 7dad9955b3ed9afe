"""A gradient check's result in words."""

from typing import Annotated

import numpy as np

from nncore.arguments import Flag, checked
from nncore.gradients.mistakes import MISTAKES, titles
from nncore.gradients.report import Block, GradientReport

NEARLY_PARALLEL = 0.95  # A cosine. Past it, a block is best described by its size.


@checked
def verdict(report: Annotated[GradientReport, "the report of a gradient check"], planted: Flag = False) -> str:
    """`planted` says that a mistake was put in on purpose, so that a pass needs explaining."""
    return " ".join([finding(report, bool(planted)), *report.notes])


def finding(report: GradientReport, planted: bool = False) -> str:
    """The verdict without the report's notes."""
    skipped = f" ({report.skipped:,} skipped at a ReLU's kink)" if report.skipped else ""
    finite = np.isfinite(report.relative_difference)
    difference = f": relative difference {report.relative_difference:.1e}" if finite else ""
    if report.passed:
        hidden = " The planted mistake makes no difference with this network and λ." if planted else ""
        right_for = "" if report.l2 is None else f" It is right for λ = {report.l2:g}."
        return f"Passed on all {report.checked:,} weights{skipped}{difference}.{right_for}{hidden}"
    if report.other_cost:
        otherwise = f" If you meant the stated cost, this is the mistake. {_cause(report)}" if report.diagnosis else ""
        return f"Right for another cost: {report.other_cost}.{otherwise}"
    count = f"{report.wrong.sum():,} of {report.checked:,} weights{skipped}"
    named = f"Likely mistake: {titles([report.diagnosis])}. " if report.diagnosis else ""
    return f"Failed on {count}, in {_places(report.wrong_blocks)}{difference}. {named}{_cause(report)}"


def _places(blocks: list[Block]) -> str:
    """Such as "the weights and biases of layer 1 and the biases of layer 2"."""
    layers: dict[str, list[int]] = {}
    for layer in sorted({block.layer for block in blocks}):
        kinds = " and ".join(block.kind for block in blocks if block.layer == layer)
        layers.setdefault(kinds, []).append(layer)
    return " and ".join(f"the {kinds} of {_layers(numbers)}" for kinds, numbers in layers.items())


def _layers(numbers: list[int]) -> str:
    """Such as "layer 1", "layers 1, 2 and 4" or "layers 1 to 8". The numbers rise."""
    *others, last = numbers
    if not others:
        return f"layer {last}"
    if len(others) > 1 and others == list(range(others[0], last)):
        return f"layers {others[0]} to {last}"
    return f"layers {', '.join(map(str, others))} and {last}"


def _cause(report: GradientReport) -> str:
    if report.factor:
        return f"The slopes there are {report.factor:.4g} times what they should be."
    if report.diagnosis:
        return MISTAKES[report.diagnosis].description
    if not report.analytic.any():
        return "The gradient is all zeros. Is it returned before it is filled in?"
    if report.suspects:
        return f"These numbers fit more than one known mistake: {titles(report.suspects)}."
    # A mistake spreads towards the inputs, so the place to look is the last layer that is wrong.
    clues = [_clue(report, block) for block in report.wrong_blocks if block.layer == report.wrong_layers[-1]]
    return " ".join(["The differences match no single known mistake.", *clues])


@np.errstate(all="ignore")
def _clue(report: GradientReport, block: Block) -> str:
    analytic, numerical = report.analytic[block.places], report.numerical[block.places]
    slopes, wrong = f"The slopes for {_places([block])}", report.wrong[block.places].sum()
    if not np.isfinite(np.linalg.norm(analytic)):
        return f"{slopes} have overflowed or are not numbers: look for log(0) or a division by 0."
    if not analytic.any():
        return f"{slopes} are all zero."
    if not numerical.any():
        return f"{slopes} should all be zero."
    if wrong <= len(analytic) / 2:
        return f"{slopes} are right but for {wrong:,} of the {len(analytic):,}."
    if np.allclose(np.sort(analytic), np.sort(numerical), rtol=0, atol=report.tolerance[block.places].max()):
        return f"{slopes} have the right values in the wrong places."
    ratio = np.linalg.norm(analytic) / np.linalg.norm(numerical)
    cosine = analytic @ numerical / (np.linalg.norm(analytic) * np.linalg.norm(numerical))
    if abs(cosine) < NEARLY_PARALLEL:
        return f"{slopes} follow another pattern than the true ones."
    size = "about the right size" if f"{ratio:.2g}" == "1" else f"about {ratio:.2g} times the right size"
    return f"{slopes} have {size}, {'but are not exact' if cosine > 0 else 'and the opposite sign'}."
