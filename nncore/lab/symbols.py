"""A visitor's own symbols and their drawings. Each function checks one change, and returns the snapshot with it."""

import json
from collections.abc import Sequence
from dataclasses import replace

from nncore import limits
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.lab.items import ExampleItem, Kind, SymbolItem
from nncore.lab.merge import unused
from nncore.lab.snapshot import Snapshot

FILE_NAME = "symbols.jsonl"  # Of the download, and of the first data set. Later ones are numbered, as in “name (2)”.
LONGEST_NAME = limits.SYMBOL_NAME.most


def with_symbol(snapshot: Snapshot, name: str) -> Snapshot:
    return _named(snapshot, SymbolItem(snapshot.next_number(Kind.SYMBOL), ""), name)


def renaming(snapshot: Snapshot, number: int, name: str) -> Snapshot:
    return _named(snapshot, snapshot.find(SymbolItem, number), name)


def _named(snapshot: Snapshot, symbol: SymbolItem, typed: str) -> Snapshot:
    name = " ".join(typed.replace("\0", "").split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"A symbol needs a name of 1 to {LONGEST_NAME} characters.")
    if name in _other_names(snapshot, symbol):
        raise InputError(f"There is already a symbol named “{name}”.")
    return snapshot.with_item(replace(symbol, name=name))


def _other_names(snapshot: Snapshot, symbol: SymbolItem) -> set[str]:
    return {other.name for other in snapshot.symbols.values() if other.number != symbol.number}


def with_own_name(snapshot: Snapshot, symbol: SymbolItem) -> Snapshot:
    """For one that was deleted and is back, as another may have taken its name meanwhile."""
    return snapshot.with_item(replace(symbol, name=unused(symbol.name, _other_names(snapshot, symbol))))


def with_example(snapshot: Snapshot, number: int, strokes: Sequence[Array]) -> Snapshot:
    snapshot.find(SymbolItem, number)
    if not strokes:
        raise InputError("Draw the symbol on the pad first.")
    limits.SYMBOL_POINTS.check(sum(map(len, strokes)))
    return snapshot.with_item(ExampleItem(snapshot.next_number(Kind.EXAMPLE), number, strokes))


def why_not_trainable(snapshot: Snapshot) -> str | None:
    """A sentence that says what is still to do."""
    if len(snapshot.symbols) < 2:
        return "Name at least two symbols."
    for number, symbol in snapshot.symbols.items():
        if not snapshot.examples[number]:
            return f"Draw “{symbol.name}” at least once, or delete it."
    return "Draw at least one more." if sum(map(len, snapshot.examples.values())) < 3 else None


def as_jsonl(snapshot: Snapshot) -> str:
    """In the format that the reader takes for strokes."""
    lines = (
        {"label": symbol.name, "symbol": True, "strokes": [stroke.tolist() for stroke in example.strokes]}
        for number, symbol in snapshot.symbols.items()
        for example in snapshot.examples[number]
    )
    return "".join(json.dumps(line) + "\n" for line in lines)
