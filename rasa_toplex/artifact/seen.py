"""Digests of the training texts, kept in the model so that scoring it on them draws a warning."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from rasa_toplex.artifact.files import MANIFEST, SEEN, reading
from rasa_toplex.data.corpus import Example
from rasa_toplex.intents.embeddings import digest


class _Salted(msgspec.Struct):
    salt: bytes = b""


def seen_file(texts: Iterable[str], salt: bytes) -> bytes:
    return msgspec.json.encode(sorted({_digest(text, salt) for text in texts}))


def were_seen(examples: Iterable[Example], folder: Path) -> list[bool]:
    """For each example, whether the model in `folder` was trained on its text."""
    with reading(folder):
        salt = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Salted).salt
        # Parsing does not need the file, so an image may leave it out.
        stored = (folder / SEEN).read_bytes() if (folder / SEEN).exists() else b"[]"
        digests = msgspec.json.decode(stored, type=set[str])
    return [_digest(example.text, salt) in digests for example in examples]


def _digest(text: str, salt: bytes) -> str:
    return f"{digest(text, salt):012x}"
