"""The body of POST /model/parse, and how much work it asks for."""

from typing import Any, NamedTuple

from rasa_toplex.data.tokens import tokenize
from rasa_toplex.web.decoding import KB, decode_object
from rasa_toplex.web.errors import HttpError

MAX_PARSE_BYTES = 256 * KB
MAX_EXPECTED_TYPES = 100
SHORT_TOKENS = 40
SHORT_CHARACTERS = 200
SHORT_LEXICON_BYTES = 512


class Message(NamedTuple):
    text: str
    lexicon: Any  # the model checks it
    expect: list[str]

    def is_short(self, body_size: int) -> bool:
        """The network's time grows with the tokens, and each punctuation mark is one."""
        if len(self.text) > SHORT_CHARACTERS or (self.lexicon and body_size > SHORT_LEXICON_BYTES):
            return False
        return len(self.text) <= SHORT_TOKENS or len(tokenize(self.text)) <= SHORT_TOKENS


def decode_fields(body: bytes) -> dict[str, Any]:
    return decode_object(body, example='{"text": "hello"}')


def read_message(fields: dict[str, Any]) -> Message:
    text, metadata = fields.get("text"), fields.get("metadata")
    if not isinstance(text, str):
        raise HttpError(400, 'The body needs "text", a string, as in {"text": "hello"}.')
    if not isinstance(metadata, dict | None):
        raise HttpError(400, '"metadata" must be an object, as in {"lexicon": {"city": ["Oslo"]}}.')
    for key in ("lexicon", "expect"):
        if key in fields:
            raise HttpError(
                400, f'Put "{key}" inside "metadata": {{"metadata": {{"{key}": ...}}}}.'
            )
    metadata = metadata or {}
    return Message(text, metadata.get("lexicon"), _expected_types(metadata.get("expect")))


def _expected_types(given: object) -> list[str]:
    names = [] if given is None else [given] if isinstance(given, str) else given
    if not (
        isinstance(names, list)
        and len(names) <= MAX_EXPECTED_TYPES
        and all(isinstance(name, str) for name in names)
    ):
        raise HttpError(
            400, f'"expect" must list entity types, {MAX_EXPECTED_TYPES} at most, as in ["city"].'
        )
    return names
