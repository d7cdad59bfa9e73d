"""A trial: some rows to score, the lexicon in force, and how the answers are judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from rasa_toplex.benchmarks import datasets
from rasa_toplex.benchmarks.datasets import OUT_OF_SCOPE, Split
from rasa_toplex.benchmarks.toplex_system import Lexicon
from rasa_toplex.data.corpus import Example
from rasa_toplex.evaluation.comparison import Comparison
from rasa_toplex.evaluation.confidence import at_threshold, choose_threshold
from rasa_toplex.evaluation.metrics import score_comparisons

Rows = Sequence[Comparison]


def all_figures(rows: Rows) -> dict[str, float]:
    return score_comparisons(rows).to_dict()


@dataclass(frozen=True)
class Trial:
    name: str
    examples: Sequence[Example]
    lexicon: Lexicon = field(default_factory=dict)  # brought in after training
    watched: bool = False  # through files, not with each message
    tables: Lexicon = field(default_factory=dict)  # added to the training data
    judge: Callable[[Rows], dict[str, float]] = all_figures
    against: str | None = None  # an earlier trial, from whose first column `change` is counted


def whole(split: Split) -> list[Trial]:
    return [Trial("", split.test)]


def clinc_thresholds(split: Split) -> list[Trial]:
    """The validation rows are parsed first, and choose the threshold for the others."""
    tuning = datasets.load("clinc", validation=True).test
    rules = {
        "threshold as `toplex evaluate` recommends": _recommended,
        "lowest threshold that stops 80% on validation": _stopping_most,
    }
    return [
        Trial(name, [*tuning, *split.test], judge=partial(_with_threshold, rule, len(tuning)))
        for name, rule in rules.items()
    ]


def _recommended(rows: Rows) -> float:
    return choose_threshold(rows, {OUT_OF_SCOPE})


def _stopping_most(rows: Rows) -> float:
    outside = [row for row in rows if row.gold_intent == OUT_OF_SCOPE]
    for threshold in (thousandths / 1000 for thousandths in range(1000)):
        if (at_threshold(outside, threshold, {OUT_OF_SCOPE}).out_of_scope_recall or 0) >= 80:
            return threshold
    return 1.0


def _with_threshold(rule: Callable[[Rows], float], tuning: int, rows: Rows) -> dict[str, float]:
    chosen = at_threshold(rows[tuning:], rule(rows[:tuning]), {OUT_OF_SCOPE})._asdict()
    inside = [row for row in rows[tuning:] if row.gold_intent != OUT_OF_SCOPE]
    return {**all_figures(inside), **{k: v for k, v in chosen.items() if v is not None}}
