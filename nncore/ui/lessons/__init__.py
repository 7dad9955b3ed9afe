"""The course. Each module that is named here has a LESSON, and is a page at the address of its name."""

from functools import cache
from importlib import import_module

from nncore.ui.components.lesson import Lesson

COURSE = ("neuron", "hidden", "welch", "backprop", "gradients", "ng", "overfitting", "rashid", "pytorch")


@cache
def course() -> dict[str, Lesson]:
    """In learning order."""
    return {path: import_module(f"{__name__}.{path}").LESSON for path in COURSE}
