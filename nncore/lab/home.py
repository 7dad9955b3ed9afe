"""The folder in which everyone's work is kept, the key that shows who its owner is, and the code that admits guests."""

import hashlib
import hmac
import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from nncore import limits
from nncore.errors import InputError
from nncore.files import write_bytes, writing
from nncore.lab.store import Store

VARIABLE = "DIGITLAB_HOME"
OWNER = "owner"  # The visitor who started the app. Guests are known by a digest of their secret.
# Letters alone need one keyboard on a phone, and without vowels they spell nothing and look like no 0 or 1.
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


def is_secret(text: str) -> bool:
    """Whether it could have come from `new_secret`."""
    return bool(re.fullmatch(r"[\w-]{43}", text, re.ASCII))


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def _key_in(file: Path) -> str:
    """A missing or damaged key is replaced. An empty one would make everybody the owner."""
    key = file.read_text("ascii", "replace").strip() if file.exists() else ""
    if not is_secret(key):
        key = new_secret()
        write_bytes(file, key.encode())
    return key


def _new_code_in(file: Path) -> str:
    code = "-".join("".join(secrets.choice(CODE_LETTERS) for _ in range(4)) for _ in range(2))
    write_bytes(file, code.encode())
    return code


def _code_in(file: Path) -> str:
    code = file.read_text("ascii", "replace").strip() if file.exists() else ""
    return code if re.fullmatch(r"[A-Z]{4}-[A-Z]{4}", code) else _new_code_in(file)


def _letters_of(code: str) -> bytes:
    return "".join(filter(str.isalnum, code)).upper().encode()


class Home:
    def __init__(self, folder: Path | None = None) -> None:
        chosen = folder or os.environ.get(VARIABLE) or platformdirs.user_data_dir("digitlab", appauthor=False)
        self.folder = Path(chosen).expanduser().resolve()
        private = self.folder / "workspaces"
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            private.mkdir(mode=0o700, exist_ok=True)
            with FileLock(private / "key.lock"):  # Two servers may start at once.
                self.key = _key_in(private / "key")
                self.code = _code_in(private / "code")
        # What a browser gets for the code. It does not depend on the code, so a new one turns nobody out.
        self.guest_pass = hmac.new(self.key.encode(), b"admitted", "sha256").hexdigest()
        self._workspaces = private

    def new_code(self) -> str:
        """The old one admits nobody from now on. Those who are in stay in."""
        self.code = _new_code_in(self._workspaces / "code")
        return self.code

    def is_code(self, text: str) -> bool:
        """Letter case, spaces and dashes do not matter."""
        return secrets.compare_digest(_letters_of(text), _letters_of(self.code))

    @staticmethod
    def guest(secret: str) -> str:
        """The folder's name must not give the secret away."""
        return hashlib.sha256(secret.encode()).hexdigest()[:32]

    def workspace(self, visitor: str) -> Path:
        return self._workspaces / visitor

    @property
    def private(self) -> Path:
        """The folder that other users of this machine cannot read."""
        return self._workspaces

    def note_visit(self, visitor: str, address: str) -> None:
        """The file's date is that of the visit. It holds the address, for a second server to point to."""
        with suppress(OSError):
            (self.workspace(visitor) / "visited").write_text(address, "utf-8")

    def last_address(self, visitor: str) -> str:
        with suppress(OSError):
            return (self.workspace(visitor) / "visited").read_text("utf-8")
        return ""

    def guest_sizes(self) -> dict[str, int]:
        """Each guest's bytes on disk. Those who have been away for too long are removed first."""
        sizes = {}
        for folder in self._workspaces.iterdir():
            if folder.is_dir() and folder.name != OWNER:
                with suppress(OSError, InputError):  # It is in use, or changed while it was counted.
                    files = [file.stat() for file in folder.rglob("*") if file.is_file() and file.name != "lock"]
                    last_used = max((file.st_mtime for file in files), default=folder.stat().st_mtime)
                    sizes[folder.name] = sum(file.st_size for file in files)
                    if time.time() - last_used > limits.KEPT_DAYS * limits.DAY:
                        Store(folder).close()
                        shutil.rmtree(folder)
                        del sizes[folder.name]
        return sizes
