"""Arrays, lists and DataFrames. An array is read as in a .npz file, and a DataFrame as in a CSV file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from scipy.sparse import issparse

from nncore.arguments import described
from nncore.data.bundled import IN_MEMORY
from nncore.data.framing import GLYPH_SIZED
from nncore.data.readers import finished, matlab
from nncore.data.readers.arrays import read_arrays, single_labels
from nncore.data.readers.contents import Contents, Hints, check_size
from nncore.data.readers.drawings import plain_picture
from nncore.data.readers.label_column import one_hot_classes
from nncore.data.readers.labels import as_labels
from nncore.data.readers.matching import notes_on_unknown_classes
from nncore.data.readers.numbers import is_whole
from nncore.data.readers.pixels import are_pixels, from_pictures, picture_shape
from nncore.data.readers.table import read_columns
from nncore.data.readers.text import sheet_of
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.files import reading
from nncore.ink.transform import Transform

SMALLEST_PICTURE = 8
# In one picture, neighbouring rows differ by less than this share of what distant rows do. Separate examples do not.
NEIGHBOURS_DIFFER = 0.45


def read_memory(data: Any, hints: Hints, transform: Transform | None = None) -> Contents:
    """The examples in `X` or `(X, y)`. With the `transform` of a network that is to read them, `X` may be just one."""
    x, y = data if _is_pair(data) else (data, None)
    name = ("DataFrame" if isinstance(x, pd.DataFrame) else "arrays") + IN_MEMORY
    if _is_pair(data) and hints.label_column != "auto":
        raise InputError("With (X, y) the labels are y, so leave out label_column.")
    with reading(name):
        _check_same_order(x, y)
        labels = None if y is None else _labels(y)
        if labels is not None and hints.target == "auto" and (labels.dtype == "category" or _are_codes(labels)):
            hints = replace(hints, target="classes")
        if isinstance(x, list | tuple) and x and all(isinstance(each, Image.Image) for each in x):
            contents = _from_pillow(x, labels, hints)
        elif isinstance(x, pd.DataFrame):
            contents = _from_frame(x, labels, hints)
        elif isinstance(x, pd.Series) and hints.network and _is_named_row(x, hints.network):
            contents = _from_frame(x.to_frame().T, labels, hints)
        else:
            contents = _from_array(_array(x, "The inputs"), labels, hints, transform)
        if labels is not None and hints.target == "classes" and _are_codes(labels):
            contents.labels = labels.to_numpy(str)
        contents.notes += _notes_on_guesses(contents, x, hints, transform)
        return finished(contents, name, hints)


def _check_same_order(x: Any, y: Any) -> None:
    """pandas would pair these rows by their index, and scikit-learn by their place. Either may be meant."""
    if not isinstance(x, pd.DataFrame | pd.Series) or not isinstance(y, pd.DataFrame | pd.Series):
        return
    if len(x) == len(y) and set(x.index) == set(y.index) and list(x.index) != list(y.index):
        raise InputError(
            "X and y have the same index in different orders. "
            "Give y.loc[X.index] to pair them by index, or y.to_numpy() to pair them as they stand."
        )


def _are_codes(labels: pd.Series) -> bool:
    """Whether they are text such as "007", which a file's reader would take for the number 7."""
    return all(isinstance(label, str) and label.isdecimal() for label in labels)


def _is_named_row(x: pd.Series, transform: Transform) -> bool:
    """Whether its index names columns, as that of frame.iloc[0] does."""
    if len(transform.sources) == 1:  # Then a Series is more often that one column.
        return transform.sources[0] in x.index
    return not pd.api.types.is_numeric_dtype(x.index) or set(transform.sources) <= set(map(str, x.index))


def _notes_on_guesses(contents: Contents, x: Any, hints: Hints, transform: Transform | None) -> list[str]:
    """What was decided about data to train on, where someone from scikit-learn might expect otherwise."""
    if transform or contents.labels is None:
        return []
    notes = []
    if hints.target == "auto" and contents.labels.dtype.kind == "f" and is_whole(contents.labels):
        notes.append('Read the labels as a number to predict. If they are classes, give target="classes".')
    if hints.layout == "auto" and contents.values is not None and not contents.is_table and np.ndim(x) == 2:
        notes.append('Read each row as a picture. If its numbers are not pixels, give layout="table".')
    return notes


