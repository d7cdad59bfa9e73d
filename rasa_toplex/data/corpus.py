"""Labelled examples, and the tables that come with them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rasa_toplex.data.tokens import trimmed_span
from rasa_toplex.data.tree import INTENT, Node

MULTI_INTENT_JOINER = "+"


@dataclass(frozen=True, slots=True)
class Example:
    """A text, the intent that Rasa should see for it, and its tree."""

    text: str
    intent: str
    nodes: tuple[Node, ...]
    origin: str = field(default="", compare=False)  # file and line, for messages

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
    regex_names: list[str] = field(default_factory=list)
