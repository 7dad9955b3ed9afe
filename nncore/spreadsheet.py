"""Results as CSV."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """A column for every key that any row has."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer.writerow(map(_as_text, names))
    writer.writerows([_as_text(row.get(name)) for name in names] for row in rows)
    text = buffer.getvalue()
    return text if text.isascii() else "\ufeff" + text  # Excel knows UTF-8 only by this mark.


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; after an apostrophe it stays text."""
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return cell
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
