"""Reading and writing files without losing anything, and without a traceback."""

import io
import os
import re
import secrets
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from nncore import limits
from nncore.errors import InputError, NeedsCorrection

# Numbers give a detector little to go on, so it chooses among what spreadsheets and editors save.
_ENCODINGS = ["utf_16", "utf_16_le", "cp1252"]
# Any bytes can pass for Windows-1252. But in a Western language, no word is all accents, or has four in a row.
_GARBLED = re.compile(r"[^\0-\x7f]{4}|(?<![A-Za-z\x80-\uffff])[^\0-\x7f\xa0€£°²³µ½]{2,}(?![A-Za-z\x80-\uffff])")

PathLike = str | os.PathLike[str]

BUNDLED_PREFIX = "bundled:"  # Before a name: what comes with Digit Lab is meant, not a file.


class WriteDenied(InputError):  # noqa: N818
    """Writing is not permitted. On Windows that is how a file looks while another program has it open."""


class Versioned(msgspec.Struct):
    """The start of every stored format's JSON."""

    version: int


def check_version(text: str | bytes, known: int) -> None:
    version = msgspec.json.decode(text, type=Versioned).version
    if version > known:
        raise InputError(f"It is from a newer Digit Lab (format {version}; this one reads {known}): please upgrade.")


def refuse_two_meanings(name: str, bundled_kind: str) -> None:
    """For a name that is both a path and that of something bundled."""
    kind = "folder" if Path(name).is_dir() else "file"
    raise InputError(
        f"{name} is both {bundled_kind} and a {kind} here. "
        f"Say ./{name} for your {kind}, or {BUNDLED_PREFIX}{name} for the other."
    )


@contextmanager
def reading(name: str, kind: str = "") -> Iterator[None]:
    """Parsers fail on damaged files in ways that none of them lists, so any failure is put down to the file."""
    try:
        yield
    except NeedsCorrection as error:
        cause = error.cause if name in error.cause else f"{name}: {error.cause}"
        raise NeedsCorrection(cause, error.correction, error.candidates) from None
    except InputError as error:
        raise type(error)(str(error) if name in str(error) else f"{name}: {error}") from None
    except MemoryError:
        raise InputError(f"{name} needs more memory than there is.") from None
    except Exception as error:
        or_else = f", or is not {kind}" if kind else ""
        raise InputError(f"{name} is damaged or cut short{or_else}.") from error


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """A full or read-only disk gets a sentence."""
    try:
        yield
    except OSError as error:
        kind = WriteDenied if isinstance(error, PermissionError) else InputError
        raise kind(f"Cannot write {path}: {str(error.strerror or error).lower()}.") from None


def read_bytes(path: PathLike) -> bytes:
    try:
        size = Path(path).stat().st_size
        with reading(str(path)):
            limits.FILE.check(size / limits.MEGABYTE)
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {str(error.strerror).lower()}.") from None


def open_zip(data: bytes) -> zipfile.ZipFile:
    """zipfile never unpacks more than a member declares, so the declared sizes bound the memory."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.UNPACKED.check(sum(member.file_size for member in archive.infolist()) / limits.MEGABYTE)
    return archive


def check_writable(path: PathLike) -> None:
    """For use before long work whose result goes to `path`."""
    if Path(path).is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not os.access(Path(path).resolve().parent, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write {path}: its folder is missing or read-only.")


def write_bytes(path: PathLike, data: bytes) -> None:
    """Afterwards the file holds all of `data`, or just what it held before."""
    target = Path(path).resolve()
    partial = target.with_name(f".{secrets.token_hex(4)}.partial")
    with writing(path):
        if Path(path).exists() and not Path(path).is_file():  # A device or a pipe must not be replaced.
            Path(path).write_bytes(data)
            return
        try:
            with partial.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def decode(data: bytes) -> str:
    """Valid UTF-8 is never taken for anything else."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in data[:8]:  # UTF-16 has zeros from the start.
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None and b"\0" in data:
        raise InputError("This is neither text nor a kind of file that Digit Lab reads.")
    if match is None or (match.encoding == "cp1252" and _GARBLED.search(str(match))):
        raise InputError(
            "Its text is in an encoding that cannot be told for sure; save it as UTF-8 (in Excel, CSV UTF-8)."
        )
    return str(match)
