"""A class at one moment. Like a workspace's snapshot, it is frozen: a change makes a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

import msgspec


class ClassState(StrEnum):
    OPEN = "open"
    PAUSED = "paused"  # People can still join.
    CLOSED = "closed"


@dataclass(frozen=True, eq=False, slots=True)
class Sent:
    """One drawing."""

    token: str  # Made by the phone, so that a drawing which is sent twice is kept once.
    label: str
    strokes: bytes  # As JSON, which takes far less memory than lists or arrays.
    removed: bool = False


@dataclass(frozen=True, eq=False)
class Person:
    number: int
    visitor: str
    nickname: str
    sent: tuple[Sent, ...] = ()  # The removed drawings too, so that the teacher can bring them back.
    removed: bool = False

    @cached_property
    def drawings(self) -> tuple[Sent, ...]:
        return tuple(each for each in self.sent if not each.removed)


@dataclass(frozen=True, eq=False)
class Class:
    number: int
    key: str  # Random, so that a phone never sends what it drew for one class to another.
    opened: float
    state: ClassState
    asked: tuple[str, ...]  # What the phones are to draw now,
    labels: tuple[str, ...]  # and all that they were ever asked for.
    everyone: Mapping[int, Person] = field(default_factory=dict)  # The removed people too.

    @property
    def title(self) -> str:
        return f"Class {self.number}"

    @cached_property
    def people(self) -> list[Person]:
        return [person for person in self.everyone.values() if not person.removed]

    @cached_property
    def count(self) -> int:
        """Of drawings."""
        return sum(len(person.drawings) for person in self.people)

    def person_of(self, visitor: str) -> Person | None:
        return next((person for person in self.everyone.values() if person.visitor == visitor), None)

    def with_person(self, person: Person) -> Self:
        return replace(self, everyone={**self.everyone, person.number: person})

    def jsonl(self) -> str:
        """The drawings as a strokes file. It may travel far, so a person is a number in it, and not a nickname."""
        lines = (
            {"label": drawing.label, "writer": person.number, "strokes": msgspec.Raw(drawing.strokes)}
            for person in self.people
            for drawing in person.drawings
        )
        return msgspec.json.Encoder().encode_lines(lines).decode()
