"""Finding the data that a name stands for: a bundled set, a user's file, or both together."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nncore.arguments import check_path, checked
from nncore.data.bundled import BUNDLED, CHANGED, IN_MEMORY, bundled
from nncore.data.dataset import Dataset
from nncore.data.notes import tell
from nncore.data.own import extended, to_dataset
from nncore.data.readers import Data, read_data, read_path
from nncore.data.readers.contents import Hints, hints_from
from nncore.errors import InputError
from nncore.files import BUNDLED_PREFIX, PathLike, refuse_two_meanings


@checked
def load_dataset(source: Data, **corrections: Any) -> Dataset:
    """A bundled set's name, a file, a folder, a DataFrame or `(X, y)`; or `name+file` for a bundled set with more.

    `corrections` say how to read it: label_column, header, ignore and the others in docs/files.md.
    How it was read is logged, and kept in the data set's `notes`.
    """
    hints = hints_from(corrections)
    if isinstance(source, str | os.PathLike):
        check_path(source)
        name = recipe_name(source)
        if name in BUNDLED:
            refuse_corrections(name, corrections)
        return dataset_named(name, **corrections)
    dataset = to_dataset(read_data(source, hints), hints)
    tell(dataset.name, dataset.notes)
    return dataset


def refuse_corrections(name: str, corrections: Mapping[str, Any]) -> None:
    """For data that is not read now, where they would silently do nothing."""
    if hints_from(corrections) != Hints():
        raise InputError(f"{name} is already prepared, so {' and '.join(corrections)} cannot change how it is read.")


def recipe_name(source: PathLike) -> str:
    """The name that a recipe keeps for what a user typed. It means the same whatever files there are."""
    if not isinstance(source, str):
        return f"./{source}" if is_bundled_name(str(source)) else str(source)
    base, plus, extra = source.removeprefix(BUNDLED_PREFIX).partition("+")
    if base.lower() not in BUNDLED:
        return source
    if Path(source).exists():
        if base not in BUNDLED:  # Bundled names are in lower case, so this spelling is the file's.
            return source
        refuse_two_meanings(source, "a bundled data set")
    return base.lower() + plus + extra


def is_bundled_name(name: str) -> bool:
    return name.partition("+")[0] in BUNDLED


def dataset_named(name: str, **corrections: Any) -> Dataset:
    """The data of a recipe, in which a bundled set's name always means that set."""
    hints = hints_from(corrections)
    if name.endswith((CHANGED, IN_MEMORY)) and not Path(name).exists():
        raise InputError(f"The data {name} was made in Python and is not stored; give it again as data=.")
    if not is_bundled_name(name) and not Path(name).exists():
        name = recipe_name(name)  # A recipe written by hand may say MNIST, or bundled:mnist.
    if name in BUNDLED:
        return bundled(name)
    if is_bundled_name(name):
        base, _, extra = name.partition("+")
        dataset = extended(bundled(base), read_path(extra, hints), hints.holdout)
    else:
        dataset = to_dataset(read_path(name, hints), hints)
    tell(name, dataset.notes)
    return replace(dataset, name=name)
