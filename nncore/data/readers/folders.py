"""Pictures in a folder for each class."""

from functools import partial
from pathlib import PurePosixPath

import numpy as np

from nncore import limits
from nncore.data.readers import arrays, drawings
from nncore.data.readers.contents import Contents
from nncore.data.readers.names import Files
from nncore.errors import InputError
from nncore.files import reading


def is_picture_name(name: str) -> bool:
    return name.lower().endswith(drawings.SUFFIXES)


def picture_folders(files: Files) -> Contents:
    """A picture's class is the folder that it is in. Folders above may be named train, val and test."""

    def opened(name: str) -> drawings.Image.Image:
        with reading(name):
            return drawings.open_picture(files[name](), name)

    folders = {name: PurePosixPath(name).parent for name in sorted(files) if is_picture_name(name)}
    limits.ROWS.check(len(folders))
    notes = []
    if others := [name for name in sorted(files) if name not in folders]:
        notes.append(f"Left out what is not a picture of a kind that is read: {arrays.listed(others)}.")
    # Beside train/cat and train/dog, a folder named test is no class.
    above = {folder.parent.parent for folder in folders.values() if folder.parent.name.lower().startswith("train")}
    if unsorted := {folder for folder in folders.values() if folder.parent in above and folder.name.lower() == "test"}:
        notes.append(f"Left out the pictures in {arrays.listed(map(str, unsorted))}, which have no labels.")
        folders = {name: folder for name, folder in folders.items() if folder not in unsorted}
    contents = Contents(drawings=[partial(opened, name) for name in folders], notes=notes)
    if len({folder.name for folder in folders.values()}) > 1:
        if loose := next((name for name in folders if "/" not in name), None):
            raise InputError(f"{loose} is not in a class's folder, as the other pictures are.")
        contents.labels = np.array([folder.name for folder in folders.values()])
        contents.split = np.array([arrays.split_named(folder.parent.name) for folder in folders.values()])
    return contents
