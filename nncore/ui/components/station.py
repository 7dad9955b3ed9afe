"""Stations in Streamlit's script: the frames whose parts the live socket fills, for lessons and other pages."""

from collections.abc import Mapping, Sequence
from html import escape
from urllib.parse import urlencode

import streamlit as st

from nncore.data.readers.drawings import SUFFIXES
from nncore.display import markup
from nncore.display.markup import part
from nncore.recipes.recipe import Recipe
from nncore.ui.components import widgets

CANVAS = 420  # Its own pixels. The page scales it to the pad.


def frame(name: str, html: str, recipe: Recipe | None = None, **more: object) -> str:
    """`recipe` is what a lesson's Train button runs."""
    query = urlencode(recipe.texts()) if recipe else None
    return f"<div {markup.attributes(data_station=name, data_recipe=query, **more)}>{html}</div>"


def canvas() -> None:
    """The drawable canvas, once on any page with a pad. static/pad.js lays it over the pad."""
    from streamlit_drawable_canvas import st_canvas  # Importing it needs a running Streamlit.

    with st.container(key="canvas", width=CANVAS):
        # As a fragment, so that the canvas's own message after Clear redraws nothing else.
        st.fragment(st_canvas)(
            stroke_width=18, stroke_color="white", update_streamlit=False, height=CANVAS, width=CANVAS, key="ink"
        )


def pad(with_photos: bool = True) -> str:
    surface = '<lab-pad role="img" aria-label="Drawing pad"></lab-pad>'
    photo = markup.file_picker("Photo", data_action="photo", accept=",".join(SUFFIXES)) if with_photos else ""
    source = part("source") if with_photos else ""
    tools = f'<button class="undo repeats">Undo</button><button class="clear">Clear</button>{photo}'
    return f'<div class="pad">{surface}{source}</div><div class="tools">{tools}</div>'


def network() -> str:
    """The picture of the station's network."""
    picture = markup.row([part("shapes"), part("neurons")], "picture")
    return markup.row([part("headings"), picture, part("key")], "net")


def run_controls() -> str:
    return markup.row([part("buttons"), part("status")], "row run-controls") + part("message")


def beside_plane(name: str, recipe: Recipe, html: str, share: float = 1, trains: bool = True) -> None:
    """A lesson's boundary, with `html` beside it and `share` times as wide."""
    pair = f'<div class="beside-plane" style="--beside:{share}fr">{part("boundary")}{html}</div>'
    widgets.mount(f"{name}-plane", frame(name, (run_controls() if trains else "") + pair, recipe))


def reader(name: str, recipe: Recipe | None = None) -> None:
    """A pad, and the answer of the station's network."""
    widgets.mount("reader", frame(name, pad() + part("answer") + part("message"), recipe, class_="reader"))
    canvas()


def _board(parts: Sequence[str], height: str, columns: int) -> str:
    cells = "".join(part(name, "cell") for name in parts)
    return f'<div class="board of-{columns}" style="--height:{height}">{cells}</div>'


def board(name: str, parts: Sequence[str], height: str) -> None:
    widgets.mount("board", frame(name, _board(parts, height, len(parts))))


def experiment(name: str, recipe: Recipe, parts: Sequence[str], height: str = "300px") -> None:
    """A lesson's run: buttons, status and board."""
    widgets.mount(
        f"{name}-experiment", frame(name, run_controls() + _board(parts, height, 3 if len(parts) == 3 else 2), recipe)
    )


def compared(titles: Mapping[str, str], parts: Sequence[str], height: str, recipes: Mapping[str, Recipe]) -> str:
    """Stations beside each other. `titles` and `recipes` go by their names."""
    columns = (
        frame(name, f"<h3>{escape(title)}</h3>{part('status')}{_board(parts, height, 1)}", recipes.get(name))
        for name, title in titles.items()
    )
    return markup.row(columns, "sides")


def side_by_side(sides: Mapping[str, tuple[str, Recipe]], parts: Sequence[str], height: str = "230px") -> None:
    """Two runs that start together. `sides` maps each station's name to its title and recipe."""
    titles = {name: title for name, (title, _) in sides.items()}
    recipes = {name: recipe for name, (_, recipe) in sides.items()}
    first, button = next(iter(sides)), markup.button("Train both", "train-all", class_="primary")
    html = frame(first, button + part("message"), recipes[first]) + compared(titles, parts, height, recipes)
    widgets.mount("side-by-side", html)


def take_to_draw_page(recipe: Recipe) -> None:
    def take() -> None:
        widgets.workspace().load_settings(recipe, "Loaded the lesson's settings. Press Train to run them.")
        widgets.go("draw")

    widgets.button("Take these settings to the Draw page", take)
