"""Which of a file's examples are for training, which for validation, and which for the test."""

import hashlib
from collections import Counter
from typing import NamedTuple

import numpy as np

from nncore.data.bundled import TEST, VALIDATION
from nncore.data.dataset import stratified_order
from nncore.data.readers.contents import UNSPLIT, Contents
from nncore.engine.arrays import Array

FEWEST_WRITERS = 3  # Two to learn from, and one to validate on.
WRITERS_FOR_A_TEST = 6  # With fewer, training cannot spare anybody else.
MOST_HELD_OUT = 10_000
PLENTY, PLENTY_OF_EACH = 100, 10  # With fewer drawings in all, or in a typical class, none are spared for a test.
FEWEST_TO_SPARE_ONE = 5  # A class with fewer drawings needs them all for training.
FEWEST_TO_VALIDATE = 4

TOO_FEW = "There are too few drawings to validate, so all are used for training, and there is no score on new ones."


class Split(NamedTuple):
    """Rows of the file, and what a user must know about how they were chosen."""

    train: Array
    validation: Array
    test: Array
    notes: tuple[str, ...] = ()


def split(contents: Contents, labels: Array, holdout: float) -> Split:
    """Keeps the file's own validation and test rows, and takes whichever it lacks fairly from the rest."""
    given = np.full(len(contents), UNSPLIT) if contents.split is None else contents.split
    if (given == UNSPLIT).sum() < 3:
        given = np.full(len(contents), UNSPLIT)
    if (given == UNSPLIT).all() and (people := by_writer(contents, labels, holdout)):
        return people
    is_scarce = len(labels) < PLENTY or np.median(np.bincount(labels)) < PLENTY_OF_EACH
    if (given == UNSPLIT).all() and contents.are_strokes and is_scarce:
        return _sparingly(labels, holdout)
    rest = np.flatnonzero(given == UNSPLIT)
    rest = rest[stratified_order(labels[rest])]
    count, held = min(max(round(holdout * len(rest)), 1), MOST_HELD_OUT), []
    for part in (VALIDATION, TEST):
        rows = np.flatnonzero(given == part)
        if not len(rows):
            rest, rows = rest[:-count], rest[-count:]
        held.append(rows)
    return Split(rest, held[0], held[1])


def _sparingly(labels: Array, holdout: float) -> Split:
    """Validates on what each class can spare, if that is enough for a score to mean anything."""
    order, held = stratified_order(labels), []
    for label in np.unique(labels):
        rows = order[labels[order] == label]
        if len(rows) >= FEWEST_TO_SPARE_ONE:
            held += rows[-max(round(holdout * len(rows)), 1) :].tolist()
    # On one class alone, a network that always gives the same answer would be perfect.
    if len(held) < FEWEST_TO_VALIDATE or len(set(labels[held])) < 2:
        return Split(order, order[:0], order[:0], (TOO_FEW,))
    note = f"Only {len(held):,} drawings could be spared for validation, so its score is rough, and none for a test."
    return Split(order[~np.isin(order, held)], np.array(held), order[:0], (note,))


def by_writer(contents: Contents, labels: Array, holdout: float, with_test: bool = True) -> Split | None:
    """Holds out whole people, so that a score says how a stranger is read. None if the file names too few."""
    if contents.writers is None:
        return None
    writers = contents.writers
    drawn = Counter(filter(None, writers.tolist()))
    if len(drawn) < FEWEST_WRITERS:
        return None
    # This order looks random, and stays the same as more people join.
    waiting = sorted(drawn, key=lambda name: hashlib.sha256(name.encode()).digest())

    def hold_out() -> list[str]:
        """The next people in line: enough for their share of the people, and for half their share of the drawings."""
        held: list[str] = []
        while len(waiting) >= FEWEST_WRITERS:
            held.append(waiting.pop(0))
            enough_drawings = sum(drawn[name] for name in held) >= max(holdout * drawn.total() / 2, FEWEST_TO_VALIDATE)
            if enough_drawings and len(held) >= round(holdout * len(drawn)):
                break
        return held

    validating = hold_out()
    if sum(drawn[name] for name in validating) < FEWEST_TO_VALIDATE:
        order = stratified_order(labels)
        return Split(order, order[:0], order[:0], (TOO_FEW,))
    testing = hold_out() if with_test and len(drawn) >= WRITERS_FOR_A_TEST else []
    train = np.flatnonzero(~np.isin(writers, validating + testing))
    note = f"Split by writer: of {len(drawn):,} people, training never sees the {len(validating):,} for validation"
    notes = [f"{note} or the {len(testing):,} for the test." if testing else f"{note}."]
    if unseen := len(set(labels.tolist()) - set(labels[train].tolist())):
        notes.append(f"Classes that only those people drew cannot be learnt from this file: {unseen:,}.")
    if nameless := len(writers) - drawn.total():
        notes.append(f"Drawings that name no writer are used for training: {nameless:,}.")
    validation, test = (np.flatnonzero(np.isin(writers, names)) for names in (validating, testing))
    return Split(train[stratified_order(labels[train])], validation, test, tuple(notes))
