"""The main page: draw, train, watch. The live socket draws all of it; this is only its frame."""

from nncore.lab.snapshot import MAIN
from nncore.ui.components import markup, station, widgets
from nncore.ui.components.markup import part


def show() -> None:
    reader = markup.row([station.pad(), part("answer"), part("teach")], "reader")
    controls = markup.row([part("buttons"), part("quick"), part("choice")]) + part("status") + part("message")
    cells = markup.row([part(name, "cell") for name in ("cost", "tiles", "accuracy", "check")], "board of-2")
    widgets.mount("stage", station.frame(MAIN, reader + controls + part("drawer") + cells, style="--height:260px"))
    station.canvas()
