"""How the host has put the app online, and the addresses at which other devices reach it."""

import ipaddress
import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

import ifaddr

from nncore.errors import InputError
from nncore.ui.web.addresses import EVERYWHERE, address_of, is_loopback

PUBLIC_URL = "DIGITLAB_PUBLIC_URL"
EMBED_IN = "DIGITLAB_EMBED_IN"

_URL = re.compile(r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?((?:/[\w~-][\w.~-]*)*)/?", re.I | re.ASCII)
_USUAL_PORTS = {"http": "80", "https": "443"}
# Adapters of containers, virtual machines and VPNs, which a phone in the room seldom reaches.
_VIRTUAL = re.compile(r"^(docker|br-|bridge|veth|virbr|vmnet|vbox|u?tun|tap|wg|zt)|virtual|vpn|tailscale", re.I)


@dataclass(frozen=True)
class Hosting:
    host: str  # Where the server listens.
    port: int
    public_url: str = ""  # Without a slash at its end.
    embed_in: tuple[str, ...] = ()  # The sites whose pages may show the app in a frame.

    @classmethod
    def from_environment(cls, host: str, port: int) -> "Hosting":
        public_url = os.environ.get(PUBLIC_URL, "")
        sites = tuple(origin_of(_tidied(site)) for site in os.environ.get(EMBED_IN, "").split())
        hosting = cls(host, port, public_url and _tidied(public_url), sites)
        if sites and hosting.is_open and not hosting.public_url.startswith("https:"):
            raise InputError("Browsers keep a frame's cookies only over HTTPS, so embedding needs an https public URL.")
        return hosting

    @property
    def is_open(self) -> bool:
        """Whether other devices can reach the app."""
        return bool(self.public_url) or not is_loopback(self.host)

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url).path

    @property
    def owners_address(self) -> str:
        return self.public_url or address_of(self.host, self.port)

    def addresses(self, seen: str = "") -> list[str]:
        """Where other devices reach the app, the most likely first. There are none if it is not open to them.

        `seen` is an address by which a browser came: `str(request.url)`, `str(socket.url)` or `st.context.url`.
        """
        if self.public_url:
            return [self.public_url]
        if not self.is_open:
            return []
        name = urlsplit(seen).hostname
        if name and not is_loopback(name) and name not in EVERYWHERE:
            return [origin_of(seen)]
        hosts = _network_hosts(ipv6=":" in self.host) if self.host in EVERYWHERE else [self.host]
        return [address_of(host, self.port) for host in hosts]

    def link_address(self, seen: str) -> str:
        """What a link should start with. If no other device reaches the app, it is for this machine."""
        addresses = self.addresses(seen)
        return addresses[0] if addresses else origin_of(seen)


def origin_of(url: str) -> str:
    """The site of a page or of a socket, without the path."""
    parts = urlsplit(url)
    return f"{parts.scheme.replace('ws', 'http')}://{parts.netloc}"


def _tidied(url: str) -> str:
    """As a browser writes it, so that the two can be compared."""
    match = _URL.fullmatch(url)
    if not match:
        raise InputError(f"{url!r} is not a plain web address, such as https://example.org or https://example.org/lab.")
    scheme, host, port, path = match.groups()
    shown_port = "" if port in (None, _USUAL_PORTS[scheme.lower()]) else f":{port}"
    return f"{scheme}://{host}{shown_port}".lower() + path


def _network_hosts(ipv6: bool) -> list[str]:
    """This machine's addresses, as the system lists them. Nothing is sent to find them."""
    real: list[str] = []
    virtual: list[str] = []
    for adapter in ifaddr.get_adapters():
        for each in adapter.ips:
            address = ipaddress.ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])
            if each.is_IPv6 == ipv6 and not address.is_loopback and not address.is_link_local:
                (virtual if _VIRTUAL.search(adapter.nice_name) else real).append(str(address))
    return real + virtual
