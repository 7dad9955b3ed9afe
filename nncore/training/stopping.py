"""When a run ends before its last epoch, and which network it then keeps."""

import math
from dataclasses import dataclass

from nncore.recipes.recipe import Recipe
from nncore.training.progress import Point, Progress
from nncore.training.states import State

MOST_REVIEWS = 100  # Without early stopping, a run is reviewed after each epoch, but at most this many times.
BLOWN_UP = 25  # A cost this many times the first one counts as diverged, even if it is still finite.


class Stop(Exception):  # noqa: N818 - a signal, not an error
    """Ends a run. It keeps the network in `kept` or, without one, the network as it is."""

    def __init__(self, outcome: State = State.STOPPED, kept: Progress | None = None) -> None:
        super().__init__(outcome)
        self.outcome, self.kept = outcome, kept


def epochs_between_reviews(recipe: Recipe) -> int:
    """Patience is counted in epochs, so with it no epoch may be passed over."""
    return 1 if recipe.patience else math.ceil(recipe.epochs / MOST_REVIEWS)


@dataclass
class Reviews:
    """Judges a run at steps that its recipe fixes. So watching it, however closely, never changes how it ends."""

    first: Point
    latest: Progress  # The last one whose cost was finite.
    best: Progress  # The one with the lowest validation cost.

    def judge(self, now: Progress, recipe: Recipe) -> None:
        """Raises Stop if the run should end here."""
        if not now.is_finite:
            raise self.diverged()
        self.latest = now
        most = BLOWN_UP * max(self.first.train_cost, 1)
        # The penalty is there to show weights that have blown up, so raising λ must not count.
        l2 = recipe.value_at("lambda", now.point.step - 1)
        penalty = now.point.penalty * recipe.l2 / l2 if l2 > recipe.l2 else now.point.penalty
        if now.point.train_cost > most or penalty > most + BLOWN_UP * self.first.penalty:
            raise self.diverged()
        if now.point.beats(self.best.point):
            self.best = now
        elif recipe.patience and now.point.epoch - self.best.point.epoch >= recipe.patience:
            raise Stop(State.STOPPED_EARLY, self.best)

    def diverged(self) -> Stop:
        return Stop(State.DIVERGED, self.latest)
