"""The TOP paper's method, measured step by step: its oracle, and its match classifier alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rasa_toplex.benchmarks.datasets import Split
from rasa_toplex.benchmarks.toplex_system import Toplex
from rasa_toplex.benchmarks.trials import Rows, Trial, all_figures, counted_only
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import entities_of
from rasa_toplex.evaluation.confidence import percent

if TYPE_CHECKING:
    from rasa_toplex.features.inputs import Message
    from rasa_toplex.lexicon.entries import Match
    from rasa_toplex.runtime.model import Model

ORACLES = ("top-oracle", "top-oracle-generalised")
MATCH_COLUMNS = ("match_accuracy", "match_precision", "match_recall", "rows_judged_right")

_CERTAIN = 20.0  # as a logit


@dataclass
class Oracle(Toplex):
    """An upper bound: the gold trees remove the wrong matches, in training and afterwards."""

    examples: Sequence[Example] = ()

    from_trial = (*Toplex.from_trial, "examples")

    @classmethod
    def of(cls, name: str, parser: Toplex) -> "Oracle":
        """`parser` is the system `top`, with the user's settings."""
        ablation = replace(parser.options.ablation, lexicon=name.removeprefix("top-"))
        return cls(parser.name.replace("top", name, 1), replace(parser.options, ablation=ablation))

    def parsing_identity(self) -> dict[str, Any]:
        return {**super().parsing_identity(), "gold": [sorted(_slots(e)) for e in self.examples]}

    @contextmanager
    def open(self, folder: Path) -> Iterator["Model"]:
        gold = {example.text: _slots(example) for example in self.examples}

        def classify(message: "Message", match: "Match") -> float:
            start, end = message.tokens[match.first].start, message.tokens[match.stop - 1].end
            return _CERTAIN if (match.entity, start, end) in gold[message.text] else -_CERTAIN

        with super().open(folder) as model:
            model.reader.classify = classify  # type: ignore[attr-defined]
            yield model


def with_matches(split: Split) -> list[Trial]:
    return [Trial("", split.test, judge=match_figures)]


def match_figures(rows: Rows) -> dict[str, float]:
    """Beside the usual figures, how well the matches are judged, where there are any."""
    by_row = [
        [(match.confidence > 0.5, match[:3] in _slots(row.example)) for match in row.parse.matches]
        for row in rows
    ]
    verdicts = [verdict for own in by_row for verdict in own]
    figures = {
        "match_accuracy": percent([kept == holds for kept, holds in verdicts]),
        "match_precision": percent([holds for kept, holds in verdicts if kept]),
        "match_recall": percent([kept for kept, holds in verdicts if holds]),
        "rows_judged_right": percent([all(a == b for a, b in own) for own in by_row if own]),
    }
    return {**all_figures(rows), **counted_only(figures)}


def _slots(example: Example) -> set[tuple[str, int, int]]:
    return {(slot.label, slot.start, slot.end) for slot in entities_of(example.nodes, nested=True)}
