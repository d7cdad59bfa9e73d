"""The TOP paper's method, measured step by step: its oracle, and its match classifier alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rasa_toplex.benchmarks.datasets import Split
from rasa_toplex.benchmarks.toplex_system import Toplex
from rasa_toplex.benchmarks.trials import Rows, Trial, all_figures, counted_only
from rasa_toplex.benchmarks.variants.matching import as_in_paper
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import Token, tokenize
from rasa_toplex.data.tree import Node, entities_of
from rasa_toplex.evaluation.comparison import Comparison
from rasa_toplex.evaluation.confidence import percent
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.options import Options

if TYPE_CHECKING:
    from rasa_toplex.features.inputs import Message
    from rasa_toplex.runtime.model import Model

# Each with the `ablation.lexicon` of its training. The last two were trained with the classifier.
ORACLES = {
    "top-oracle": "oracle",
    "top-oracle-generalised": "oracle-generalised",
    "top-markers-oracle": "markers",
    "top-generalised-oracle": "generalised",
}
MATCH_COLUMNS = (
    *("match_accuracy", "match_precision", "match_recall", "rows_judged_right"),
    "tree_match_accuracy",
    *("rows_all_listed", "exact_match_all_listed", "exact_match_not_all_listed"),
)

Slot = tuple[str, int, int]  # its type, start and end

_CERTAIN = 20.0  # as a logit


@dataclass
class Oracle(Toplex):
    """An upper bound: the gold trees remove the wrong matches."""

    examples: Sequence[Example] = ()

    from_trial = (*Toplex.from_trial, "examples")

    @classmethod
    def of(cls, name: str, parser: Toplex) -> "Oracle":
        """`parser` is the system `top`, with the user's settings."""
        ablation = replace(parser.options.ablation, lexicon=ORACLES[name])
        return cls(parser.name.replace("top", name, 1), replace(parser.options, ablation=ablation))

    def parsing_identity(self) -> dict[str, Any]:
        gold = [sorted(_slots(example.nodes)) for example in self.examples]
        return {**super().parsing_identity(), "gold": gold}

    @contextmanager
    def open(self, folder: Path) -> Iterator["Model"]:
        gold = {example.text: _slots(example.nodes) for example in self.examples}

        def classify(message: "Message", match: Match) -> float:
            return _CERTAIN if _as_slot(match, message.tokens) in gold[message.text] else -_CERTAIN

        with super().open(folder) as model:
            model.reader.classify = classify  # type: ignore[attr-defined]
            yield model


def with_matches(split: Split) -> list[Trial]:
    lexicon = TrainedLexicon.build(split.train, Options(), all_values=True).view()
    return [Trial("", split.test, figures=partial(match_figures, lexicon))]


def match_figures(lexicon: LexiconView, rows: Rows) -> dict[str, float]:
    """Beside the usual figures, how well the classifier and the trees each sort the matches."""
    by_row = [
        [
            (match.confidence > 0.5, match[:3] in _slots(row.example.nodes))
            for match in row.parse.matches
        ]
        for row in rows
    ]
    verdicts = [verdict for own in by_row for verdict in own]
    matches = [_matched_slots(lexicon, row.text) for row in rows]
    all_listed = [_slots(row.example.nodes) <= own for row, own in zip(rows, matches, strict=True)]
    trees = [(row.tree_right, listed) for row, listed in zip(rows, all_listed, strict=True)]
    figures = {
        "match_accuracy": percent([kept == holds for kept, holds in verdicts]),
        "match_precision": percent([holds for kept, holds in verdicts if kept]),
        "match_recall": percent([kept for kept, holds in verdicts if holds]),
        "rows_judged_right": percent([all(a == b for a, b in own) for own in by_row if own]),
        "tree_match_accuracy": percent([*chain.from_iterable(map(_settled, rows, matches))]),
        "rows_all_listed": percent(all_listed),
        "exact_match_all_listed": percent([right for right, listed in trees if listed]),
        "exact_match_not_all_listed": percent([right for right, listed in trees if not listed]),
    }
    return {**all_figures(rows), **counted_only(figures)}


def _matched_slots(lexicon: LexiconView, text: str) -> set[Slot]:
    tokens = tokenize(text)
    matches = as_in_paper(lexicon.matches(text, tokens, annotated=True))
    return {_as_slot(match, tokens) for match in matches}


def _settled(row: Comparison, matches: set[Slot]) -> list[bool]:
    """For each match, whether the parsed tree takes or leaves it as the gold tree does."""
    wrong = _slots(row.example.nodes) ^ _slots(row.parse.nodes)
    return [match not in wrong for match in matches]


def _as_slot(match: Match, tokens: Sequence[Token]) -> Slot:
    return match.entity, tokens[match.first].start, tokens[match.stop - 1].end


def _slots(nodes: Sequence[Node]) -> set[Slot]:
    return {(slot.label, slot.start, slot.end) for slot in entities_of(nodes, nested=True)}
