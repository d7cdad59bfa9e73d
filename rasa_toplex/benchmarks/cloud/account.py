"""Endpoints, keys and rates, all read from the environment."""

import math
import os
import re

from yarl import URL

from rasa_toplex.benchmarks.cloud.api import Credentials, is_loopback
from rasa_toplex.benchmarks.system import BenchmarkError


def variable(name: str, default: str | None = None) -> str:
    value = os.environ.get(name, "").strip() or default
    if value is None:
        raise BenchmarkError(
            f"Set the environment variable {name} (see docs/cloud-services.md), "
            "or use --export to write the upload files with no account."
        )
    return value


def secret(name: str) -> str:
    value = variable(name)
    if not re.fullmatch(r"[!-~]+", value):
        raise BenchmarkError(
            f"{name} holds a space, a line break or a non-ASCII sign. Copy it again."
        )
    return value


def number(name: str, default: float) -> float:
    text = variable(name, str(default))
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise BenchmarkError(f"{name} must be a number above 0, such as {default:g}, not '{text}'.")
    return value


def identifier(name: str, default: str | None = None) -> str:
    """A value that becomes one step of a URL's path."""
    value = variable(name, default)
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9:._-]*", value):
        raise BenchmarkError(f"{name} must be a bare id: letters, digits and any of - _ . :")
    return value


def endpoint(name: str, default: str | None = None) -> URL:
    return checked_url(variable(name, default), name)


def checked_url(text: str, origin: str) -> URL:
    """An address that a key may be sent to. No message repeats it: it may be a misplaced key."""
    try:
        url = URL(text)
    except ValueError:
        url = URL()
    encrypted = url.scheme == "https" or (url.scheme == "http" and is_loopback(url))
    if not url.host or not encrypted or url.user or url.password or url.query_string:
        raise BenchmarkError(
            f"{origin} must be an https:// address with no password and no query. "
            "Plain http:// is for loopback only."
        )
    return url


def azure_key(name: str) -> Credentials:
    key = secret(name)
    return Credentials({"Ocp-Apim-Subscription-Key": key}, {key})
