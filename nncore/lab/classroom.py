"""The one owner of the class: phones and the teacher ask for a change, and it checks, saves and tells the walls.

The teacher is the lab's owner. There is one class at a time; earlier ones wait on the disk.
"""

import secrets
import threading
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from nncore import limits
from nncore.data.dataset import DIGITS
from nncore.errors import InputError
from nncore.ink.drawing import as_strokes
from nncore.lab.class_items import Class, ClassState, Person, Sent
from nncore.lab.class_store import ClassStore
from nncore.lab.home import OWNER

PAD = 280  # The side of a phone's pad, in the units of its strokes.
JOINERS = "\u200c\u200d"  # Invisible, but Persian, Indian scripts and many emoji are spelt with them.


class Unfit(InputError):  # noqa: N818
    """Sending this drawing again would not help."""


class Classroom:
    """`current` can be read at any time without a lock."""

    def __init__(self, folder: Path) -> None:
        self._file_lock = FileLock(folder / "classes.lock", thread_local=False)
        try:
            self._file_lock.acquire(blocking=False)
        except Timeout:
            raise InputError("The class is kept by another Digit Lab that uses the same folder.") from None
        try:
            self._store, self._lock = ClassStore(folder), threading.Lock()
        except InputError:
            self._file_lock.release()
            raise
        self.listeners: set[Callable[[], None]] = set()  # Called after every change, on the thread that made it.
        self.current = self._load_latest()

    def close(self) -> None:
        with self._lock:
            self._store.close()
            self._file_lock.release()

    def _load_latest(self) -> Class | None:
        classes = self._store.classes()
        return replace(classes[0], everyone=self._store.people(classes[0].number)) if classes else None

    @contextmanager
    def _change(self, teacher: str = OWNER) -> Iterator[None]:
        """Each change saves first and sets `current` last, so nothing is ever shown that is not on the disk."""
        if teacher != OWNER:
            raise InputError("Only the teacher can do that.")
        with self._lock:
            yield
        self.tell_listeners()

    def tell_listeners(self) -> None:
        for listener in list(self.listeners):
            listener()

    def _find(self, number: int) -> Class:
        if self.current is None or self.current.number != number:
            raise InputError(f"Class {number} is no longer the present class.")
        return self.current

    def _put(self, group: Class) -> None:
        self._store.save_class(group)
        self.current = group

    # The teacher.

    def open(self, visitor: str) -> None:
        """A new class, which is asked for what the last one was. While one is under way, this does nothing."""
        with self._change(visitor):
            last = self.current
            if last is None or last.state == ClassState.CLOSED:
                asked, number = last.asked if last else DIGITS, self._store.next_number()
                self._put(Class(number, secrets.token_hex(8), time.time(), ClassState.OPEN, asked, asked))

    def set_state(self, visitor: str, number: int, state: ClassState) -> None:
        with self._change(visitor):
            self._put(replace(self._find(number), state=state))

    def ask_for(self, visitor: str, number: int, text: str) -> None:
        """`text` has the names of the symbols, with commas between them or, if there is no comma, spaces."""
        names = (_plain(name) for name in text.split("," if "," in text else None))
        asked = tuple(dict.fromkeys(filter(None, names)))
        with self._change(visitor):
            if not asked:
                raise InputError("Name at least one thing to draw.")
            limits.SYMBOL_NAME.check(max(map(len, asked)))
            group = self._find(number)
            labels = tuple(dict.fromkeys(group.labels + asked))
            limits.CLASSES.check(len(labels))
            self._put(replace(group, asked=asked, labels=labels))

    def remove_person(self, visitor: str, number: int, person: int, removed: bool = True) -> None:
        """With all their drawings. With `removed` false, it is undone."""
        with self._change(visitor):
            group = self._find(number)
            changed = replace(_person(group, person), removed=removed)
            self._store.save_person(group, changed)
            self.current = group.with_person(changed)

    def remove_drawing(self, visitor: str, number: int, person: int, token: str, removed: bool = True) -> None:
        with self._change(visitor):
            group = self._find(number)
            owner = _person(group, person)
            sent = list(owner.sent)
            for place, drawing in enumerate(sent):
                if drawing.token == token:
                    sent[place] = replace(drawing, removed=removed)
                    self._store.save_drawing(group, owner, sent[place])
            self.current = group.with_person(replace(owner, sent=tuple(sent)))

    def classes(self) -> list[Class]:
        """All of them, without their people."""
        with self._lock:
            return self._store.classes()

    def return_to(self, visitor: str, number: int) -> None:
        """Makes an earlier class the present one again, still closed."""
        with self._change(visitor):
            if self.current and self.current.state != ClassState.CLOSED:
                raise InputError(f"Close {self.current.title} first.")
            for group in self._store.classes():
                if group.number == number:
                    self._put(replace(group, everyone=self._store.people(number)))

    def erase(self, visitor: str, number: int) -> None:
        """For good, as students may ask. Copies in workspaces stay."""
        with self._change(visitor):
            if self.current and self.current.number == number and self.current.state != ClassState.CLOSED:
                raise InputError(f"Close {self.current.title} first.")
            self._store.delete_class(number)
            if self.current and self.current.number == number:
                self.current = self._load_latest()

    # The phones.

    def join(self, visitor: str, nickname: str) -> None:
        """Joining twice is the same as joining once."""
        nickname = _plain(nickname)
        if not any(unicodedata.category(letter)[0] in "LNS" for letter in nickname):
            raise InputError("Type a nickname.")
        limits.NICKNAME.check(len(nickname))
        with self._change():
            group = self.current
            if group is None or group.state == ClassState.CLOSED:
                raise InputError("No class is open.")
            if group.person_of(visitor):
                return
            if any(_bare(other.nickname) == _bare(nickname) for other in group.everyone.values()):
                raise InputError("Someone has that nickname already; choose another.")
            limits.PEOPLE.check(len(group.people) + 1)
            person = Person(len(group.everyone) + 1, visitor, nickname)
            self._store.save_person(group, person)
            self.current = group.with_person(person)

    def take(self, visitor: str, key: str, token: str, label: str, strokes: Sequence[Any]) -> None:
        """Once this returns, the drawing is on the disk. After any error but Unfit, the phone should try again."""
        drawing = Sent(token, label, _compact(strokes))
        with self._change():
            group = self.current
            person = group.person_of(visitor) if group and group.key == key else None
            if group is None or person is None or person.removed:
                raise InputError("You are not in that class.")
            if any(each.token == token for each in person.sent):
                return
            if group.state != ClassState.OPEN:
                raise InputError(f"The class is {group.state}.")
            if label not in group.labels:
                raise Unfit("The class was not asked to draw that.")
            limits.SENT.check(len(person.sent) + 1)
            self._store.save_drawing(group, person, drawing)
            self.current = group.with_person(replace(person, sent=(*person.sent, drawing)))


