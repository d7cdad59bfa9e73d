"""Records gathered into tables: means over folds, errors beside DIET's, and Wilcoxon's test."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean, stdev
from typing import NamedTuple, TypeVar
from warnings import catch_warnings, simplefilter

from scipy.stats import wilcoxon

from rasa_toplex.benchmarks.experiments import PARTS
from rasa_toplex.benchmarks.published import PUBLISHED
from rasa_toplex.benchmarks.records import CASE_SEPARATOR, Record
from rasa_toplex.benchmarks.systems import DIET, OURS

T = TypeVar("T")

FEWEST_FOLDS_TO_TEST = 5
POOLED = "pooled"
_ERRORS = {
    "intent_errors": "intent_accuracy",
    "entity_errors": "entity_f1",
    "response_errors": "response_accuracy",
}


class Figure(NamedTuple):
    mean: float
    deviation: float | None = None


@dataclass
class Result:
    """A row of a table: one system's figures in one case."""

    system: str
    case: str
    figures: dict[str, Figure]
    source: str = ""  # of a published row; a measured one has none
    records: Sequence[Record] = ()

    @property
    def folds(self) -> list[int]:
        return list(dict.fromkeys(record.fold for record in self.records if record.fold))

    @property
    def seeds(self) -> int:
        return len({record.repeat for record in self.records})

    def by_fold(self) -> "dict[int | None, Result]":
        return {own[0].fold: _row(own) for own in _grouped(self.records, lambda r: r.fold)}

    @property
    def errors(self) -> Counter[str]:
        return sum((Counter(record.errors) for record in self.records), Counter())


class Significance(NamedTuple):
    first: str
    second: str
    figure: str
    folds: int
    difference: float  # the first's mean less the second's
    p_value: float


@dataclass
class Table:
    part: str
    title: str
    note: str
    columns: list[str]
    measured: list[Result]
    published: list[Result]
    tests: list[Significance]
    warnings: list[str] = field(default_factory=list)

    @property
    def rows(self) -> list[Result]:
        return self.measured + self.published

    @property
    def scores(self) -> list[str]:
        """The columns that are percentages of right answers."""
        return [name for name in self.columns if is_score(name)]


def is_score(name: str) -> bool:
    return name.endswith(("_f1", "_accuracy", "_recall", "exact_match"))


def summarise(records: Iterable[Record]) -> list[Table]:
    def order(table: Table) -> tuple[int, str]:
        return [*PARTS, table.part].index(table.part), table.title

    return sorted(map(_table, _grouped(records, lambda record: record.table)), key=order)


def _table(records: list[Record]) -> Table:
    first = records[0]
    records = sorted(records, key=lambda r: (r.position, _rank(r.system), r.system, r.fold or 0))
    rows = [_row(own) for own in _grouped(records, lambda r: (r.case, r.system, r.stand_in))]
    part = PARTS.get(first.part)
    if part and part.pooled:
        rows += _pooled(rows)
    if set(first.columns) & set(_ERRORS):
        _add_relative_errors(rows)
    published = [
        Result(name, case, {key: Figure(*value) for key, value in figures.items()}, source)
        for name, source, figures, case in PUBLISHED.get(first.part, [])
        if part and part.title == first.table  # any other title stands for other rows
    ]
    wanted = [*first.columns, "projected_seconds"]
    columns = [name for name in dict.fromkeys(wanted) if any(name in row.figures for row in rows)]
    tests = _significance(rows, [name for name in columns if is_score(name)])
    return Table(
        first.part, first.table, first.note, columns, rows, published, tests, _warnings(rows)
    )


def _rank(system: str) -> int:
    return [*OURS, name := system.split()[0]].index(name)


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _row(records: Sequence[Record]) -> Result:
    values = defaultdict(list)
    for record in records:
        for name, value in record.figures.items():
            values[name].append(value)
    figures = {name: Figure(fmean(v), stdev(v) if v[1:] else None) for name, v in values.items()}
    system = records[0].system
    if records[0].stand_in and "stand-in" not in system:
        system += " (stand-in)"
    return Result(system, records[0].case, figures, records=records)


