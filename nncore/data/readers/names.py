"""The names of the files in a folder or a zip, whichever system wrote them."""

import re
import unicodedata
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

Files = Mapping[str, Callable[[], bytes]]  # By name, with "/" between folders.

_CLUTTER = re.compile(
    r"(^|/)(\.[^/]+|__MACOSX)(/|$)|(^|/)(thumbs\.db|desktop\.ini|(readme|licen[cs]e)((\.\w+)?\.(txt|md|rst|html|pdf))?)$",
    re.IGNORECASE,
)
_UTF8_FLAG = 0x800


def is_clutter(name: str) -> bool:
    """Whether a system or a publisher put this file beside the data."""
    return bool(_CLUTTER.search(name))


def members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """Its files without the clutter, by names with "/" between folders."""
    found = {}
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _UTF8_FLAG:  # macOS and Linux write UTF-8 without saying so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        name = unicodedata.normalize("NFC", name.replace("\\", "/"))
        if not name.endswith("/"):
            found["/".join(part for part in PurePosixPath(name).parts if part not in ("/", ".."))] = member
    return {name: member for name, member in found.items() if not is_clutter(name)}
