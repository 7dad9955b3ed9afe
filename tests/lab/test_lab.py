import gc
import os
import threading
import time
import weakref

import psutil
import pytest

import nncore
from nncore import limits
from nncore.lab.home import OWNER, Home
from nncore.lab.items import Key, Kind
from nncore.lab.lab import Lab, LabFull
from nncore.lab.pacing import Pace
from tests.lab.helpers import ENDLESS, TINY, add_data, download, ended, plain, restore, wait_for


@pytest.fixture
def lab(tmp_path):
    lab = Lab(Home(tmp_path / "home"), 1, "http://localhost:1")
    yield lab
    lab.close()


def let_everyone_go(monkeypatch, spaces):
    with monkeypatch.context() as patch:
        patch.setattr("nncore.lab.lab.RELEASED_AFTER", 0)
        wait_for(lambda: all(space.keeper.closed for space in spaces))


def test_the_lab_fills_up_and_lets_go_of_those_who_have_left_but_keeps_their_work(lab, monkeypatch, open_space):
    monkeypatch.setattr(limits, "VISITORS", limits.VISITORS._replace(most=2))
    first, second = lab.enter("a"), lab.enter("b")
    with pytest.raises(LabFull, match="lab is full"):
        lab.enter("c")
    number = first.train(nncore.preset("welch").but(epochs=100_000))
    second.keeper.listeners.add(lambda: None)  # An open page.
    let_everyone_go(monkeypatch, [first])
    assert lab.enter("b") is second

    lab.enter("c")
    with pytest.raises(LabFull):
        lab.enter("a")
    assert lab.workspace("a") is not first
    assert lab.workspace("a").snapshot.runs[number].state == "paused"
    assert restore(open_space(), download(lab.workspace("a"))) == "Restored 1 run and the settings."
    assert lab.enter(OWNER).snapshot.runs == {}


def test_idle_workspaces_give_back_their_memory_threads_and_descriptors(lab, monkeypatch):
    def held():
        return threading.active_count(), len(psutil.Process().open_files())

    def visit(guest):
        add_data(space := lab.enter(guest))
        space.train(ENDLESS)
        wait_for(lambda: space.snapshot.runs[1].kept_step)
        return space

    gc.collect()
    before, spaces = held(), [visit(str(guest)) for guest in range(3)]
    assert held() > before
    keepers = [weakref.ref(space.keeper) for space in spaces]
    let_everyone_go(monkeypatch, spaces)
    spaces.clear()
    wait_for(lambda: gc.collect() is None or not any(keeper() for keeper in keepers))
    assert all(now <= then for now, then in zip(held(), before, strict=True))


def test_a_guests_work_is_kept_for_30_days_and_the_owners_for_good(lab, monkeypatch):
    away = {OWNER: 400, "recent": 29.9, "gone": 30.1}
    spaces = [lab.enter(visitor) for visitor in away]
    for space in spaces:
        add_data(space)
    spaces[2].set_pace(Pace.FASTEST)
    ended(spaces[2], spaces[2].train(TINY))
    let_everyone_go(monkeypatch, spaces)
    add_data(lab.enter("still here"))
    for visitor, days in (away | {"still here": 40}).items():
        for file in lab.home.workspace(visitor).rglob("*"):
            os.utime(file, (time.time() - days * limits.DAY,) * 2)
    assert set(lab.home.guest_sizes()) == {"recent", "still here"}
    assert [bool(lab.enter(visitor).snapshot.items) for visitor in away] == [True, True, False]


def test_guests_share_a_disk_budget_that_binds_neither_the_owner_nor_an_undo(lab, monkeypatch):
    monkeypatch.setattr(lab.home, "guest_sizes", lambda: lab._guest_sizes)  # No survey comes in between.
    add_data(first := lab.enter("a"))
    monkeypatch.setattr(limits, "GUESTS", limits.GUESTS._replace(most=1.5 * first.snapshot.size / limits.MEGABYTE))
    with pytest.raises(nncore.InputError, match="guests' workspaces together"):
        add_data(lab.enter("b"))
    add_data(lab.enter(OWNER))
    monkeypatch.setattr(limits, "GUESTS", limits.GUESTS._replace(most=0))
    first.delete(Key(Kind.DATA, 1))
    first.undelete(Key(Kind.DATA, 1))
    assert list(first.snapshot.datasets) == ["t.csv"]


def test_what_the_owner_did_as_a_guest_is_handed_to_them_once(lab):
    add_data(guest := lab.enter("a"))
    lab.hand_to_owner("a")
    mine = lab.enter(OWNER)
    assert plain(mine.snapshot.items) == plain(guest.snapshot.items)
    mine.delete(Key(Kind.DATA, 1))
    lab.hand_to_owner("a")
    assert (mine.snapshot.datasets, list((mine.keeper.store.folder / "scratch").iterdir())) == ({}, [])


@pytest.mark.parametrize("damage", [b"", b"\n", b"\xff\xfe"])
def test_a_damaged_key_is_replaced(tmp_path, damage):
    key = Home(tmp_path).key
    assert Home(tmp_path).key == key
    (tmp_path / "workspaces/key").write_bytes(damage)
    assert len(Home(tmp_path).key) == len(key)
