"""The one scorer: every figure for every system comes from `score`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import Parse
from rasa_toplex.data.tree import ACT, Node, entities_of, frames_of, walk
from rasa_toplex.evaluation.comparison import (
    Comparison,
    compare_all,
    is_valid_tree,
    overlap,
    span_of,
    value_of,
)
from rasa_toplex.evaluation.confidence import calibration_error, percent

_LEVELS: dict[str, Callable[[Sequence[Node]], list[Node]]] = {
    "act": lambda tree: [node for node in tree if node.kind == ACT],
    "frame": frames_of,
    "argument": entities_of,
}
_TALLIES = ("intent", "entity", "entity_overlap", "combined", *_LEVELS, "bracket", "tree_labelled")
_ACCURACIES = ("intent", "response", "value", "role", "group", "frame_sequence", "overall")
SCORE_NAMES = (  # those that are better when higher
    *(f"{name}_accuracy" for name in _ACCURACIES),
    *(f"{name}_{measure}" for name in _TALLIES for measure in ("precision", "recall", "f1")),
    *(f"{level}_exact_match" for level in _LEVELS),
    *("exact_match", "tree_validity"),
)


@dataclass(frozen=True)
class Tally:
    """Counts that add up to micro precision, recall and F1, in percent."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0

    @classmethod
    def of(cls, gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> "Tally":
        """Match equal items one to one."""
        wanted, given = Counter(gold), Counter(predicted)
        right = (wanted & given).total()
        return cls(right, given.total() - right, wanted.total() - right)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.true_positives + other.true_positives,
            self.false_positives + other.false_positives,
            self.false_negatives + other.false_negatives,
        )

    @property
    def support(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def predicted(self) -> int:
        return self.true_positives + self.false_positives

    @property
    def precision(self) -> float:
        return 100 * self.true_positives / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return 100 * self.true_positives / max(self.support, 1)

    @property
    def f1(self) -> float:
        return 200 * self.true_positives / max(self.predicted + self.support, 1)

    def to_dict(self, prefix: str = "") -> dict[str, float]:
        return {prefix + name: getattr(self, name) for name in ("precision", "recall", "f1")}


@dataclass
class Scores:
    """A figure with nothing to count, such as role accuracy without roles, is left out."""

    tallies: dict[str, Tally] = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)
    by_intent: dict[str, Tally] = field(default_factory=dict)
    by_response: dict[str, Tally] = field(default_factory=dict)  # by `faq/x`
    by_entity: dict[str, Tally] = field(default_factory=dict)  # by exact span

    def to_dict(self) -> dict[str, float]:
        """Every figure in percent; docs/evaluation.md defines them."""
        figures = dict(self.shares)
        for name, tally in self.tallies.items():
            figures.update(tally.to_dict(f"{name}_"))
        return figures

    def add_tally(self, name: str, parts: Iterable[Tally]) -> None:
        total = sum(parts, Tally())
        if total != Tally():
            self.tallies[name] = total

    def add_share(self, name: str, outcomes: Iterable[bool]) -> None:
        share = percent(list(outcomes))
        if share is not None:
            self.shares[name] = share


def score(gold: Sequence[Example], parses: Sequence[Parse]) -> Scores:
    """Score each parse against the example in the same place."""
    return score_comparisons(compare_all(gold, parses))


def score_comparisons(rows: Sequence[Comparison]) -> Scores:
    scores = Scores()
    with_intents = [row for row in rows if row.intent_scored]
    if with_intents:
        _score_intents(scores, with_intents)
    _score_entities(scores, rows)
    _score_whole(scores, [row for row in rows if row.tree_scored])
    return scores


