"""Recipes and results as text that other programs read."""

import csv
import io
import json
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

from nncore.errors import InputError
from nncore.experiments.recipe import SETTINGS, Recipe
from nncore.files import PathLike, decode, read_bytes, reading


def recipe_toml(recipe: Recipe) -> str:
    """The file that `digitlab train --recipe` runs. JSON's strings and numbers are TOML's too."""
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in recipe.plain().items())


def read_settings(path: PathLike) -> dict[str, Any]:
    data = read_bytes(path)
    with reading(str(path), "a recipe"):
        try:
            return tomllib.loads(decode(data))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"It is not a recipe: {error}.") from None


def recipe_python(recipe: Recipe) -> str:
    values = recipe.plain()
    arguments = ", ".join(f"{SETTINGS[name].attribute}={values[name]!r}" for name in recipe.differences(Recipe()))
    return f"import nncore\n\nrun = nncore.train(nncore.Recipe({arguments}))\nprint(run.summary())\n"


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer.writerow(map(_inert, names))
    writer.writerows([_inert(row.get(name)) for name in names] for row in rows)
    return buffer.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; after an apostrophe it stays text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
