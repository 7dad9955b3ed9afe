"""Slowing a run down so that it can be watched. An epoch of the classic network takes a tenth of a second.

Most learning happens early, so the first steps get the most time: half of it goes to a quarter of them.
"""

import math
from dataclasses import dataclass
from enum import StrEnum

FRAME = 0.08  # Seconds between two points of the curves.


class Pace(StrEnum):
    BY_HAND = "step by step"  # A run starts paused. Left to go on, it is slow.
    SLOW = "slow"
    NORMAL = "normal"
    FASTEST = "fastest"


DURATIONS = {Pace.BY_HAND: 60.0, Pace.SLOW: 60.0, Pace.NORMAL: 14.0, Pace.FASTEST: 0.0}  # The least that a run lasts.


@dataclass(frozen=True)
class Timetable:
    """When a run of so many steps is due at each of them, on time.monotonic's clock."""

    pace: Pace
    steps: int
    began: float

    @classmethod
    def through(cls, pace: Pace, steps: int, step: int, now: float) -> "Timetable":
        """The one on which the run is at that step now."""
        return cls(pace, steps, now - DURATIONS[pace] * math.sqrt(step / steps))

    def time_of(self, step: int) -> float:
        return self.began + DURATIONS[self.pace] * math.sqrt(step / self.steps)

    def step_at(self, time: float) -> int:
        duration = DURATIONS[self.pace]
        return math.ceil(self.steps * ((time - self.began) / duration) ** 2) if duration else self.steps