def _is_pair(data: Any) -> bool:
    """Two numbers, or two rows of them, can be a tuple too."""
    if not isinstance(data, tuple) or len(data) != 2:
        return False
    first = data[0]
    return not np.isscalar(first) and not (isinstance(first, tuple) and all(map(np.isscalar, first)))


def _array(values: Any, what: str) -> Array:
    if issparse(values):
        return matlab.dense(values)
    if np.isscalar(values) or not (isinstance(values, Sequence) or hasattr(values, "__array__")):
        raise InputError(f"{what} must be an array, a list or a DataFrame, not {described(values)}.")
    try:
        array = np.asarray(values)
    except ValueError:
        pair = " Give inputs and labels as a tuple of two, (X, y)." if len(values) <= 4 else ""
        raise InputError(f"{what} have rows of different lengths.{pair}") from None
    except (TypeError, RuntimeError) as error:  # Such as a tensor that is on a graphics card.
        raise InputError(f"{what} cannot be turned into an array: {str(error).rstrip('.')}.") from None
    if not array.ndim or not array.size:
        raise InputError(f"{what} are {'empty' if array.ndim else 'a single value, not an array'}.")
    if np.ma.is_masked(values):
        return np.where(values.mask, np.nan, array)
    # NumPy turns the numbers in a list into text if there is a word among them.
    return np.array(values, object) if array.dtype.kind == "U" else array


def _labels(y: Any) -> pd.Series:
    """One for each example, under their own name if they have one."""
    if isinstance(y, str):
        raise InputError(f"y must hold the labels. To name a column, give the table alone and label_column={y[:40]!r}.")
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if isinstance(y, pd.Series):
        return y.rename("y") if y.name is None else y
    labels = _array(y, "The labels")
    if labels.ndim > 2:
        raise InputError(f"The labels have {labels.ndim} dimensions. Is it (y, X) in place of (X, y)?")
    if isinstance(y, pd.Categorical | pd.CategoricalIndex):
        return pd.Series(y, name="y")
    if labels.ndim == 1 or labels.shape[1] == 1:
        return pd.Series(labels.ravel(), name="y")
    places = single_labels(labels)
    if isinstance(y, pd.DataFrame) and len(places) == len(y):
        names = _names(y)
        classes = names if all(map(str.isdecimal, names)) else one_hot_classes(names)  # As get_dummies names them.
        return pd.Series(np.array(classes)[places], name="y")
    return pd.Series(places, name="y")


def _check_lengths(examples: int, labels: pd.Series | None) -> None:
    if labels is not None and examples != len(labels):
        raise InputError(f"There are {examples:,} examples but {len(labels):,} labels.")


def _cells(column: pd.Series) -> Array:
    """As pandas would parse them from text: whole numbers, floats with NaN for a gap, or objects."""
    if column.dtype.kind == "O":  # Numbers also hide among objects and in categories.
        column = column.astype(object).infer_objects()
    if column.dtype.kind in "iu" and not column.hasnans:
        return column.to_numpy(np.int64 if column.dtype.kind == "i" else np.uint64)
    if column.dtype.kind in "iuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    cells = column.to_numpy(object)
    for row, cell in enumerate(cells, 1):
        if not pd.api.types.is_scalar(cell) or isinstance(cell, complex):
            raise InputError(f"Row {row} holds {described(cell)}, where a number or a word is needed.")
    return np.array([cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in cells], object)


def _plain_labels(labels: pd.Series) -> Array:
    return sheet_of(["y"], [_cells(labels)], Hints()).columns[0]


def _names(frame: pd.DataFrame) -> list[str]:
    return [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]


def _from_frame(frame: pd.DataFrame, labels: pd.Series | None, hints: Hints, has_header: bool = True) -> Contents:
    if frame.empty:
        raise InputError("It is empty.")
    check_size(*frame.shape)
    _check_lengths(len(frame), labels)
    names = _names(frame) if has_header else [""] * frame.shape[1]
    columns = [_cells(column) for _, column in frame.items()]
    hints = _by_own_names(hints, names)
    if labels is not None:
        names.append(str(labels.name))
        columns.append(_cells(labels))
        hints = replace(hints, label_column=str(len(names)))
    sheet = sheet_of(names, columns, hints, has_header)
    if named := [str(name) for name in frame.index.names if name is not None]:
        sheet.notes.append(f"Left out the index, {', '.join(named)}; reset_index() would make it a column.")
    contents = read_columns(sheet, hints)
    return _in_order_of(sheet.names, contents) if contents.is_table and not hints.network else contents


