"""What the ready-made networks show of themselves: their tiles and their curves."""

import numpy as np
import pytest

from nncore.data.bundled import bundled
from nncore.lab.items import Key, Kind
from nncore.lab.snapshot import Snapshot
from nncore.models.formats import READY_MADE
from nncore.models.scoring import score


def neighbour_correlation(tiles):
    """Pooled over the pairs that lie side by side and those that lie one above the other."""
    first = np.concatenate([tiles[..., :-1].ravel(), tiles[..., :-1, :].ravel()])
    second = np.concatenate([tiles[..., 1:].ravel(), tiles[..., 1:, :].ravel()])
    return np.corrcoef(first, second)[0, 1]


def test_the_classics_tiles_are_smooth(classic):
    tiles = classic.network.layers[0].weights.reshape(25, 20, 20)
    assert neighbour_correlation(tiles) >= 0.75
    assert np.mean([neighbour_correlation(tile) for tile in tiles]) >= 0.75


def test_no_unit_of_the_classic_is_dead_or_nearly_blank(classic):
    hidden, output = classic.network.layers
    for sizes in (hidden.weights.std(axis=1), np.linalg.norm(output.weights, axis=0)):
        assert sizes.min() > 0.4 * np.median(sizes)
    firing = classic.network.forward(bundled("drawings").validation.batch().x)[0].a
    assert firing.std(axis=0).min() > 0.1


@pytest.mark.parametrize("number", range(len(READY_MADE)), ids=READY_MADE)
def test_the_curves_are_the_networks_own_and_show_the_early_fall(number):
    shown = Snapshot().network(Key(Kind.READY_MADE, number))
    first, last = shown.history[0], shown.history[-1]
    assert (first.step, last.epoch) == (0, shown.model.recipe.epochs)
    assert (np.diff([point.step for point in shown.history]) > 0).all()
    assert sum(0.2 < point.validation_accuracy < 0.85 for point in shown.history) >= 5
    cost, _ = score(shown.model.network, bundled("drawings").validation)
    assert last.validation_cost == pytest.approx(cost, rel=1e-3)
