"""Digests of the training texts, kept in the model so that scoring it on them draws a warning."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from rasa_toplex.artifact.folder import SEEN_FILE
from rasa_toplex.data.corpus import Example
from rasa_toplex.errors import ModelError
from rasa_toplex.evaluation.splits import text_key


def save_seen(examples: Iterable[Example], folder: Path) -> None:
    digests = sorted({_digest(example.text) for example in examples})
    (folder / SEEN_FILE).write_text(json.dumps(digests), encoding="utf-8")


def count_seen(examples: Iterable[Example], folder: Path) -> int:
    """How many of the examples have a text that the model in `folder` was trained on."""
    path = folder / SEEN_FILE
    if not path.exists():  # parsing does not need it, so an image may leave it out
        return 0
    try:
        digests = set(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise ModelError(f"The model's {SEEN_FILE} is damaged. Train the model again.") from None
    return sum(_digest(example.text) in digests for example in examples)


def _digest(text: str) -> str:
    key = text_key(text).encode(errors="surrogatepass")
    return hashlib.blake2b(key, digest_size=6).hexdigest()
