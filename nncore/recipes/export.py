"""A recipe as a TOML file, and as lines of Python."""

import json
import tomllib
from typing import Any

from nncore.errors import InputError
from nncore.files import PathLike, decode, read_bytes, reading
from nncore.recipes.recipe import SETTINGS, Recipe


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
