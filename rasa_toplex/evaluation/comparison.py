"""One example beside its parse, both brought into a form in which they can be compared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import eq

from rasa_toplex.data.corpus import MULTI_INTENT_JOINER, Example
from rasa_toplex.data.parse import FALLBACK_INTENT, Parse
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.data.tree import (
    ACT,
    INTENT,
    SLOT,
    Kind,
    Node,
    entities_of,
    frames_of,
    walk,
    with_acts,
)

Span = tuple[Kind, str, int, int]

_CHILD_KIND = {ACT: INTENT, INTENT: SLOT, SLOT: INTENT}


@dataclass(frozen=True)
class Comparison:
    example: Example
    parse: Parse
    gold_intent: str | None  # None: no intent, or the fallback
    predicted_intent: str | None
    gold_entities: tuple[Node, ...]
    predicted_entities: tuple[Node, ...]
    gold_tree: tuple[Node, ...]  # labels and spans only
    predicted_tree: tuple[Node, ...]
    gold_response: str | None = None  # `faq/x`; None too where the model chooses no FAQ answers

    @property
    def text(self) -> str:
        return self.example.text

    @property
    def intent_scored(self) -> bool:
        return self.parse.layout.intent_classification and bool(self.example.intent)

    @property
    def entities_scored(self) -> bool:
        return self.parse.layout.entity_recognition

    @property
    def tree_scored(self) -> bool:
        return self.intent_scored and self.entities_scored

    @property
    def intent_right(self) -> bool:
        return self.gold_intent == self.predicted_intent

    @property
    def predicted_response(self) -> str | None:
        return response_of(self.parse)

    @property
    def answer_right(self) -> bool:
        """The intent or, where the example is one of an FAQ, the answer that was chosen."""
        if self.gold_response:
            return self.gold_response == self.predicted_response
        return self.intent_right

    @property
    def entities_right(self) -> bool:
        """Types and spans, roles and groups, and the values that the labels give."""
        spans = (set(map(span_of, e)) for e in (self.gold_entities, self.predicted_entities))
        return eq(*spans) and not any(self.wrong_details(*pair) for pair in self.entity_pairs)

    @property
    def all_right(self) -> bool:
        intents_right = set(self.gold_frames) == set(self.predicted_frames)
        return intents_right and self.entities_right and self.response_right

    @property
    def response_right(self) -> bool:
        return self.gold_response in (None, self.predicted_response)

    def words(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def wrong_details(self, gold: Node, found: Node) -> dict[str, tuple[str | None, str | None]]:
        """What is labelled and what was given, for each of role, group and value that differs.

        A label without a value does not say that there is none: a lexicon may know one.
        """
        details = {"role": (gold.role, found.role), "group": (gold.group, found.group)}
        if gold.value is not None:
            details["value"] = gold.value, value_of(self.text, found)
        return {name: pair for name, pair in details.items() if not eq(*pair)}

    @property
    def tree_right(self) -> bool:
        return self.gold_tree == self.predicted_tree

    @property
    def gold_frames(self) -> list[str]:
        return _frame_names(self.example.nodes, self.example.intent)

    @property
    def predicted_frames(self) -> list[str]:
        return _frame_names(self.parse.nodes, self.parse.intent)

    @property
    def frames_in_order(self) -> bool:
        if len(frames_of(self.example.nodes)) == 1:  # the name `a+b` says nothing of order
            return sorted(self.gold_frames) == sorted(self.predicted_frames)
        return self.gold_frames == self.predicted_frames

    @property
    def entity_pairs(self) -> list[tuple[Node, Node]]:
        """The gold and the predicted entity, wherever they agree in type and span."""
        found = {span_of(entity): entity for entity in self.predicted_entities}
        return [
            (gold, found[span_of(gold)]) for gold in self.gold_entities if span_of(gold) in found
        ]


def compare_all(gold: Sequence[Example], parses: Sequence[Parse]) -> list[Comparison]:
    """A model that chooses no FAQ answer at all leaves them to a ResponseSelector."""
    rows = [compare(example, parse) for example, parse in zip(gold, parses, strict=True)]
    return rows if any(map(response_of, parses)) else without_responses(rows)


def without_responses(rows: Iterable[Comparison]) -> list[Comparison]:
    return [replace(row, gold_response=None) if row.gold_response else row for row in rows]


def compare(example: Example, parse: Parse) -> Comparison:
    """Read the example as the parse's layout shows its own nodes."""
    text, layout = example.text, parse.layout
    gold_nodes, predicted_nodes, predicted_intent = example.nodes, parse.nodes, parse.intent
    if layout.network == "top":  # the parser does not learn acts
        gold_nodes = tuple(frames_of(gold_nodes))

    names = intent_parts(example.intent)
    if len(names) > 1 and set(names) == set(_frame_names(parse.nodes, parse.intent)):
        predicted_intent = example.intent
        if len(frames_of(gold_nodes)) == 1:
            # Flat `a+b` gold does not say where a ends and b starts, so no boundary is wrong.
            predicted_nodes = Example.flat(text, example.intent, entities_of(parse.nodes)).nodes

    def entities(slots: Iterable[Node]) -> tuple[Node, ...]:
        return tuple(_trimmed(text, slot) for slot in slots if layout.entity_recognition)

    def tree(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        separator = layout.act_separator
        return _bare(text, with_acts(nodes, separator) if separator else nodes)

    return Comparison(
        example,
        parse,
        gold_intent=_named(example.intent),
        predicted_intent=_named(predicted_intent),
        gold_entities=entities(entities_of(gold_nodes, nested=layout.nested_entities)),
        predicted_entities=entities(parse.entities),
        gold_tree=tree(gold_nodes),
        predicted_tree=tree(predicted_nodes),
        gold_response=example.response_key,
    )


def response_of(parse: Parse) -> str | None:
    """Another system's answer is on its frame, and may be one of another retrieval intent's."""
    return parse.response_key or Example(parse.text, parse.intent, parse.nodes).response_key


def value_of(text: str, slot: Node) -> str:
    return text[slot.start : slot.end] if slot.value is None else slot.value


def span_of(node: Node) -> Span:
    return node.kind, node.label, node.start, node.end


def overlap(one: Node, other: Node) -> bool:
    return one.start < other.end and other.start < one.end


def intent_parts(intent: str) -> list[str]:
    """The intents that `a+b` joins. A name such as `c++` is one intent."""
    parts = intent.split(MULTI_INTENT_JOINER)
    return parts if all(parts) else [intent]


def is_flat(nodes: Sequence[Node]) -> bool:
    """Whether an intent and its entities are all that the tree holds."""
    return sum(node.kind != SLOT for node in walk(nodes)) <= 1


def is_valid_tree(text: str, nodes: Sequence[Node]) -> bool:
    """Acts or intents on top, intents and slots in turn below, and spans that nest."""

    def fit(children: Sequence[Node], start: int, end: int) -> bool:
        return all(left.end <= right.start for left, right in pairwise(children)) and all(
            start <= node.start < node.end <= end
            and all(child.kind == _CHILD_KIND[node.kind] for child in node.children)
            and fit(node.children, node.start, node.end)
            for node in children
        )

    return bool(nodes) and all(node.kind != SLOT for node in nodes) and fit(nodes, 0, len(text))


def _named(intent: str) -> str | None:
    return intent if intent and intent != FALLBACK_INTENT else None


def _frame_names(nodes: Iterable[Node], intent: str) -> list[str]:
    labels = [frame.label for frame in frames_of(nodes)] or [intent]
    return [name for label in labels if _named(label) for name in intent_parts(label)]


def _trimmed(text: str, node: Node) -> Node:
    """Without the white space and invisible characters at its edges."""
    tokens = tokenize(text[node.start : node.end])
    if not tokens:
        return node
    return replace(node, start=node.start + tokens[0].start, end=node.start + tokens[-1].end)


def _bare(text: str, nodes: Iterable[Node]) -> tuple[Node, ...]:
    return tuple(Node(*span_of(_trimmed(text, node)), _bare(text, node.children)) for node in nodes)
