"""Everything that `toplex evaluate` finds, as plain data for the terminal, the page and JSON."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import stdev
from typing import Any

from rasa_toplex import __version__
from rasa_toplex.data.parse import FALLBACK_INTENT
from rasa_toplex.evaluation import confidence
from rasa_toplex.evaluation.comparison import Comparison, intent_parts, is_flat
from rasa_toplex.evaluation.metrics import Scores, Tally, score_comparisons
from rasa_toplex.evaluation.mistakes import (
    Conflict,
    Mistake,
    Suspect,
    find_conflicts,
    find_mistakes,
    find_suspects,
)
from rasa_toplex.evaluation.text import counted

FORMAT_VERSION = 1
_OTHER_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)
_FEW_WRONG_INTENTS = 10
_NAMES_IN_A_NOTE = 5


@dataclass(frozen=True)
class Fold:
    """Scored rows, and the intents of the model that parsed them."""

    rows: Sequence[Comparison]
    known_intents: Collection[str]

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
    threshold: float | None  # None: no intent was scored
    thresholds: list[confidence.AtThreshold]
    mistakes: list[Mistake]
    suspects: list[Suspect]
    conflicts: list[Conflict]

    def deviation(self, figure: str) -> float | None:
        """The standard deviation of a figure over the folds that have it."""
        values = [scores[figure] for scores in self.fold_scores if figure in scores]
        return stdev(values) if len(values) > 1 else None

    def short_origin(self, origin: str) -> str:
        return origin.removeprefix(self.folder)

    def commonest_confusions(self) -> list[tuple[str, str, int]]:
        return [(a, b, count) for (a, b), count in self.confusions.most_common() if a != b]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT_VERSION,
            "version": __version__,
            "model": self.model,
            "examples": self.examples,
            "notes": self.notes,
            "scores": self.scores.to_dict(),
            "folds": self.fold_scores,
            "intents": _label_scores(self.scores.by_intent),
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
        }


def build_report(model: str, folds: Sequence[Fold], seen: int = 0) -> Report:
    """One fold is a plain evaluation. `seen` counts the rows that the model was trained on."""
    rows = [row for fold in folds for row in fold.rows]
    intent_rows = [row for row in rows if row.intent_scored]
    crossed = len(folds) > 1
    unknown = set().union(*(fold.unknown_intents() for fold in folds))
    # An intent that one fold's model lacks is rare, but still within the assistant's field.
    out_of_scope = set() if crossed else unknown
    threshold = confidence.choose_threshold(intent_rows, out_of_scope) if intent_rows else None
    tried = [] if threshold is None else sorted({threshold, *_OTHER_THRESHOLDS})
    return Report(
        model,
        len(rows),
        folder=_shared_folder([row.example.origin for row in rows]),
        flat=all(is_flat(row.gold_tree) for row in rows),
        notes=_notes(rows, seen, unknown, crossed),
        scores=score_comparisons(rows),
        fold_scores=[score_comparisons(fold.rows).to_dict() for fold in folds if crossed],
        confusions=Counter(
            (row.gold_intent or FALLBACK_INTENT, row.predicted_intent or FALLBACK_INTENT)
            for row in intent_rows
        ),
        reliability=confidence.reliability(intent_rows),
        threshold=threshold,
        thresholds=[confidence.at_threshold(intent_rows, t, out_of_scope) for t in tried],
        mistakes=find_mistakes(rows),
        suspects=find_suspects(rows, unknown),
        conflicts=find_conflicts([row.example for row in rows]),
    )


def _shared_folder(origins: Sequence[str]) -> str:
    folders = (f"{folder}{os.sep}" for folder in Path(origins[0]).parents)
    return next((f for f in folders if all(origin.startswith(f) for origin in origins)), "")


def _notes(rows: Sequence[Comparison], seen: int, unknown: set[str], crossed: bool) -> list[str]:
    notes = []
    if seen:
        notes.append(
            f"The model was trained on {seen:,} of the {counted(len(rows), 'example')}, which "
            "flatters its scores. Score it on other examples, or cross-validate with --folds 5."
        )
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
    judged = [row.intent_right for row in rows if row.intent_scored]
    if judged and judged.count(False) < _FEW_WRONG_INTENTS:
        wrong = counted(judged.count(False), "wrong intent")
        notes.append(f"With {wrong} to go by, the recommended threshold is only a rough guide.")
    return notes


def _label_scores(tallies: dict[str, Tally]) -> dict[str, dict[str, float]]:
    return {name: {**tally.to_dict(), "support": tally.support} for name, tally in tallies.items()}
