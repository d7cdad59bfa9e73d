"""What POST /model/parse answers.

A Rasa with an `nlu:` endpoint skips its own pipeline, so button payloads and the fallback
threshold are dealt with here.
"""

import json
from dataclasses import replace
from typing import Any, NamedTuple

import regex

from rasa_toplex.data.parse import FALLBACK_INTENT, Parse, Ranked
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS
from rasa_toplex.runtime.model import Model
from rasa_toplex.web.decoding import decode_object
from rasa_toplex.web.errors import HttpError

_PAYLOAD = regex.compile(
    r"/ (?P<intent> [^{@]+ ) (?: @ (?P<confidence> [0-9]* \.? [0-9]* ) )? (?P<entities> \{.*\} )?",
    regex.VERBOSE | regex.DOTALL,
)
_PLAIN_NAME = regex.compile(r"[\w.+:-]+")


class Answer(NamedTuple):
    json: str
    intent: str  # for the metrics: a name that the model knows, or "payload"


def answer(model: Model, threshold: float, body: bytes) -> Answer:
    """The reply to the message in a request's body."""
    text, lexicon = _read_message(body)
    if fields := _unpack_payload(model, text):
        return Answer(json.dumps(fields), "payload")
    parse = _with_fallback(model.parse(text, lexicon), threshold)
    fields = parse.to_dict()
    # Rasa reads this key even from a model that only finds entities.
    fields.setdefault("intent", {"name": None, "confidence": 0.0})
    return Answer(json.dumps(fields), parse.intent)


def _read_message(body: bytes) -> tuple[str, Any]:
    message = decode_object(body, example='{"text": "hello"}')
    text, metadata = message.get("text"), message.get("metadata")
    if not isinstance(text, str):
        raise HttpError(400, 'The body needs "text", a string, as in {"text": "hello"}.')
    if not isinstance(metadata, dict | None):
        raise HttpError(400, '"metadata" must be an object, as in {"lexicon": {"city": ["Oslo"]}}.')
    if "lexicon" in message:
        raise HttpError(400, 'Put "lexicon" inside "metadata": {"metadata": {"lexicon": {...}}}.')
    return text, (metadata or {}).get("lexicon")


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
    options = replace(model.options, intent_classification=True)
    fields = Parse(text, (Ranked(intent, confidence),), options=options).to_dict()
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
