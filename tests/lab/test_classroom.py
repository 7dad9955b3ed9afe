"""A class: what it keeps, who may change it, and what is made of its drawings."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import nncore
from nncore.lab.class_items import ClassState
from nncore.lab.class_scores import score_people
from nncore.lab.class_store import FILE
from nncore.lab.classroom import Classroom, Unfit
from nncore.lab.home import OWNER
from tests import samples as s

FIXTURE = Path(__file__).parent.parent / "fixtures" / "classes-v1.sqlite3"
LINE = [[[140, 40], [140, 240]]]
NO_TURNS = SimpleNamespace(give_way=lambda: None)


@pytest.fixture
def room(tmp_path):
    with closing(Classroom(tmp_path)) as room:
        room.open(OWNER)
        yield room


def send(room, visitor, token, label="1", strokes=LINE):
    room.take(visitor, room.current.key, token, label, strokes)


def described(group):
    return group.state, group.asked, [(each.nickname, each.removed, len(each.sent)) for each in group.everyone.values()]


def test_everything_is_there_after_a_restart(room, tmp_path):
    for name in ("Ada", "Bo", "Cy"):
        room.join(name, name)
        send(room, name, "a")
        send(room, name, "b", "7", [[[0.4, 0], [0.2, 0], [900, 20.6]]])
    room.remove_person(OWNER, 1, 2)
    room.remove_drawing(OWNER, 1, 3, "a")
    room.ask_for(OWNER, 1, "cat, smiley face,,cat")
    room.set_state(OWNER, 1, ClassState.PAUSED)
    before = room.current
    room.close()
    with closing(Classroom(tmp_path)) as again:
        assert described(again.current) == described(before)
        assert again.current.asked == ("cat", "smiley face")
        lines = [json.loads(line) for line in again.current.jsonl().splitlines()]
        assert [(line["writer"], line["label"]) for line in lines] == [(1, "1"), (1, "7"), (3, "7")]
        assert lines[1]["strokes"] == [[[0, 0], [280, 21]]]
        again.remove_person(OWNER, 1, 2, removed=False)
        again.remove_drawing(OWNER, 1, 3, "a", removed=False)
        assert again.current.count == 6


def test_the_first_format_opens(tmp_path):
    shutil.copy(FIXTURE, tmp_path / FILE)
    with closing(Classroom(tmp_path)) as room:
        assert described(room.current) == (ClassState.PAUSED, ("☺", "÷"), [("one", False, 2), ("two", True, 1)])
        assert json.loads(room.current.jsonl()) == {"label": "☺", "writer": 1, "strokes": LINE}


@pytest.mark.parametrize(("damage", "cause"), [(b"no database" * 100, "cannot be used"), (None, "newer Digit Lab")])
def test_a_file_that_cannot_be_read_is_left_alone(tmp_path, damage, cause):
    if damage:
        (tmp_path / FILE).write_bytes(damage)
    else:
        with closing(sqlite3.connect(tmp_path / FILE)) as database:
            database.execute("PRAGMA user_version = 99")
    before = (tmp_path / FILE).read_bytes()
    for _ in range(2):
        with pytest.raises(nncore.InputError, match=cause):
            Classroom(tmp_path)
    assert (tmp_path / FILE).read_bytes() == before


def test_sending_or_joining_twice_at_once_counts_once(room, tmp_path):
    def attend(number):
        room.join(f"phone {number % 10}", f"Name {number % 10}")
        for token in range(5):
            send(room, f"phone {number % 10}", str(token))

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(attend, range(20)))
    with closing(sqlite3.connect(tmp_path / FILE)) as database:
        assert database.execute("SELECT count(*) FROM drawings").fetchone() == (50,)
    assert (len(room.current.people), room.current.count) == (10, 50)


def test_only_the_teacher_has_the_controls(room):
    room.join("guest", "Ada")
    send(room, "guest", "a")
    before = room.current
    for control, *arguments in [
        (room.open,),
        (room.set_state, 1, ClassState.CLOSED),
        (room.ask_for, 1, "a b"),
        (room.remove_person, 1, 1),
        (room.remove_drawing, 1, 1, "a"),
        (room.return_to, 1),
        (room.erase, 1),
    ]:
        with pytest.raises(nncore.InputError, match="Only the teacher"):
            control("guest", *arguments)
    assert room.current is before


def test_a_drawing_that_may_be_taken_later_is_never_called_unfit(room):
    room.join("a", "Ada")
    send(room, "a", "first")
    room.ask_for(OWNER, 1, "x y")
    send(room, "a", "drawn before the change")
    room.set_state(OWNER, 1, ClassState.PAUSED)
    send(room, "a", "first")  # Its answer was lost, and it is confirmed again.
    with pytest.raises(nncore.InputError, match="paused") as refusal:
        send(room, "a", "second")
    assert not isinstance(refusal.value, Unfit)
    room.set_state(OWNER, 1, ClassState.OPEN)
    for label, strokes in (("z", LINE), ("x", []), ("x", [["a"]]), ("x", [[[n % 2, 0] for n in range(6000)]])):
        with pytest.raises(Unfit):
            send(room, "a", "second", label, strokes)
    assert room.current.count == 2


@pytest.mark.parametrize(
    ("nickname", "cause"),
    [
        (" ", "Type a"),
        ("\u200b\u202e", "Type a"),
        ("x" * 25, "limit"),
        (" a\u200bDA ", "already"),
        ("A\u200dda", "already"),
    ],
)
def test_nicknames_are_visible_and_differ(room, nickname, cause):
    room.join("first", "Ada")
    with pytest.raises(nncore.InputError, match=cause):
        room.join("second", nickname)


def test_a_new_class_starts_empty_and_the_old_one_waits(room):
    room.join("a", "Ada")
    send(room, "a", "1")
    old = room.current
    room.open(OWNER)
    assert room.current is old
    room.set_state(OWNER, 1, ClassState.CLOSED)
    room.open(OWNER)
    room.join("a", "Ada")
    for stale in (lambda: room.take("a", old.key, "2", "1", LINE), lambda: room.remove_person(OWNER, 1, 1)):
        with pytest.raises(nncore.InputError):
            stale()
    room.set_state(OWNER, 2, ClassState.CLOSED)
    room.erase(OWNER, 2)
    assert (room.current.number, room.current.count) == (1, 1)
    room.open(OWNER)
    assert room.current.number == 3


def test_scores_name_who_is_misread_and_who_was_learnt_from(room, space):
    for number in range(4):
        room.join(str(number), f"Name {number}")
        for token, (label, strokes) in enumerate([("3", s.THREE), ("7", s.SEVEN)] * 2):
            slanted = [[(x + 0.04 * (number + token / 4) * y, y) for x, y in stroke] for stroke in strokes]
            send(room, str(number), str(token), label, slanted)
    send(room, "2", "mislabelled", "7", s.TWO)
    worst, *rest = score_people(nncore.load_model("classic"), None, room.current.people, NO_TURNS)
    assert (worst.nickname, worst.right, worst.total, worst.misread[0][1]) == ("Name 2", 4, 5, "2")
    assert all(not each.misread and not each.learnt for each in rest)

    dataset = space.dataset(space.add_drawings("class 1", room.current.jsonl()))
    model = nncore.train(data=dataset, epochs=1).model
    scores = score_people(model, space.data_for(model), room.current.people, NO_TURNS)
    assert [each.total for each in scores if not each.learnt] == [len(dataset.validation)]


def test_an_erased_class_is_in_no_file(room, tmp_path):
    room.join("a", "Wants Out")
    send(room, "a", "1")
    room.set_state(OWNER, 1, ClassState.CLOSED)
    room.open(OWNER)
    room.join("b", "Stays")
    room.erase(OWNER, 1)
    on_disk = b"".join(file.read_bytes() for file in tmp_path.glob(f"{FILE}*"))
    assert b"Stays" in on_disk and b"Wants Out" not in on_disk


@pytest.mark.parametrize("name", ["👩\u200d🚀", "علی\u200cرضا"])
def test_names_keep_the_joiners_that_spell_them(room, name):
    room.join("a", name)
    room.ask_for(OWNER, 1, f"{name}, \u200d, x\u200d, x")
    assert (room.current.people[0].nickname, room.current.asked) == (name, (name, "x"))
