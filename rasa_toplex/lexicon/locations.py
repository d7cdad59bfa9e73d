"""Where sources are, and how to name them without giving a secret away."""

import json
import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlsplit

from rasa_toplex.errors import LexiconError, OptionError
from rasa_toplex.lexicon.formats.columns import USUAL_COLUMNS, Columns, split_columns
from rasa_toplex.lexicon.kinds import KINDS
from rasa_toplex.options import Options

DEFAULT_STORE = "sqlite:///lexicon.db"
FILE = "file"

# The options that list sources, each with the variable that replaces it.
VARIABLES = {
    "lexicon_sources": "TOPLEX_LEXICON_SOURCES",
    "example_sources": "TOPLEX_EXAMPLE_SOURCES",
}

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+):(//)?", re.IGNORECASE)  # one letter is a Windows drive
_WORD_BREAK = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")
_SECRET_WORD = re.compile(
    r"""(?: token | key | secret | pass (?:wd|word|phrase)? | pwd | credential | jwt
          | auth (?:entication|ori[sz]ation)? | sig (?:nature)? ) (?:s|id|code|value|hash)? $""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Location:
    address: str = field(repr=False)  # without its columns; it may hold a password
    kind: str  # FILE, or the URL's scheme
    name: str  # fit for a log
    columns: Columns = USUAL_COLUMNS
    token: str = field(default="", repr=False)  # the bearer token, if it is for this host

    @property
    def is_http(self) -> bool:
        return self.kind in ("http", "https")


def locate(written: str) -> Location:
    address, columns = split_columns(written)
    scheme = _scheme_of(address)
    if scheme is None:
        return Location(address, FILE, address, columns)
    if scheme not in KINDS:
        known = (f"{name}://{'' if kind.has_host else '/'}" for name, kind in KINDS.items())
        raise LexiconError(
            f"A source cannot be at a '{scheme}:' URL. Give a path, or a URL that begins with one "
            f"of {', '.join(known)}."
        )
    address = scheme + address[len(scheme) :]
    if not KINDS[scheme].has_host:
        return Location(address, scheme, address.partition("?")[0], columns)
    try:
        parts = urlsplit(address)
        # An @ past the host means that a / ? or # in the password cut it short.
        if not parts.hostname or parts.port == 0 or _stray_at(address):
            raise ValueError
    except ValueError:
        raise LexiconError(
            f"A source's {scheme} URL is malformed. Write {scheme}://HOST:PORT/PATH, and "
            "percent-encode any punctuation in a password, and any other @."
        ) from None
    name = f"{scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    return Location(address, scheme, name, columns)


def effective_locations(options: Options, option: str = "lexicon_sources") -> list[Location]:
    """The sources in force, each once: the variable's if it is set, or else the option's."""
    variable = VARIABLES[option]
    written = os.environ.get(variable, "").strip()
    if not written:
        return [locate(address) for address in dict.fromkeys(getattr(options, option))]
    locations = []
    for number, found in enumerate(map(locate, dict.fromkeys(_split(written, variable))), 1):
        # Any part of such a URL may be the secret, so it goes by its place in the list.
        name = found.name if found.kind == FILE else f"number {number} ({found.kind}) of {variable}"
        locations.append(replace(found, name=name))
    return locations


def refuse_secrets(options: Options) -> None:
    """The options are saved with the model, so their URLs must hold no password or token."""
    for option, variable in VARIABLES.items():
        for location in map(locate, getattr(options, option)):
            if location.kind != FILE and _holds_secret(location):
                token = ", or the bearer token in TOPLEX_SOURCE_TOKEN" if location.is_http else ""
                raise OptionError(
                    f"The URL {location.name} in {option} holds a password or a token, which "
                    "would be saved with the model. Take it out of the config, and put the list "
                    f"of sources in the environment variable {variable}{token}."
                )


def _holds_secret(location: Location) -> bool:
    parts = urlsplit(location.address)
    # Databases have user names that are no secret. Over HTTP, a lone one is a token.
    if parts.password or (location.is_http and parts.username):
        return True
    names = [name for name, _ in parse_qsl(f"{parts.query}&{parts.fragment}")]
    words = (word for name in names for word in _WORD_BREAK.split(name))
    return "code" in map(str.lower, names) or any(map(_SECRET_WORD.search, words))


def _scheme_of(address: str) -> str | None:
    found = _SCHEME.match(address)
    return found[1].lower() if found and (found[2] or found[1].lower() in KINDS) else None


def _stray_at(address: str) -> bool:
    parts = urlsplit(address)
    suspect = not parts.scheme.startswith("http") or ":" in parts.netloc
    return suspect and "@" not in parts.netloc and "@" in address


def _split(written: str, variable: str) -> list[str]:
    try:
        if written.startswith("["):
            addresses = json.loads(written)
        else:
            addresses = re.split(r"[,\n]|\s+(?=\w+://)", written)
            # What follows a comma inside a URL would pass for a path, and be logged as one.
            paths = (split_columns(part)[0] for part in addresses if not _scheme_of(part.strip()))
            if any(re.search("[@=]", path) for path in paths):
                raise ValueError
        return [address.strip() for address in addresses if address.strip()]
    except (ValueError, AttributeError):
        raise LexiconError(
            f"{variable} must be paths and URLs with commas between them or, if one holds a "
            'comma, a JSON list such as ["data/lookups", "redis://localhost"].'
        ) from None
