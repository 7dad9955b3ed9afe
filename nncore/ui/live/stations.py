"""What a station shows: the Draw page's network, a lesson's run, or a run at a past moment."""

from functools import lru_cache
from urllib.parse import parse_qsl

from nncore.data.bundled import BUNDLED
from nncore.errors import InputError
from nncore.lab.items import RunItem
from nncore.lab.snapshot import MAIN, Shown, Snapshot, untrained
from nncore.lab.workspace import Workspace
from nncore.recipes.recipe import Recipe
from nncore.ui.live.by_hand import with_dials
from nncore.ui.live.messages import View

BY_HAND = "by-hand"  # The station of the neuron whose weights are dragged.


def past_station(run: RunItem, moment: int) -> str:
    return f"past:{run.number}:{moment}"


@lru_cache(64)
def lesson_recipe(query: str) -> Recipe:
    recipe = Recipe().but(dict(parse_qsl(query)))
    if recipe.data not in BUNDLED:
        raise InputError("A lesson uses bundled data.")
    return recipe


def shown_at(workspace: Workspace, snapshot: Snapshot, station: str, recipe: Recipe | None, view: View) -> Shown:
    """Until it has a run with its data and its layers, a lesson's station shows its recipe's starting weights."""
    if station.startswith("past:"):
        number, moment = map(int, station.split(":")[1:])
        run = snapshot.find(RunItem, number)
        return Shown(f"{run.title} at step {run.moments[moment].step:,}", workspace.model_at(run, moment))
    if station == MAIN or recipe is None:
        return snapshot.network(snapshot.station(station).shown) or snapshot.on_the_pad
    if station == BY_HAND:
        return Shown("Set by hand", with_dials(untrained(recipe).model, view.dials))
    shown = snapshot.network(snapshot.station(station).shown)
    fits = shown and (shown.model.recipe.data, shown.model.recipe.hidden) == (recipe.data, recipe.hidden)
    return shown if shown and fits else untrained(recipe)
