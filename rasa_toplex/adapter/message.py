"""Writing a parse into Rasa's message, beside what earlier components wrote."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from rasa.nlu.tokenizers.tokenizer import Token
from rasa.shared.nlu.training_data.message import Message

from rasa_toplex.data.parse import MatchDecision, Parse
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS, tokenize
from rasa_toplex.data.tree import SLOT, Node

PATTERN_EXTRACTORS = {"DucklingEntityExtractor", "RegexEntityExtractor"}
# No encoder reads more. Rasa stores the tokens in the tracker, where MySQL has 64 KB for an event.
MAX_TOKENS = 512
_OUR_SELECTION = "toplex_response_selection"  # not in the output


def annotate(message: Message, parse: Parse, *, heed_patterns: bool = True) -> None:
    earlier = message.get("entities") or []
    fields = (_without_fragments(parse, earlier) if heed_patterns else parse).to_dict()
    del fields["text"]
    fields["entities"] = earlier + [
        entity
        for entity in fields["entities"]
        if not any(_repeats(entity, other) for other in earlier)
    ]
    if "response_selector" in fields:
        fields["response_selector"] = _with_other_selectors(message, fields["response_selector"])
    if message.get("text_tokens") is None:  # `rasa test nlu` scores entities over these
        tokens = tokenize(parse.text[:MAX_MESSAGE_CHARACTERS])[:MAX_TOKENS]
        fields["text_tokens"] = [Token(*token) for token in tokens]
    for key, value in fields.items():
        message.set(key, value, add_to_output=True)


def _with_other_selectors(message: Message, ours: dict[str, Any]) -> dict[str, Any]:
    """An earlier ResponseSelector's choices stay. A later one overwrites ours by itself.

    We fill only `default`, which Rasa reads where no selector has the intent's own key. Of two
    components of ours the later wins, as its intent does.
    """
    earlier = message.get("response_selector") or {}
    if "default" in earlier and earlier["default"] is message.get(_OUR_SELECTION):
        earlier = {key: value for key, value in earlier.items() if key != "default"}
    message.set(_OUR_SELECTION, ours["default"])
    return {**ours, **earlier}


def _without_fragments(parse: Parse, earlier: list[dict[str, Any]]) -> Parse:
    """Drop a slot that is only a part of another type's pattern, such as a city in an address."""
    patterns = [entity for entity in earlier if entity.get("extractor") in PATTERN_EXTRACTORS]
    if not patterns:
        return parse

    def is_fragment(entity: str, span: Node | MatchDecision) -> bool:
        return any(
            other["entity"] != entity
            and _covers(other, span.start, span.end)
            and (other["start"], other["end"]) != (span.start, span.end)
            for other in patterns
        )

    def kept(nodes: Iterable[Node]) -> tuple[Node, ...]:
        return tuple(
            replace(node, children=kept(node.children))
            for node in nodes
            if not (node.kind == SLOT and is_fragment(node.label, node))
        )

    matches = (m._replace(used=False) if is_fragment(m.entity, m) else m for m in parse.matches)
    return replace(parse, nodes=kept(parse.nodes), matches=tuple(matches))


def _repeats(entity: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether another extractor's entity covers ours and says all that it says."""
    return _covers(other, entity["start"], entity["end"]) and all(
        entity[key] == other.get(key) for key in ("entity", "role", "group") if key in entity
    )


def _covers(other: dict[str, Any], start: int, end: int) -> bool:
    placed = None not in (other.get("start"), other.get("end"))
    return placed and other["start"] <= start and end <= other["end"]
