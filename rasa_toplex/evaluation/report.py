"""Everything that `toplex evaluate` finds, as plain data for the terminal, the page and JSON."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import stdev
from typing import Any

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import FALLBACK_INTENT
from rasa_toplex.evaluation import confidence
from rasa_toplex.evaluation.comparison import Comparison, intent_parts, is_flat
from rasa_toplex.evaluation.gate import Changes, below_floors, find_changes
from rasa_toplex.evaluation.metrics import Scores, Tally, score_comparisons
from rasa_toplex.evaluation.mistakes import Mistake, find_mistakes
from rasa_toplex.evaluation.suspects import (
    Conflict,
    Opinion,
    Suspect,
    find_conflicts,
    find_suspects,
)
from rasa_toplex.evaluation.text import counted

_OTHER_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)
_FEW_WRONG_INTENTS = 10
_NAMES_IN_A_NOTE = 5


@dataclass(frozen=True)
class Fold:
    """Scored rows, and what the model that parsed them knew."""

    rows: Sequence[Comparison]
    known_intents: Collection[str]
    trained: frozenset[str] = frozenset()  # the rows' texts that it was trained on
    live: frozenset[str] = frozenset()  # those that are among its live examples
    opinions: Mapping[Example, Opinion] = field(default_factory=dict)

    def count(self, texts: Collection[str]) -> int:
        return sum(row.text in texts for row in self.rows)

    def unknown_intents(self) -> set[str]:
        known = set(self.known_intents)
        intents = {row.gold_intent for row in self.rows if row.intent_scored and row.gold_intent}
        return {name for name in intents - known if not known.issuperset(intent_parts(name))}


@dataclass(frozen=True)
class Report:
    model: str
    examples: int
    folder: str  # that holds all the examples, with its closing separator; or empty
    flat: bool  # the labels are intents and entities only, so scores of trees say nothing new
    notes: list[str]
    scores: Scores  # of all folds' rows together
    fold_scores: list[dict[str, float]]  # empty without cross-validation
    confusions: Counter[tuple[str, str]]  # gold and predicted intent, right pairs included
    reliability: list[confidence.Bin]
    threshold: float | None  # None: no intent in scope was scored
    thresholds: list[confidence.AtThreshold]
    mistakes: list[Mistake]
    suspects: list[Suspect]
    conflicts: list[Conflict]
    changes: Changes | None  # since an old model
    failures: list[str]  # why the gate fails

    def deviation(self, figure: str) -> float | None:
        """The standard deviation of a figure over the folds that have it."""
        values = [scores[figure] for scores in self.fold_scores if figure in scores]
        return stdev(values) if len(values) > 1 else None

    def fallback_config(self) -> str:
        """Unless it is told not to, Rasa also falls back where two intents are close."""
        return (
            "- name: FallbackClassifier\n"
            f"  threshold: {self.threshold:.2f}\n"
            "  ambiguity_threshold: 0"
        )

    def commonest_confusions(self) -> list[tuple[str, str, int]]:
        return [(a, b, count) for (a, b), count in self.confusions.most_common() if a != b]

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "examples": self.examples,
            "notes": self.notes,
            "scores": self.scores.to_dict(),
            "folds": self.fold_scores,
            "intents": _label_scores(self.scores.by_intent),
            "responses": _label_scores(self.scores.by_response),
            "entities": _label_scores(self.scores.by_entity),
            "confusions": [
                {"intent": intent, "predicted_intent": predicted, "examples": count}
                for intent, predicted, count in self.commonest_confusions()
            ],
            "reliability": [part._asdict() for part in self.reliability],
            "threshold": self.threshold,
            "thresholds": [effect._asdict() for effect in self.thresholds],
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
            "suspects": [asdict(suspect) for suspect in self.suspects],
            "conflicts": [asdict(conflict) for conflict in self.conflicts],
            "against": self.changes
            and {
                **asdict(self.changes),
                "tests": [{**t._asdict(), "worse": t.worse} for t in self.changes.tests],
            },
            "failures": self.failures,
        }


def build_report(
    model: str,
    folds: Sequence[Fold],
    against: tuple[str, Fold] | None = None,
    floors: Mapping[str, float] | None = None,
) -> Report:
    """One fold is a plain evaluation. `against` has an old model's name and its answers."""
    rows = [row for fold in folds for row in fold.rows]
    intent_rows = [row for row in rows if row.intent_scored]
    crossed = len(folds) > 1
    unknown = set().union(*(fold.unknown_intents() for fold in folds))
    # An intent that one fold's model lacks is rare, but still within the assistant's field.
    out_of_scope = set() if crossed else unknown
    threshold = confidence.choose_threshold(intent_rows, out_of_scope)
    tried = sorted({*_OTHER_THRESHOLDS, *([] if threshold is None else [threshold])})
    scores = score_comparisons(rows)
    changes = find_changes(against[0], against[1].rows, rows) if against else None
    opinions = {example: opinion for fold in folds for example, opinion in fold.opinions.items()}
    learnt = {text for fold in folds for text in fold.trained | fold.live}
    return Report(
        model,
        len(rows),
        folder=_shared_folder([row.example.origin for row in rows]),
        flat=all(is_flat(row.gold_tree) for row in rows),
        notes=[
            *_leak_notes(folds[0], against and against[1]),
            *_notes(rows, unknown, crossed, threshold),
        ],
        scores=scores,
        fold_scores=[score_comparisons(fold.rows).to_dict() for fold in folds if crossed],
        confusions=Counter(
            (row.gold_intent or FALLBACK_INTENT, row.predicted_intent or FALLBACK_INTENT)
            for row in intent_rows
        ),
        reliability=confidence.reliability(intent_rows),
        threshold=threshold,
        thresholds=[
            confidence.at_threshold(intent_rows, t, out_of_scope) for t in tried if intent_rows
        ],
        mistakes=find_mistakes(rows),
        suspects=find_suspects(rows, opinions, learnt, unknown),
        conflicts=find_conflicts([row.example for row in rows]),
        changes=changes,
        failures=[
            *(changes.failures() if changes else []),
            *below_floors(scores.to_dict(), floors or {}),
        ],
    )


