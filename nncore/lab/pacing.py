"""Slowing a run down so that it can be watched. An epoch of the classic network takes a tenth of a second."""

import math

PACES = {"Slow": 60.0, "Normal": 14.0, "Flat out": 0.0}  # The least that a run lasts, in seconds.
FRAME = 0.09  # Seconds between points of the curves.


def share_of_time(step: int, steps: int) -> float:
    """Most learning happens early, so the first steps get the most time: half of it goes to a quarter of them."""
    return math.sqrt(step / steps)


def step_after(step: int, steps: int, seconds: float, duration: float) -> int:
    """The step that a run of that duration reaches so many seconds after this one. It is always a later one."""
    if not duration:
        return steps
    return max(math.ceil(steps * (share_of_time(step, steps) + seconds / duration) ** 2), step + 1)
