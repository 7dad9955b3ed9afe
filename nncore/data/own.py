"""From the contents of a user's file to a Dataset, and to the inputs of a network that already exists."""

import math
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import TypedDict, cast, get_args

import numpy as np

from nncore import limits
from nncore.data.bundled import IN_MEMORY
from nncore.data.dataset import Dataset, Part, assemble, natural_order, stratified_order
from nncore.data.framing import picture_transform, picture_values
from nncore.data.readers.cells import gaps_in
from nncore.data.readers.contents import Contents, Hints
from nncore.data.readers.labels import spelt_as
from nncore.data.splitting import FEWEST_WRITERS, by_writer, split
from nncore.data.targets import best_class, one_hot
from nncore.data.warping import copies_of_each, warp
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.files import reading
from nncore.ink.transform import CENTRED, Transform

REPEATS = 200  # Examples added to a bundled set count up to this many times; once, they would be lost in it.


class Untrainable(InputError):  # noqa: N818
    """The file was read, and can be predicted, but nothing can be learnt from it."""


def to_dataset(contents: Contents, hints: Hints) -> Dataset:
    """Splits a file's examples, and fits a transform to the training part."""
    with reading(contents.name):
        contents, labels = labelled(contents)
        classes = _classes(labels)
        if len(contents) < 3 or len(classes) == 1:
            can_be_added = not contents.is_table and not contents.name.endswith(IN_MEMORY)
            way_out = f"; to add these to the bundled ones, use drawings+{contents.name}" if can_be_added else ""
            raise Untrainable(f"Training needs at least three examples and two classes{way_out}.")
        indices = _indices(labels, classes) if classes else np.zeros(len(labels), int)
        parts = split(contents, indices, hints.holdout)
        splits = [parts.train, parts.validation, parts.test]
        transform = _transform(contents, classes, splits[0], hints)
        limits.CELLS.check(len(contents) * (transform.features + len(classes)))  # Each class is a column of targets.
        values, notes = _one_each(contents, transform), [*notes_on(contents), *parts.notes]
        unscored = len(classes) - len(set(indices[parts.validation].tolist()))
        if contents.are_strokes and len(parts.validation) and unscored:
            notes.append(f"Classes with no drawing in validation, of which its score says nothing: {unscored:,}.")
        if contents.are_strokes and (copies := copies_of_each(len(parts.train))):
            # They are made after the split, so that no copy of a held-out drawing is ever trained on.
            originals = np.tile(parts.train, copies)
            splits[0] = np.concatenate([parts.train, len(values) + np.arange(len(originals))])
            values = np.concatenate([values, _one_each(_warped(contents.only(originals)), transform)])
            indices = np.concatenate([indices, indices[originals]])
            notes.append(f"Training has {len(parts.train):,} drawings, and warped copies of them: {copies} of each.")
        dtype = np.float64 if contents.is_table and values.dtype == np.float64 else np.float32
        if classes:
            targets = one_hot(indices, len(classes), dtype)
        else:
            low, high = float(labels[splits[0]].min()), float(labels[splits[0]].max())
            transform = replace(transform, target=(low, high if high > low else low + max(abs(low), 1)))
            targets = ((labels - low) / (transform.target[1] - low)).astype(dtype)[:, None]
        dataset = assemble(contents.name, classes, transform, values, targets, splits)
        return replace(dataset, notes=tuple(notes))


def _warped(contents: Contents) -> Contents:
    """Each drawing as another hand might have made it. The same file always gives the same ones."""
    rng = np.random.default_rng(0)
    strokes = [warp(cast(list[Array], drawing()), rng) for drawing in contents.drawings]
    return replace(contents, drawings=[partial(list, each) for each in strokes])


