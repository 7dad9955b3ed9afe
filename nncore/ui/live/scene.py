"""Everything that one station of one tab is drawn from, at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from nncore.engine.arrays import Array
from nncore.engine.network import Activity
from nncore.lab.classroom import Classroom
from nncore.lab.home import OWNER
from nncore.lab.items import RunItem
from nncore.lab.lab import Lab
from nncore.lab.snapshot import MAIN, Shown, Snapshot
from nncore.lab.workspace import Workspace
from nncore.models.explanation import silenced
from nncore.models.model import Model
from nncore.models.prediction import Reading, read_characters, read_values
from nncore.models.update import Update, one_update
from nncore.recipes.recipe import AddedPoint, Recipe
from nncore.ui.live.checking import Verdict
from nncore.ui.live.ink import INVITATION, Ink
from nncore.ui.live.messages import Example, Neuron, Stage, View
from nncore.ui.live.samples import Samples, samples_for


class Message(NamedTuple):
    """What came of the last action."""

    words: str
    problem: bool = False
    about: Model | None = None  # It is only true of this network's answer, and goes when that does.


class Seat(NamedTuple):
    """Who is looking, and in which lab."""

    lab: Lab
    visitor: str
    addresses: Sequence[str]  # At which other devices reach the lab, the most likely first.

    @property
    def is_teacher(self) -> bool:
        return self.visitor == OWNER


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
    seat: Seat

    @property
    def classroom(self) -> Classroom:
        return self.seat.lab.classroom

    @property
    def model(self) -> Model:
        """The network in view, without any neurons that are silenced."""
        return _silenced(self.shown.model, self.view.silenced) if self.view.silenced else self.shown.model

    @property
    def steered(self) -> RunItem | None:
        return self.snapshot.steered(self.station)

    @cached_property
    def samples(self) -> Samples | None:
        """None if no data of the network's kind is here."""
        source = self.workspace.data_for(self.shown.model)
        return samples_for(self.shown.model, source) if source else None

    @property
    def can_add_points(self) -> bool:
        dataset = self.samples and self.samples.dataset
        return bool(
            self.station == MAIN and dataset and dataset.takes_points and dataset.name == self.model.recipe.data
        )

    @property
    def added_points(self) -> list[AddedPoint]:
        """On the Draw page, those that the next run will learn from; elsewhere, those that this network did."""
        if self.samples is None or not self.samples.dataset.takes_points:
            return []
        recipe = self.snapshot.settings_for_the_pad if self.can_add_points else self.model.recipe
        return [point for point in recipe.points if point.label <= len(self.model.classes)]

    @cached_property
    def example(self) -> Example | None:
        """The one that is being read, if any. A network that cannot read the pad starts with one."""
        transform, chosen = self.shown.model.transform, self.view.example
        if chosen is None and (transform.reads_ink or self.view.row or (transform.kind == "photo" and self.ink.photo)):
            return None
        part, index = chosen or ("validation", 0)
        return (part, index) if self.samples and 0 <= index < len(self.samples.part(part)) else None

    @property
    def is_own(self) -> bool:
        """Whether the network is reading something that the visitor made."""
        return self.example is None and (self.ink is not INVITATION or self.view.row is not None)

    @property
    def noun(self) -> str:
        """For what is being read."""
        kind = self.shown.model.transform.kind
        return {"table": "example", "photo": "picture"}.get(kind, "drawing")

    @cached_property
    def values(self) -> Array:
        """What is being read, as a data set would store it: a row for each character."""
        transform = self.shown.model.transform
        if self.example and self.samples:
            examples = self.samples.part(self.example[0])
            return examples.values[examples.rows[self.example[1]]][None]
        if transform.kind == "table":
            return transform.of_table(np.array([self.view.row or transform.mean], float))
        return self.ink.values(transform)

    @cached_property
    def update(self) -> Update | None:
        """The one that the visitor is walking through."""
        label = self.view.walk_label
        if self.view.panel != "walk" or label is None or not len(self.values):
            return None
        return one_update(self.model, self.model.transform.inputs(self.values)[-1], label)

    @property
    def stage(self) -> Stage | None:
        return self.view.stage if self.update else None

    @cached_property
    def pictured(self) -> Model:
        """`model` or, at the end of the walk, its updated copy."""
        if self.update and self.stage in (Stage.UPDATE, Stage.ANSWER):
            return replace(self.model, network=self.update.after)
        return self.model

    @cached_property
    def neuron(self) -> Neuron | None:
        """The opened one. The walk needs a hidden one, and unless told takes the one that is most to blame."""
        chosen, hidden = self.view.neuron, len(self.model.recipe.hidden)
        if self.update is None or (chosen and chosen[0] < hidden):
            return chosen
        return 0, int(np.abs(self.update.deltas[0]).argmax())

    @cached_property
    def reading(self) -> Reading:
        if self.pictured.transform.reads_ink and not self.example:
            return read_characters(self.pictured, self.ink.characters(self.pictured.transform), self.values)
        return read_values(self.pictured, self.values, [len(self.values)])[0]

    @cached_property
    def activities(self) -> list[Activity] | None:
        """The forward pass of the last character; None for a blank."""
        with np.errstate(all="ignore"):
            return self.pictured.network.forward(self.reading.inputs[-1:]) if self.reading.label is not None else None


_silenced = lru_cache(16)(silenced)
