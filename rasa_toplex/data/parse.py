"""The result of a parse, and its form as Rasa's fields."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from rasa_toplex.data.corpus import RETRIEVAL_SEPARATOR
from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.tree import ACT, SLOT, Node, entities_of, frames_of, with_acts
from rasa_toplex.networks import COMPONENT_NAMES
from rasa_toplex.options import Options

FALLBACK_INTENT = "nlu_fallback"
# With the text once more. Rasa stores them with the tokens, and MySQL gives that event 64 KB.
MAX_FIELD_BYTES = 52_000
MAX_SHOWN_MATCHES = 50
_SURELY_SMALL = 50  # characters of text


class Ranked(NamedTuple):
    name: str
    confidence: float


class MatchDecision(NamedTuple):
    """A lexicon entry or a pattern found in the text, and what the network made of it."""

    entity: str
    start: int
    end: int
    confidence: float  # that the match holds in this context
    used: bool  # the tree has a slot of this type on these words
    kind: str = "exact"
    score: float = 1.0
    entry: str | None = None  # as it is listed


class Repair(NamedTuple):
    start: int
    end: int
    word: str  # what the encoder read there


class Layout(NamedTuple):
    """The options that decide how a parse is shown."""

    network: str = "hermit"
    intent_classification: bool = True
    entity_recognition: bool = True
    nested_entities: bool = False
    act_separator: str | None = None

    @classmethod
    def of(cls, options: Options) -> "Layout":
        return cls(*(getattr(options, name) for name in cls._fields))


class Retrieval(NamedTuple):
    """What Rasa's `response_selector` holds beside the ranking."""

    intents: tuple[str, ...] = ()  # all that the model answers with a response
    variations: tuple[dict[str, Any], ...] = ()  # of the best response, as in the training data


@dataclass(frozen=True)
class Parse:
    """What a model understood. The defaults are the answer to a text that was not parsed."""

    text: str
    ranking: tuple[Ranked, ...] = (Ranked(FALLBACK_INTENT, 0.0),)  # best first, never empty
    nodes: tuple[Node, ...] = ()  # intents have their full names, as in the training data
    matches: tuple[MatchDecision, ...] = ()
    layout: Layout = Layout()  # noqa: RUF009
    fallback_reason: str | None = None  # `empty` or `too_long`
    responses: tuple[Ranked, ...] = ()  # the `faq/x` of the likeliest retrieval intent, best first
    retrieval: Retrieval = Retrieval()  # noqa: RUF009
    repairs: tuple[Repair, ...] = ()

    @property
    def intent(self) -> str:
        return self.ranking[0].name

    @property
    def confidence(self) -> float:
        return self.ranking[0].confidence

    @property
    def response_key(self) -> str | None:
        """`faq/x`, where the intent is a retrieval intent."""
        best = self.responses[0].name if self.responses else ""
        return best if best.startswith(self.intent + RETRIEVAL_SEPARATOR) else None

    @property
    def entities(self) -> list[Node]:
        if not self.layout.entity_recognition:
            return []
        return entities_of(self.nodes, nested=self.layout.nested_entities)

    @property
    def tree(self) -> tuple[Node, ...]:
        """The nodes as users see them: `act_separator` splits an intent into act and frame."""
        separator = self.layout.act_separator
        return with_acts(self.nodes, separator) if separator else self.nodes

    def to_dict(self, *, candidates: bool = True) -> dict[str, Any]:
        """Plain JSON data. No two fields share an object, since Rasa edits entities in place."""
        fields = _Fields(self, candidates).all()
        if len(self.text) > _SURELY_SMALL:
            _shrink(fields)
        return fields


