"""Two gradients side by side, and which of their entries agree."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypedDict

import numpy as np

from nncore.display import markup, notebook
from nncore.engine import gradcheck
from nncore.engine.arrays import Array
from nncore.engine.network import Architecture

ABSOLUTE, RELATIVE = 1e-8, 1e-6  # A weight passes if |a - n| <= ABSOLUTE + RELATIVE * max(|a|, |n|).


class CheckSummary(TypedDict):
    """What `digitlab gradcheck --json` prints."""

    passed: bool
    checked: int
    skipped: int
    relative_difference: float
    wrong_layers: list[int]
    diagnosis: str | None


class Block(NamedTuple):
    """The weights of one layer, or its biases."""

    layer: int  # Counted from 1.
    kind: str
    places: Array  # In the flat vector, without those of skipped weights.


@dataclass(frozen=True, eq=False)
class GradientReport:
    """The result of a gradient check. Every array is flat, with an entry for each parameter."""

    architecture: Architecture
    analytic: Array  # The gradient in question.
    numerical: Array  # NaN for a weight that was skipped because its nudge crosses a kink.
    slack: Array | float = 0.0  # Extra tolerance, for numbers that are known only roughly.
    diagnosis: str | None = None  # The name of the known mistake that explains a failure.
    suspects: tuple[str, ...] = ()  # The known mistakes that would explain it, if there are several.
    factor: float | None = None  # By which the wrong blocks are off, if that is all that is wrong with them.
    other_cost: str | None = None  # In words, the cost that a failed gradient is right for.
    l2: float | None = None  # The λ that a student's numbers were judged at: the given one, or the one worked out.
    notes: tuple[str, ...] = ()  # Sentences on what was assumed.

    def __repr__(self) -> str:
        outcome = "passed on all" if self.passed else f"failed on {self.wrong.sum():,} of"
        mistake = f", likely mistake {self.diagnosis}" if self.diagnosis else ""
        return f"<GradientReport: {outcome} {self.checked:,} weights{mistake}>"

    def _repr_html_(self) -> str:
        from nncore.gradients.histogram import histogram  # Both import this module.
        from nncore.gradients.verdict import verdict

        figure = markup.figure(histogram(self), "Backprop against nudging")
        return notebook.output(self, markup.row([figure]), notes=[verdict(self)])

    @cached_property
    def differences(self) -> Array:
        return np.abs(self.analytic - self.numerical)

    @cached_property
    def tolerance(self) -> Array:
        """The largest difference that each entry may have."""
        return ABSOLUTE + RELATIVE * np.maximum(np.abs(self.analytic), np.abs(self.numerical)) + self.slack

    @cached_property
    def wrong(self) -> Array:
        """True for each entry that was checked and failed."""
        agrees = np.isfinite(self.analytic) & (self.differences <= self.tolerance)
        return ~agrees & ~np.isnan(self.numerical)

    @property
    def passed(self) -> bool:
        return not self.wrong.any()

    @property
    def skipped(self) -> int:
        return int(np.isnan(self.numerical).sum())

    @property
    def checked(self) -> int:
        return len(self.numerical) - self.skipped

    @property
    def relative_difference(self) -> float:
        kept = ~np.isnan(self.numerical)
        return gradcheck.relative_difference(self.analytic[kept], self.numerical[kept])

    def by_layer(self, flat: Array) -> list[Array]:
        """Each layer's entries of a flat vector, without those of skipped weights."""
        layers = zip(self.architecture.split(flat), self.architecture.split(~np.isnan(self.numerical)), strict=True)
        return [np.append(values.weights[kept.weights], values.biases[kept.biases]) for values, kept in layers]

    @property
    def wrong_layers(self) -> list[int]:
        """Counted from 1, the layer nearest the inputs."""
        return [number for number, wrong in enumerate(self.by_layer(self.wrong), 1) if wrong.any()]

    @cached_property
    def wrong_blocks(self) -> list[Block]:
        blocks = [
            Block(number, kind, places[~np.isnan(self.numerical[places])])
            for number, layer in enumerate(self.architecture.split(np.arange(len(self.analytic))), 1)
            for kind, places in layer._asdict().items()
        ]
        return [block for block in blocks if self.wrong[block.places].any()]

    def summary(self) -> CheckSummary:
        return CheckSummary(
            passed=self.passed,
            checked=self.checked,
            skipped=self.skipped,
            relative_difference=self.relative_difference,
            wrong_layers=self.wrong_layers,
            diagnosis=self.diagnosis,
        )
