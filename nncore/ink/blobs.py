"""Connected patches of ink in a picture, and what can be measured of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from nncore.engine.arrays import Array

MOST_BLOBS = 500  # Only the largest blobs are considered.
_NEIGHBOURS = np.ones((3, 3))


@dataclass(frozen=True, eq=False)
class Blob:
    """Pixels that touch, at least by their corners."""

    rows: slice
    columns: slice
    mask: Array  # Within those rows and columns.

    @property
    def size(self) -> int:
        return int(max(self.mask.shape))

    @property
    def height(self) -> int:
        return len(self.mask)

    @property
    def is_upright(self) -> bool:
        return self.size < 1.5 * self.height

    @property
    def centre(self) -> tuple[float, float]:
        """(y, x)"""
        return (self.rows.start + self.rows.stop) / 2, (self.columns.start + self.columns.stop) / 2

    @cached_property
    def points(self) -> Array:
        y, x = np.nonzero(self.mask)
        return np.column_stack([x + self.columns.start, y + self.rows.start])

    def darkness(self, contrast: Array) -> float:
        """That of the middle of its strokes."""
        return float(np.quantile(contrast[self.rows, self.columns][self.mask], 0.8))

    def depths(self, shape: tuple[int, ...]) -> Array:
        """How far each pixel is from the picture's nearest edge, as a share of the picture."""
        return 0.5 - np.abs((self.points + 0.5) / shape[::-1] - 0.5).max(axis=1)

    def edges_touched(self, shape: tuple[int, ...]) -> int:
        margin = max(shape) // 100
        gaps = self.rows.start, self.columns.start, shape[0] - self.rows.stop, shape[1] - self.columns.stop
        return sum(gap <= margin for gap in gaps)

    def ways_out(self, sheet: Array) -> int:
        """How many of the photo's edges it runs into, and one more if it lies off the sheet."""
        return self.edges_touched(sheet.shape) + int(sheet[self.rows, self.columns][self.mask].mean() < 0.5)

    def is_level_with(self, other: "Blob") -> bool:
        return bool(min(self.rows.stop, other.rows.stop) - max(self.rows.start, other.rows.start) > self.height / 2)

    def is_within(self, reach: float, other: "Blob") -> bool:
        """Whether the ink of the two comes this close."""
        spans = (self.rows, other.rows), (self.columns, other.columns)
        if any(max(a.start - b.stop, b.start - a.stop) > reach for a, b in spans):
            return False
        mine, theirs = (blob.points[:: len(blob.points) // 200 + 1] for blob in (self, other))
        return bool(np.square(mine[:, None] - theirs).sum(axis=2).min() <= reach**2)

    def encloses(self, other: "Blob") -> bool:
        spans = (self.rows, other.rows), (self.columns, other.columns)
        return all(outer.start < inner.start and inner.stop < outer.stop for outer, inner in spans)


def blobs_of(mask: Array, most: int = MOST_BLOBS) -> list[Blob]:
    """The largest connected parts, largest first."""
    labels, _ = ndimage.label(mask, _NEIGHBOURS)
    places = ndimage.find_objects(labels)
    largest = np.argsort(-np.bincount(labels[mask])[1:], kind="stable")[:most]
    return [Blob(places[index][0], places[index][1], labels[places[index]] == index + 1) for index in largest]
