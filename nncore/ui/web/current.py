"""The lab that this server runs, and whose request this is."""

import hashlib
import secrets
from collections.abc import Mapping
from functools import cache

import streamlit as st

from nncore.errors import InputError
from nncore.lab.home import OWNER, Home, is_secret
from nncore.lab.lab import Lab
from nncore.ui.web.hosting import Hosting

GUEST_COOKIE = "digitlab"

_lab: Lab | None = None


def set_lab(lab: Lab | None) -> None:
    global _lab
    _lab = lab


def lab() -> Lab:
    if _lab is None:
        raise InputError("Digit Lab is stopping.")
    return _lab


@cache
def hosting() -> Hosting:
    return Hosting.from_environment(st.get_option("server.address") or "0.0.0.0", st.get_option("server.port"))


def owner_cookie(home: Home) -> str:
    """Browsers share cookies between ports, so labs with different folders need different names."""
    return "digitlab-" + hashlib.sha256(home.key.encode()).hexdigest()[:8]


def is_key(text: str, home: Home) -> bool:
    return secrets.compare_digest(text.encode(), home.key.encode())


def pass_cookie(home: Home) -> str:
    return owner_cookie(home) + "-pass"


def has_pass(cookies: Mapping[str, str], home: Home) -> bool:
    return secrets.compare_digest(cookies.get(pass_cookie(home), "").encode(), home.guest_pass.encode())


def is_admitted(cookies: Mapping[str, str]) -> bool:
    """Whether this browser has given the lab's code, or is the owner's."""
    home = lab().home
    return has_pass(cookies, home) or is_key(cookies.get(owner_cookie(home), ""), home)


def guest_secret(cookies: Mapping[str, str]) -> str | None:
    secret = cookies.get(GUEST_COOKIE, "")
    return secret if is_secret(secret) else None


def visitor_of(cookies: Mapping[str, str]) -> str:
    home = lab().home
    if is_key(cookies.get(owner_cookie(home), ""), home):
        return OWNER
    if secret := guest_secret(cookies):
        return home.guest(secret)
    raise InputError("Digit Lab knows your work by a cookie. Allow cookies for this address, and reload.")
