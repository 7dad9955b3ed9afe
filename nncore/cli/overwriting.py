"""What a command may write over: an earlier result of the same kind, but never an input or anything else."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

import click

from nncore.data.bundled import FOLDER
from nncore.data.readers.matlab import is_mat
from nncore.data.sources import is_bundled_name
from nncore.errors import InputError
from nncore.files import BUNDLED_PREFIX, WriteDenied, check_writable, write_bytes, writing
from nncore.models.formats import READY_MADE, WRITERS, load_model

_ARRAY_FILES = (b"PK", b"#")  # How .npz and Octave's text files start, whether they hold a network or data.
_HEAD = 4096  # Bytes that are enough to tell what a file is.


def input_paths(data: Iterable[str] = (), model: str | None = None, recipe: str | None = None) -> list[Path]:
    """The files and folders that these names stand for. `data` has names as a recipe keeps them."""
    names = [name.partition("+")[2] if is_bundled_name(name) else name for name in data]
    if model and (name := model.removeprefix(BUNDLED_PREFIX)) in READY_MADE:
        model = str(FOLDER / f"{name}.npz")
    return [Path(name) for name in (*names, model, recipe) if name]


def check_network_out(out: str, inputs: Iterable[Path]) -> None:
    """Refuses a place where saving a network would fail, or destroy something else."""
    _check_out(out, inputs)
    head = _head(out)
    # A network's ending is taken at its word, unless the file may hold data.
    if head and (head.startswith(_ARRAY_FILES) or is_mat(head) or Path(out).suffix.lower() not in WRITERS):
        try:
            is_someone_elses = bool(load_model(Path(out).resolve()).notes)
        except InputError:
            raise InputError(f"{out} exists and is not a network; choose another name, or delete it first.") from None
        if is_someone_elses:
            raise InputError(f"{out} holds weights from another program; choose another name, or delete it first.")


def check_rows_out(out: str, inputs: Iterable[Path]) -> None:
    """Refuses a place where saving a sweep's rows would fail, or destroy something else."""
    _check_out(out, inputs)
    head = _head(out)
    columns = head.partition(b"\n")[0]
    if head and not (b"epochs_done" in columns and b"validation_cost" in columns):
        raise InputError(f"{out} exists and is not a sweep's results; choose another name, or delete it first.")


def is_taken(out: str) -> bool:
    """Whether saving there would replace a file. Saving resolves the path, so `missing/../m.npz` is `m.npz`."""
    return Path(out).resolve().is_file()


def free_name(out: str, label: str) -> str:
    """For m.npz, the first of m-label.npz, m-label1.npz and so on that does not exist."""
    path = Path(out)
    names = (path.with_stem(f"{path.stem}-{label}{number or ''}") for number in count())
    return str(next(name for name in names if not name.resolve().exists()))


class ResultsFile:
    """A file that is saved again and again. While Excel has it open Windows forbids that, so a spare stands in."""

    def __init__(self, out: str) -> None:
        self._out = out
        self._spare: str | None = None

    def save(self, data: bytes) -> None:
        try:
            write_bytes(self._out, data)
        except WriteDenied:
            self._save_spare(data)
            return
        if self._spare:
            with suppress(OSError):  # It may be open too.
                Path(self._spare).unlink()
            self._spare = None
            click.echo(f"{self._out} is up to date again.", err=True)

    def _save_spare(self, data: bytes) -> None:
        if self._spare:
            with suppress(WriteDenied):
                write_bytes(self._spare, data)
                return
        self._spare = free_name(self._out, "new")
        write_bytes(self._spare, data)
        click.echo(f"{self._out} is open in another program or read-only, so the rows go to {self._spare}.", err=True)


def _check_out(out: str, inputs: Iterable[Path]) -> None:
    with writing(out):
        try:
            target = Path(out).resolve()
        except RuntimeError:
            raise InputError(f"Cannot write {out}: its links go round in a circle.") from None
        check_writable(out)
        if not target.is_file():
            return
        for path in inputs:
            files = path.rglob("*") if path.is_dir() else [path]
            if any(file.is_file() and file.samefile(target) for file in files):
                what = f"in the data folder {path}" if path.is_dir() else "an input of this command"
                raise InputError(f"{out} is {what} and would be replaced; choose another name.")


def _head(out: str) -> bytes:
    """The start of the file that is there; nothing if there is none."""
    if not is_taken(out):
        return b""
    with writing(out), Path(out).resolve().open("rb") as file:
        return file.read(_HEAD)
