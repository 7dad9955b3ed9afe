"""A workspace's folder on disk, which one process at a time may have open.

Every file is replaced whole, and the index only names items that are already there. So wherever the
process is killed, the folder holds a workspace that once was.
"""

import contextlib
import secrets
import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from nncore.errors import InputError
from nncore.files import check_version, reading, write_bytes, writing
from nncore.lab import layout
from nncore.lab.items import Item, Key
from nncore.lab.snapshot import Snapshot
from nncore.lab.symbols import with_own_name

RECEIVED = "received"  # The name of an uploaded file, in its own scratch folder.
DISK = "to the disk"  # For `writing`, in place of a path: a guest need not see the server's.


class OpenElsewhere(InputError):  # noqa: N818
    """Another server has the workspace open."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._saved: dict[Key, Item] = {}
        self._unread: list[Key] = []  # They stay in the index, as what was in the way may be gone the next time.
        self._index = layout.index_file(Snapshot())
        self._lock = FileLock(folder / "lock", thread_local=False)
        with writing(DISK):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise OpenElsewhere("Your work is open in another Digit Lab that uses the same folder.") from None
        shutil.rmtree(folder / "scratch", ignore_errors=True)
        for half_written in chain(folder.glob(".*.partial"), folder.glob("*/*/.*.partial")):
            with contextlib.suppress(OSError):
                half_written.unlink()

    def close(self) -> None:
        shutil.rmtree(self.folder / "scratch", ignore_errors=True)
        self._lock.release()

    def scratch(self) -> Path:
        """A new, empty folder for files on their way in. It is on the same disk, so moving them costs nothing."""
        folder = self.folder / "scratch" / secrets.token_hex(8)
        with writing(DISK):
            folder.mkdir(parents=True)
        return folder

    @contextlib.contextmanager
    def scratch_for_now(self) -> Iterator[Path]:
        folder = self.scratch()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def scratch_size(self) -> int:
        size = 0
        for file in self.folder.glob("scratch/*/*"):
            with contextlib.suppress(OSError):  # It has just been removed.
                size += file.stat().st_size
        return size

    def received(self, token: str) -> Path:
        """The uploaded file that the browser was given this token for."""
        file = self.folder / "scratch" / token / RECEIVED
        if not token.isalnum() or not file.is_file():
            raise InputError("The upload did not arrive; please try again.")
        return file

    def load(self) -> tuple[Snapshot, list[str]]:
        """The workspace, and a sentence for each item that could not be read. Its files are left where they are."""
        if not (self.folder / layout.INDEX).exists():
            return self._load_without("was missing") if layout.keys_found(self.folder) else (Snapshot(), [])
        name = f"The file {layout.INDEX} of your saved work"
        with reading(name):  # A file that is locked, or from a newer release, is not damaged and must stay as it is.
            index = (self.folder / layout.INDEX).read_bytes()
            with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
                check_version(index, layout.VERSION)
        try:
            with reading(name):
                snapshot, keys = layout.read_index(index)
        except InputError:
            aside = f"damaged-{secrets.token_hex(4)}-{layout.INDEX}"
            write_bytes(self.folder / aside, index)
            return self._load_without(f"was damaged and has been set aside as {aside}")
        self._index = index
        return self._with_items(snapshot, keys)

    def _load_without(self, what_happened: str) -> tuple[Snapshot, list[str]]:
        """Makes a new index from the items' folders."""
        keys = layout.keys_found(self.folder)
        snapshot, problems = self._with_items(Snapshot(last_numbers={key.kind: key.number for key in keys}), keys)
        for symbol in reversed(list(snapshot.symbols.values())):  # A deleted one may have had the same name.
            snapshot = with_own_name(snapshot, symbol)
        self._index = b""
        self.save(snapshot)
        news = (
            f"The file {layout.INDEX}, which lists your work, {what_happened}. "
            "Your runs, sweeps, networks, data and drawings were opened without it, even recently deleted ones. "
            "Your settings, predictions and typed answers start afresh."
        )
        return snapshot, [news, *problems]

    def _with_items(self, snapshot: Snapshot, keys: list[Key]) -> tuple[Snapshot, list[str]]:
        problems = []
        for key in keys:
            try:
                with reading(f"The saved {key.kind} {key.number}"):
                    item = layout.with_moments_found(self.folder, layout.read_item(self.folder, key))
                snapshot = snapshot.with_item(item)
            except InputError as error:
                if (self.folder / layout.folder_of(key)).exists():
                    self._unread.append(key)
                    problems.append(f"{error} Its files are kept, in the folder {layout.folder_of(key)} of your work.")
                else:
                    problems.append(f"The files of {key.kind} {key.number} have been removed from your work.")
        snapshot = snapshot.without([])  # Forgets the deletion of any item that is missing.
        self._saved = dict(snapshot.items)
        return snapshot, problems

    def save(self, snapshot: Snapshot) -> None:
        """Writes what differs from the last time. After an InputError, calling it again takes up what is left."""
        for key, item in snapshot.items.items():
            if self._saved.get(key) is not item:
                for name, data in layout.item_files(item, self._saved.get(key)):
                    with writing(DISK):
                        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                    write_bytes(self.folder / name, data)
                self._saved[key] = item
        index = layout.index_file(snapshot, self._unread)
        if index != self._index:
            write_bytes(self.folder / layout.INDEX, index)
            self._index = index
        for key in set(self._saved) - set(snapshot.items):
            shutil.rmtree(self.folder / layout.folder_of(key), ignore_errors=True)
            del self._saved[key]

    def take_in(self, source: Path, name: str) -> None:
        """Moves a file from `scratch` to its place."""
        target = self.folder / name
        with writing(DISK):
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
