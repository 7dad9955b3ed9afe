"""The kinds of setting, and how each is read from text and written as text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from nncore import limits
from nncore.errors import InputError


@dataclass(frozen=True)
class Setting:
    """One setting, and how it is read from and written as text."""

    label: str
    help: str
    name: str = ""  # In flags, links and files.
    attribute: str = ""  # In Python.
    default: Any = None
    choices: tuple[str, ...] = ()
    low: float = 0
    high: float = 0

    def parse(self, value: Any) -> Any:
        """The value in its proper type, from text or from a Python or NumPy value. A bad one is an InputError."""
        try:
            return self._parse(value.tolist() if hasattr(value, "tolist") else value)
        except InputError:
            raise
        except (ValueError, TypeError, OverflowError):
            raise InputError(f"{self.name} must be {self.expects}, not {str(value)[:40]!r}.") from None

    def _parse(self, value: Any) -> Any:
        kind = type(self.default)
        if self.choices:
            return self.choices[self.choices.index(str(value).strip().lower())]
        if kind is bool:
            return msgspec.convert({"yes": True, "no": False}.get(str(value).lower(), value), bool, strict=False)
        if kind is str:
            return msgspec.convert(value, Annotated[str, msgspec.Meta(min_length=1, max_length=limits.LONGEST_NAME)])
        if isinstance(value, bool):  # dropout=True would otherwise mean 1.
            raise TypeError
        bounds = msgspec.Meta(ge=kind(self.low), le=kind(self.high))
        return msgspec.convert(float(value), Annotated[kind, bounds], strict=False)

    @property
    def expects(self) -> str:
        """What a good value is, for an error message."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        span = f"from {self.low:g} to {self.high:,.10g}"
        kinds = {bool: "yes or no", str: "a name as text", int: f"a whole number {span}", float: f"a number {span}"}
        return kinds[type(self.default)]

    def text(self, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Layers(Setting):
    """The widths of the hidden layers."""

    expects = "layer widths such as 25 or 100x50, or none"

    def _parse(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, str):
            value = [] if value.strip().lower() in ("", "none", "0") else re.split(r"\s*[,x×\s-]\s*", value.strip())
        widths = tuple(int(str(width)) for width in (value if isinstance(value, Iterable) else [value]))
        if min(widths, default=1) < 1:
            raise ValueError
        limits.LAYERS.check(len(widths))
        limits.UNITS.check(max(widths, default=0))
        return widths

    def text(self, value: tuple[int, ...]) -> str:
        return "x".join(map(str, value)) or "none"
