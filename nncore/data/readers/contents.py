"""What a reader found in a file, and the corrections that a user can make to it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from PIL import Image

from nncore import limits
from nncore.arguments import described
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.ink.drawing import Drawing
from nncore.ink.transform import Transform

UNSPLIT = -1  # In `Contents.split`: the file does not say whether the row is for validation or test.

Target = Literal["auto", "classes", "number"]
Layout = Literal["auto", "rows", "columns", "table"]
ZeroLabel = Literal["auto", "0", "1", "9", "10"]
Header = Literal["auto", "yes", "no"]
Frame = Literal["auto", "centred", "symbol", "photo"]
_CHOICES = {"target": Target, "layout": Layout, "frame": Frame, "zero_label": ZeroLabel, "header": Header}


@dataclass(frozen=True)
class Hints:
    """A user's corrections to how a file is understood."""

    label_column: str = "auto"  # A column's name, its number from 1, "first", "last" or "none".
    target: Target = "auto"
    layout: Layout = "auto"  # Pixels row by row or column by column, or not pixels at all.
    frame: Frame = "auto"  # Treat pictures as characters, as whole symbols, or as photos.
    holdout: float = 0.15  # The share for validation, and again for test.
    zero_label: ZeroLabel = "auto"  # The label that means the digit 0; "0" keeps the labels as they are written.
    header: Header = "auto"  # Whether a table's first row holds the names of its columns.
    ignore: tuple[str, ...] = ()  # Columns to leave out,
    keep: tuple[str, ...] = ()  # and to use as inputs although they look like row numbers or names.
    # These two are no corrections: they describe the network for tables that will read the file, if that is known.
    network: Transform | None = None
    classes: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the network needs."""
        return self.network.sources if self.network else ()

    def __post_init__(self) -> None:
        """Values may be given as text or as Python's own: 1 or "1", True or "yes", ["a", "b"] or "a, b"."""
        tidy: dict[str, Any] = {name: str(getattr(self, name)).strip() for name in ("label_column", *_CHOICES)}
        if tidy["label_column"].lower() in ("auto", ""):
            tidy["label_column"] = "auto"
        if isinstance(self.header, bool):
            tidy["header"] = "yes" if self.header else "no"
        for name in ("ignore", "keep"):
            given = getattr(self, name)
            names = given if isinstance(given, Iterable) and not isinstance(given, str) else str(given).split(",")
            tidy[name] = tuple(filter(None, (str(each).strip() for each in names)))
        for name, value in tidy.items():
            if name in _CHOICES and value not in get_args(_CHOICES[name]):
                raise InputError(f"{name} must be one of {', '.join(get_args(_CHOICES[name]))}, not {value[:40]!r}.")
            object.__setattr__(self, name, value)
        if not isinstance(self.holdout, Real) or not 0.01 <= self.holdout <= 0.4:
            raise InputError(f"holdout must be from 0.01 to 0.4, not {described(self.holdout)}.")


CORRECTIONS = [each.name for each in fields(Hints) if each.name not in ("network", "classes")]


def hints_from(corrections: Mapping[str, Any]) -> Hints:
    if unknown := [name for name in corrections if name not in CORRECTIONS]:
        raise InputError(f"There is no correction named {unknown[0][:40]!r}; there are {', '.join(CORRECTIONS)}.")
    return Hints(**corrections)


@dataclass
class Contents:
    """Either `values`, one example a row, or `drawings`, which are opened one at a time to save memory."""

    values: Array | None = None
    shape: tuple[int, ...] = ()  # As in Transform. Pixels run from 0 to 255.
    drawings: Sequence[Callable[[], Drawing]] = ()
    labels: Array | None = None  # Text for classes, floats for numbers; "" or NaN where one is missing.
    split: Array | None = None
    writers: Array | None = None  # Who drew each, as text; "" where the file does not say.
    columns: tuple[str, ...] = ()
    label_column: str | None = None
    notes: list[str] = field(default_factory=list)
    name: str = ""
    are_strokes: bool = False
    are_symbols: bool = False  # The file says so itself, which matters if its labels happen to be digits.
    from_matlab: bool = False  # Rows of pixels then run column by column, unless they prove not to.

    def __len__(self) -> int:
        return len(self.drawings if self.values is None else self.values)

    @property
    def is_table(self) -> bool:
        return len(self.shape) == 1

    def only(self, rows: Array) -> "Contents":
        """With just those examples."""
        return replace(
            self,
            values=None if self.values is None else self.values[rows],
            drawings=[self.drawings[row] for row in rows] if self.drawings else (),
            labels=None if self.labels is None else self.labels[rows],
            split=None if self.split is None else self.split[rows],
            writers=None if self.writers is None else self.writers[rows],
        )

    def drawing(self, row: int) -> Drawing:
        if self.values is None:
            return self.drawings[row]()
        planes = self.values[row].reshape(self.shape).clip(0, 255).astype(np.uint8)
        return Image.fromarray(planes if planes.ndim == 2 else np.moveaxis(planes, 0, 2))


def check_size(rows: int, columns: int) -> None:
    limits.ROWS.check(rows)
    limits.COLUMNS.check(columns)
    limits.CELLS.check(rows * columns)
