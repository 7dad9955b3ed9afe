"""The classes on disk. A hall sends some seventy drawings a second, so they go into SQLite and not into files."""

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nncore.errors import InputError
from nncore.lab.class_items import Class, ClassState, Person, Sent

VERSION = 1
FILE = "classes.sqlite3"

_TABLES = f"""
CREATE TABLE classes (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT, opened REAL, changed REAL, state TEXT, asked TEXT, labels TEXT
);
CREATE TABLE people (
    class INTEGER REFERENCES classes ON DELETE CASCADE, number INTEGER, visitor TEXT, nickname TEXT, removed INTEGER,
    PRIMARY KEY (class, number)
);
CREATE TABLE drawings (
    class INTEGER REFERENCES classes ON DELETE CASCADE, person INTEGER, token TEXT, label TEXT, strokes BLOB,
    removed INTEGER, UNIQUE (class, person, token)
);
PRAGMA user_version = {VERSION};
"""


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise InputError(f"The file {FILE}, which keeps the class, cannot be used: {error}.") from None


class ClassStore:
    """Each call that writes is on the disk by the time that it returns. Make one call at a time."""

    def __init__(self, folder: Path) -> None:
        with _explained():
            self._database = sqlite3.connect(folder / FILE, isolation_level=None, check_same_thread=False)
        [(version,)] = self._run("PRAGMA user_version")
        if version > VERSION:
            self.close()
            raise InputError(f"The file {FILE} is from a newer Digit Lab; upgrade to open its classes.")
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            self._run(f"PRAGMA {pragma}")
        if not version:
            with _explained():
                self._database.executescript(f"BEGIN; {_TABLES} COMMIT;")

    def close(self) -> None:
        self._database.close()

    def _run(self, statement: str, *values: object) -> list[Any]:
        with _explained():
            return self._database.execute(statement, values).fetchall()

    def classes(self) -> list[Class]:
        """Without their people. The one that was changed last comes first."""
        rows = self._run("SELECT number, key, opened, state, asked, labels FROM classes ORDER BY changed DESC")
        return [
            Class(number, key, opened, ClassState(state), tuple(json.loads(asked)), tuple(json.loads(labels)))
            for number, key, opened, state, asked, labels in rows
        ]

    def people(self, number: int) -> dict[int, Person]:
        sent = defaultdict(list)
        drawings = "SELECT person, token, label, strokes, removed FROM drawings WHERE class = ? ORDER BY rowid"
        for person, token, label, strokes, removed in self._run(drawings, number):
            sent[person].append(Sent(token, label, strokes, bool(removed)))
        rows = self._run(
            "SELECT number, visitor, nickname, removed FROM people WHERE class = ? ORDER BY number", number
        )
        return {
            person: Person(person, visitor, nickname, tuple(sent[person]), bool(removed))
            for person, visitor, nickname, removed in rows
        }

    def next_number(self) -> int:
        """That of a deleted class is never used again."""
        [(last,)] = self._run("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")
        return int(last) + 1

    def save_class(self, group: Class) -> None:
        self._run(
            "INSERT INTO classes VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (number) DO UPDATE SET "
            "changed = excluded.changed, state = excluded.state, asked = excluded.asked, labels = excluded.labels",
            *(group.number, group.key, group.opened, time.time(), group.state.value),
            *(json.dumps(group.asked), json.dumps(group.labels)),
        )

    def save_person(self, group: Class, person: Person) -> None:
        values = group.number, person.number, person.visitor, person.nickname, person.removed
        self._run("INSERT OR REPLACE INTO people VALUES (?, ?, ?, ?, ?)", *values)

    def save_drawing(self, group: Class, person: Person, drawing: Sent) -> None:
        self._run(
            "INSERT INTO drawings VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (class, person, token) DO UPDATE SET removed = excluded.removed",
            *(group.number, person.number, drawing.token, drawing.label, drawing.strokes, drawing.removed),
        )

    def delete_class(self, number: int) -> None:
        self._run("DELETE FROM classes WHERE number = ?", number)
        self._run("PRAGMA wal_checkpoint(TRUNCATE)")  # Or the write-ahead log would still hold what was deleted.
