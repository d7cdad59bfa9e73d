"""Reads request bodies within their limits, and writes the body of an error."""

import asyncio
from http.client import responses

from aiohttp import web

from rasa_toplex.web.decoding import KB, MB
from rasa_toplex.web.errors import HttpError, internal_error

BODY_TIMEOUT_SECONDS = 60


async def read_body(request: web.Request, limit: int) -> bytes:
    """The body, whatever its Content-Type says: `curl -d` calls JSON a form."""
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise HttpError(415, "Compressed bodies are not read. Send plain JSON.")
    _check_size(request.content_length or 0, limit)
    try:
        if request.content.is_eof():  # the usual case, which needs no timer
            body = request.content.read_nowait()
            _check_size(len(body), limit)
            return body
        return await asyncio.wait_for(_read_chunks(request, limit), BODY_TIMEOUT_SECONDS)
    except asyncio.TimeoutError:
        raise HttpError(
            408, f"The body took over {BODY_TIMEOUT_SECONDS} seconds to arrive."
        ) from None
    except (ConnectionError, web.RequestPayloadError):
        raise HttpError(400, "The body broke off before its end.") from None


def error_response(fault: Exception) -> web.Response:
    """The reply to whatever a handler raised. The keys are those of Rasa's own errors."""
    if isinstance(fault, HttpError):
        error = fault
    elif isinstance(fault, web.HTTPMethodNotAllowed):
        allowed = ", ".join(sorted(fault.allowed_methods))
        error = HttpError(405, f"This route takes {allowed}.", {"Allow": allowed})
    elif isinstance(fault, web.HTTPNotFound):
        error = HttpError(404, "There is no such route.")
    else:
        error = internal_error(fault)
    fields = {
        "status": "failure",
        "code": error.status,
        "reason": responses.get(error.status, ""),
        "message": error.message,
    }
    return web.json_response(fields, status=error.status, headers=error.headers)


async def _read_chunks(request: web.Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.content.iter_any():
        body += chunk
        _check_size(len(body), limit)
    return bytes(body)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        shown = f"{limit // MB} MB" if limit >= MB else f"{limit // KB} KB"
        raise HttpError(413, f"The body is over this route's limit of {shown}.")
