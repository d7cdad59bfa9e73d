"""A trial: some rows to score, the lexicon in force, and how the answers are judged."""

import math
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from rasa_toplex.benchmarks import datasets
from rasa_toplex.benchmarks.datasets import OUT_OF_SCOPE, SEED, Answer, Split
from rasa_toplex.benchmarks.toplex_system import Lexicon
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.typos import with_typos
from rasa_toplex.evaluation.comparison import Comparison
from rasa_toplex.evaluation.confidence import (
    at_threshold,
    choose_threshold,
    matthews_correlation,
    percent,
)
from rasa_toplex.evaluation.metrics import score_comparisons

Rows = Sequence[Comparison]

USUAL_THRESHOLD = 0.5
_TYPED_MESSAGES = 1500
_MOST_DRAWS = 10


def all_figures(rows: Rows) -> dict[str, float]:
    return score_comparisons(rows).to_dict()


@dataclass(frozen=True)
class Trial:
    name: str
    examples: Sequence[Example]
    lexicon: Lexicon = field(default_factory=dict)  # brought in after training
    watched: bool = False  # through files, not with each message
    tables: Lexicon = field(default_factory=dict)  # added to the training data
    live: Sequence[Example] = ()  # examples brought in after training
    untrained: frozenset[str] = frozenset()  # intents left out of the training data
    asked: Sequence[Sequence[str]] = ()  # for each row, the entity types to expect
    figures: Callable[[Rows], dict[str, float]] = all_figures
    against: str | None = None  # an earlier trial, from whose first column `change` is counted
    sequel: Callable[[Rows], "Trial"] | None = None  # a further trial, made from the answers

    @property
    def ours_only(self) -> bool:
        """Other systems take nothing after training."""
        return bool(self.lexicon or self.live or self.asked)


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
        Trial(name, [*tuning, *split.test], figures=partial(_with_threshold, rule, len(tuning)))
        for name, rule in rules.items()
    ]


def _recommended(rows: Rows) -> float:
    return choose_threshold(rows, {OUT_OF_SCOPE}) or 0.0


def _stopping_most(rows: Rows) -> float:
    outside = [row for row in rows if row.gold_intent == OUT_OF_SCOPE]
    for threshold in (thousandths / 1000 for thousandths in range(1000)):
        if (at_threshold(outside, threshold, {OUT_OF_SCOPE}).out_of_scope_recall or 0) >= 80:
            return threshold
    return 1.0


def _with_threshold(rule: Callable[[Rows], float], tuning: int, rows: Rows) -> dict[str, float]:
    chosen = at_threshold(rows[tuning:], rule(rows[:tuning]), {OUT_OF_SCOPE})._asdict()
    return {**_in_scope_figures(rows[tuning:]), **counted_only(chosen)}


def _in_scope_figures(rows: Rows) -> dict[str, float]:
    return all_figures([row for row in rows if row.gold_intent != OUT_OF_SCOPE])


def counted_only(figures: Mapping[str, float | None]) -> dict[str, float]:
    return {name: value for name, value in figures.items() if value is not None}


def in_scope(examples: Iterable[Example]) -> list[Example]:
    return [example for example in examples if example.intent != OUT_OF_SCOPE]


def hint3_thresholds(split: Split) -> list[Trial]:
    return [Trial("", split.test, figures=_as_hint3_scores)]


def _as_hint3_scores(rows: Rows) -> dict[str, float]:
    lenient, usual = (at_threshold(rows, t, {OUT_OF_SCOPE}) for t in (0.1, USUAL_THRESHOLD))
    correlations = (matthews_correlation(rows, t / 10, {OUT_OF_SCOPE}) for t in range(1, 10))
    figures = {
        "in_scope_accuracy": lenient.in_scope_accuracy,
        "best_correlation": max(correlations),
        "confident_accuracy": usual.in_scope_accuracy,
        "confident_out_of_scope_recall": usual.out_of_scope_recall,
    }
    return {**_in_scope_figures(rows), **counted_only(figures)}


def typos(split: Split) -> list[Trial]:
    """Small sets are misspelt several times over, so that the draw counts for little."""
    examples, rng = in_scope(split.test), random.Random(SEED)
    repeated = examples * min(math.ceil(_TYPED_MESSAGES / len(examples)), _MOST_DRAWS)
    trial = partial(Trial, figures=_with_confident_accuracy)
    return [
        trial("no typo", examples),
        *(
            trial(name, [with_typos(e, count, rng) for e in repeated], against="no typo")
            for count, name in ((1, "one typo"), (2, "two typos"))
        ),
    ]


def _with_confident_accuracy(rows: Rows) -> dict[str, float]:
    right = [row.answer_right and row.parse.confidence >= USUAL_THRESHOLD for row in rows]
    return counted_only({**all_figures(rows), "confident_accuracy": percent(right)})


def asked_slots(split: Split) -> list[Trial]:
    answers = [example for example in split.test if isinstance(example, Answer) and example.asked]
    asked = [answer.asked for answer in answers]
    trial = partial(Trial, figures=_by_slot)
    return [
        trial("all rows", split.test),
        trial("answers to a question", answers),
        trial("the same, with expect", answers, asked=asked, against="answers to a question"),
    ]


def _by_slot(rows: Rows) -> dict[str, float]:
    scores = score_comparisons(rows)
    figures = scores.to_dict()
    for slot, tally in scores.by_entity.items():
        figures.update(tally.to_dict(f"{slot}_"))
    return figures