def _person(group: Class, number: int) -> Person:
    if number not in group.everyone:
        raise InputError("That person is not in this class.")
    return group.everyone[number]


def _plain(text: str) -> str:
    """On one line, and without invisible characters, except for the joiners inside a word."""
    letters = unicodedata.normalize("NFC", text)
    kept = "".join(letter for letter in letters if letter.isprintable() or letter.isspace() or letter in JOINERS)
    words = (word.strip(JOINERS) for word in kept.split())
    return " ".join(word for word in words if word)


def _bare(nickname: str) -> str:
    """Without what could make two nicknames differ and yet look alike."""
    return "".join(letter for letter in nickname.casefold() if letter not in JOINERS)


def _compact(strokes: Sequence[Any]) -> bytes:
    """In whole units of the pad, and without the points where the pen stood still."""
    try:
        arrays = [stroke.clip(0, PAD).round().astype(int) for stroke in as_strokes(strokes)]
        arrays = [stroke[np.append(True, np.diff(stroke, axis=0).any(axis=1))] for stroke in arrays]
        limits.SENT_POINTS.check(sum(map(len, arrays)))
    except InputError as error:
        raise Unfit(str(error)) from None
    if not arrays:
        raise Unfit("Draw something first.")
    return msgspec.json.encode([stroke.tolist() for stroke in arrays])
