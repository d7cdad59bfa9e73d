"""Where the data rather than the model may be at fault.

A model that is sure of another reading is usually just wrong, and one that has learnt an example
has learnt its error too. So a label is doubted only where the other examples speak against it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.tokens import text_key, tokenize
from rasa_toplex.data.tree import Node, walk
from rasa_toplex.evaluation.comparison import Comparison, overlap

# Chosen on validation rows with planted errors, to blame few right labels.
SURE_OF_INTENT = 0.5
SURE_OF_ENTITY = 0.9
IMPLAUSIBLE = 0.005
_FEWEST_EXAMPLES = 4  # of a label: two others often fail to vouch for a right one


class Opinion(NamedTuple):
    """What the other examples make of one: the example index's scores with that one left out."""

    intent: str
    confidence: float
    in_label: float  # the confidence in the example's own label

    @property
    def disputes_label(self) -> bool:
        return self.confidence >= SURE_OF_INTENT and self.in_label < IMPLAUSIBLE


@dataclass(frozen=True)
class Suspect:
    text: str
    origin: str
    intent: str
    suggested: str  # an intent or, with `words`, an entity type or a role
    words: str | None
    confidence: float
    kind: str = "intent"  # or `unmarked`, `type` or `role`
    labelled: str | None = None  # the type or role that the words have now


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


def find_suspects(
    rows: Sequence[Comparison],
    opinions: Mapping[Example, Opinion],
    learnt: Collection[str] = (),
    unknown: Collection[str] = (),
) -> list[Suspect]:
    """`learnt` has the texts that the model knows, and `unknown` the intents that it does not."""
    usage = _Usage(rows)
    sizes = Counter(row.example.full_intent for row in rows)
    suspects = []
    for row in rows:
        if not row.gold_intent or row.gold_intent in unknown:
            continue
        opinion = opinions.get(row.example)
        if row.text not in learnt:
            opinion = opinion and _with_the_models(opinion, row)
        elif sizes[row.example.full_intent] < _FEWEST_EXAMPLES:
            opinion = None
        if row.intent_scored and opinion and opinion.disputes_label:
            suspects.append(_suspect(row, opinion.intent, None, opinion.confidence))
        else:
            suspects += _other_entities(row, usage)
    return sorted(suspects, key=lambda suspect: (suspect.words is not None, -suspect.confidence))


def _with_the_models(opinion: Opinion, row: Comparison) -> Opinion | None:
    """The model has not seen this example, so its answer is held out too, and better informed."""
    if row.answer_right or not row.predicted_intent:
        return None
    given = dict([*row.parse.ranking, *row.parse.responses])
    in_label = max(opinion.in_label, given.get(row.gold_response or row.example.intent, 0.0))
    return Opinion(row.predicted_response or row.predicted_intent, row.parse.confidence, in_label)


def _other_entities(row: Comparison, usage: "_Usage") -> Iterator[Suspect]:
    if row.intent_scored and not row.intent_right:
        return
    marked = {(gold.start, gold.end): gold for gold in row.gold_entities}
    for found in row.predicted_entities:
        gold, words = marked.get((found.start, found.end)), row.words(found)
        if gold and gold.label == found.label:
            sure = found.role_confidence >= SURE_OF_ENTITY and gold.role != found.role
            if sure and usage.prefers_role(row, found, gold):
                roles = found.role or "none", gold.role or "none"
                yield _suspect(row, roles[0], words, found.role_confidence, "role", roles[1])
        elif found.confidence >= SURE_OF_ENTITY and usage.prefers_type(row, found, gold):
            if gold:
                yield _suspect(row, found.label, words, found.confidence, "type", gold.label)
            elif not any(overlap(found, other) for other in row.gold_entities):
                yield _suspect(row, found.label, words, found.confidence, "unmarked")


def _suspect(
    row: Comparison, suggested: str, words: str | None, confidence: float, *more: str
) -> Suspect:
    example = row.example
    return Suspect(
        example.text, example.origin, example.full_intent, suggested, words, confidence, *more
    )


class _Usage:
    """How the examples label the same words, and the words that follow the same word."""

    def __init__(self, rows: Sequence[Comparison]) -> None:
        self._types: Counter[Hashable] = Counter()
        self._roles: Counter[Hashable] = Counter()
        for row in rows:
            for slot in row.gold_entities:
                self._types.update((clue, slot.label) for clue in _clues(row, slot))
                self._roles[_word_before(row, slot), slot.label, slot.role] += 1

    def prefers_type(self, row: Comparison, found: Node, gold: Node | None) -> bool:
        words, place = _clues(row, found)
        if gold is None:
            return found.listed or self._types[words, found.label] > 0
        votes = (self._types[clue, found.label] for clue in (words, place))
        against = (self._types[clue, gold.label] - 1 for clue in (words, place))
        return found.listed + sum(votes) > sum(against)

    def prefers_role(self, row: Comparison, found: Node, gold: Node) -> bool:
        before = _word_before(row, found)
        votes, against = (self._roles[before, slot.label, slot.role] for slot in (found, gold))
        return votes > against - 1  # the example has no vote on itself


def _clues(row: Comparison, slot: Node) -> tuple[Hashable, Hashable]:
    return text_key(row.words(slot)), (row.gold_intent, _word_before(row, slot))


def _word_before(row: Comparison, slot: Node) -> str:
    before = tokenize(row.text[: slot.start])
    return before[-1].text.casefold() if before else ""


def find_conflicts(examples: Sequence[Example]) -> list[Conflict]:
    """Texts that stand under two intents or FAQs, or twice under one with different entities."""
    by_text: dict[str, dict[object, Example]] = defaultdict(dict)
    for example in examples:
        labels = tuple(
            (node.label, node.role, node.group, text_key(example.text[node.start : node.end]))
            for node in walk(example.nodes)
        )
        by_text[text_key(example.text)].setdefault((example.full_intent, labels), example)
    groups = (list(ways.values()) for ways in by_text.values() if len(ways) > 1)
    return [Conflict(group[0].text, list(map(_reading, group))) for group in groups]


def _reading(example: Example) -> Reading:
    return Reading(example.full_intent, write_brackets(example.text, example.nodes), example.origin)
