"""Which marks make up which character. A mark is a stroke or a blob of ink, as an array of (x, y) points.

Only geometry decides, so the grouping holds still while a network is learning.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from nncore.engine.arrays import Array

SPECK = 0.14  # A mark this much smaller than the largest is a dot, and is ignored unless it joins other ink.
SHORT = 0.55  # A group this much shorter than its neighbour is part of that character.
TOUCH = 0.05  # Gaps, as shares of a character's height: ink this close is joined,
NEAR = 0.22  # and ink this close may be.
WIDEST = 1.15  # One character is seldom wider than this many times its height.
FULL_HEIGHT = 0.75  # Marks with this share of the height,
BODY = 0.3  # and this share of it in width, are each a character,
OVERLAP = 0.45  # unless this much of one lies above the other.
HOOK = 0.4  # The hook of an open 4 has this share of its height; the roof of a 5 has less.
TALL = 0.4  # A mark with this share of the tallest one's height can start a line.
SAME_LINE = 0.3  # Neighbours in a line share at least this much of the shorter one's height.
LINE_GAP = 0.15  # Lines are at least this share of a character's height apart,
COLUMN_GAP = 0.35  # or this share, if each is a single character.


@dataclass(eq=False)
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

    def box_gap(self, other: "_Group") -> float:
        """The gap between the boxes around the two: quick, and never more than that between their ink."""
        across = max(self.left - other.right, other.left - self.right, 0)
        return float(max(across, self.top - other.bottom, other.top - self.bottom))

    def __add__(self, other: "_Group") -> "_Group":
        return _Group(self.members + other.members, np.concatenate([self.points, other.points]))


def lines_of(marks: Sequence[Array]) -> list[list[list[int]]]:
    """The indices of the marks, by line from the top and by character from the left, without stray dots."""
    if len(marks) <= 1:
        return [[[0]]] if marks else []
    groups = [_Group([index], mark) for index, mark in enumerate(marks)]
    lines = [_characters(row) for row in _rows(groups)]
    if len(lines) > 1 and not all(_are_two_lines(upper, lower) for upper, lower in pairwise(lines)):
        lines = [_characters(groups)]
    return [[sorted(character.members) for character in line] for line in lines]


def _rows(groups: list[_Group]) -> list[list[_Group]]:
    """Follows the tall marks from left to right, so that a line may slope. The others go with the nearest of them."""
    least = TALL * max(group.height for group in groups)
    tall = sorted((group for group in groups if group.height >= least), key=lambda group: group.left)
    rows: list[list[_Group]] = []
    for group in tall:
        row = max(rows, key=lambda row: _shared_rows(row[-1], group), default=None)
        if row and _shared_rows(row[-1], group) > SAME_LINE:
            row.append(group)
        else:
            rows.append([group])
    if len(rows) == 1:
        return [groups]
    row_of = {group.members[0]: row for row in rows for group in row}
    for group in groups:
        if group.height < least:
            row_of[min(tall, key=group.box_gap).members[0]].append(group)
    return sorted(rows, key=lambda row: row[0].top)


def _are_two_lines(upper: list[_Group], lower: list[_Group]) -> bool:
    """As opposed to the halves of one character, such as an 8 made of two rings."""
    both = upper + lower
    height = float(np.median([character.height for character in both]))
    if np.median([character.width / (character.height or 1) for character in both]) > WIDEST:
        return False
    gap = min(above.gap(min(lower, key=above.box_gap)) for above in upper)
    return gap > (LINE_GAP if len(both) > 2 else COLUMN_GAP) * height


def _characters(groups: list[_Group]) -> list[_Group]:
    """The marks of one line, joined into characters, from left to right."""
    groups = _without_specks(groups)
    groups.sort(key=lambda group: group.left + group.right)
    affinity = cache(_affinity)  # Each join changes only two of them.
    while len(groups) > 1:
        affinities = [affinity(left, right) for left, right in pairwise(groups)]
        strongest = int(np.argmax(affinities))
        if not affinities[strongest]:
            break
        groups[strongest : strongest + 2] = [groups[strongest] + groups[strongest + 1]]
    return groups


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

    if _stand_side_by_side(left, right, height):
        return 0.0
    # An open 4: a hook that stops well above the foot of the stem beside it.
    hook = right.bottom - left.bottom > 0.2 * height and left.width > 0.2 * height and right.width < 0.4 * height
    is_open_four = hook and gap < NEAR
    if is_open_four and gap < NEAR / 2 and shared_rows > HOOK:  # Even if the hook touches the digit before it.
        return 4 + closeness
    if gap < TOUCH and width < WIDEST:
        return 3 + closeness
    if _shared_columns(left, right, 0.02 * height) > 0.5 and (gap < NEAR / 2 or shared_rows < 0.7):
        return 2 + closeness
    if left.is_broken or right.is_broken or (shared_rows < SHORT and not _stand_apart(left, right)):
        return 1 + closeness
    return closeness if is_open_four else 0.0


def _stand_side_by_side(left: _Group, right: _Group, height: float) -> bool:
    """Whether each is a whole character, even if they touch: of full height, and with a body of its own."""
    if not all(group.height > FULL_HEIGHT * height and group.width > BODY * height for group in (left, right)):
        return False
    touching = left.outline[np.abs(left.outline[:, None] - right.outline).min(axis=1) < TOUCH * height]
    meet_twice = len(touching) > 0 and np.ptp(touching.imag) > FULL_HEIGHT * height
    is_ring = meet_twice and right.right - left.left < height  # A 0 that is drawn in two halves.
    return not is_ring and _shared_columns(left, right, 0) < OVERLAP


def _stand_apart(a: _Group, b: _Group) -> bool:
    """Whether both are upright and well clear of each other: one is written small, or their line slopes."""
    small, large = sorted((a, b), key=lambda group: group.height)
    is_upright = small.height > max(0.3 * large.height, small.width / WIDEST)
    is_small = small.top > large.top + 0.2 * large.height and _shared_rows(a, b) > 0.7  # The roof of a 5 is high.
    is_sloping = small.height > FULL_HEIGHT * large.height and _shared_rows(a, b) > SHORT
    return is_upright and (is_small or is_sloping) and a.box_gap(b) > 0.6 * NEAR * large.height


def _shared_rows(a: _Group, b: _Group) -> float:
    """How much of the shorter group lies beside the other."""
    return float((min(a.bottom, b.bottom) - max(a.top, b.top)) / (min(a.height, b.height) or 1))


def _shared_columns(a: _Group, b: _Group, margin: float) -> float:
    """How much of the narrower group lies above or below the other. The margin gives an upright line a width."""
    return (min(a.right, b.right) - max(a.left, b.left) + margin) / (min(a.width, b.width) + margin)
