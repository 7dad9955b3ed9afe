"""Whether a workspace has room, and making some by letting go of what was deleted."""

import time
from collections.abc import Callable

from nncore import limits
from nncore.data.dataset import Dataset
from nncore.errors import InputError
from nncore.lab.snapshot import Snapshot
from nncore.models.model import architecture_for
from nncore.recipes.recipe import Recipe
from nncore.training.training import STEP_OVERHEAD


def check_counts(snapshot: Snapshot) -> None:
    limits.RUNS.check(len(snapshot.runs))
    limits.SWEEPS.check(len(snapshot.sweeps))
    limits.TAUGHT.check(len(snapshot.drawings))
    limits.CLASSES.check(len(snapshot.symbols))
    limits.SYMBOL_DRAWINGS.check(sum(map(len, snapshot.examples.values())))


def with_room(snapshot: Snapshot, check_budget: Callable[[int], None]) -> Snapshot:
    """The snapshot within its limits, or an InputError. Deleted items go for good when they are old or in the way."""
    check_counts(snapshot)
    oldest = time.time() - limits.KEPT_DAYS * limits.DAY
    surplus = list(snapshot.deleted)[: -limits.RUNS.most]
    snapshot = snapshot.without([*surplus, *(key for key, when in snapshot.deleted.items() if when < oldest)])
    while True:
        try:
            limits.WORKSPACE.check(snapshot.size / limits.MEGABYTE)
            check_budget(snapshot.size)
        except InputError:
            if not snapshot.deleted:
                raise
            snapshot = snapshot.without([next(iter(snapshot.deleted))])
        else:
            return snapshot


def check_sweep_work(recipe: Recipe, dataset: Dataset) -> None:
    """A sweep on the page shares the machine, so each of its runs has a limit."""
    weights = architecture_for(recipe, dataset.transform, dataset.classes).count
    size = min(recipe.train_size or len(dataset.train), len(dataset.train))
    overhead = STEP_OVERHEAD / (recipe.batch_size or size)
    limits.SWEEP_WORK.check((weights + overhead) * size * recipe.epochs / 1e9)
