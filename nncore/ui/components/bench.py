"""The parts of a page that show a bench: the pad and its answer, the run's buttons, and the live board."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
import streamlit as st

from nncore import limits
from nncore.data.readers.contents import Contents
from nncore.data.readers.drawings import SUFFIXES, open_picture
from nncore.lab import uploads
from nncore.lab.workspace import NamedModel
from nncore.models.model import Model
from nncore.models.prediction import Source, predict
from nncore.recipes.recipe import Recipe
from nncore.training.run import Run
from nncore.ui.components import panels, pictures, widgets
from nncore.ui.components.widgets import attempt, chart_slot, slot

PAD = 280  # Pixels; more does not fit a phone.


def _answer(name: str, model: Model | None, testid: str = "") -> str:
    shape = model.transform.shape if model else (20, 20)
    key = f'<i style="background:{pictures.POSITIVE}"></i>for <i style="background:{pictures.NEGATIVE}"></i>against'
    figures = [
        (slot(f"{name}-prediction", "prediction", f'aria-live="polite" {testid}'), slot(f"{name}-kind")),
        (slot(f"{name}-seen"), f"It sees {shape[-1]}×{shape[-2]}" if len(shape) > 1 else ""),
        (slot(f"{name}-why"), key),
    ][: 3 if model is None or model.transform.reads_ink else min(len(shape), 2)]
    trio = "".join(f"<figure>{content}<figcaption>{caption}</figcaption></figure>" for content, caption in figures)
    rows = "".join(slot(f"{name}-{part}", part) for part in ("note", "bars", "classes", "teach"))
    return f'<div class="lab-answer"><div class="trio of-{len(figures)}">{trio}</div>{rows}</div>'


def pad(name: str) -> None:
    from streamlit_drawable_canvas import st_canvas  # Importing it needs a running Streamlit.

    shown = widgets.workspace().bench(name).shown
    with st.container(width=PAD, gap="xsmall"):
        with st.container(key="canvas"):
            # As a fragment, so that the canvas's own message after Clear redraws nothing else.
            st.fragment(st_canvas)(
                stroke_width=12, stroke_color="white", update_streamlit=False, height=PAD, width=PAD, key="ink"
            )
        buttons = '<button class="undo">Undo</button><button class="clear">Clear</button>'
        answer = _answer(name, shown.model if shown else None, 'data-testid="prediction"')
        widgets.mount(f"{name}-pad", f'<lab-pad bench="{name}">{buttons}</lab-pad>{answer}')


def _still_answer(model: Model, source: Source) -> None:
    [reading] = predict(model, source)
    slots = panels.answer(model, reading, "" if reading.label else "This picture is blank. Try another, or draw.")
    widgets.mount(
        "still",
        _answer("still", model, 'data-testid="picture-prediction"'),
        {f"still-{k}": v for k, v in slots.items()},
    )


def picture_reader(model: Model) -> None:
    file = st.file_uploader("A picture to read", type=list(SUFFIXES), max_upload_size=limits.FILE.most)
    if file is None:
        return
    with widgets.problems_shown(), st.spinner("Reading…"):
        if st.session_state.get("picture", (None,))[0] != file.file_id:
            st.session_state["picture"] = file.file_id, uploads.isolated(open_picture, file.getvalue(), file.name)
        picture = st.session_state["picture"][1]
        small = picture.copy()
        small.thumbnail((PAD, 160))
        widgets.mount("thumbnail", f'<div class="lab-thumbnail">{panels.image(small, "Your picture")}</div>')
        _still_answer(model, picture)


def row_reader(model: Model) -> None:
    """For a network that reads a table: an example to edit, which starts at typical values."""
    transform = model.transform
    names = transform.names
    edited = st.data_editor(
        {
            "Input": list(names),
            "Value": [float(f"{m or s / 2:.4g}") for m, s in zip(transform.mean, transform.scale, strict=True)],
        },
        disabled=["Input"],
        hide_index=True,
    )
    values = np.nan_to_num(np.array([edited["Value"]], float))
    _still_answer(model, Contents(values, transform.shape))


def reader(name: str, model: Model) -> None:
    """Whichever way of asking suits the network."""
    if model.transform.reads_ink:
        pad(name)
        return
    with st.container(width=PAD):
        st.caption(f"This network reads {'photos' if model.transform.kind == 'photo' else 'numbers'}, not the pad.")
        (picture_reader if model.transform.kind == "photo" else row_reader)(model)


def handle_buttons(name: str, recipe: Recipe, pace: str = "") -> None:
    """Acts on a bench's buttons. Not from their callbacks, which may run before that of a setting just typed."""
    space, pressed = widgets.workspace(), st.session_state.get
    place = space.bench(name)
    run = place.under_way
    if pressed(f"{name}-train") or pressed(f"{name}-reset"):
        space.train(recipe, name, paused=bool(pressed(f"{name}-reset")), pace=pace)
    elif pressed(f"{name}-step"):
        (run or space.train(recipe, name, paused=True)).control.step()
        place.own = None
    elif pressed(f"{name}-pause") and run:
        run.control.set_paused(not run.control.paused)
        place.own = None