def _score_intents(scores: Scores, rows: Sequence[Comparison]) -> None:
    scores.by_intent = _by_label(
        (_once(row.gold_intent), _once(row.predicted_intent)) for row in rows
    )
    scores.add_share("intent_accuracy", (row.intent_right for row in rows))
    scores.add_tally("intent", scores.by_intent.values())
    if questions := [row for row in rows if row.gold_response]:
        scores.by_response = _by_label(
            (_once(row.gold_response), _once(row.predicted_response)) for row in rows
        )
        scores.add_share("response_accuracy", (row.response_right for row in questions))
    scores.shares["calibration_error"] = 100 * calibration_error(rows)
    scores.add_share(
        "frame_sequence_accuracy", (row.frames_in_order for row in rows if len(row.gold_frames) > 1)
    )


def _score_entities(scores: Scores, rows: Sequence[Comparison]) -> None:
    scores.by_entity = _by_label(
        (_labelled_spans(row.gold_entities), _labelled_spans(row.predicted_entities))
        for row in rows
    )
    scores.add_tally("entity", scores.by_entity.values())
    scores.add_tally("entity_overlap", map(_by_overlap, rows))
    pairs = [pair for row in rows for pair in row.entity_pairs]
    for name in ("role", "group"):
        values = [(getattr(gold, name), getattr(found, name)) for gold, found in pairs]
        scores.add_share(f"{name}_accuracy", (a == b for a, b in values if a or b))
    scores.add_share("value_accuracy", (right for row in rows for right in _values_given(row)))


def _values_given(row: Comparison) -> list[bool]:
    """For each value in the labels, whether it was given. An entity that is missed gives none."""
    found = {span_of(entity): value_of(row.text, entity) for entity in row.predicted_entities}
    return [found.get(span_of(e)) == e.value for e in row.gold_entities if e.value is not None]


def _score_whole(scores: Scores, rows: Sequence[Comparison]) -> None:
    """The figures that need both intents and entities."""
    if not rows:
        return
    parts = (scores.tallies.get(name, Tally()) for name in ("intent", "entity_overlap"))
    scores.add_tally("combined", parts)
    scores.add_share("overall_accuracy", (row.all_right for row in rows))
    for level, nodes_of in _LEVELS.items():
        tallies = [_by_span(nodes_of(row.gold_tree), nodes_of(row.predicted_tree)) for row in rows]
        scores.add_tally(level, tallies)
        if level in scores.tallies:
            faultless = (tally == Tally(tally.true_positives) for tally in tallies)
            scores.add_share(f"{level}_exact_match", faultless)
    scores.add_share("exact_match", (row.tree_right for row in rows))
    scores.add_tally(
        "bracket", (_by_span(walk(row.gold_tree), walk(row.predicted_tree)) for row in rows)
    )
    scores.add_tally(  # a node equals another only if all below it does
        "tree_labelled", (Tally.of(walk(row.gold_tree), walk(row.predicted_tree)) for row in rows)
    )
    scores.add_share("tree_validity", (is_valid_tree(row.text, row.parse.nodes) for row in rows))


def _by_span(gold: Iterable[Node], predicted: Iterable[Node]) -> Tally:
    return Tally.of(map(span_of, gold), map(span_of, predicted))


def _by_overlap(row: Comparison) -> Tally:
    """The HERMIT paper's rule: the same type and a shared token, not one to one."""

    def touches(entity: Node, others: Iterable[Node]) -> bool:
        return any(other.label == entity.label and overlap(entity, other) for other in others)

    found = sum(touches(entity, row.predicted_entities) for entity in row.gold_entities)
    extra = sum(not touches(entity, row.gold_entities) for entity in row.predicted_entities)
    return Tally(found, extra, len(row.gold_entities) - found)


_Items = Counter[tuple[str, Hashable]]  # a label, and what tells its items apart


def _once(intent: str | None) -> _Items:
    return Counter([(intent, None)] if intent else [])


def _labelled_spans(entities: Iterable[Node]) -> _Items:
    return Counter((entity.label, span_of(entity)) for entity in entities)


def _by_label(rows: Iterable[tuple[_Items, _Items]]) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for gold, predicted in rows:
        for item in gold | predicted:
            right = min(gold[item], predicted[item])
            tallies[item[0]] += Tally(right, predicted[item] - right, gold[item] - right)
    return dict(sorted(tallies.items()))
