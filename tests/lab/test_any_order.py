"""Whatever a visitor does, in whatever order, their work stays whole."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

import nncore
from nncore import limits
from nncore.engine.network import Network
from nncore.ink.drawing import as_strokes
from nncore.lab.items import CLASSIC, Kind, RunItem, SweepItem
from nncore.lab.pacing import DURATIONS, Pace
from nncore.lab.snapshot import MAIN
from tests import samples as s
from tests.lab.helpers import (
    TINY,
    add_data,
    download,
    ended,
    plain,
    restore,
    step,
    swept,
    wait_for,
    weights,
    weights_after,
)

PLACES = st.integers(0, 20)
RECIPES = [
    TINY,
    TINY.but(optimizer="lbfgs", epochs=12, l2=0.01, hidden=4),
    TINY.but(optimizer="momentum", dropout=0.2, seed=1),
    TINY.but(patience=1, learning_rate=1, epochs=20),
    TINY.but(optimizer="sgd", learning_rate=1000, l2=1000),
]


def pick(things, place):
    things = list(things)
    return things[place % len(things)] if things else None


def quick_teaching(model, drawings, dataset):
    """Real teaching has tests of its own, and would take most of this one's time."""
    return replace(model, network=Network(model.network.architecture, model.network.parameters + len(drawings)))


def identity(item):
    """What no change may alter."""
    if isinstance(item, RunItem):
        return item.recipe.but(changes=())
    if isinstance(item, SweepItem):
        return item.recipes
    return None if item.kind == Kind.NETWORK else plain(item)


class Visitor(RuleBasedStateMachine):
    def __init__(self, open_space, name):
        super().__init__()
        self.open_space, self.name = open_space, name
        self.space = open_space(name)
        self.identities, self.present, self.files, self.checked = {}, set(), [], set()

    def teardown(self):
        self.space.close()

    def can_go_on(self, place):
        snapshot = self.space.snapshot
        return pick(
            (run for run in snapshot.runs.values() if run.can_go_on and snapshot.has_data(run.recipe.data)), place
        )

    @initialize()
    def arrive(self):
        self.add_data(0)
        self.space.set_pace(Pace.NORMAL)

    @rule(seed=st.integers(0, 2))
    def add_data(self, seed):
        add_data(self.space, seed=seed)

    @rule(
        recipe=st.sampled_from(RECIPES), place=PLACES, station=st.sampled_from([MAIN, "lesson"]), paused=st.booleans()
    )
    def train(self, recipe, place, station, paused):
        if data := pick(self.space.snapshot.datasets, place):
            number = self.space.train(recipe.but(data=data), station, paused=paused)
            wait_for(lambda: self.space.snapshot.runs[number].history)

    @rule(place=PLACES)
    def sweep(self, place):
        if data := pick(self.space.snapshot.datasets, place):
            swept(self.space, self.space.sweep([TINY.but(data=data), TINY.but(data=data, hidden=3)], ["hidden"]))

    @rule(place=PLACES)
    def pause(self, place):
        if run := self.can_go_on(place):
            self.space.pause(run.number)

    @rule(place=PLACES)
    def step(self, place):
        if run := self.can_go_on(place):
            with suppress(nncore.InputError):  # It has just ended.
                step(self.space, run.number)

    @rule(place=PLACES, to_the_end=st.booleans())
    def go_on(self, place, to_the_end):
        if run := self.can_go_on(place):
            with suppress(nncore.InputError):  # It has just ended.
                self.space.resume(run.number)
            if to_the_end:
                ended(self.space, run.number)

    @rule(name=st.sampled_from(["lambda", "learning-rate", "hidden"]), value=st.integers(1, 3))
    def change_a_setting(self, name, value):
        self.space.change_setting(name, value)
        assert self.space.snapshot.settings.texts()[name] == str(value)

    @rule(label=st.sampled_from("17"), classic=st.booleans())
    def teach(self, label, classic):
        if classic:
            self.space.show(CLASSIC)
        self.space.teach(as_strokes(s.DASH), label)
        assert self.space.snapshot.items[self.space.snapshot.on_the_pad.key].teaching.drawings[-1].label == label

    @rule()
    def forget(self):
        with suppress(nncore.InputError):  # Nothing has been taught.
            self.space.forget()

    @rule(place=PLACES)
    def delete(self, place):
        before = self.space.snapshot
        if key := pick(before.items, place):
            self.space.delete(key)
            self.space.delete(key)
            assert set(self.space.snapshot.deleted) == {*before.deleted, key}
            assert set(self.space.snapshot.items) == set(before.items)
            assert self.space.snapshot.on_the_pad.key == (
                CLASSIC if key == before.on_the_pad.key else before.on_the_pad.key
            )

    @rule(place=PLACES)
    def undo(self, place):
        before = self.space.snapshot
        if key := pick(before.deleted, place):
            self.space.undelete(key)
            assert set(self.space.snapshot.deleted) == set(before.deleted) - {key}
            assert self.space.snapshot.items[key] is before.items[key]

    @rule()
    def download(self):
        self.files.append(download(self.space))
        assert restore(self.space, self.files[-1]) == "All of that is here already."

    @rule(place=PLACES)
    def restore(self, place):
        if file := pick(self.files, place):
            restore(self.space, file)
            once = self.space.snapshot
            restore(self.space, file)
            assert (set(self.space.snapshot.items), self.space.snapshot.deleted) == (set(once.items), once.deleted)

    @rule()
    def restart(self):
        self.space.close()
        before = self.space.snapshot
        for number in before.runs:
            before = before.pausing(number)
        self.space = self.open_space(self.name)
        self.space.set_pace(before.pace)
        assert plain(self.space.snapshot) == plain(before)
        assert not self.space.keeper.load_problems

    @invariant()
    def numbers_are_never_reused_or_shifted(self):
        items = self.space.snapshot.items
        for key in set(items) - self.present:
            assert all(key.number > old.number for old in self.identities if old.kind == key.kind)
        for key, item in items.items():
            assert self.identities.setdefault(key, identity(item)) == identity(item)
        assert {key.kind for key in self.present - set(items)} <= {Kind.NETWORK, Kind.DRAWING}  # By forgetting.
        self.present = set(items)

    @invariant()
    def each_run_has_the_weights_that_its_recipe_gives_at_its_step(self):
        snapshot = self.space.snapshot
        for run in snapshot.runs.values():
            moment = run.number, run.kept_step, run.state
            if not snapshot.has_data(run.recipe.data) or moment in self.checked:
                continue
            self.checked.add(moment)
            dataset, steps = self.space.dataset(run.recipe.data), [point.step for point in run.history]
            assert steps == sorted(set(steps)) and run.kept.step == run.kept_step
            if run.can_go_on:
                assert np.array_equal(weights(run), weights_after(run.kept_step, run.recipe, dataset))
            else:
                again = nncore.train(run.recipe, dataset)
                assert (run.outcome, run.kept_step) == (again.outcome, again.kept_step)
                assert np.array_equal(weights(run), again.network.parameters)


def test_work_stays_whole_in_any_order(open_space, monkeypatch):
    monkeypatch.setattr("nncore.lab.taught.teach", quick_teaching)
    monkeypatch.setitem(DURATIONS, Pace.NORMAL, 0.3)  # Slow enough for other things to happen mid-run.
    monkeypatch.setattr(limits, "SWEEPS", limits.SWEEPS._replace(most=100))
    names = count()
    # Workers keep their own time, so a failure may not come again, and cannot be shrunk.
    chosen = settings(max_examples=40, stateful_step_count=40, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Visitor(open_space, str(next(names))), settings=chosen)
