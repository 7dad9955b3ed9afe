"""A workspace as one zip, and back."""

import io
import re
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from nncore import limits
from nncore.data.store import open_dataset
from nncore.errors import InputError
from nncore.files import Versioned, reading, writing
from nncore.lab import layout
from nncore.lab.items import DataItem
from nncore.lab.snapshot import Snapshot
from nncore.lab.store import DISK
from nncore.lab.version1 import read_version_1

BLOCK = 1 << 20
_MEMBER = re.compile(r"([a-z]+/(\d+/)?)?[\w-]+\.[a-z]+")  # No other name is unpacked, so none leads outside.


class _Outlet(io.RawIOBase):
    """Collects what zipfile writes, to be passed on."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def pack(snapshot: Snapshot, root: Path) -> Iterator[bytes]:
    """The zip, piece by piece, so that it needs neither memory nor room on the disk. `root` is the store's folder."""
    snapshot, outlet = snapshot.without(snapshot.deleted), _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(layout.INDEX, layout.index_file(snapshot))
        for item in snapshot.items.values():
            for name, data in layout.item_files(item):
                archive.writestr(name, data)
                yield outlet.drain()
            for name, size in layout.large_files(item).items():
                with (root / name).open("rb") as source, archive.open(name, "w") as member:
                    left = (root / name).stat().st_size if size is None else size
                    while block := source.read(min(left, BLOCK)):
                        member.write(block)
                        left -= len(block)
                        yield outlet.drain()
    yield outlet.drain()


def unpack(file: Path, name: str, root: Path) -> Snapshot:
    """Unpacks into the empty folder `root`, and reads all of it. `name` is for messages."""
    with reading(name, "a workspace"):
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if _MEMBER.fullmatch(member.filename)]
            limits.WORKSPACE.check(sum(member.file_size for member in members) / limits.MEGABYTE)
            for member in members:
                with archive.open(member) as source, writing(DISK):
                    (root / member.filename).parent.mkdir(parents=True, exist_ok=True)
                    with (root / member.filename).open("wb") as target:
                        shutil.copyfileobj(source, target, BLOCK)
        index = (root / layout.INDEX).read_bytes()
        if msgspec.json.decode(index, type=Versioned).version == 1:
            snapshot = read_version_1(root)
        else:
            snapshot, keys = layout.read_index(index)
            for key in keys:
                snapshot = snapshot.with_item(layout.read_item(root, key))
        for item in snapshot.items.values():
            if isinstance(item, DataItem):
                open_dataset(root / layout.folder_of(item.key), item.name)  # Checks that its arrays fit together.
            if layout.with_moments_found(root, item) is not item:
                raise InputError("The past weights of one of its runs are missing.")
        return snapshot.without(snapshot.deleted)
