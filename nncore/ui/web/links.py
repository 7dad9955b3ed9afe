"""Settings in a page's address.

A link is followed once, on arrival, and then leaves the address bar. If it stayed, a reload would bring old
settings back over newer ones.
"""

from collections.abc import Mapping
from urllib.parse import urlencode

from nncore.data.toys import TOYS
from nncore.errors import InputError
from nncore.lab.workspace import Workspace
from nncore.recipes.presets import PRESETS, preset, usual
from nncore.recipes.recipe import Recipe
from nncore.ui.components.wording import settings_in_words


def link_to(recipe: Recipe, address: str) -> str:
    """It names every setting, so that it means the same if a default ever changes."""
    return f"{address}/?{urlencode(recipe.texts())}"


def _base(query: Mapping[str, str]) -> Recipe:
    """What the link's other settings change."""
    name, data = query.get("preset", ""), query.get("data", "")
    if name in PRESETS:
        return preset(name)
    return usual(data) if data in TOYS else Recipe()


def from_link(query: Mapping[str, str]) -> tuple[Recipe, list[str]]:
    """The recipe that a link describes, and a sentence for each value that had to be left out."""
    recipe, problems = _base(query), []
    for name, value in sorted(query.items(), key=lambda item: item[0] != "preset"):
        try:
            recipe = preset(value) if name == "preset" else recipe.but({name: value})
        except InputError as error:
            problems.append(str(error))
    return recipe, problems


def preset_note(name: str) -> str:
    return f"Loaded “{PRESETS[name].title}”. {PRESETS[name].look_for}"


def follow(workspace: Workspace, query: Mapping[str, str]) -> None:
    recipe, problems = from_link(query)
    if len(problems) == len(query):  # Such as a link with only a tracking code, which is no reason to stop a run.
        workspace.choose("loaded", f"This link was left out, and your settings were kept. {' '.join(problems[:3])}")
        return
    if not workspace.snapshot.has_data(recipe.data):
        problems.append(f"The data {recipe.data[:60]!r} is not here; upload it on the Files page.")
        recipe = recipe.but(data=Recipe().data, points=())
    name = query.get("preset", "")
    if name in PRESETS and recipe == preset(name):
        note = preset_note(name)
    else:
        name = name or (recipe.data if recipe.data in TOYS else "")
        what = f"“{PRESETS[name].title}”" if name in PRESETS else "the usual settings"
        changes = settings_in_words(recipe, recipe.differences(_base(query)))
        note = f"This link loaded {what}{changes and ', with ' + changes}. Press Train to run it."
    if problems:
        note = f"Part of this link was left out. {' '.join(problems[:3])} {note}"
    workspace.load_settings(recipe, note)
