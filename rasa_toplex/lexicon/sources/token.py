"""Tying the bearer token of HTTP sources to one host."""

import logging
import os
from dataclasses import replace
from urllib.parse import urlsplit

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.locations import VARIABLES, Location, effective_locations
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)

TOKEN_VARIABLE = "TOPLEX_SOURCE_TOKEN"
HOST_VARIABLE = "TOPLEX_SOURCE_TOKEN_HOST"

_PORTS = {"http": 80, "https": 443}


def with_token(locations: list[Location], options: Options) -> list[Location]:
    """Give the token to the sources on the named host, or else on the model's only one."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token and any(location.is_http for location in locations)):
        return locations
    everywhere = (place for option in VARIABLES for place in effective_locations(options, option))
    origins = {_origin(place.address) for place in everywhere if place.is_http}
    if named := os.environ.get(HOST_VARIABLE, "").strip():
        origins &= _origins_of(named)
    if len(origins) > 1 and named:  # both of its schemes are in use
        origins = {origin for origin in origins if origin[0] == "https"}
    if len(origins) != 1:
        logger.warning(
            "%s is sent to no source. Set %s to the one host that it is for, as the source's URL "
            "has it: shop.example or shop.example:8443.",
            *(TOKEN_VARIABLE, HOST_VARIABLE),
        )
        return locations
    return [
        replace(place, token=token)
        if place.is_http and _origin(place.address) in origins
        else place
        for place in locations
    ]


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or _PORTS.get(parts.scheme)


def _origins_of(host: str) -> set[tuple[str, str | None, int | None]]:
    urls = [host] if "://" in host else [f"{scheme}://{host}" for scheme in _PORTS]
    try:
        return set(map(_origin, urls))
    except ValueError:
        raise LexiconError(f"{HOST_VARIABLE} must be a host, as in shop.example:8443.") from None
