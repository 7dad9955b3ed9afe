"""Pictures, and strokes as JSON."""

import io
import warnings
from functools import partial
from typing import Any

import msgspec
import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from nncore import limits
from nncore.data.readers.contents import Contents
from nncore.errors import InputError
from nncore.files import reading
from nncore.ink.drawing import as_strokes

# Not every format that Pillow knows: some of the others start an outside program.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF", "PPM", "ICO")
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif"),
    *(".heic", ".heif", ".pgm", ".ppm", ".pbm", ".ico"),
)
WORKING_SIZE = 1000  # Pictures are shrunk to about this many pixels a side.

pi_heif.register_heif_opener()  # An iPhone's photos.


def _open(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(io.BytesIO(data), formats=FORMATS)
    except Image.DecompressionBombError:
        raise InputError(f"Too many {limits.PIXELS.what}: the limit is {limits.PIXELS.most:,}.") from None


def is_picture(data: bytes) -> bool:
    try:
        _open(data)
    except UnidentifiedImageError:
        return False
    return True


def open_picture(data: bytes, name: str) -> Image.Image:
    """Upright, of working size, and in mode L, RGB or RGBA."""
    with reading(name, "a picture"):
        if data.startswith(b"%PDF-"):
            raise InputError(
                "It is a PDF document, which is not read; save the page as a picture, or take a screenshot."
            )
        picture = _open(data)
        limits.PIXELS.check(picture.width * picture.height)
        picture.draft(None, (WORKING_SIZE * 2 // 3,) * 2)  # A JPEG can be decoded small.
        ImageOps.exif_transpose(picture, in_place=True)  # Saves a copy.
        return plain_picture(picture)


def plain_picture(picture: Image.Image) -> Image.Image:
    """As `open_picture` gives it. The picture that is passed in stays as it is."""
    if picture.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        picture = ImageOps.exif_transpose(picture)
    factor = -(-max(picture.size) // WORKING_SIZE)
    if picture.mode.startswith(("I", "F")):  # Pillow's own conversion clips everything above 255.
        grey = np.asarray(picture.convert("F").reduce(factor))
        white = next((top for top in (1, 255, 4095, 65535) if grey.max() <= top), grey.max())
        return Image.fromarray((grey.clip(0) * (255 / white)).round().astype(np.uint8))
    mode = "RGBA" if picture.has_transparency_data else "L" if picture.mode in ("1", "L") else "RGB"
    picture = (picture if picture.mode == mode else picture.convert(mode)).reduce(factor)
    return picture.convert("RGB") if mode == "RGBA" and np.asarray(picture)[..., 3].min() > 250 else picture


class _Line(msgspec.Struct):
    strokes: list[Any]
    label: str | int | None = None
    # Other programs' files may use these two names in their own way, which is no reason to refuse them.
    writer: Any = None
    symbol: Any = False


def read_strokes(text: str) -> Contents:
    """One drawing a line, as in {"label": "7", "strokes": [[[x, y], ...], ...]}; or one JSON object or list."""
    try:
        whole = msgspec.json.decode(text, type=_Line | list[_Line])
        lines = whole if isinstance(whole, list) else [whole]
    except msgspec.DecodeError:
        limits.ROWS.check(text.count("\n"))
        return _contents([_decode(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()])
    return _contents([_checked(line) for line in lines])


def _checked(line: _Line) -> _Line:
    return msgspec.structs.replace(line, strokes=as_strokes(line.strokes))


def _decode(number: int, text: str) -> _Line:
    try:
        return _checked(msgspec.json.decode(text, type=_Line))
    except (msgspec.DecodeError, InputError) as error:
        raise InputError(f"Line {number} is not a drawing: {str(error).rstrip('.')}.") from None


def _contents(lines: list[_Line]) -> Contents:
    labels = [line.label for line in lines]
    writers = ["" if line.writer is None else str(line.writer).strip()[:100] for line in lines]
    return Contents(
        drawings=[partial(list, line.strokes) for line in lines],
        labels=None if None in labels else np.array([str(label).strip()[:100] for label in labels]),
        writers=np.array(writers) if any(writers) else None,
        are_strokes=True,
        are_symbols=any(line.symbol is True for line in lines),
    )
