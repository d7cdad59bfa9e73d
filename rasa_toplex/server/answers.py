"""What POST /model/parse answers.

A Rasa with an `nlu:` endpoint skips its own pipeline, so button payloads and the fallback
threshold are dealt with here.
"""

import json
from dataclasses import replace
from typing import Any

import regex

from rasa_toplex.data.parse import FALLBACK_INTENT, Layout, Parse, Ranked
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS
from rasa_toplex.errors import LexiconError
from rasa_toplex.runtime.model import Model
from rasa_toplex.server.messages import decode_fields, read_message
from rasa_toplex.web.errors import HttpError

_PAYLOAD = regex.compile(
    r"/ (?P<intent> [^{@]+ ) (?: @ (?P<confidence> [0-9]* \.? [0-9]* ) )? (?P<entities> \{.*\} )?",
    regex.VERBOSE | regex.DOTALL,
)
_PLAIN_NAME = regex.compile(r"[\w.+:-]+")
_encode = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def answer(model: Model, threshold: float, body: bytes, with_candidates: bool) -> tuple[bytes, str]:
    """The reply to a request's body, and for the metrics the model's intent or "payload"."""
    text, lexicon, expect = read_message(decode_fields(body))
    if fields := _unpack_payload(model, text):
        return _encode(fields).encode(), "payload"
    try:
        parse = _with_fallback(model.parse(text, lexicon, expect=expect), threshold)
    except LexiconError as fault:
        raise HttpError(400, str(fault)) from None
    fields = parse.to_dict(candidates=with_candidates)
    # Rasa reads this key even from a model that only finds entities.
    fields.setdefault("intent", {"name": None, "confidence": 0.0})
    return _encode(fields).encode(), parse.intent


def _with_fallback(parse: Parse, threshold: float) -> Parse:
    """As Rasa's FallbackClassifier: the fallback leads the ranking, and the rest stays."""
    if parse.confidence >= threshold or parse.intent == FALLBACK_INTENT:
        return parse
    return replace(parse, ranking=(Ranked(FALLBACK_INTENT, threshold), *parse.ranking))


def _unpack_payload(model: Model, text: str) -> dict[str, Any] | None:
    """The fields that `/intent@0.9{"entity": "value"}` spells out, or None for any other text."""
    if len(text) > MAX_MESSAGE_CHARACTERS:  # the reply repeats a name for each of its values
        return None
    found = _PAYLOAD.match(text, len(text) - len(text.lstrip()))
    if not found:
        return None
    intent = found["intent"].strip()
    # Only Rasa has the domain, which may hold intents that have buttons and no examples.
    if not (_PLAIN_NAME.fullmatch(intent) or intent in model.intents):
        return None
    confidence = min(1.0, float(f"0{found['confidence']}")) if found["confidence"] else 1.0
    layout = Layout(model.options.network)
    fields = Parse(text, (Ranked(intent, confidence),), layout=layout).to_dict()
    start, end = found.span("entities")
    fields["entities"] = [
        {
            "entity": entity,
            "value": value,
            "start": start,
            "end": end,
            "extractor": "RegexMessageHandler",
        }
        for entity, values in _payload_entities(found["entities"] or "{}").items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return fields


def _payload_entities(written: str) -> dict[str, Any]:
    """As in Rasa, a payload whose entities are not JSON keeps its intent."""
    try:
        entities = json.loads(written)
        json.dumps(entities, allow_nan=False)  # Python reads NaN, which no reply may hold
    except (ValueError, RecursionError):
        return {}
    return entities
