"""Addresses of this server, and the tokens in them. It is quick to import, so that the browser can be opened early."""

import ipaddress
import secrets
import time

TOKEN = "token"  # In the owner's link.
CODE = "code"  # In a guest's link.
EVERYWHERE = ("0.0.0.0", "::")  # To listen there is to listen at every address of this machine.

_single_use: dict[str, float] = {}  # Tokens, and when each expires.


def single_use_token() -> str:
    """Stands in for the key where others might see it: in the command that opens the browser, or in a redirect."""
    token = secrets.token_urlsafe(32)
    _single_use[token] = time.monotonic() + 120
    return token


def spend_token(token: str) -> bool:
    """Whether it was a single-use token that had not yet been used."""
    return time.monotonic() < _single_use.pop(token, 0)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def address_of(host: str, port: int) -> str:
    """Where a browser on this machine reaches the server."""
    shown = "localhost" if host in EVERYWHERE else f"[{host}]" if ":" in host else host
    return f"http://{shown}:{port}"