def _pooled(rows: list[Result]) -> list[Result]:
    """For each trial, the mean over the data sets of each system that has met all of them."""
    sets = {row.case.partition(CASE_SEPARATOR)[0] for row in rows}
    pooled = []
    for own in _grouped(rows, lambda row: (row.case.partition(CASE_SEPARATOR)[2], row.system)):
        if len(own) == len(sets) > 1:
            trial = own[0].case.partition(CASE_SEPARATOR)[2]
            case = CASE_SEPARATOR.join(filter(None, [f"{POOLED} over {len(sets)} sets", trial]))
            names = dict.fromkeys(name for row in own for name in row.figures)
            means = {name: mean for name in names if (mean := _mean(own, name))}
            pooled.append(Result(own[0].system, case, means))
    return pooled


def _mean(rows: list[Result], name: str) -> Figure | None:
    """Each set weighs the same, unless the figure comes with the number of rows that it counts."""
    weights = [row.figures.get(f"{name}_rows", Figure(1)).mean for row in rows]
    weighed = [(row.figures.get(name), w) for row, w in zip(rows, weights, strict=True) if w]
    terms = [figure.mean * weight for figure, weight in weighed if figure]
    return Figure(sum(terms) / sum(weights)) if len(terms) == len(weighed) else None


def _add_relative_errors(rows: list[Result]) -> None:
    diet = {row.case: row.figures for row in rows if row.system == DIET}
    for row in rows:
        for name, score in _ERRORS.items():
            theirs, ours = diet.get(row.case, {}).get(score), row.figures.get(score)
            if theirs and ours and theirs.mean < 100:
                row.figures[name] = Figure(100 * (100 - ours.mean) / (100 - theirs.mean))


def _significance(rows: list[Result], scores: list[str]) -> list[Significance]:
    """Wilcoxon's two-sided signed-rank test of the first row against each other one."""
    tests = []
    for first, second in (pair for pair in combinations(rows, 2) if pair[0] is rows[0]):
        ours, theirs = first.by_fold(), second.by_fold()
        pairs = [(ours[fold].figures, theirs[fold].figures) for fold in ours if fold in theirs]
        for score in scores:
            gaps = [a[score].mean - b[score].mean for a, b in pairs if score in a and score in b]
            if len(gaps) >= FEWEST_FOLDS_TO_TEST:
                with catch_warnings():
                    simplefilter("ignore")  # that ties among so few folds make p approximate
                    p_value = float(wilcoxon(gaps).pvalue) if any(gaps) else 1.0
                names = first.system, second.system
                tests.append(Significance(*names, score, len(gaps), fmean(gaps), p_value))
    return tests


def _warnings(rows: list[Result]) -> list[str]:
    warnings = []
    for row in rows:
        if any(record.stand_in for record in row.records):
            warnings.append(f"{row.system} is an imitation: its scores say nothing of the service.")
        if len({record.identity for record in row.records}) > 1:
            warnings.append(f"The runs of {row.system} come from different versions of its code.")
        if any(record.facts.get("device") == "cuda" for record in row.records):
            warnings.append(f"{row.system} was trained on a GPU, and parses on a CPU.")
        if "projected_seconds" in row.figures:
            warnings.append(
                f"{row.system} stops short of DIET's 100 epochs, which may cost it accuracy. Its "
                "projected time adds the others, each at the mean of those after the first."
            )
    if len({tuple(row.folds) for row in rows if row.folds}) > 1:
        warnings.append("The rows cover different folds. Compare them fold by fold.")
    if len({record.machine for row in rows for record in row.records}) > 1:
        warnings.append("The rows come from different machines, so their costs do not compare.")
    return list(dict.fromkeys(warnings))
