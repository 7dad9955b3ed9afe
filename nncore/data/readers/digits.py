"""Which way up a file's pictures stand, and which label means the digit 0.

Files do not say, so the classic network reads a sample each way. A reading is taken only if it clearly wins.
"""

from typing import NamedTuple

import numpy as np

from nncore.data.readers.contents import Contents, Hints
from nncore.data.readers.pixels import is_light_paper
from nncore.data.yardstick import digit_outputs
from nncore.engine.arrays import Array
from nncore.errors import InputError

SAMPLE = 200  # Pictures that are read each way.
FEWEST_DIGITS = 5  # With fewer different ones, other shapes can pass for digits: a dash on its side is a 1.
AGREEMENT = 0.6  # The share of labels that the right reading matches, at least. Wrong ones match under a third.
AGREEMENT_LEAD = 0.3  # And its lead over every other reading.
SURE = 0.8  # An output this high is a sure answer.
SURE_SHARE = 0.55  # Without labels: the share of upright digits that get one, at least. Capitals get a third.
SURE_LEAD = 0.25  # And its lead over the same digits on their side.
TALLER = 1.2  # Characters spread at least this much more from top to bottom than from side to side.

# By the label that means 0: the digit that each label stands for, and how to say so.
_NUMBERINGS = {
    "0": ({str(digit): digit for digit in range(10)}, ""),
    "10": ({str(digit or 10): digit for digit in range(10)}, "Label 10 was read as the digit 0, as in Ng's course."),
    "1": ({str(digit + 1): digit for digit in range(10)}, "Labels 1 to 10 were read as the digits 0 to 9."),
    "9": (
        {str((digit - 1) % 10): digit for digit in range(10)},
        "Labels 0 to 8 were read as the digits 1 to 9, and label 9 as the digit 0.",
    ),
}


class _Reading(NamedTuple):
    by_columns: bool
    zero_label: str


def settle_digits(contents: Contents, hints: Hints) -> None:
    """Turns the pictures and renames the labels where that is called for, and notes it."""
    may_turn = contents.values is not None and len(contents.shape) > 1 and hints.layout == "auto"
    plain = _Reading(may_turn and contents.from_matlab and not _stands_upright(contents), _plain_zero(contents, hints))
    measured = None
    if contents.values is not None and len(contents.shape) == 2:
        measured = _measured(contents, plain, may_turn, hints.zero_label == "auto")
    by_columns, zero_label = measured or plain
    if by_columns:
        _turn(contents)
        why = "that makes them upright digits" if measured else "MATLAB and Octave store them so"
        contents.notes.append(f"Pixels were read column by column, as {why}.")
    if zero_label != "0" and contents.labels is not None:
        digits, note = _NUMBERINGS[zero_label]
        if strangers := _present(contents) - set(digits):
            raise InputError(f"If label {zero_label} is the digit 0, label {str(min(strangers))[:30]} is no digit.")
        contents.labels = np.array([str(digits.get(label, label)) for label in contents.labels])
        contents.notes.append(note)


def _present(contents: Contents) -> set[str]:
    """The different labels. An empty one is missing."""
    return set() if contents.labels is None else set(contents.labels.tolist()) - {""}


def _plain_zero(contents: Contents, hints: Hints) -> str:
    if hints.zero_label != "auto":
        return str(hints.zero_label)
    labels = _present(contents) if contents.shape == (20, 20) else set()
    return "10" if {"10"} <= labels <= set(_NUMBERINGS["10"][0]) else "0"


def _measured(contents: Contents, plain: _Reading, may_turn: bool, may_rename: bool) -> _Reading | None:
    """The reading that clearly wins, if one does."""
    assert contents.values is not None
    rows = np.random.default_rng(0).choice(len(contents), min(SAMPLE, len(contents)), replace=False)
    glyphs = _ink(contents.values[rows].reshape(-1, *contents.shape))
    outputs = {False: digit_outputs(glyphs)}
    if may_turn:
        outputs[True] = digit_outputs(glyphs.swapaxes(1, 2))
    if contents.labels is not None:
        present = _present(contents)
        others = [zero for zero, (digits, _) in _NUMBERINGS.items() if may_rename and present <= set(digits)]
        if winner := _by_labels(outputs, contents.labels[rows].tolist(), [plain.zero_label, *others]):
            return winner
    by_columns = _by_sureness(outputs) if may_turn else None
    return None if by_columns is None else plain._replace(by_columns=by_columns)


def _ink(pictures: Array) -> Array:
    """Light on black, whatever the paper."""
    ink = 255 - pictures if is_light_paper(pictures) else pictures
    return (ink - np.quantile(ink, 0.25)).clip(0, 255).astype(np.uint8)  # At least a quarter is paper.


def _by_labels(outputs: dict[bool, Array], labels: list[str], zero_labels: list[str]) -> _Reading | None:
    meanings: dict[tuple[int, ...], str] = {}  # Numberings that agree on these labels are one, and the first stands.
    for zero in zero_labels:
        meanings.setdefault(tuple(_NUMBERINGS[zero][0].get(label, -1) for label in labels), zero)
    agreement = {}
    for meaning, zero in meanings.items():
        digits = np.array(meaning)
        known = digits >= 0  # A set such as EMNIST has letters too.
        if len(set(digits[known])) >= FEWEST_DIGITS:
            for by_columns, output in outputs.items():
                agreement[_Reading(by_columns, zero)] = float(np.mean(output.argmax(axis=1)[known] == digits[known]))
    if not agreement:
        return None
    if any(reading.zero_label == "10" for reading in agreement) and "10" in labels:
        # Read as written, these labels differ only in their tens, which would then be no digits.
        agreement = {reading: share for reading, share in agreement.items() if reading.zero_label != "0"}
    best = max(agreement, key=agreement.__getitem__)
    share = agreement.pop(best)
    return best if share >= max(AGREEMENT, max(agreement.values(), default=0) + AGREEMENT_LEAD) else None


def _by_sureness(outputs: dict[bool, Array]) -> bool | None:
    """Whether it is by columns that the pictures look like digits; None if that is not clear."""
    sure = {by_columns: output.max(axis=1) >= SURE for by_columns, output in outputs.items()}
    best = bool(sure[True].mean() > sure[False].mean())
    varied = len(set(outputs[best].argmax(axis=1)[sure[best]])) >= FEWEST_DIGITS
    return best if varied and sure[best].mean() >= max(SURE_SHARE, sure[not best].mean() + SURE_LEAD) else None


def _stands_upright(contents: Contents) -> bool:
    """Characters are taller than wide, which gives away a .mat file that was saved row by row from Python."""
    assert contents.values is not None
    if contents.shape == (20, 20):  # The course's own layout.
        return False
    ink = contents.values[:: len(contents) // SAMPLE + 1].reshape(-1, *contents.shape[-2:]).mean(axis=0)
    distance = (np.arange(len(ink)) - len(ink) / 2) ** 2
    return bool(ink.sum(axis=1) @ distance > TALLER * ink.sum(axis=0) @ distance)


def _turn(contents: Contents) -> None:
    assert contents.values is not None
    pictures = contents.values.reshape(-1, *contents.shape).swapaxes(-1, -2)
    contents.values, contents.shape = pictures.reshape(len(pictures), -1), pictures.shape[1:]
