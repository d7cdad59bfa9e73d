"""Labelled examples, and the tables that come with them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from rasa_toplex.data.tokens import trimmed_span
from rasa_toplex.data.tree import ACT, INTENT, Node, frames_of

MULTI_INTENT_JOINER = "+"
RETRIEVAL_SEPARATOR = "/"


@dataclass(frozen=True, slots=True)
class Example:
    """A text, the intent that Rasa should see for it, and its tree."""

    text: str
    intent: str
    nodes: tuple[Node, ...]
    origin: str = field(default="", compare=False)  # file and line, for messages

    @property
    def response_key(self) -> str | None:
        """`faq/x`, for an example of the retrieval intent `faq`."""
        return next((f.response_key for f in frames_of(self.nodes) if f.label == self.intent), None)

    @property
    def full_intent(self) -> str:
        return self.response_key or self.intent

    def answered_by(self, response_key: str | None) -> "Example":
        """A copy with this key on its intent's frames, but for those that have their own."""

        def keyed(node: Node) -> Node:
            if node.kind == ACT:
                return replace(node, children=tuple(map(keyed, node.children)))
            wanted = node.label == self.intent and node.response_key is None
            return replace(node, response_key=response_key) if wanted else node

        return replace(self, nodes=tuple(map(keyed, self.nodes))) if response_key else self

    @classmethod
    def flat(
        cls, text: str, intent: str, slots: Iterable[Node] = (), origin: str = ""
    ) -> "Example":
        """An example with one intent over its whole text. The slots must not overlap."""
        in_order = tuple(sorted(slots, key=lambda slot: slot.start))
        return cls(text, intent, (Node(INTENT, intent, *trimmed_span(text), in_order),), origin)


@dataclass
class Corpus:
    """Everything that training reads."""

    examples: list[Example] = field(default_factory=list)
    tables: dict[str, list[str]] = field(default_factory=dict)  # lookup name -> entries
    synonyms: dict[str, str] = field(default_factory=dict)  # text -> value, for any entity type
    patterns: dict[str, list[str]] = field(default_factory=dict)  # regex name -> patterns
    responses: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # by `faq/x`