def _shared_folder(origins: Sequence[str]) -> str:
    folders = (f"{folder}{os.sep}" for folder in Path(origins[0]).parents)
    return next((f for f in folders if all(origin.startswith(f) for origin in origins)), "")


def _leak_notes(fold: Fold, old: Fold | None) -> Iterator[str]:
    examples = counted(len(fold.rows), "example")
    if fold.trained:
        yield (
            f"The model was trained on {fold.count(fold.trained):,} of the {examples}, which "
            "flatters its scores. Score it on other examples, or cross-validate with --folds 5."
        )
    if fold.live:
        yield (
            f"The model has {fold.count(fold.live):,} of the {examples} as live examples, which "
            "flatters its scores. Keep test examples out of its example_sources."
        )
    if old and old.trained:
        yield (
            f"The old model was trained on {old.count(old.trained):,} of the {examples}, which "
            "flatters it."
        )


def _notes(
    rows: Sequence[Comparison], unknown: set[str], crossed: bool, threshold: float | None
) -> list[str]:
    notes = []
    if any(row.example.response_key and not row.gold_response for row in rows):
        notes.append("The model chose no FAQ answers, so they are not scored.")
    if unknown:
        names = ", ".join(sorted(unknown)[:_NAMES_IN_A_NOTE])
        names += ", …" if len(unknown) > _NAMES_IN_A_NOTE else ""
        intents = f"{counted(len(unknown), 'intent')} ({names})"
        notes.append(
            f"Too few examples to both train and test {intents}: they count as wrong."
            if crossed
            else f"The model does not know {intents}. Such examples count as wrong in the "
            "scores, and as out of scope for the threshold."
        )
    outcomes = [row.intent_right for row in rows if row.intent_scored]
    if outcomes and threshold is None:
        notes.append(
            "No example has an intent that the model knows, so no fallback threshold is "
            "recommended. Add some such examples to these."
        )
    elif outcomes and outcomes.count(False) < _FEW_WRONG_INTENTS:
        wrong = counted(outcomes.count(False), "wrong intent")
        notes.append(f"With {wrong} to go by, the recommended threshold is only a rough guide.")
    return notes


def _label_scores(tallies: dict[str, Tally]) -> dict[str, dict[str, float]]:
    return {name: {**tally.to_dict(), "support": tally.support} for name, tally in tallies.items()}
