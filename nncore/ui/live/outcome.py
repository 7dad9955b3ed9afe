"""What an action changes in its own tab."""

from typing import Any, NamedTuple

import msgspec

from nncore.ui.live.ink import Ink
from nncore.ui.live.messages import View
from nncore.ui.live.scene import Message, Scene


class Outcome(NamedTuple):
    view: View | None = None
    ink: Ink | None = None
    message: Message | None = None
    wipe: bool = False  # The pad is cleared.
    focus: str = ""
    reveal: str = ""
    check: bool = False


def viewing(scene: Scene, **changes: Any) -> Outcome:
    return Outcome(msgspec.structs.replace(scene.view, **changes))
