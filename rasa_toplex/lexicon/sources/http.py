"""A catalogue behind a URL, polled with conditional requests."""

import gzip
import io
import logging
import ssl
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import httpx

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.sources.base import Content
from rasa_toplex.lexicon.sources.documents import DocumentSource
from rasa_toplex.lexicon.sources.token import HOST_VARIABLE, TOKEN_VARIABLE

POLL_SECONDS = 5.0
SILENCE_SECONDS = 10.0
REPLY_SECONDS = 60.0
MAX_REPLY_BYTES = 256 * 2**20
MAX_REDIRECTS = 10

_FORMATS = ("json", "yaml", "yml", "csv", "tsv")
_REPLY = "reply"


class HttpSource(DocumentSource):
    def __init__(self, location: Location, content: Content) -> None:
        super().__init__(location, content)
        self.interval = POLL_SECONDS
        self._conditions: dict[str, str] = {}  # ask whether our copy is still current

    def fetch(self) -> None:
        try:
            with self._get() as reply:
                if reply.status_code == httpx.codes.NOT_MODIFIED and self._conditions:
                    return
                _check_status(reply.status_code)
                body = _body(reply)
        except httpx.TimeoutException:
            raise LexiconError(f"it timed out after {SILENCE_SECONDS:g} silent seconds.") from None
        except httpx.NetworkError as error:
            raise LexiconError(f"the connection failed: {error}.") from None
        except httpx.RemoteProtocolError:
            raise LexiconError("its reply broke off, or is not valid HTTP.") from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            # The messages of these may quote the URL or the token.
            raise LexiconError(f"the request failed ({type(error).__name__}).") from None
        self._read(body, reply.headers)
        self._conditions = _conditions(reply.headers)

    @contextmanager
    def _get(self) -> Iterator[httpx.Response]:
        headers = {"User-Agent": "rasa-toplex", "Accept-Encoding": "gzip", **self._conditions}
        if self.location.token:
            headers["Authorization"] = f"Bearer {self.location.token}"
        with _unlogged(), httpx.Client(verify=self._tls, timeout=SILENCE_SECONDS) as client:
            request = client.build_request("GET", self.location.address, headers=headers)
            # Left to itself, httpx would read a redirect's body, whatever its size.
            for _ in range(MAX_REDIRECTS + 1):
                with closing(client.send(request, stream=True)) as reply:
                    if reply.next_request is None:
                        yield reply
                        return
                request = reply.next_request  # it has no Authorization if the host is another
        raise LexiconError(f"it redirects more than {MAX_REDIRECTS} times.")

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """The system's certificates, which have a company's own. httpx would bring its own."""
        return ssl.create_default_context()

    def _read(self, body: bytes, headers: httpx.Headers) -> None:
        name = PurePosixPath(unquote(urlsplit(self.location.address).path)).name
        subtype = headers.get("Content-Type", "text/plain").partition(";")[0].lower()
        subtype = subtype.rpartition("/")[2].strip()
        if "gzip" in headers.get("Content-Encoding", "").lower() or "gzip" in subtype:
            body = _gunzip(body)
        path = PurePosixPath(name.removesuffix(".gz"))
        suffix = _format(subtype, path.suffix.lower())
        try:
            text = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8-sig").read()
        except UnicodeDecodeError:
            raise LexiconError("its reply is not UTF-8 text.") from None
        before = self.documents.get(_REPLY)
        self.take({_REPLY: self.content.read_reply(text, suffix, path.stem, self.location, before)})


def _check_status(status: int) -> None:
    if status != httpx.codes.OK:
        hint = f" Check {TOKEN_VARIABLE} and {HOST_VARIABLE}." if status in (401, 403) else ""
        raise LexiconError(f"it answers with status {status}.{hint}")


def _format(subtype: str, suffix: str) -> str:
    """Plain text passes for entries only at a .txt URL, since any error is plain text too."""
    if subtype == "tab-separated-values":
        return ".tsv"
    if subtype != "html":
        for name in _FORMATS:
            if subtype.endswith(name):
                return f".{name}"
        if suffix[1:] in (*_FORMATS, "txt"):
            return suffix
    raise LexiconError(
        f"its reply is of the type '{subtype}'. It must be JSON, YAML, CSV or TSV, or text from a "
        "URL that ends in .txt."
    )


def _body(reply: httpx.Response) -> bytes:
    """As it was sent. httpx would unpack it with no limit, and miss a stream that is cut."""
    _check_size(int(reply.headers.get("Content-Length", 0)))
    deadline, body = time.monotonic() + REPLY_SECONDS, bytearray()
    for chunk in reply.iter_raw():
        body += chunk
        _check_size(len(body))
        if time.monotonic() > deadline:
            raise LexiconError(f"its reply takes longer than {REPLY_SECONDS:g} seconds.")
    return bytes(body)


def _gunzip(packed: bytes) -> bytes:
    body = bytearray()
    try:
        with gzip.open(io.BytesIO(packed)) as file:
            while chunk := file.read(2**20):
                body += chunk
                _check_size(len(body))
    except (OSError, EOFError, zlib.error):
        raise LexiconError("its gzip reply is cut short or damaged.") from None
    return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_REPLY_BYTES:
        raise LexiconError(f"its reply is larger than {MAX_REPLY_BYTES // 2**20} MB.")


def _conditions(headers: httpx.Headers) -> dict[str, str]:
    if (tag := headers.get("ETag")) and tag.isascii():
        return {"If-None-Match": tag}
    # A date counts seconds, so it would hide a second edit within the second of this reply.
    modified = headers.get("Last-Modified")
    return {"If-Modified-Since": modified} if modified and modified != headers.get("Date") else {}


# httpx logs each request with its whole URL. Other users of it in this process keep their lines.
_polling = ContextVar("polling", default=False)
for _name in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy"):
    logging.getLogger(_name).addFilter(lambda record: not _polling.get())


@contextmanager
def _unlogged() -> Iterator[None]:
    token = _polling.set(True)
    try:
        yield
    finally:
        _polling.reset(token)
