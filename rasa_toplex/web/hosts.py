"""The Host check, which stops DNS rebinding.

Any web page can point its own name at 127.0.0.1 and then read a local server as its own origin.
Its requests still carry that name in `Host`. An IP address or `localhost` cannot be rebound.
"""

import ipaddress
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urlsplit

from aiohttp import web

from rasa_toplex.errors import OptionError
from rasa_toplex.web.errors import HttpError


class HostCheck:
    """Lets in IP addresses, `localhost` and the allowed names, such as a reverse proxy's."""

    def __init__(self, allowed: Iterable[str] = (), remedy: str = "Use 127.0.0.1.") -> None:
        self._allowed = {_checked_name(host) for host in allowed}
        self._remedy = remedy

    def check(self, request: web.Request) -> None:
        # Every browser sends the header; a load balancer's probe may not.
        name = _name_in(request.headers.get("Host") or "localhost")
        if not (name in self._allowed or _cannot_be_rebound(name)):
            raise HttpError(403, f"This server does not answer to '{name[:100]}'. {self._remedy}")


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """Whether an address or a Host header names this machine and no other."""
    name = _name_in(host)
    address = _address(name)
    return address.is_loopback if address else name.rpartition(".")[2] == "localhost"


@lru_cache(maxsize=64)
def _cannot_be_rebound(name: str) -> bool:
    return _address(name) is not None or is_loopback(name)


@lru_cache(maxsize=64)
def _name_in(host: str) -> str:
    """Without the scheme, the port, brackets and capitals. Empty for what is no host."""
    if _address(host):
        return host
    try:
        name = urlsplit(host if "://" in host else f"//{host}").hostname or ""
        return name.encode("idna").decode().rstrip(".")
    except ValueError:
        return ""


def _checked_name(host: str) -> str:
    name = _name_in(host.strip())
    if not name or any(character in name for character in "*, "):
        raise OptionError(f"'{host}' is not a host name. Give one in full, as in nlu.example.com.")
    return name


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
