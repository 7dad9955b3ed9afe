"""Everything that one station of one tab is drawn from, at one moment."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nncore.engine.network import Activity
from nncore.lab.items import RunItem
from nncore.lab.snapshot import Shown, Snapshot
from nncore.lab.workspace import Workspace
from nncore.models.model import Model
from nncore.models.prediction import Reading, read_values
from nncore.recipes.recipe import Recipe
from nncore.ui.live.checking import Verdict
from nncore.ui.live.ink import Ink
from nncore.ui.live.messages import View


class Message(NamedTuple):
    """What came of the last action."""

    words: str
    problem: bool = False
    about: Model | None = None  # It is only true of this network's answer, and goes when that does.


@dataclass(frozen=True, eq=False)
class Scene:
    workspace: Workspace
    revision: int  # Of the workspace, no later than the snapshot.
    snapshot: Snapshot
    station: str
    shown: Shown
    recipe: Recipe  # What Train would run.
    ink: Ink
    view: View
    message: Message | None
    verdict: Verdict | None
    address: str  # Of the app, as this browser reaches it.

    @property
    def model(self) -> Model:
        return self.shown.model

    @property
    def steered(self) -> RunItem | None:
        return self.snapshot.steered(self.station)

    @cached_property
    def reading(self) -> Reading:
        values = self.ink.values(self.model.transform)
        return read_values(self.model, values, [len(values)])[0]

    @cached_property
    def activities(self) -> list[Activity] | None:
        """The forward pass of the last character; None for a blank."""
        with np.errstate(all="ignore"):
            return self.model.network.forward(self.reading.inputs[-1:]) if self.reading.label is not None else None
