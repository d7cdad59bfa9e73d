"""The report's tables, laid out once for both the terminal and the page."""

from collections import Counter
from dataclasses import dataclass

from rasa_toplex.evaluation.gate import Changes
from rasa_toplex.evaluation.metrics import Tally
from rasa_toplex.evaluation.report import Report
from rasa_toplex.evaluation.text import figure_text

MATRIX_INTENTS = 30

_TALLIES = {
    "intent": "Intents",
    "entity": "Entities, exact span",
    "entity_overlap": "Entities, any overlap",
}
_TREE_TALLIES = {
    "combined": "Intents and any overlap",
    "act": "Act spans",
    "frame": "Frame spans",
    "argument": "Argument spans",
    "bracket": "Labelled brackets",
    "tree_labelled": "Tree-labelled",
}
_SHARES = {
    "intent_accuracy": "Intent accuracy",
    "response_accuracy": "FAQ answer accuracy",
    "overall_accuracy": "Intents and entities all right",
    "value_accuracy": "Value accuracy",
    "role_accuracy": "Role accuracy",
    "group_accuracy": "Group accuracy",
    "frame_sequence_accuracy": "Right sequence of several frames",
    "calibration_error": "Calibration error (lower is better)",
}
_TREE_SHARES = {
    "act_exact_match": "Exact match, acts",
    "frame_exact_match": "Exact match, frames",
    "argument_exact_match": "Exact match, arguments",
    "exact_match": "Exact match, whole tree",
    "tree_validity": "Valid trees",
}


@dataclass(frozen=True)
class Table:
    """The first `labels` columns hold text, and the rest numbers."""

    headers: list[str]
    rows: list[list[str]]
    labels: int = 1
    best: int | None = None  # the row to stress


@dataclass(frozen=True)
class Matrix:
    """Counts of gold intents (rows) by predicted ones, with a last column for all others."""

    intents: list[str]
    counts: list[list[int]]
    left_out: int


def share_table(report: Report) -> Table:
    shares = report.scores.shares
    titles = _SHARES if report.flat else _SHARES | _TREE_SHARES
    return Table(
        ["Measure", "%"],
        [
            [title, _with_spread(report, name, shares[name])]
            for name, title in titles.items()
            if name in shares
        ],
    )


def tally_table(report: Report) -> Table:
    titles = _TALLIES if report.flat else _TALLIES | _TREE_TALLIES
    rows = []
    for name, title in titles.items():
        if tally := report.scores.tallies.get(name):
            f1 = _with_spread(report, f"{name}_f1", tally.f1)
            rows.append([title, *_precision_and_recall(tally), f1])
    return Table(["Measure", "Precision", "Recall", "F1"], rows)


def label_table(kind: str, tallies: dict[str, Tally]) -> Table:
    """The weakest first."""
    ordered = sorted(tallies.items(), key=lambda item: (item[1].f1, -item[1].support))
    return Table(
        [kind, "Precision", "Recall", "F1", "Examples"],
        [
            [name, *_precision_and_recall(tally), figure_text(tally.f1), f"{tally.support:,}"]
            for name, tally in ordered
        ],
    )


def confusion_table(report: Report) -> Table:
    rows = [[intent, taken, f"{count:,}"] for intent, taken, count in report.commonest_confusions()]
    return Table(["Intent", "Taken for", "Examples"], rows, labels=2)


def threshold_table(report: Report) -> Table:
    headers = ["Threshold", "Right", "Fall back", "Wrong stopped", "Out of scope stopped"]
    if all(effect.out_of_scope_recall is None for effect in report.thresholds):
        headers.pop()
    rows = [
        [f"{effect.threshold:.2f}", *map(figure_text, effect[1 : len(headers)])]
        for effect in report.thresholds
    ]
    tried = [effect.threshold for effect in report.thresholds]
    best = None if report.threshold is None else tried.index(report.threshold)
    return Table(headers, rows, best=best)


def change_table(changes: Changes) -> Table:
    rows = [
        [test.aspect.capitalize(), f"{test.broke:,}", f"{test.mended:,}", f"{test.p_value:.2g}"]
        for test in changes.tests
    ]
    return Table(["Paired test", "Broke", "Mended", "p"], rows)


def old_and_new_table(report: Report, changes: Changes) -> Table:
    titles = {**_SHARES, "entity_f1": "Entity F1", **({} if report.flat else _TREE_SHARES)}
    old, new = changes.scores, report.scores.to_dict()
    rows = [
        [title, figure_text(old.get(name)), figure_text(new.get(name))]
        for name, title in titles.items()
        if name in old or name in new
    ]
    return Table(["Measure", "Old", "New"], rows)


def confusion_matrix(report: Report) -> Matrix:
    """Every intent or, where they would not fit a page, those of the commonest confusions."""
    everyone = {intent for pair in report.confusions for intent in pair}
    shown = everyone
    if len(everyone) > MATRIX_INTENTS:
        shown = set()
        for intent, taken, _ in report.commonest_confusions():
            if len(shown | {intent, taken}) <= MATRIX_INTENTS:
                shown |= {intent, taken}
    elsewhere: Counter[str] = Counter()
    for (intent, taken), count in report.confusions.items():
        if taken not in shown:
            elsewhere[intent] += count
    intents = sorted(shown)
    counts = [[*(report.confusions[a, b] for b in intents), elsewhere[a]] for a in intents]
    return Matrix(intents, counts, left_out=len(everyone) - len(shown))


def _precision_and_recall(tally: Tally) -> tuple[str, str]:
    """A dash for the one that has nothing to count, where a zero would look like a failure."""
    return (
        figure_text(tally.precision if tally.predicted else None),
        figure_text(tally.recall if tally.support else None),
    )


def _with_spread(report: Report, figure: str, value: float) -> str:
    spread = report.deviation(figure)
    return figure_text(value) + ("" if spread is None else f" ± {figure_text(spread)}")
