"""Which marks make up which character. A mark is a stroke or a blob of ink, as an array of (x, y) points.

Only geometry decides, so the grouping holds still while a network is learning.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from nncore.engine.arrays import Array

SPECK = 0.14  # A mark this much smaller than the largest is a dot, and is ignored unless it joins other ink.
SHORT = 0.55  # A group this much shorter than its neighbour is part of that character.
TOUCH = 0.05  # Gaps, as shares of a character's height: ink this close is joined,
NEAR = 0.22  # and ink this close may be.


@dataclass
class _Group:
    members: list[int]
    points: Array

    def __post_init__(self) -> None:
        self.left, self.top = self.points.min(axis=0).tolist()
        self.right, self.bottom = self.points.max(axis=0).tolist()
        self.width, self.height = self.right - self.left, self.bottom - self.top
        self.size = max(self.width, self.height)

    @cached_property
    def outline(self) -> Array:
        """At most about 150 of the points, as complex numbers."""
        some = self.points[:: len(self.points) // 150 + 1]
        return some[:, 0] + 1j * some[:, 1]

    @property
    def is_broken(self) -> bool:
        """Whether much of its height is bare: such pieces of a dashed line are no character by themselves."""
        rows = np.sort(self.points[:, 1])
        return len(self.members) > 1 and bool(np.diff(rows).max(initial=0) > 0.3 * self.height)

    def gap(self, other: "_Group") -> float:
        return float(np.abs(self.outline[:, None] - other.outline).min())

    def __add__(self, other: "_Group") -> "_Group":
        return _Group(self.members + other.members, np.concatenate([self.points, other.points]))


def characters(marks: Sequence[Array]) -> list[list[int]]:
    """The indices of each character's marks, from left to right, without stray dots."""
    if len(marks) == 1:
        return [[0]]
    groups = _without_specks([_Group([index], mark) for index, mark in enumerate(marks)])
    groups.sort(key=lambda group: group.left + group.right)
    while len(groups) > 1:
        affinities = [_affinity(left, right) for left, right in pairwise(groups)]
        strongest = int(np.argmax(affinities))
        if not affinities[strongest]:
            break
        groups[strongest : strongest + 2] = [groups[strongest] + groups[strongest + 1]]
    return [sorted(group.members) for group in groups]


def _without_specks(groups: list[_Group]) -> list[_Group]:
    """Keeps the large marks, and the small ones that lead on from them, as the dashes of a dashed line do."""
    largest = max(group.size for group in groups)
    kept = [group for group in groups if group.size >= 2.5 * SPECK * largest]
    small = [group for group in groups if group.size < 2.5 * SPECK * largest]
    ink = sum(kept[1:], kept[0])
    for group in sorted(small, key=ink.gap):
        reach = TOUCH * ink.height if group.size < SPECK * largest else 0.6 * ink.height
        if ink.gap(group) <= reach:
            kept.append(group)
            ink += group
    return kept


def _affinity(left: _Group, right: _Group) -> float:
    """How strongly two neighbours belong to one character; 0 if they are two."""
    height = max(left.bottom, right.bottom) - min(left.top, right.top)
    if not height:
        return 1.0
    gap = left.gap(right) / height
    width = (max(left.right, right.right) - min(left.left, right.left)) / height
    closeness = 1 / (1 + gap)
    shared_rows = (min(left.bottom, right.bottom) - max(left.top, right.top)) / height

    if gap < TOUCH and width < 1.15:
        return 3 + closeness
    if _shared_columns(left, right, 0.02 * height) > 0.5 and (gap < NEAR / 2 or shared_rows < 0.7):
        return 2 + closeness
    if shared_rows < SHORT or left.is_broken or right.is_broken:
        return 1 + closeness
    # An open 4: a hook that stops well above the foot of the stem beside it.
    hook = right.bottom - left.bottom > 0.2 * height and left.width > 0.2 * height and right.width < 0.4 * height
    return closeness if hook and gap < NEAR else 0.0


def _shared_columns(a: _Group, b: _Group, margin: float) -> float:
    """How much of the narrower group lies above or below the other. The margin gives an upright line a width."""
    return (min(a.right, b.right) - max(a.left, b.left) + margin) / (min(a.width, b.width) + margin)
