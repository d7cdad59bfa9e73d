"""Whether confidences can be believed, and where to put the fallback threshold."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from rasa_toplex.evaluation.comparison import Comparison

BIN_COUNT = 10
# Test sets hold as many out-of-scope rows as someone cared to write, so their weight is set here.
OUT_OF_SCOPE_SHARE = 0.1


class Bin(NamedTuple):
    """The rows whose confidence starts at `lowest`. Fractions, not percent."""

    lowest: float
    examples: int
    confidence: float
    accuracy: float


class AtThreshold(NamedTuple):
    """What a fallback threshold does, in percent. None: no row of that kind."""

    threshold: float
    in_scope_accuracy: float | None  # answered, and rightly
    in_scope_fallbacks: float | None
    wrong_answers_stopped: float | None  # of the in-scope rows with a wrong intent
    out_of_scope_recall: float | None


def reliability(rows: Sequence[Comparison]) -> list[Bin]:
    """The equally wide bins of confidence that hold any row."""
    bins = defaultdict(list)
    for row in rows:
        bins[min(int(row.parse.confidence * BIN_COUNT), BIN_COUNT - 1)].append(row)
    return [
        Bin(
            index / BIN_COUNT,
            len(members),
            fmean(row.parse.confidence for row in members),
            fmean(row.intent_right for row in members),
        )
        for index, members in sorted(bins.items())
    ]


def calibration_error(rows: Sequence[Comparison]) -> float:
    """The mean gap between confidence and accuracy over the bins, as a fraction."""
    gaps = (part.examples * abs(part.confidence - part.accuracy) for part in reliability(rows))
    return sum(gaps) / len(rows)


def at_threshold(
    rows: Sequence[Comparison], threshold: float, out_of_scope: Collection[str] = ()
) -> AtThreshold:
    """Fall back below the threshold, as Rasa does. `out_of_scope` names gold intents."""
    inside, outside = _by_scope(rows, out_of_scope)
    return AtThreshold(
        threshold,
        percent([row.intent_right and not _falls_back(row, threshold) for row in inside]),
        percent([_falls_back(row, threshold) for row in inside]),
        percent([_falls_back(row, threshold) for row in inside if not row.intent_right]),
        percent([_falls_back(row, threshold) for row in outside]),
    )


def choose_threshold(
    rows: Sequence[Comparison], out_of_scope: Collection[str] = ()
) -> float | None:
    """The threshold, in hundredths, with the fewest right answers lost plus wrong ones given.

    Out-of-scope rows together weigh as a fixed share of all messages. Among equals the one nearest
    0.5 wins, which is the best threshold when confidences are calibrated.
    With no row in scope there is none: stopping every message would look best.
    """
    inside, outside = _by_scope(rows, out_of_scope)
    if not inside:
        return None

    def cost(hundredths: int) -> tuple[float, int]:
        threshold = hundredths / 100
        lost_or_wrong = percent([row.intent_right == _falls_back(row, threshold) for row in inside])
        answered = percent([not _falls_back(row, threshold) for row in outside])
        mistakes = (1 - OUT_OF_SCOPE_SHARE) * (lost_or_wrong or 0)
        mistakes += OUT_OF_SCOPE_SHARE * (answered or 0)
        return round(mistakes, 9), abs(hundredths - 50)

    return min(range(100), key=cost) / 100


def matthews_correlation(
    rows: Sequence[Comparison], threshold: float, out_of_scope: Collection[str] = ()
) -> float:
    """From -1 to 1, over all the intents, with "out of scope" as one more."""
    gold = [None if row.gold_intent in out_of_scope else row.gold_intent for row in rows]
    given = [None if _falls_back(row, threshold) else row.predicted_intent for row in rows]

    def covariance(one: list[str | None], other: list[str | None]) -> int:
        counts = Counter(other)
        agreed = sum(a == b for a, b in zip(one, other, strict=True))
        return len(rows) * agreed - sum(counts[label] for label in one)

    scale = sqrt(covariance(gold, gold) * covariance(given, given))
    return covariance(gold, given) / scale if scale else 0.0


def percent(outcomes: Sequence[bool]) -> float | None:
    """The share that is true, or None where there is nothing to count."""
    return 100 * sum(outcomes) / len(outcomes) if outcomes else None


def _falls_back(row: Comparison, threshold: float) -> bool:
    return row.predicted_intent is None or row.parse.confidence < threshold


def _by_scope(
    rows: Sequence[Comparison], out_of_scope: Collection[str]
) -> tuple[list[Comparison], list[Comparison]]:
    inside: list[Comparison] = []
    outside: list[Comparison] = []
    for row in rows:
        is_outside = row.gold_intent is None or row.gold_intent in out_of_scope
        (outside if is_outside else inside).append(row)
    return inside, outside
