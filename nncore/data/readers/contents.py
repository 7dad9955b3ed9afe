"""What a reader found in a file, and the corrections that a user can make to it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np
from PIL import Image

from nncore import limits
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.ink.drawing import Drawing

UNSPLIT = -1  # In `Contents.split`: the file does not say whether the row is for validation or test.

Target = Literal["auto", "classes", "number"]
Layout = Literal["auto", "rows", "columns", "table"]
Frame = Literal["auto", "centred", "photo"]


@dataclass(frozen=True)
class Hints:
    """A user's corrections to how a file is understood."""

    label_column: str = "auto"  # A column's name, its number from 1, "first", "last" or "none".
    target: Target = "auto"
    layout: Layout = "auto"  # Pixels row by row or column by column, or not pixels at all.
    frame: Frame = "auto"  # Treat pictures as drawn characters, or as photos.
    holdout: float = 0.15  # The share for validation, and again for test.
    columns: tuple[str, ...] = ()  # Those of the network that will read the file, if that is known.

    def __post_init__(self) -> None:
        if not 0.01 <= self.holdout <= 0.4:
            raise InputError(f"holdout must be from 0.01 to 0.4, not {self.holdout}.")


def hints_from(corrections: Mapping[str, Any]) -> Hints:
    known = [each.name for each in fields(Hints) if each.name != "columns"]
    if unknown := [name for name in corrections if name not in known]:
        raise InputError(f"There is no correction named {unknown[0][:40]!r}; there are {', '.join(known)}.")
    return Hints(**corrections)


@dataclass
class Contents:
    """Either `values`, one example a row, or `drawings`, which are opened one at a time to save memory."""

    values: Array | None = None
    shape: tuple[int, ...] = ()  # As in Transform. Pixels run from 0 to 255.
    drawings: Sequence[Callable[[], Drawing]] = ()
    labels: Array | None = None  # Text for classes, floats for numbers.
    split: Array | None = None
    columns: tuple[str, ...] = ()
    label_column: str | None = None
    notes: list[str] = field(default_factory=list)
    name: str = ""

    def __len__(self) -> int:
        return len(self.drawings if self.values is None else self.values)

    @property
    def is_table(self) -> bool:
        return len(self.shape) == 1

    def drawing(self, row: int) -> Drawing:
        if self.values is None:
            return self.drawings[row]()
        planes = self.values[row].reshape(self.shape).clip(0, 255).astype(np.uint8)
        return Image.fromarray(planes if planes.ndim == 2 else np.moveaxis(planes, 0, 2))


def check_size(rows: int, columns: int) -> None:
    limits.ROWS.check(rows)
    limits.COLUMNS.check(columns)
    limits.CELLS.check(rows * columns)
