"""What a tab gives the network to read. Each tab has its own, so its answer always matches its own pad."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from nncore.engine.arrays import Array
from nncore.ink.character import Character
from nncore.ink.drawing import characters_of
from nncore.ink.transform import Transform


@dataclass(frozen=True, eq=False)
class Ink:
    """Strokes on the pad, or a photo."""

    strokes: Sequence[Array] = ()
    photo: Image.Image | None = None

    @cached_property
    def _apart(self) -> list[Character]:
        return characters_of(self.photo or self.strokes)

    @cached_property
    def _whole(self) -> list[Character]:
        return characters_of(self.photo or self.strokes, whole=True)

    def characters(self, transform: Transform) -> list[Character]:
        return self._whole if transform.reads_whole else self._apart

    def values(self, transform: Transform) -> Array:
        """(characters, features); no rows if it is blank, or is not what that kind of network reads."""
        if transform.reads_ink:
            return transform.of_glyphs([character.glyph for character in self.characters(transform)])
        if transform.kind == "photo" and self.photo:
            return transform.of_photo(self.photo)[None]
        return np.empty((0, transform.features))


def _arc(x: float, y: float, radius: float, start: float, end: float) -> Array:
    angles = np.radians(np.linspace(start, end, 20))
    return np.column_stack([x + 1.15 * radius * np.cos(angles), y + radius * np.sin(angles)])


# Until the pad is first used, the network reads this 3.
INVITATION = Ink([np.concatenate([_arc(134, 78, 42, -155, 90), _arc(134, 168, 48, -90, 150)])])
