"""The choices that hold a visitor's own writing. Unlike the place of a slider, that is work, and must not be lost."""

from collections.abc import Mapping
from typing import Any

NAME, ANSWER, GRADIENT = "hand-in:name", "hand-in:answer-", "mine:text"  # An answer's name ends in its number.


def _writing_in(choices: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: text
        for name, text in choices.items()
        if name.startswith((NAME, ANSWER, GRADIENT)) and isinstance(text, str) and text.strip()
    }


def merged_writing(present: Mapping[str, Any], restored: Mapping[str, Any]) -> tuple[dict[str, str], bool]:
    """The writing of both, and whether that is more than was here.

    An answer that differs is added below the present one. A name or a gradient only fills an empty box.
    """
    before = _writing_in(present)
    merged = dict(before)
    for name, text in _writing_in(restored).items():
        here = before.get(name, "")
        if not here or (name.startswith(ANSWER) and here in text):
            merged[name] = text
        elif name.startswith(ANSWER) and text not in here:
            merged[name] = f"{here}\n\n{text}"
    return merged, merged != before
