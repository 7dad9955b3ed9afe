import html
import re

import numpy as np

from nncore.lab.snapshot import MAIN
from nncore.ui.live.messages import Action, Place, Request
from nncore.ui.live.parts import PARTS
from nncore.ui.live.scene import Seat
from nncore.ui.live.tab import Tab

NOT_ON_THE_DRAW_PAGE = ("check", "by-hand", "wall", "invitation", "class-controls")


def tab_for(space, seat=None):
    return Tab(space, "http://localhost", seat or Seat(None, "guest", []), lambda: None)


class Visitor:
    """Keeps what a browser would show."""

    def __init__(self, space):
        self.tab, self.parts = tab_for(space), {}
        self.send(stations={MAIN: Place([name for name in PARTS if name not in NOT_ON_THE_DRAW_PAGE])})

    def send(self, **request):
        reply = self.tab.reply(Request(**request))
        self.parts |= {key.partition("/")[2]: part for key, part in reply.parts.items()}

    def draw(self, strokes):
        self.send(strokes=[np.array(stroke, float).tolist() for stroke in strokes])

    def press(self, name, value="", field=""):
        self.send(action=Action(name, MAIN, field, str(value)))

    def reads(self, part):
        return html.unescape(" ".join(re.sub("<[^>]*>", " ", self.parts[part]).split()))
