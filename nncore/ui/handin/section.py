"""What the file says of one run or sweep, and the parts that both have: settings, cautions and ways to repeat it."""

import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlencode

from nncore.data.bundled import BUNDLED
from nncore.gradients.mistakes import MISTAKES, NO_MISTAKE
from nncore.recipes.presets import usual
from nncore.recipes.recipe import SETTINGS, Recipe
from nncore.ui.components.wording import CHOICES, value_text
from nncore.ui.web.links import link_to

NO_VALIDATION = "Its data has too few examples to set some aside for validation, so there is no score."

_SPECIAL_IN_QUOTES = re.compile(r'["“”„$`\\!%]')  # Some shell acts on each of these, even between double quotes.


class Repeat(NamedTuple):
    """A way to train it again."""

    label: str
    command: Sequence[str]  # In pieces that should not be split over lines.
    link: str = ""  # With every setting.
    printed_link: str = ""  # The same run, short enough to type from paper.


@dataclass
class Section:
    """All of it is plain text, but for the figures."""

    title: str
    cautions: list[str]
    settings: dict[str, str]
    results: list[str] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)  # HTML, by its caption.
    table: list[dict[str, str]] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)


def setting_text(recipe: Recipe, name: str) -> str:
    if name == "data":
        return CHOICES["data"].get(recipe.data, recipe.data)
    return str(len(recipe.points) or "none") if name == "points" else value_text(recipe, name)


def settings_of(recipes: Sequence[Recipe], varied: Collection[str] = ()) -> dict[str, str]:
    """All that have an effect and are the same in every recipe, by their labels."""
    names = [name for name in SETTINGS if name not in varied and not all(each.ignores(name) for each in recipes)]
    return {SETTINGS[name].label: setting_text(recipes[0], name) for name in names}


def cautions_about(recipes: Sequence[Recipe]) -> list[str]:
    own = dict.fromkeys(recipe.data for recipe in recipes if recipe.data not in BUNDLED)
    bugs = dict.fromkeys(recipe.bug for recipe in recipes if recipe.bug != NO_MISTAKE)
    return [
        *(
            f"Trained on the student's own data, “{name}”, which is not in this file. "
            "To repeat it you need the same data under that name, read in the same way."
            for name in own
        ),
        *(
            f"The commands quote “{name}” for macOS and Linux. On Windows, use a copy of the data with a plainer name."
            for name in own
            if _SPECIAL_IN_QUOTES.search(name)
        ),
        *(f"Trained with a planted mistake in backprop: {MISTAKES[bug].title}." for bug in bugs),
    ]


def _unusual(recipe: Recipe) -> dict[str, str]:
    return {"data": recipe.data} | recipe.differences(usual(recipe.data))


def quoted(text: str) -> str:
    """As one argument. Double quotes are the only kind that cmd.exe, PowerShell and POSIX shells all take."""
    if _SPECIAL_IN_QUOTES.search(text):
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w+=:,./-]+", text, re.ASCII) else f'"{text}"'


def flags(settings: Mapping[str, str]) -> list[str]:
    return [f"--{name} {quoted(text)}" for name, text in settings.items()]


def command_settings(recipe: Recipe) -> dict[str, str]:
    """For a user's own data, the command would suit any setting that is left out to that data."""
    return _unusual(recipe) if recipe.data in BUNDLED else recipe.texts()


def repeat_run(label: str, recipe: Recipe, address: str) -> Repeat:
    command = ["digitlab train", *flags(command_settings(recipe))]
    return Repeat(label, command, link_to(recipe, address), f"{address}/?{urlencode(_unusual(recipe), safe=':,')}")
