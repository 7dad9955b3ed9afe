"""How an example becomes a network's inputs. A model carries the transform that it was trained with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from nncore.engine.arrays import Array

SIDE = 20
ROOM = 18  # The pixels across which a symbol's ink may spread. The rest leaves it space to be softened.
INK = 80  # The length of every picture, as a vector of greys: thin and thick pens then weigh the same.
GREYS = 15  # Few grey levels lose no accuracy, and halve the bundled data.


class Framing(NamedTuple):
    """How a glyph is placed in its frame."""

    reach: float  # The frame spans this many standard deviations of the ink, each way from its centre.
    widen: float  # How far a narrow character is stretched towards a square, from 0 to 1.
    straighten: float  # The share of its slant that is taken away.
    soften: float  # The share of its ink that a pixel passes to each neighbour, along each axis.
    holds_all: bool  # Whether the frame grows to take in ink beyond its reach, such as the dots of ÷.


# A symbol keeps half of its slant: enough to tell / from |, while hands that lean differently still look alike.
# It is also softened, as it is learnt from few examples.
FRAMINGS = {"centred": Framing(2.2, 0.3, 1, 0, False), "symbol": Framing(2.0, 0.5, 0.5, 0.28, True)}


@dataclass(frozen=True)
class Transform:
    """inputs = values * gain + offset, where `values` is what a data set stores.

    centred: a glyph, upright and of standard size.  mnist: a glyph framed as MNIST's digits are.
    symbol: all the ink of a drawing, of standard size, and only partly straightened.
    photo: a picture, only resized.  table: each column less its `mean`, divided by its `scale`.
    """

    kind: Literal["centred", "symbol", "mnist", "photo", "table"]
    shape: tuple[int, ...]  # (rows, columns), (3, rows, columns) for colour planes, or (features,).
    gain: float = 1.0
    offset: float = 0.0
    columns: tuple[str, ...] = ()
    mean: tuple[float, ...] = ()
    scale: tuple[float, ...] = ()
    target: tuple[float, float] = (0.0, 1.0)  # The numbers that outputs of 0 and 1 stand for.
    label: str = field(default="", compare=False)  # The name of the column that a table's labels were in.

    def __post_init__(self) -> None:
        planes = {"table": [1], "photo": [2, 3]}.get(self.kind, [2])
        sound = len(self.shape) in planes and min(self.shape) > 0 and self.shape[:-2] in ((), (3,))
        if self.kind == "table":
            sound = sound and len(self.mean) == len(self.scale) == self.features and all(self.scale)
            sound = sound and all(map(math.isfinite, (*self.mean, *self.scale, *self.target)))
        if not sound or (self.by_moments and self.shape != (SIDE, SIDE)):
            raise ValueError("the transform does not fit its shape")

    @property
    def features(self) -> int:
        return math.prod(self.shape)

    @property
    def names(self) -> tuple[str, ...]:
        return self.columns or tuple(f"column {number + 1}" for number in range(self.features))

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The columns of the table that the inputs come from. One of words gives an input column=word for each."""
        return tuple(dict.fromkeys(name.partition("=")[0] for name in self.names))

    @cached_property
    def words(self) -> dict[str, dict[str, int]]:
        """For each column of words, which input stands for each word."""
        found: dict[str, dict[str, int]] = {}
        for index, name in enumerate(self.names):
            source, is_word, word = name.partition("=")
            if is_word:
                found.setdefault(source, {})[word] = index
        return found

    def cells(self, row: Sequence[float]) -> dict[str, float | str | None]:
        """A row in the table's own units, as the table had it: a word, a number or None for each column."""
        cells: dict[str, float | str | None] = dict.fromkeys(self.sources)
        for name, value in zip(self.names, row, strict=True):
            source, is_word, word = name.partition("=")
            if is_word and value == 1:
                cells[source] = word
            elif not is_word and not math.isnan(value):
                cells[source] = value
        return cells

    @property
    def reads_ink(self) -> bool:
        return self.kind in ("centred", "symbol", "mnist")

    @property
    def reads_whole(self) -> bool:
        """Whether a drawing is one symbol, however many pieces it has, rather than a row of characters."""
        return self.kind == "symbol"

    @property
    def by_moments(self) -> bool:
        return self.kind in FRAMINGS

    @property
    def is_plane(self) -> bool:
        """Whether the inputs are one or two numbers, so that every possible input can be drawn."""
        return self.kind == "table" and self.features <= 2 and not self.words

    @property
    def input_range(self) -> tuple[float, float]:
        """From blank to full ink; for a table, a few times its spread either way."""
        if self.kind == "table":
            return -4.0, 4.0
        return self.offset, self.offset + self.gain * (GREYS if self.by_moments else 255)

    def of_glyphs(self, glyphs: Sequence[Array] | Array) -> Array:
        """The values, (glyphs, features), of small pictures of one character each."""
        if self.by_moments:
            frames = np.array([centred(glyph, FRAMINGS[self.kind]) for glyph in glyphs], np.uint8)
        else:
            frames = resample(np.array([like_mnist(glyph) for glyph in glyphs]).reshape(-1, 28, 28), self.shape)
        return frames.reshape(len(glyphs), self.features)

    def of_photo(self, picture: Image.Image) -> Array:
        """The values, (features,), of one picture."""
        picture = picture.convert("RGB" if len(self.shape) == 3 else "L").resize((self.shape[-1], self.shape[-2]))
        return np.moveaxis(np.atleast_3d(np.asarray(picture)), 2, 0).ravel()

    def of_table(self, rows: Array) -> Array:
        """Standardises (examples, features). A missing cell gets the mean; one too far from it, infinity."""
        with np.errstate(over="ignore"):
            standard = ((rows - np.array(self.mean)) / np.array(self.scale)).astype(rows.dtype)
        standard[np.isnan(standard)] = 0
        return standard

    def inputs(self, values: Array) -> Array:
        """What the network is given for these values."""
        with np.errstate(over="ignore"):
            return values.astype(np.float32) * self.gain + self.offset