def _shrink(fields: dict[str, Any]) -> None:
    """Empty the fields that repeat others, and only then cut the entities."""
    room = MAX_FIELD_BYTES - len(json.dumps(fields["text"]))
    for key in ("lexicon_matches", "top", "tree", "frames"):
        if len(json.dumps(fields)) <= room:
            return
        if key in fields:
            fields[key] = fields[key][:0]
    while fields["entities"] and (size := len(json.dumps(fields))) > room:
        del fields["entities"][len(fields["entities"]) * room // size :]


class _Fields:
    def __init__(self, parse: Parse, candidates: bool) -> None:
        self._parse = parse
        self._candidates = candidates

    def all(self) -> dict[str, Any]:
        parse, tree = self._parse, self._parse.tree
        fields: dict[str, Any] = {"text": parse.text}
        if parse.layout.intent_classification:
            fields["intent"] = parse.ranking[0]._asdict()
            fields["intent_ranking"] = [ranked._asdict() for ranked in parse.ranking]
            if parse.responses:
                fields["response_selector"] = self._response_selector()
        fields["entities"] = [self._entity(slot) for slot in parse.entities]
        fields["tree"] = [self._node(node) for node in tree]
        fields["top"] = write_brackets(parse.text, tree) if tree else ""
        if parse.layout.network == "hermit":
            fields["frames"] = self._frames(tree)
        fields["lexicon_matches"] = self._matches()
        if parse.fallback_reason:
            fields["fallback_reason"] = parse.fallback_reason
        return fields

    def _response_selector(self) -> dict[str, Any]:
        (key, confidence), *_ = responses = self._parse.responses
        intents, variations = self._parse.retrieval
        response = {
            # Rasa's own selector shows the key where the data has no text for it.
            "responses": json.loads(json.dumps(variations)) or [{"text": key}],
            "confidence": confidence,
            "intent_response_key": key,
            "utter_action": f"utter_{key}",
        }
        ranking = [
            {"confidence": it.confidence, "intent_response_key": it.name} for it in responses
        ]
        return {
            "all_retrieval_intents": list(intents),
            "default": {"response": response, "ranking": ranking},
        }

    def _matches(self) -> list[dict[str, Any]]:
        matches = self._parse.matches
        shown = set(sorted(matches, key=lambda it: (it.used, it.confidence))[-MAX_SHOWN_MATCHES:])
        return [
            {"entity": match.entity, **self._span(match), "used": match.used}
            | ({} if match.kind == "exact" else {"kind": match.kind})
            for match in matches
            if match in shown
        ]

    def _span(self, span: Node | MatchDecision) -> dict[str, Any]:
        text = self._parse.text[span.start : span.end]
        return {"start": span.start, "end": span.end, "text": text, "confidence": span.confidence}

    def _entity(self, slot: Node) -> dict[str, Any]:
        entity: dict[str, Any] = {
            "entity": slot.label,
            "start": slot.start,
            "end": slot.end,
            "value": self._parse.text[slot.start : slot.end] if slot.value is None else slot.value,
            "extractor": COMPONENT_NAMES[self._parse.layout.network],
            "confidence_entity": slot.confidence,
            "listed": slot.listed,
        }
        if slot.role is not None:
            entity.update(role=slot.role, confidence_role=slot.role_confidence)
        if slot.group is not None:
            entity.update(group=slot.group, confidence_group=slot.group_confidence)
        if slot.corrected:
            entity["corrected"] = True
        if slot.candidates and self._candidates:
            entity["candidates"] = [candidate._asdict() for candidate in slot.candidates]
        return entity

    def _node(self, node: Node) -> dict[str, Any]:
        return {
            "label": node.label,
            "kind": node.kind,
            **self._span(node),
            **(self._entity(node) if node.kind == SLOT else _response_key(node)),
            "children": [self._node(child) for child in node.children],
        }

    def _frames(self, tree: tuple[Node, ...]) -> list[dict[str, Any]]:
        acts = [
            node.label if node.kind == ACT else None for node in tree for _ in frames_of([node])
        ]
        return [
            {
                "intent": frame.label,
                "act": act,
                **self._span(frame),
                **_response_key(frame),
                "entities": [self._entity(slot) for slot in frame.children],
            }
            for frame, act in zip(frames_of(self._parse.nodes), acts, strict=True)
        ]


def _response_key(node: Node) -> dict[str, str]:
    return {"response_key": node.response_key} if node.response_key and node.kind != ACT else {}
