"""The recipe on the page: as widgets, as a link, and as files."""

import math
from collections.abc import Mapping
from functools import partial
from urllib.parse import urlencode, urljoin

import streamlit as st

from nncore.data.bundled import BUNDLED
from nncore.errors import InputError
from nncore.recipes.export import recipe_python, recipe_toml
from nncore.recipes.presets import PRESETS, preset
from nncore.recipes.recipe import SETTINGS, Recipe
from nncore.recipes.setting import Setting
from nncore.ui.components import widgets


def from_link(query: Mapping[str, str]) -> tuple[Recipe, list[str]]:
    """The recipe that a link describes, and a sentence for each value that had to be left out."""
    recipe, problems = Recipe(), []
    for name, value in sorted(query.items(), key=lambda item: item[0] != "preset"):
        try:
            recipe = preset(value) if name == "preset" else recipe.but({name: value})
        except InputError as error:
            problems.append(str(error))
    return recipe, problems


def follow_link() -> None:
    """Takes the settings from the address on arrival. After that, the address follows the settings."""
    arriving, st.session_state["arrived"] = "arrived" not in st.session_state, True
    if arriving and (query := st.query_params.to_dict()):
        space = widgets.workspace()
        space.recipe, problems = from_link(query)
        try:
            space.dataset(space.recipe.data)
        except InputError as error:
            space.recipe = space.recipe.but(data=Recipe().data)
            problems.append(str(error))
        if problems:
            st.session_state["problem"] = "Part of this link was left out. " + " ".join(problems[:3])


def write_link(recipe: Recipe) -> None:
    query = recipe.texts() if recipe != Recipe() else {}
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)


def _widget(setting: Setting) -> None:
    space = widgets.workspace()
    value = space.recipe[setting.name]
    shown = setting.text(value) if isinstance(value, tuple | bool) else value
    common = widgets.bound(setting.name, shown, partial(space.change_setting, setting.name))
    common["help"] = setting.help
    if isinstance(shown, float):
        step = 10.0 ** math.floor(math.log10(shown or 0.1))
        st.number_input(setting.label, value=shown, step=step, format="%g", **common)
    elif isinstance(shown, int):
        st.number_input(setting.label, value=shown, **common)
    elif isinstance(value, tuple):
        st.text_input(setting.label, shown, **common)
    else:
        others = [*BUNDLED, *space.datasets] if setting.name == "data" else setting.choices or ["yes", "no"]
        options = list(dict.fromkeys([*others, shown]))
        st.selectbox(setting.label, options, options.index(shown), **common)


def _apply_preset(name: str) -> None:
    if name:
        widgets.workspace().recipe = preset(name)


def popover() -> None:
    """Its widgets are not built until it is first opened, which keeps the first page quick.

    From then on they stay: a busy server drops a change whose widget has gone by the time it gets to it.
    """
    box = st.popover("Settings", key="settings", on_change="rerun")
    if not (box.open or "settings seen" in st.session_state):
        return
    st.session_state["settings seen"] = True
    recipe = widgets.workspace().recipe
    with box, st.container(key="settings-form", gap="xsmall"):
        current = next((name for name, each in PRESETS.items() if each.recipe == recipe), "")
        options = list(dict.fromkeys([*PRESETS, current]))
        st.selectbox(
            "Preset",
            options,
            options.index(current),
            label_visibility="collapsed",
            format_func=lambda name: f"Preset: {PRESETS[name].title}" if name else "Your own settings; or a preset",
            **widgets.bound("preset", current, _apply_preset),
        )
        with st.container(horizontal=True, gap="xsmall"):
            for setting in SETTINGS.values():
                with st.container(width=141):
                    _widget(setting)
        st.caption("Learning rate and λ act at once; the rest when you next press Train.")


def share(recipe: Recipe) -> None:
    st.caption("This link repeats the run. It holds the settings, and none of your runs, drawings or files.")
    st.code(urljoin(st.context.url or "", "./?" + urlencode(recipe.texts())), None)
    st.caption("The same in Python:")
    st.code(recipe_python(recipe), "python", wrap_lines=True)
    widgets.download("Recipe file", "recipe.toml", lambda: recipe_toml(recipe), help="For `digitlab train --recipe`.")


def take_to_draw_page(recipe: Recipe) -> None:
    """A button that takes a recipe to the main page."""
    if st.button("Take these settings to the Draw page"):
        widgets.workspace().recipe = recipe
        widgets.go("draw")
        st.rerun()
