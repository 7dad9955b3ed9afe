"""Checks a gradient against the cost itself: nudge each weight both ways, and see what the cost does.

    numerical slope = (J(w + epsilon) - J(w - epsilon)) / (2 epsilon)

Nothing here uses a derivative, so a mistake in backprop cannot hide in the check.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nncore.engine import backprop
from nncore.engine.arrays import Array
from nncore.engine.network import Architecture, Network

EPSILON = 1e-5
ABSOLUTE, RELATIVE = 1e-8, 1e-6  # A weight passes if |a - n| <= ABSOLUTE + RELATIVE * max(|a|, |n|).


@dataclass(frozen=True, eq=False)
class GradientReport:
    architecture: Architecture
    analytic: Array
    numerical: Array  # NaN for a weight that was skipped because its nudge crosses a ReLU's kink.
    slack: Array | float = 0.0  # Extra tolerance, for numbers that are known only roughly.
    diagnosis: str | None = None

    @cached_property
    def differences(self) -> Array:
        return np.abs(self.analytic - self.numerical)

    @cached_property
    def tolerance(self) -> Array:
        return ABSOLUTE + RELATIVE * np.maximum(np.abs(self.analytic), np.abs(self.numerical)) + self.slack

    @cached_property
    def wrong(self) -> Array:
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
        """|a - n| / (|a| + |n|). Dividing by |a + n|, as some courses do, explodes on a sign error."""
        kept = ~np.isnan(self.numerical)
        analytic, numerical = self.analytic[kept], self.numerical[kept]
        size = np.linalg.norm(analytic) + np.linalg.norm(numerical)
        return float(np.linalg.norm(analytic - numerical) / size) if size else 0.0

    def by_layer(self, flat: Array) -> list[Array]:
        """Each layer's entries of a flat vector, without those of skipped weights."""
        layers = zip(self.architecture.split(flat), self.architecture.split(~np.isnan(self.numerical)), strict=True)
        return [np.append(values.weights[kept.weights], values.biases[kept.biases]) for values, kept in layers]

    @property
    def wrong_layers(self) -> list[int]:
        """Counted from 1, the layer nearest the inputs."""
        return [number for number, wrong in enumerate(self.by_layer(self.wrong), 1) if wrong.any()]


def check(network: Network, inputs: Array, targets: Array, decay: float, analytic: Array) -> GradientReport:
    """Compares `analytic` with the numerical gradient. All arrays should be float64."""
    numerical = numerical_gradient(network, inputs, targets, decay)
    report = GradientReport(network.architecture, analytic, numerical)
    if report.passed:
        return report
    # With enormous weights the numerical gradient is itself inexact. Before blaming backprop, measure
    # by how much: from how far it moves when epsilon is halved, and from the cost's own rounding.
    slack = np.nan_to_num(np.abs(numerical - numerical_gradient(network, inputs, targets, decay, EPSILON / 2)))
    for weights, biases in network.architecture.split(slack):
        weights[...] = biases[...] = 4 * max(weights.max(), biases.max(initial=0))
    slack += 8 * np.spacing(backprop.cost(network, inputs, targets)) / EPSILON
    return GradientReport(network.architecture, analytic, numerical, slack)


def numerical_gradient(
    network: Network, inputs: Array, targets: Array, decay: float, epsilon: float = EPSILON, first: int = 0
) -> Array:
    """Central differences for every parameter of the layers from `first` on; NaN for the others.

    The plain way runs the whole network twice for each weight. But a nudged weight changes only its
    own unit's sum, and only for examples in which its input is not 0. So all the nudges of one unit go
    through as one batch, from that unit on.
    """
    architecture = network.architecture
    activations, _ = network.forward(inputs)
    sums = [network.weighted_sums(layer, given) for layer, given in zip(network.layers, activations, strict=True)]
    result = np.full(architecture.count, np.nan)

    for index, slopes in list(enumerate(architecture.split(result)))[first:]:
        given = activations[index]
        if architecture.biases:  # A bias is a weight whose input is always 1.
            given = np.column_stack([given, np.ones(len(given), given.dtype)])
        example, source = np.nonzero(given)
        nudge = epsilon * given[example, source]
        both = np.tile(example, 2)
        nudges, here, wanted = np.concatenate([nudge, -nudge]), sums[index][both], targets[both]
        above = sums[index + 1][both] if index + 1 < len(sums) else None

        for unit, row in enumerate(slopes.weights):
            rises = _rises(network, index, unit, here, above, nudges, wanted)
            total = np.bincount(source, rises, given.shape[1]) / (2 * epsilon * len(inputs))
            row[...] = total[: len(row)]
            slopes.biases[unit : unit + 1] = total[len(row) :]

        weights = network.layers[index].weights
        slopes.weights[...] += decay / 2 * ((weights + epsilon) ** 2 - (weights - epsilon) ** 2) / (2 * epsilon)
    return result


def _rises(
    network: Network, index: int, unit: int, here: Array, above: Array | None, nudges: Array, targets: Array
) -> Array:
    """The cost with a unit's sum nudged up (the first half of the rows), less that with it nudged down."""
    activation, half = network.architecture.activation, len(nudges) // 2
    nudged = here[:, unit] + nudges
    hidden_sums = []
    if above is None:
        z = here.copy()
        z[:, unit] = nudged
    else:
        hidden_sums.append(nudged[:, None])
        change = activation.function(nudged) - activation.function(here[:, unit])
        z = above + np.dot(change[:, None], network.layers[index + 1].weights[None, :, unit])
        for layer in network.layers[index + 2 :]:
            hidden_sums.append(z)
            z = network.weighted_sums(layer, activation.function(z))

    costs = network.architecture.head.cost(z, targets)
    rises = costs[:half] - costs[half:]
    if activation.has_kink:
        for sums in hidden_sums:
            rises[((sums[:half] > 0) != (sums[half:] > 0)).any(axis=1)] = np.nan
    return rises
