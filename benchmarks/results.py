"""What a benchmark reports."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    ours: float
    unit: str
    peers: Mapping[str, float] = {}

    @property
    def ratio(self) -> float | None:
        """Against the fastest peer."""
        return min(self.peers.values()) / self.ours if self.peers else None


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of a few tries."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)