def buttons(name: str, full: bool = False) -> None:
    """Train and Pause; in full, Step and Reset too. Call it in a horizontal container, after `handle_buttons`."""
    run = widgets.workspace().bench(name).under_way
    st.button("Train", f"{name}-train", type="primary", width=80)
    st.button("Resume" if run and run.control.paused else "Pause", f"{name}-pause", disabled=run is None, width=80)
    if full:
        st.button("Step", f"{name}-step")
        st.button("Reset", f"{name}-reset")


def status(name: str) -> None:
    """Also makes the buttons follow the run: the feed compares the state here with the server's."""
    state = escape(widgets.workspace().bench(name).state)
    widgets.mount(
        f"{name}-status", f'<div class="status" data-bench="{name}" data-state="{state}">{slot(f"{name}-status")}</div>'
    )


def weights_panel(name: str, height: str, excited: bool = False) -> str:
    key = '<span><i class="frame"></i> excited by your drawing</span>' * excited
    sheet = slot(f"{name}-tiles") + slot(f"{name}-excited") * excited
    footer = f"<small>{slot(f'{name}-key')}{key}</small>"
    body = f'{slot(f"{name}-title")}<div class="sheet">{sheet}</div>{footer}'
    return f'<div class="lab-weights" style="--height:{height}">{body}</div>'


def board(name: str, parts: Sequence[str], height: str = "300px", excited: bool = False, columns: int = 2) -> None:
    """`parts` are from cost, accuracy, tiles and verdict."""
    check = (
        f'<div class="lab-check" style="--height:{height}">'
        '<header><b>Gradient check</b><button data-action="check">Check now</button></header>'
        f"{slot(f'{name}-verdict', 'verdict')}{slot(f'{name}-differences', 'chart')}</div>"
    )
    special = {"tiles": weights_panel(name, height, excited), "verdict": check}
    cells = "".join(special.get(part) or chart_slot(f"{name}-{part}", height) for part in parts)
    feed = f'<lab-feed bench="{name}" slots="{" ".join(parts)}"></lab-feed>'
    widgets.mount(f"{name}-board", f'<div class="lab-board of-{columns}">{cells}</div>{feed}')


def _untrained(name: str, recipe: Recipe) -> None:
    """Until its first run, a lesson's bench shows the starting weights."""
    space = widgets.workspace()
    place = space.bench(name)
    if place.run is None and (place.own is None or place.own.model.recipe != recipe):
        place.own = NamedModel("Untrained", Run(recipe, space.dataset(recipe.data)).model)


def experiment(name: str, recipe: Recipe, parts: Sequence[str], height: str = "300px", excited: bool = False) -> None:
    """A lesson's run: buttons, status and board."""
    _untrained(name, recipe)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        attempt(handle_buttons, name, recipe, "Normal")()
        buttons(name)
        status(name)
    widgets.last_problem()
    board(name, parts, height, excited, 3 if len(parts) == 3 else 2)


def side_by_side(sides: Mapping[str, tuple[str, Recipe]], parts: Sequence[str]) -> None:
    """Two runs that start together. `sides` maps each bench's name to its title and recipe."""
    if st.button("Train both", type="primary"):
        with widgets.problems_shown():
            for name, (_, recipe) in sides.items():
                widgets.workspace().train(recipe, name, pace="Normal")
    for column, (name, (title, recipe)) in zip(st.columns(len(sides), gap="medium"), sides.items(), strict=True):
        _untrained(name, recipe)
        with column:
            st.markdown(f"#### {title}")
            status(name)
            board(name, parts, "260px", columns=1)
