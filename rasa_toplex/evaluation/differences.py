"""Where two models read unlabelled messages differently."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.parse import Parse
from rasa_toplex.data.tree import INTENT, Node, walk
from rasa_toplex.evaluation.comparison import is_flat, response_of, value_of
from rasa_toplex.evaluation.text import counted


@dataclass(frozen=True)
class Entity:
    entity: str
    text: str
    value: str
    role: str | None
    group: str | None


@dataclass(frozen=True)
class Answer:
    intent: str | None  # `faq/x` for an FAQ; None from a model that gives no intents
    confidence: float
    entities: list[Entity]
    tree: str | None  # where intent and entities do not tell the whole story


@dataclass(frozen=True)
class Difference:
    text: str
    count: int
    old: Answer
    new: Answer


@dataclass(frozen=True)
class Differences:
    model: str
    against: str
    messages: int
    differences: list[Difference]

    def summary(self) -> str:
        differing = sum(difference.count for difference in self.differences)
        messages = counted(self.messages, "unlabelled message")
        return f"The two models differ on {differing:,} of {messages}."

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def find_differences(
    counts: Mapping[str, int], old: Sequence[Parse], new: Sequence[Parse]
) -> list[Difference]:
    """The most frequent message first. `counts` says how often each text came."""
    found = [
        Difference(after.text, counts[after.text], _answer(before), _answer(after))
        for before, after in zip(old, new, strict=True)
        if _differ(before, after)
    ]
    return sorted(found, key=lambda one: (-one.count, one.old.intent == one.new.intent))


def _differ(old: Parse, new: Parse) -> bool:
    """Only what both models give is compared. Confidences always differ a little."""
    layouts = old.layout, new.layout
    responses = {response_of(old), response_of(new)} - {None}
    intents = len(responses) > 1 or _intents(old) != _intents(new)
    entities = _entities(old) != _entities(new)
    return (intents and all(layout.intent_classification for layout in layouts)) or (
        entities and all(layout.entity_recognition for layout in layouts)
    )


def _intents(parse: Parse) -> list[str]:
    """The main one, and those of all the frames, however deep."""
    return [parse.intent, *(node.label for node in walk(parse.nodes) if node.kind == INTENT)]


def _entities(parse: Parse) -> list[Entity]:
    def entity(slot: Node) -> Entity:
        words = parse.text[slot.start : slot.end]
        return Entity(slot.label, words, value_of(parse.text, slot), slot.role, slot.group)

    return list(map(entity, parse.entities))


def _answer(parse: Parse) -> Answer:
    intent = (response_of(parse) or parse.intent) if parse.layout.intent_classification else None
    tree = None if is_flat(parse.nodes) else write_brackets(parse.text, parse.nodes)
    return Answer(intent, parse.confidence, _entities(parse), tree)
