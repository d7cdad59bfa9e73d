"""Where sources are, and how to name them without giving a secret away."""

import json
import os
import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import parse_qsl, urlsplit

from rasa_toplex.errors import LexiconError, OptionError
from rasa_toplex.options import Options

SOURCES_VARIABLE = "TOPLEX_LEXICON_SOURCES"
TOKEN_VARIABLE = "TOPLEX_SOURCE_TOKEN"
DEFAULT_STORE = "sqlite:///lexicon.db"

Kind = Literal["file", "sqlite", "redis", "http"]
_KINDS: dict[str, Kind] = {
    "sqlite": "sqlite",
    "redis": "redis",
    "rediss": "redis",
    "http": "http",
    "https": "http",
}
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://|(sqlite|rediss?|https?):", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(r"token|key|secret|pass|pwd|auth|sig|credential|jwt|^code$", re.I)


@dataclass(frozen=True)
class Location:
    address: str = field(repr=False)  # as written; it may hold a password
    kind: Kind
    name: str  # fit for a log


def locate(address: str) -> Location:
    found = _SCHEME.match(address)
    if not found:
        return Location(address, "file", address)
    scheme = (found[1] or found[2]).lower()
    if scheme not in _KINDS:
        raise LexiconError(
            f"A lexicon cannot be at a '{scheme}:' URL. Give a path, or a URL that begins with "
            "sqlite:///, redis://, rediss://, http:// or https://."
        )
    address = scheme + address[len(scheme) :]
    if scheme == "sqlite":
        return Location(address, "sqlite", address.partition("?")[0])
    try:
        parts = urlsplit(address)
        # An @ past the host means that a / ? or # in the password cut it short.
        if not parts.hostname or parts.port == 0 or _stray_at(address):
            raise ValueError
    except ValueError:
        raise LexiconError(
            f"A lexicon's {scheme} URL is malformed. Write {scheme}://HOST:PORT/PATH, and "
            "percent-encode any punctuation in a password, and any other @."
        ) from None
    name = f"{scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    return Location(address, _KINDS[scheme], name)


def effective_locations(options: Options) -> list[Location]:
    """The sources in force, each once: the variable's if it is set, or else the option's."""
    written = os.environ.get(SOURCES_VARIABLE, "").strip()
    if not written:
        return [locate(address) for address in dict.fromkeys(options.lexicon_sources)]
    locations = []
    for number, address in enumerate(dict.fromkeys(_split(written)), 1):
        found = locate(address)
        # Any part of such a URL may be the secret, so it goes by its place in the list.
        name = f"number {number} ({found.kind}) of {SOURCES_VARIABLE}"
        locations.append(
            found if found.kind == "file" else Location(found.address, found.kind, name)
        )
    return locations


def refuse_secrets(options: Options) -> None:
    """The options are saved with the model, so their URLs must hold no password or token."""
    for location in map(locate, options.lexicon_sources):
        if location.kind == "file":
            continue
        parts = urlsplit(location.address)
        names = [name for name, _ in parse_qsl(f"{parts.query}&{parts.fragment}")]
        # Redis has user names that are no secret. Over HTTP, a lone one is a token.
        in_user = parts.password or (location.kind == "http" and parts.username)
        if in_user or any(map(_SECRET_PARAMETER.search, names)):
            token = f", or the bearer token in {TOKEN_VARIABLE}" if location.kind == "http" else ""
            raise OptionError(
                f"The URL {location.name} in lexicon_sources holds a password or a token, which "
                "would be saved with the model. Take it out of the config, and put the list of "
                f"sources in the environment variable {SOURCES_VARIABLE}{token}."
            )


def _stray_at(address: str) -> bool:
    parts = urlsplit(address)
    suspect = parts.scheme.startswith("redis") or ":" in parts.netloc
    return suspect and "@" not in parts.netloc and "@" in address


def _split(written: str) -> list[str]:
    try:
        if written.startswith("["):
            addresses = json.loads(written)
        else:
            addresses = re.split(r"[,\n]|\s+(?=\w+://)", written)
            # What follows a comma inside a URL would pass for a path, and be logged as one.
            if any(
                re.search("[@=]", part) and not _SCHEME.match(part.strip()) for part in addresses
            ):
                raise ValueError
        return [address.strip() for address in addresses if address.strip()]
    except (ValueError, AttributeError):
        raise LexiconError(
            f"{SOURCES_VARIABLE} must be paths and URLs with commas between them or, if one "
            'holds a comma, a JSON list such as ["data/lookups", "redis://localhost"].'
        ) from None
