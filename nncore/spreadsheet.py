"""Results as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """A column for every key that any row has."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer.writerow(map(_as_text, names))
    writer.writerows([_as_text(row.get(name)) for name in names] for row in rows)
    return buffer.getvalue()


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; after an apostrophe it stays text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
