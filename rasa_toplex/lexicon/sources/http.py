"""A catalogue behind a URL, polled with conditional requests."""

import base64
import http.client
import io
import os
import time
import urllib.error
import urllib.request
from email.message import Message
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import Tables
from rasa_toplex.lexicon.formats.parsing import parse_tables
from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.links import Links
from rasa_toplex.lexicon.locations import TOKEN_VARIABLE, Location
from rasa_toplex.lexicon.sources.base import Copy, Source

POLL_SECONDS = 5.0
SILENCE_SECONDS = 10.0
REPLY_SECONDS = 60.0
MAX_REPLY_BYTES = 256 * 2**20

_FORMATS = ("json", "yaml", "yml", "csv", "tsv")


class _Known(NamedTuple):
    conditions: dict[str, str]  # the headers that ask whether this copy is still current
    copy: Copy


class HttpSource(Source):
    def __init__(self, location: Location, links: Links) -> None:
        self.interval = POLL_SECONDS
        self._parts = urlsplit(location.address)
        self._links = links
        self._known = _Known({}, Copy({}, Index()))

    @property
    def indexes(self) -> tuple[Index, ...]:
        return (self._known.copy.entries,)

    def poll(self) -> None:
        try:
            with urllib.request.urlopen(self._request(), timeout=SILENCE_SECONDS) as reply:
                headers, body = reply.headers, _body(reply)
        except urllib.error.HTTPError as error:
            error.close()
            if error.code == http.HTTPStatus.NOT_MODIFIED:
                return
            hint = f" Check {TOKEN_VARIABLE}." if error.code in (401, 403) else ""
            raise LexiconError(f"it answers with status {error.code}.{hint}") from None
        except TimeoutError:
            raise LexiconError(f"it timed out after {SILENCE_SECONDS:g} silent seconds.") from None
        except OSError as error:
            raise LexiconError(f"{getattr(error, 'reason', error)}.") from None
        except (http.client.HTTPException, ValueError) as error:
            # The messages of these may quote the URL or the token.
            raise LexiconError(f"the request failed ({type(error).__name__}).") from None
        tables = self._tables(body, headers)
        self._known = _Known(_conditions(headers), self._known.copy.updated(tables))

    def _request(self) -> urllib.request.Request:
        parts = self._parts
        user, _, host = parts.netloc.rpartition("@")
        path, query = (quote(part, safe="%/:=&?+,;@!$'()*[]") for part in (parts.path, parts.query))
        url = parts._replace(netloc=host, path=path, query=query).geturl()
        headers = {"User-Agent": "rasa-toplex", **self._known.conditions}
        request = urllib.request.Request(url, headers=headers)
        # Unredirected, so that a redirect cannot carry a secret to another host.
        if user:
            secret = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}".encode()
            request.add_unredirected_header(
                "Authorization", f"Basic {base64.b64encode(secret).decode()}"
            )
        elif token := os.environ.get(TOKEN_VARIABLE, "").strip():
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        return request

    def _tables(self, body: bytes, headers: Message) -> Tables:
        path = PurePosixPath(unquote(self._parts.path))
        suffix = _format(headers.get_content_subtype(), path.suffix.lower())
        try:
            text = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8-sig").read()
        except UnicodeDecodeError:
            raise LexiconError("its reply is not UTF-8 text.") from None
        tables = parse_tables(text, suffix, path.stem or "entries", "its reply")
        if not text or text[:200].lstrip().lower().startswith(("<!doctype", "<html", "<?xml")):
            raise LexiconError("its reply is empty or a web page, not a lexicon.")
        # An error may come with status 200, and look like {"errors": ["try later"]}.
        unserved = self._links.unserved(tables)
        if len(unserved) == len(tables):
            # The name of a table may come from the URL, which must stay out of the log.
            named = [name for name in unserved if name != path.stem]
            advice = f": {self._links.advice(named[0])}" if named else "."
            raise LexiconError(f"its reply names none of the model's entity types{advice}")
        return tables


def _format(subtype: str, suffix: str) -> str:
    """Plain text passes for entries only at a .txt URL, since any error is plain text too."""
    if subtype != "html":
        for name in _FORMATS:
            if subtype.endswith(name):
                return f".{name}"
        if suffix[1:] in (*_FORMATS, "txt"):
            return suffix
    raise LexiconError(
        f"its reply is of the type '{subtype}'. It must be JSON, YAML or CSV, or text from a URL "
        "that ends in .txt."
    )


def _body(reply: http.client.HTTPResponse) -> bytes:
    deadline, body = time.monotonic() + REPLY_SECONDS, bytearray()
    while piece := reply.read1(2**20):
        body += piece
        if len(body) + (reply.length or 0) > MAX_REPLY_BYTES:
            raise LexiconError(f"its reply is larger than {MAX_REPLY_BYTES // 2**20} MB.")
        if time.monotonic() > deadline:
            raise LexiconError(f"its reply takes longer than {REPLY_SECONDS:g} seconds.")
    if reply.length or reply.status != http.HTTPStatus.OK:
        raise LexiconError(f"its reply (status {reply.status}) is not whole.")
    return bytes(body)


def _conditions(headers: Message) -> dict[str, str]:
    if tag := headers["ETag"]:
        return {"If-None-Match": tag}
    # A date counts seconds, so it would hide a second edit within the second of this reply.
    modified = headers["Last-Modified"]
    return {"If-Modified-Since": modified} if modified and modified != headers["Date"] else {}
