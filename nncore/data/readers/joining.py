"""Making one set of examples from several files."""

import math
from dataclasses import replace

import numpy as np

from nncore.data.readers import arrays
from nncore.data.readers.contents import Contents, Hints, Target, check_size
from nncore.data.readers.labels import spelt_as
from nncore.errors import InputError
from nncore.ink.transform import Transform


def joined(parts: dict[str, Contents]) -> Contents:
    """Files of one kind, such as a train.csv and a test.csv."""
    first, *rest = parts.values()
    if not rest:
        return first
    notes = []
    if first.labels is not None:
        notes = [f"Left out {name}, which has no labels." for name, part in parts.items() if part.labels is None]
        parts = {name: part for name, part in parts.items() if part.labels is not None}
    if first.columns and {_sources(part) for part in parts.values()} == {_sources(first)}:
        columns = tuple(dict.fromkeys(name for part in parts.values() for name in part.columns))
        parts = {name: _with_columns(part, columns) for name, part in parts.items()}
    forms = {(part.shape, part.columns, part.labels is None or part.labels.dtype.kind) for part in parts.values()}
    if len(forms) > 1:
        raise InputError(f"{' and '.join(parts)[:100]} do not hold the same kind of examples; give one at a time.")
    values = [part.values for part in parts.values() if part.values is not None]
    labels = [part.labels for part in parts.values() if part.labels is not None]
    if first.is_table and (classes := _classes(first)):
        labels = [spelt_as(each, classes) for each in labels]
    writers = [np.full(len(part), "") if part.writers is None else part.writers for part in parts.values()]
    return replace(
        next(iter(parts.values())),
        values=np.concatenate(values) if values else None,
        labels=np.concatenate(labels) if labels else None,
        writers=np.concatenate(writers),
        are_strokes=all(part.are_strokes for part in parts.values()),
        are_symbols=any(part.are_symbols for part in parts.values()),
        drawings=[drawing for part in parts.values() for drawing in part.drawings],
        split=np.concatenate([np.full(len(part), arrays.split_named(name)) for name, part in parts.items()]),
        notes=[*dict.fromkeys(note for part in parts.values() for note in part.notes), *notes],
    )


def hints_like(training: Contents, hints: Hints) -> Hints:
    """For a test table, whose columns and words are matched as they will be for the trained network."""
    columns, label = training.columns, training.label_column or ""
    transform = Transform("table", training.shape, 1, 0, columns, (0,) * len(columns), (1,) * len(columns), label=label)
    classes = _classes(training)
    target: Target = "classes" if classes else "number"
    return replace(hints, label_column="auto", layout="table", target=target, network=transform, classes=classes)


def _classes(contents: Contents) -> tuple[str, ...]:
    labels = contents.labels
    return () if labels is None or labels.dtype.kind != "U" else tuple(filter(None, np.unique(labels).tolist()))


def _with_columns(table: Contents, columns: tuple[str, ...]) -> Contents:
    """In that order, with zeros for a word that only another file has."""
    assert table.values is not None
    check_size(len(table), len(columns))
    place = {name: index for index, name in enumerate(columns)}
    values = np.zeros((len(table), len(columns)), table.values.dtype)
    values[:, [place[name] for name in table.columns]] = table.values
    return replace(table, values=values, columns=columns, shape=(len(columns),))


def input_count(contents: Contents) -> int:
    """A column of words counts once."""
    return len(_sources(contents)) or math.prod(contents.shape)


def _sources(contents: Contents) -> frozenset[str]:
    return frozenset(name.partition("=")[0] for name in contents.columns)
