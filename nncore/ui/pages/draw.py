"""The main page, which reads from left to right: draw, see the network think, train. This is only its frame.

The live socket fills every part; ui/live/ draws them, and static/stage.css lays them out.
"""

from nncore.display.markup import part, row
from nncore.lab.snapshot import MAIN
from nncore.ui.components import station, widgets

INTRO = "A neural network reads what you draw. Click any neuron to see how, or train a new one and watch it learn."


def stage() -> str:
    network = [
        row([part("prompt"), station.pad(), part("plane-tools")], "drawing"),
        part("seen"),
        station.network(),
        part("answer"),
        part("inspector", role="region", aria_label="Inside the network", tabindex=-1),
    ]
    board = [
        part("cost", "cell"),
        part("accuracy", "cell"),
        row([part("map", "cell"), part("yours")], "map-frame"),
        part("check", "cell"),
    ]
    rows = [
        f'<p class="intro">{INTRO}</p>',
        row(network, "network-row"),
        row([part("buttons"), part("quick")], "controls-row"),
        row([part("choice"), part("status")], "status-row"),
        part("message"),
        row([row(board, "charts"), part("drawer")], "lower"),
    ]
    return station.frame(MAIN, "".join(rows), class_="stage")


def show() -> None:
    widgets.mount("stage", stage())
    station.canvas()
