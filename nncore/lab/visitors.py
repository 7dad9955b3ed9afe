"""Who is here, and each one's workspace."""

import re
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from nncore import limits
from nncore.errors import InputError
from nncore.lab.workspace import Workspace

COOKIE = "digitlab"
KEPT_FOR = 3600  # Seconds after the last sign of an open page.
PRESENT_FOR = 90  # A hidden tab's timers run only once a minute.

_workspaces: dict[str, Workspace] = {}
_lock = threading.Lock()


@cache
def _folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="digitlab-"))  # Readable by this user alone.


def secret_in(cookies: Mapping[str, str]) -> str | None:
    secret = cookies.get(COOKIE, "")
    return secret if re.fullmatch(r"[\w-]{43}", secret) else None


def workspace_of(secret: str, looking: bool = True) -> Workspace:
    """Finds or makes a visitor's workspace, and notes that they are here."""
    now = time.monotonic()
    with _lock:
        workspace = _workspaces.get(secret)
        if workspace is None or now > workspace.seen + PRESENT_FOR:
            present = sum(now < other.seen + PRESENT_FOR for other in _workspaces.values())
            if present >= limits.VISITORS.most:
                raise InputError(f"The lab is full: it takes {limits.VISITORS.most} visitors at once. Try again soon.")
            workspace = _workspaces[secret] = workspace or Workspace(_folder() / secrets.token_hex(8))
        workspace.seen = now
        workspace.looked = now if looking else workspace.looked
    return workspace


def tidy() -> None:
    """Rests the sweeps that nobody watches, and forgets visitors who have been gone for an hour."""
    with _lock:
        gone = [secret for secret, space in _workspaces.items() if time.monotonic() > space.seen + KEPT_FOR]
        leaving, staying = [_workspaces.pop(secret) for secret in gone], list(_workspaces.values())
    for workspace in leaving:
        workspace.close()
    for workspace in staying:
        for sweep in workspace.sweeps:
            sweep.rest_if_unwatched()


def close_all() -> None:
    with _lock:
        for workspace in _workspaces.values():
            workspace.close()
        _workspaces.clear()
    shutil.rmtree(_folder(), ignore_errors=True)
    _folder.cache_clear()
