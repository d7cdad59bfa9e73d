"""What passes between the server and its workers.

Each frame is a length and a pickle. Both ends are our own processes, on a private pipe, and what a
client sent travels only as bytes or text.
"""

import pickle
import struct
from typing import Any, NamedTuple

LENGTH = struct.Struct("!I")
LOG_LINE = 0  # in place of a call's number, in a frame that answers no call


class SourceReport(NamedTuple):
    kind: str  # "lexicon" or "example"
    name: str
    live: bool
    size: int
    resets: int


class Report(NamedTuple):
    """A worker's account of its model. It holds no entry and no example's text."""

    component: str
    intents: list[str]
    entities: list[str]
    learns_live: bool
    sources: list[SourceReport]


def frame(*fields: Any) -> bytes:
    data = pickle.dumps(fields, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data