# Inputs that average near zero let a small network learn faster and further.
CENTRED = Transform("centred", (SIDE, SIDE), gain=0.1, offset=-0.25)
SYMBOL = Transform("symbol", (SIDE, SIDE), gain=0.1, offset=-0.25)
NG = Transform("mnist", (SIDE, SIDE), gain=1 / 255)
RASHID = Transform("mnist", (28, 28), gain=0.99 / 255, offset=0.01)


def centred(glyph: Array, framing: Framing = FRAMINGS["centred"]) -> Array:
    """Centres, straightens and scales a glyph by its moments, and evens out the amount of ink."""
    ink = glyph.astype(np.float32)
    rows, columns = ink.sum(axis=1), ink.sum(axis=0)
    mass = float(rows.sum())
    if not mass:
        return np.zeros((SIDE, SIDE), np.uint8)
    y, x = np.arange(len(rows)) + 0.5, np.arange(len(columns)) + 0.5
    centre_y, centre_x = rows @ y / mass, columns @ x / mass
    y, x = y - centre_y, x - centre_x
    yy, xx, xy = rows @ y**2 / mass + 0.1, columns @ x**2 / mass + 0.1, y @ ink @ x / mass

    reach, widen, straighten, soften, holds_all = framing
    slant = straighten * min(max(xy / yy, -1), 1)
    width, height = math.sqrt(xx - 2 * slant * xy + slant**2 * yy), math.sqrt(yy)
    longer = max(width, height)
    across, down = (reach / SIDE * side**widen * longer ** (1 - widen) for side in (width, height))
    if holds_all:
        inked_rows, inked_columns = np.nonzero(ink > ink.max() / 2)
        across = max(across, np.abs(x[inked_columns] - slant * y[inked_rows]).max() / ROOM)
        down = max(down, np.abs(y[inked_rows]).max() / ROOM)
    # Maps each pixel of a double-size frame back into the glyph.
    back = (across, slant * down, centre_x - SIDE * (across + slant * down), 0, down, centre_y - SIDE * down)
    frame = Image.fromarray(glyph).transform((2 * SIDE,) * 2, Image.Transform.AFFINE, back, Image.Resampling.BILINEAR)
    grey = np.asarray(frame.reduce(2), np.float32)
    if soften:
        shares = (1 - 2 * soften) * np.eye(SIDE) + soften * (np.eye(SIDE, k=1) + np.eye(SIDE, k=-1))
        grey = (shares @ grey @ shares).astype(np.float32)
    return np.minimum(grey * (INK / max(float(np.linalg.norm(grey)), 1)) + 0.5, GREYS).astype(np.uint8)


def like_mnist(glyph: Array) -> Array:
    """Fits the ink in a 20×20 box, and puts its centre of mass in the middle of 28×28."""
    picture, frame = Image.fromarray(glyph), Image.new("L", (28, 28))
    if box := picture.getbbox():
        picture = picture.crop(box)
        scale = 20 / max(picture.size)
        picture = picture.resize((max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)))
        ink = np.asarray(picture) + 1e-9
        y, x = (np.indices(ink.shape) * ink).sum(axis=(1, 2)) / ink.sum()
        frame.paste(picture, (round(14 - x), round(14 - y)))
    return np.asarray(frame)


def resample(pictures: Array, shape: tuple[int, ...]) -> Array:
    """Antialiased bicubic resampling without clipping, which is how the data of Ng's course was made."""
    rows, columns = pictures.shape[-2:]
    return _resampler(rows, shape[0]) @ pictures @ _resampler(columns, shape[1]).T


@cache
def _resampler(old: int, new: int) -> Array:
    stretch = max(old / new, 1)
    margin = math.ceil(2 * stretch)
    sources = np.arange(-margin, old + margin)
    d = np.abs((np.arange(new)[:, None] + 0.5) * old / new - 0.5 - sources) / stretch
    weights = np.where(d <= 1, (1.5 * d - 2.5) * d**2 + 1, np.where(d < 2, ((-0.5 * d + 2.5) * d - 4) * d + 2, 0))
    return weights / weights.sum(axis=1, keepdims=True) @ np.eye(old)[sources.clip(0, old - 1)]