def extended(
    base: Dataset, contents: Contents, holdout: float = Hints.holdout, only_to_validate: bool = False
) -> Dataset:
    """A bundled set with a file's examples added to its training part.

    If the file names enough writers, some of them become the validation part instead. `only_to_validate` adds
    nobody to training, which shows what the bundled set alone is worth on the same people.
    """
    with reading(contents.name):
        contents, labels = labelled(contents)
        labels = spelt_as(labels, base.classes) if labels.dtype.kind == "U" else labels
        if unknown := set(labels.tolist()) - set(base.classes):
            raise InputError(f"{base.name} has no class {str(min(unknown))[:30]!r}.")
        indices = _indices(labels, base.classes)
        people = by_writer(contents, indices, holdout, with_test=False)
        if only_to_validate and not people:
            raise InputError(f"Validating on other people needs drawings by at least {FEWEST_WRITERS} writers.")
        if people and not len(people.validation):
            if only_to_validate:
                raise InputError("The people who would be kept for validation have too few drawings for a score.")
            people = None
        held = people.validation if people else np.arange(0)
        learnt = np.arange(0) if only_to_validate else np.setdiff1d(np.arange(len(contents)), held)
        used = np.concatenate([learnt, held])
        values = np.concatenate([base.train.values, _one_each(contents.only(used), base.transform)])
        targets = np.concatenate([base.train.targets, one_hot(indices[used], len(base.classes))])
    added, held = np.split(np.arange(len(base.train.values), len(values)), [len(learnt)])
    rows = base.train.rows
    if len(added):
        rows = np.concatenate([rows, np.repeat(added, max(min(REPEATS, len(rows) // 20 // len(added)), 1))])
        rows = rows[stratified_order(best_class(targets[rows]))]
    splits = [rows, held if people else base.validation.rows, base.test.rows]
    dataset = assemble(f"{base.name}+{contents.name}", base.classes, base.transform, values, targets, splits)
    return replace(dataset, notes=(*notes_on(contents), *(people.notes if people else ())))


def labelled(contents: Contents) -> tuple[Contents, Array]:
    """The examples that have a label, and their labels."""
    if contents.labels is None or gaps_in(contents.labels).all():
        missing = "its labels are missing" + ("; give (X, y)" if contents.name.endswith(IN_MEMORY) else "")
        raise Untrainable(f"{contents.name} can be predicted, but not trained on or scored: {missing}.")
    known = np.flatnonzero(~gaps_in(contents.labels))
    if unlabelled := len(contents) - len(known):
        note = f"Left out {unlabelled:,} {'row that has' if unlabelled == 1 else 'rows that have'} no label."
        return replace(contents.only(known), notes=[*contents.notes, note]), contents.labels[known]
    return contents, contents.labels


def notes_on(contents: Contents, with_label: bool = True) -> list[str]:
    """All that was decided about a file: which column is its label, and what was left out, filled or turned."""
    notes = [f"The label is {contents.label_column}."] if with_label and contents.label_column else []
    notes += contents.notes
    if contents.is_table and contents.values is not None and (gaps := np.isnan(contents.values).sum(axis=0)).any():
        counts = {
            name.partition("=")[0]: count for name, count in zip(contents.columns, gaps.tolist(), strict=False) if count
        }
        where = ", ".join(f"{count:,} in {name}" for name, count in list(counts.items())[:10]) + (
            "…" if len(counts) > 10 else ""
        )
        notes.append(f"Filled missing cells with the average of the training rows: {where}.")
    return notes


def values_for(contents: Contents, transform: Transform) -> tuple[Array, list[int]]:
    """What the transform makes of each example, and how many rows each gave: one a character, none if blank."""
    ones = [1] * len(contents)
    if contents.is_table or transform.kind == "table":
        return transform.of_table(_columns_for(contents, transform)), ones
    return picture_values(contents, transform)


def _one_each(contents: Contents, transform: Transform) -> Array:
    """For training, every example is one row: a blank is all zeros, and of several characters the first counts."""
    values, counts = values_for(contents, transform)
    if set(counts) == {1}:
        return values
    padded = np.concatenate([values, np.zeros((1, transform.features), values.dtype)])
    return padded[np.where(counts, np.cumsum(counts) - counts, -1)]


def _columns_for(contents: Contents, transform: Transform) -> Array:
    """The reader has matched a table's named columns to the network's. Plain arrays go by position."""
    if contents.values is None or transform.kind != "table":
        has, wants = ("a table", "pictures") if contents.is_table else ("pictures", "a table")
        raise InputError(f"{contents.name} holds {has}, but the network reads {wants}.")
    if contents.values.shape[1] != transform.features:
        raise InputError(
            f"{contents.name} has {contents.values.shape[1]} inputs, but the network takes {transform.features}."
        )
    return contents.values if contents.is_table else contents.values.astype(np.float32)


def _classes(labels: Array) -> tuple[str, ...]:
    if labels.dtype.kind != "U":
        return ()
    classes = tuple(sorted(np.unique(labels).tolist(), key=natural_order))
    limits.CLASSES.check(len(classes))
    return classes


def _indices(labels: Array, classes: tuple[str, ...]) -> Array:
    present, where = np.unique(labels, return_inverse=True)
    return np.array([classes.index(label) for label in present])[where]


def _transform(contents: Contents, classes: tuple[str, ...], train: Array, hints: Hints) -> Transform:
    if contents.is_table:
        assert contents.values is not None
        mean, scale = _mean_and_spread(contents.values[train])
        columns, label = contents.columns, contents.label_column or ""
        return Transform(
            "table", contents.shape, 1, 0, columns, tuple(mean.tolist()), tuple(scale.tolist()), label=label
        )
    return picture_transform(contents, classes, train, hints)


def _mean_and_spread(rows: Array) -> tuple[Array, Array]:
    """Of each column. It is scaled to ±1 first, or the squares of very large or very small numbers would be lost."""
    rows = np.where(np.isnan(rows).all(axis=0), 0, rows)
    largest = np.nanmax(np.abs(rows), axis=0)
    largest[largest == 0] = 1
    scaled = rows / largest
    mean, spread = np.nanmean(scaled, axis=0, dtype=np.float64), np.nanstd(scaled, axis=0, dtype=np.float64)
    constant = spread < 100 * np.finfo(rows.dtype).eps  # All that varies is rounding.
    return mean * largest, np.where(constant, np.maximum(largest, 1), spread * largest)


class DataSummary(TypedDict):
    """What was understood of a file, for a user to check."""

    name: str
    examples: int
    features: int
    kind: str  # table, drawings or photos.
    shape: list[int]
    target: str | None  # classes or number; None without labels.
    classes: dict[str, int]  # How many examples each has.
    label_column: str | None
    split: dict[str, int] | None  # None if it cannot be trained on.
    notes: list[str]


def examine(contents: Contents, hints: Hints) -> tuple[Dataset | None, DataSummary]:
    """The data set, if the file can be trained on, and what was understood, for a user to check."""
    dataset = None
    try:
        dataset = to_dataset(contents, hints)
        notes = list(dataset.notes)
    except Untrainable as reason:
        notes = [*contents.notes, str(reason)]
        for drawing in contents.drawings:  # Nothing has opened them yet, and one may be damaged.
            drawing()
    labels = (
        []
        if contents.labels is None or contents.labels.dtype.kind != "U"
        else list(filter(None, contents.labels.tolist()))
    )
    transform = dataset.transform if dataset else CENTRED
    return dataset, {
        "name": contents.name,
        "examples": len(contents) - (0 if contents.labels is None else int(gaps_in(contents.labels).sum())),
        "features": math.prod(contents.shape or transform.shape),
        "kind": "table" if contents.is_table else "drawings" if transform.reads_ink else "photos",
        "shape": list(contents.shape),
        "target": None if contents.labels is None else "classes" if labels else "number",
        "classes": dict(sorted(Counter(labels).items(), key=lambda item: natural_order(item[0]))),
        "label_column": contents.label_column,
        "split": {part: len(getattr(dataset, part)) for part in get_args(Part)} if dataset else None,
        "notes": notes,
    }
