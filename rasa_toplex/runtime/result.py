"""The result of a parse, and its form as Rasa's fields."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.tree import ACT, SLOT, Node, entities_of, frames_of, with_acts
from rasa_toplex.options import COMPONENT_NAMES, Options

FALLBACK_INTENT = "nlu_fallback"


class Ranked(NamedTuple):
    name: str
    confidence: float


class MatchDecision(NamedTuple):
    """A lexicon entry found in the text, and what the network made of it."""

    entity: str
    start: int
    end: int
    confidence: float  # that the match holds in this context
    used: bool  # the tree has a slot of this type on these words


@dataclass(frozen=True)
class Parse:
    """What a model understood. The defaults are the answer to an empty or over-long text."""

    text: str
    ranking: tuple[Ranked, ...] = (Ranked(FALLBACK_INTENT, 0.0),)  # best first, never empty
    nodes: tuple[Node, ...] = ()  # intents have their full names, as in the training data
    matches: tuple[MatchDecision, ...] = ()
    options: Options = Options()  # noqa: RUF009

    @property
    def intent(self) -> str:
        return self.ranking[0].name

    @property
    def confidence(self) -> float:
        return self.ranking[0].confidence

    @property
    def entities(self) -> list[Node]:
        if not self.options.entity_recognition:
            return []
        return entities_of(self.nodes, nested=self.options.nested_entities)

    @property
    def tree(self) -> tuple[Node, ...]:
        """The nodes as users see them: `act_separator` splits an intent into act and frame."""
        separator = self.options.act_separator
        return with_acts(self.nodes, separator) if separator else self.nodes

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data. No two fields share an object, since Rasa edits entities in place."""
        fields: dict[str, Any] = {"text": self.text}
        if self.options.intent_classification:
            fields["intent"] = self.ranking[0]._asdict()
            fields["intent_ranking"] = [ranked._asdict() for ranked in self.ranking]
        tree = self.tree
        fields["entities"] = [self._entity(slot) for slot in self.entities]
        fields["tree"] = [self._node(node) for node in tree]
        fields["top"] = write_brackets(self.text, tree) if tree else ""
        if self.options.network == "hermit":
            fields["frames"] = self._frames(tree)
        fields["lexicon_matches"] = [
            {**match._asdict(), "text": self.text[match.start : match.end]}
            for match in self.matches
        ]
        return fields

    def _span(self, node: Node) -> dict[str, Any]:
        return {
            "start": node.start,
            "end": node.end,
            "text": self.text[node.start : node.end],
            "confidence": node.confidence,
        }

    def _entity(self, slot: Node) -> dict[str, Any]:
        entity: dict[str, Any] = {
            "entity": slot.label,
            "start": slot.start,
            "end": slot.end,
            "value": self.text[slot.start : slot.end] if slot.value is None else slot.value,
            "extractor": COMPONENT_NAMES[self.options.network],
            "confidence_entity": slot.confidence,
            "listed": slot.listed,
        }
        if slot.role is not None:
            entity.update(role=slot.role, confidence_role=slot.role_confidence)
        if slot.group is not None:
            entity.update(group=slot.group, confidence_group=slot.group_confidence)
        return entity

    def _node(self, node: Node) -> dict[str, Any]:
        return {
            "label": node.label,
            "kind": node.kind,
            **self._span(node),
            **(self._entity(node) if node.kind == SLOT else {}),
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
                "entities": [self._entity(slot) for slot in frame.children],
            }
            for frame, act in zip(frames_of(self.nodes), acts, strict=True)
        ]
