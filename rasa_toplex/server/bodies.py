"""Reads request bodies within their limits, and words the reply to one that is refused."""

import asyncio
import json
import json.scanner
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from aiohttp import web

KB = 1024
MB = 1024 * KB
BODY_TIMEOUT_SECONDS = 60


class Refusal(Exception):
    """A request that gets an error status. The message is for the client, never for the log."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers

    def response(self) -> web.Response:
        """The keys are those of Rasa's own errors."""
        fields = {
            "status": "failure",
            "code": self.status,
            "reason": HTTPStatus(self.status).phrase,
            "message": str(self),
        }
        return web.json_response(fields, status=self.status, headers=self.headers)


async def read_body(request: web.Request, limit: int) -> bytes:
    """The body, whatever its Content-Type says: `curl -d` calls JSON a form."""
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise Refusal(415, "Compressed bodies are not read. Send plain JSON.")
    _check_size(request.content_length or 0, limit)
    reading = _read_chunks(request, limit)
    if request.content.is_eof():  # the usual case, which needs no timer
        return await reading
    try:
        return await asyncio.wait_for(reading, BODY_TIMEOUT_SECONDS)
    except asyncio.TimeoutError:
        raise Refusal(
            408, f"The body took over {BODY_TIMEOUT_SECONDS} seconds to arrive."
        ) from None
    except (ConnectionError, web.RequestPayloadError):
        raise Refusal(400, "The body broke off before its end.") from None


async def _read_chunks(request: web.Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.content.iter_any():
        body += chunk
        _check_size(len(body), limit)
    return bytes(body)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        shown = f"{limit // MB} MB" if limit >= MB else f"{limit // KB} KB"
        raise Refusal(413, f"The body is over this route's limit of {shown}.")


def decode_json(body: bytes) -> Any:
    decoder: Any = json.JSONDecoder()
    if len(body) > MB:  # the scanner written in C would hold the GIL, and all parses, to its end
        decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal(400, "The body is not UTF-8.") from None
    except RecursionError:
        raise Refusal(400, "The body's JSON is nested too deeply.") from None
    except ValueError as fault:
        reason = fault if body else "it is empty"
        raise Refusal(400, f"The body is not JSON: {reason}.") from None


def decode_object(body: bytes, example: str) -> dict[str, Any]:
    fields = decode_json(body)
    if not isinstance(fields, dict):
        raise Refusal(400, f"The body must be a JSON object, such as {example}.")
    return fields
