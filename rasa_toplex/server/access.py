"""Who may do what: the Host check, the two tokens, and who sees candidates."""

import hashlib
import hmac
from collections.abc import Sequence

from aiohttp import HttpVersion11, web

from rasa_toplex.errors import OptionError
from rasa_toplex.web.errors import HttpError
from rasa_toplex.web.hosts import HostCheck, is_loopback

TOKEN_VARIABLE = "TOPLEX_TOKEN"
PARSE_TOKEN_VARIABLE = "TOPLEX_PARSE_TOKEN"

_PROXY_HEADERS = (
    *("Forwarded", "Via", "X-Real-IP"),
    *("X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"),
)
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Access:
    def __init__(
        self, host: str, allowed_hosts: Sequence[str] = (), token: str = "", parse_token: str = ""
    ) -> None:
        if token and token == parse_token:
            raise OptionError(
                f"{PARSE_TOKEN_VARIABLE} is the same as {TOKEN_VARIABLE}, so whoever may parse "
                "could also write. Give it another value."
            )
        self.stores_are_open = bool(token)
        self.parsing_needs_token = bool(parse_token)
        self._store_digests = [_digest(token)] if token else []
        self._parse_digests = [_digest(each) for each in (token, parse_token) if each]
        # An allowed name means that a proxy brings in callers from elsewhere.
        self._is_private = is_loopback(host) and not allowed_hosts
        self._hosts: HostCheck | None = None
        if is_loopback(host) or allowed_hosts:
            remedy = "If that is your proxy's name, start the server with --allow-host NAME."
            self._hosts = HostCheck([host, *allowed_hosts], remedy)

    def check_host(self, request: web.Request) -> None:
        if self._hosts:
            self._hosts.check(request)

    def check_store_token(self, request: web.Request) -> None:
        if not self.stores_are_open:
            raise HttpError(
                403, f"This route is closed. Start the server with {TOKEN_VARIABLE} set."
            )
        if not _is_among(_bearer_token(request), self._store_digests):
            raise HttpError(
                401,
                f"The token is missing or wrong. Send {TOKEN_VARIABLE}'s value as a bearer token.",
                _CHALLENGE,
            )

    def admit_parse(self, request: web.Request, body_token: object) -> bool:
        """Raise unless the caller may parse. Say whether they may see candidates too."""
        given = (_bearer_token(request), body_token) if self._parse_digests else ()
        if any(_is_among(token, self._parse_digests) for token in given):
            return True
        if self.parsing_needs_token:
            raise HttpError(
                401,
                f"The token is missing or wrong. Send {PARSE_TOKEN_VARIABLE}'s value as a bearer "
                'token, or as "token" in the body.',
                _CHALLENGE,
            )
        return self._is_private and not _came_through_proxy(request)


def _came_through_proxy(request: web.Request) -> bool:
    headers = request.headers
    return (
        request.version < HttpVersion11  # the only trace of nginx with a bare `proxy_pass`
        or not is_loopback(headers.get("Host", ""))
        or any(name in headers for name in _PROXY_HEADERS)
    )


def _bearer_token(request: web.Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else None


def _is_among(token: object, digests: Sequence[bytes]) -> bool:
    # Rasa reads a token of digits in endpoints.yml as a number.
    if not isinstance(token, str | int):
        return False
    digest = _digest(str(token).strip())
    return any(hmac.compare_digest(digest, known) for known in digests)


def _digest(token: str) -> bytes:
    """Digests have one length, so comparing them does not give away the token's."""
    return hashlib.sha256(token.encode("utf-8", "surrogatepass")).digest()
