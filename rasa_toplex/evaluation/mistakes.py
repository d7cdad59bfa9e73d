"""What went wrong with each example."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.parse import FALLBACK_INTENT
from rasa_toplex.evaluation.comparison import Comparison, is_flat, span_of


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
    intent: str  # `faq/x`, where FAQ answers are scored
    predicted_intent: str | None  # None: the intent is right
    confidence: float
    faults: list[Fault]
    tree: str | None  # both trees, where intent and entities do not tell the whole story
    predicted_tree: str | None


def find_mistakes(rows: Sequence[Comparison]) -> list[Mistake]:
    """Worst first: wrong intents from the most confident down, then by the number of faults."""
    mistakes = [mistake for row in rows if (mistake := _mistake(row))]
    return sorted(
        mistakes,
        key=lambda m: (0, -m.confidence) if m.predicted_intent else (1, -len(m.faults)),
    )


def _mistake(row: Comparison) -> Mistake | None:
    faults = list(_faults(row))
    show_trees = (
        row.tree_scored
        and not row.tree_right
        and not (is_flat(row.example.nodes) and is_flat(row.parse.nodes))
    )
    intent_wrong = row.intent_scored and not row.answer_right
    given = (row.gold_response and row.predicted_response) or row.predicted_intent
    if not (intent_wrong or faults or show_trees):
        return None
    text = row.text
    return Mistake(
        text,
        row.example.origin,
        row.gold_response or row.example.intent,
        (given or FALLBACK_INTENT) if intent_wrong else None,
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
                yield Fault(problem, entity.label, row.words(entity))
    for gold, found in pairs:
        for name, (wanted, given) in row.wrong_details(gold, found).items():
            problem = f"{name} {given or 'none'}, not {wanted or 'none'}"
            yield Fault(problem, gold.label, row.words(gold))