def _in_order_of(names: list[str], contents: Contents) -> Contents:
    """The reader sorts x3, x1, x2 as it would pixels, but the network must go on to read frame.to_numpy()."""
    assert contents.values is not None
    places = {name: place for place, name in enumerate(names)}
    order = np.argsort([places[column.partition("=")[0]] for column in contents.columns], kind="stable")
    columns = tuple(contents.columns[index] for index in order)
    return replace(contents, values=contents.values.take(order, axis=1), columns=columns)


def _by_own_names(hints: Hints, names: list[str]) -> Hints:
    """pandas calls columns 0, 1, 2 and so on. There 2 must mean frame[2], and not the second column."""

    def place(wanted: str) -> str:
        return str(names.index(wanted) + 1) if wanted.isdecimal() and wanted in names else wanted

    ignore, keep = tuple(map(place, hints.ignore)), tuple(map(place, hints.keep))
    return replace(hints, label_column=place(hints.label_column), ignore=ignore, keep=keep)


def _from_pillow(pictures: Sequence[Image.Image], labels: pd.Series | None, hints: Hints) -> Contents:
    _check_lengths(len(pictures), labels)
    contents = Contents(drawings=[partial(plain_picture, picture) for picture in pictures])
    if labels is not None:
        contents.labels = as_labels(_plain_labels(labels), hints, pictures=True)
    return contents


def _from_array(x: Array, labels: pd.Series | None, hints: Hints, transform: Transform | None) -> Contents:
    if transform and (labels is None or len(labels) == 1) and _is_one_example(x, transform, hints):
        if x.ndim > 1 and labels is None and (x.ndim == 3 or max(x.shape) > GLYPH_SIZED):
            return _from_one_picture(x)
        x = x[None]
    if x.ndim > 4:
        raise InputError(f"The inputs have {x.ndim} dimensions; give a row, or a picture, for each example.")
    _check_lengths(len(x), labels)
    names_columns = hints.ignore or hints.keep or hints.label_column not in ("auto", "none")
    if x.ndim <= 2 and (x.dtype.kind not in "biuf" or names_columns):
        hints = hints if labels is not None or names_columns else replace(hints, label_column="none")
        return _from_frame(pd.DataFrame(x), labels, hints, has_header=False)
    contents = read_arrays({"x": x} if labels is None else {"x": x, "y": _plain_labels(labels)}, hints)
    if contents.values is not None and np.may_share_memory(contents.values, x):
        contents.values = contents.values.copy()  # The caller may go on to change their array.
    contents.notes += notes_on_unknown_classes(contents, hints)
    return contents


def _is_one_example(x: Array, transform: Transform, hints: Hints) -> bool:
    if transform.kind == "table":
        return x.ndim == 1 and len(transform.sources) > 1
    if x.ndim == 1:
        return True
    if x.ndim > 3 or hints.layout != "auto" or x.dtype.kind not in "biuf" or min(x.shape[:2]) < SMALLEST_PICTURE:
        return False
    if x.ndim == 3:
        return x.shape[2] in (1, 3, 4) and bool(np.isfinite(x).all())
    if not picture_shape(x.shape[1]):
        return are_pixels(x)
    # 100×64 may be one picture, or a hundred of 8×8.
    rows = x[:: len(x) // 1000 + 1].astype(np.float32)
    near, far = (np.abs(rows - np.roll(rows, shift, axis=0)).mean() for shift in (1, len(rows) // 2))
    return bool(near < NEIGHBOURS_DIFFER * far or (x.shape[0] == x.shape[1] and not np.ptp(rows)))


def _from_one_picture(x: Array) -> Contents:
    """As a picture file would be read: with its transparency, and with as many characters as it holds."""
    pixels = from_pictures(x.reshape(1, 1, -1), Hints()).values
    assert pixels is not None
    picture = Image.fromarray(pixels.reshape(x.shape).squeeze().clip(0, 255).astype(np.uint8))
    is_in_doubt = x.ndim == 2 and picture_shape(x.shape[1])
    note = f'Read it as one picture of {x.shape[1]}×{x.shape[0]}. If each row is a picture, give layout="rows".'
    return Contents(drawings=[partial(plain_picture, picture)], notes=[note] if is_in_doubt else [])
