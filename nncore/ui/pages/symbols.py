"""Name some symbols, draw each a few times, and train a network on them. ui/live/symbols.py fills this frame."""

import streamlit as st

from nncore.display import markup
from nncore.display.markup import part, row
from nncore.lab import symbols
from nncore.lab.snapshot import MAIN
from nncore.ui.components import files, station, widgets

NAME = markup.attributes(
    aria_label="Name of a new symbol",
    placeholder="A name, such as face",
    maxlength=symbols.LONGEST_NAME,
    required=True,
    autocomplete="off",
    autocapitalize="off",
)


def _frame() -> str:
    naming = [
        "<h3>1. Name your symbols</h3>",
        f'<form class="row new-symbol"><input {NAME}><button>Add</button></form>',
    ]
    drawing = [
        "<h3>2. Draw one, then press its name</h3>",
        row([station.pad(with_photos=False)], "board-and-tools"),
        row(
            [part("symbol-choices"), '<small class="keys">Or press its number key. Enter repeats the last.</small>'],
            "stack filing",
        ),
    ]
    training = ["<h3>3. Train a network to read them</h3>", part("symbol-train", "row")]
    drawn = [
        row(
            ["<h3>Your drawings <small>(press one to delete it)</small></h3>", part("symbol-undo", "row")], "row title"
        ),
        part("symbol-cards"),
    ]
    areas = [
        row(naming, "stack naming"),
        row(drawing, "sketch"),
        row(training, "stack training"),
        row(drawn, "stack drawn"),
    ]
    return station.frame(MAIN, "".join(areas) + part("message"), class_="symbols")


def show() -> None:
    workspace = widgets.workspace()
    if widgets.mount("symbols", _frame()):  # Train goes through Streamlit, which alone can change the page.
        with widgets.problems_shown():
            workspace.train_symbols()
            widgets.go("draw")
            st.rerun()
    station.canvas()
    files.download(f"Download {symbols.FILE_NAME}", symbols.FILE_NAME, lambda: symbols.as_jsonl(workspace.snapshot))
