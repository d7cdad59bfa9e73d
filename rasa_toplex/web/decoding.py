"""Turns a request's body into JSON data, or says what is wrong with it."""

import json
import json.scanner
from typing import Any

from rasa_toplex.web.errors import HttpError

KB = 1024
MB = 1024 * KB

_DECODER = json.JSONDecoder()


def decode_json(body: bytes) -> Any:
    decoder: Any = _DECODER
    if len(body) > MB:  # the scanner written in C would hold the GIL, and all parses, to its end
        decoder = json.JSONDecoder()
        decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise HttpError(400, "The body is not UTF-8.") from None
    except RecursionError:
        raise HttpError(400, "The body's JSON is nested too deeply.") from None
    except ValueError as fault:
        reason = fault if body else "it is empty"
        raise HttpError(400, f"The body is not JSON: {reason}.") from None


def decode_object(body: bytes, example: str) -> dict[str, Any]:
    fields = decode_json(body)
    if not isinstance(fields, dict):
        raise HttpError(400, f"The body must be a JSON object, such as {example}.")
    return fields
