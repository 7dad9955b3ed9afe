"""Telling the user how a file was understood. The page shows the same sentences itself."""

import logging
from collections.abc import Iterable

_log = logging.getLogger("nncore")


def tell(name: str, notes: Iterable[str]) -> None:
    """Unless a program has set up logging, they appear on standard error."""
    for note in notes:
        _log.warning("%s", "".join(character if character.isprintable() else " " for character in f"{name}: {note}"))
