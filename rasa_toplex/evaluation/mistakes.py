"""What went wrong, and where the data rather than the model may be at fault."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.parse import FALLBACK_INTENT
from rasa_toplex.data.tree import Node, walk
from rasa_toplex.evaluation.comparison import Comparison, is_flat, overlap, span_of
from rasa_toplex.evaluation.splits import text_key

# The least confidence at which the model's word is set against the data's.
SURE_OF_INTENT = 0.7
SURE_OF_ENTITY = 0.9


@dataclass(frozen=True)
class Fault:
    """One wrong thing about an entity."""

    problem: str  # such as `missed`, `extra` or `role to, not from`
    entity: str
    text: str


@dataclass(frozen=True)
class Mistake:
    text: str
    origin: str
    intent: str
    predicted_intent: str | None  # None: the intent is right
    confidence: float
    faults: list[Fault]
    tree: str | None  # both trees, where intent and entities do not tell the whole story
    predicted_tree: str | None


@dataclass(frozen=True)
class Suspect:
    """An example whose labels the model confidently disputes."""

    text: str
    origin: str
    intent: str
    suggested: str  # an intent or, with `words`, an entity that nobody marked
    words: str | None
    confidence: float


@dataclass(frozen=True)
class Reading:
    intent: str
    tree: str
    origin: str


@dataclass(frozen=True)
class Conflict:
    """One text that the data labels in several ways."""

    text: str
    readings: list[Reading]


def find_mistakes(rows: Sequence[Comparison]) -> list[Mistake]:
    """Worst first: wrong intents from the most confident down, then by the number of faults."""
    mistakes = [mistake for row in rows if (mistake := _mistake(row))]
    return sorted(
        mistakes,
        key=lambda m: (0, -m.confidence) if m.predicted_intent else (1, -len(m.faults)),
    )


def find_suspects(rows: Sequence[Comparison], unknown: Collection[str] = ()) -> list[Suspect]:
    """Another intent is suggested when the model is as sure of it as on that intent's own rows.

    The model cannot dispute the `unknown` intents, since it never learnt them.
    """
    own_confidences = defaultdict(list)
    for row in rows:
        if row.intent_right:
            own_confidences[row.gold_intent].append(row.parse.confidence)
    usual = {intent: fmean(confidences) for intent, confidences in own_confidences.items()}

    def suggestions(row: Comparison) -> Iterator[tuple[str, str | None, float]]:
        if not _intent_wrong(row):
            for entity in row.predicted_entities:
                marked = any(overlap(entity, gold) for gold in row.gold_entities)
                if entity.confidence >= SURE_OF_ENTITY and not marked:
                    yield entity.label, _words(row, entity), entity.confidence
        elif row.parse.confidence >= max(usual.get(row.predicted_intent, 0), SURE_OF_INTENT):
            yield row.parse.intent, None, row.parse.confidence

    suspects = [
        Suspect(row.example.text, row.example.origin, row.example.intent, *suggestion)
        for row in rows
        if row.gold_intent and row.gold_intent not in unknown
        for suggestion in suggestions(row)
    ]
    return sorted(suspects, key=lambda suspect: (suspect.words is not None, -suspect.confidence))


def find_conflicts(examples: Sequence[Example]) -> list[Conflict]:
    """Texts that stand under two intents, or twice under one with different entities."""
    by_text: dict[str, dict[object, Example]] = defaultdict(dict)
    for example in examples:
        labels = tuple(
            (node.label, node.role, node.group, text_key(example.text[node.start : node.end]))
            for node in walk(example.nodes)
        )
        by_text[text_key(example.text)].setdefault((example.intent, labels), example)
    groups = (list(ways.values()) for ways in by_text.values() if len(ways) > 1)
    return [
        Conflict(
            group[0].text,
            [Reading(one.intent, write_brackets(one.text, one.nodes), one.origin) for one in group],
        )
        for group in groups
    ]


def _intent_wrong(row: Comparison) -> bool:
    return row.intent_scored and not row.intent_right


def _mistake(row: Comparison) -> Mistake | None:
    faults = list(_faults(row))
    show_trees = (
        row.tree_scored
        and not row.tree_right
        and not (is_flat(row.example.nodes) and is_flat(row.parse.nodes))
    )
    if not (_intent_wrong(row) or faults or show_trees):
        return None
    text = row.example.text
    return Mistake(
        text,
        row.example.origin,
        row.example.intent,
        (row.predicted_intent or FALLBACK_INTENT) if _intent_wrong(row) else None,
        row.parse.confidence,
        faults,
        write_brackets(text, row.gold_tree) if show_trees else None,
        write_brackets(text, row.predicted_tree) if show_trees else None,
    )


def _faults(row: Comparison) -> Iterator[Fault]:
    pairs = row.entity_pairs
    agreed = {span_of(gold) for gold, _ in pairs}
    for problem, entities in (("missed", row.gold_entities), ("extra", row.predicted_entities)):
        for entity in entities:
            if span_of(entity) not in agreed:
                yield Fault(problem, entity.label, _words(row, entity))
    for gold, found in pairs:
        for name in ("role", "group"):
            wanted, given = getattr(gold, name), getattr(found, name)
            if wanted != given:
                problem = f"{name} {given or 'none'}, not {wanted or 'none'}"
                yield Fault(problem, gold.label, _words(row, gold))


def _words(row: Comparison, entity: Node) -> str:
    return row.example.text[entity.start : entity.end]
