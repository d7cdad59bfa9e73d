"""What the user asked for, checked and laid out as jobs before any work starts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rasa_toplex.benchmarks import datasets
from rasa_toplex.benchmarks.datasets import Split
from rasa_toplex.benchmarks.experiments import Part
from rasa_toplex.benchmarks.recorded import RECORDED
from rasa_toplex.benchmarks.system import BenchmarkError, System
from rasa_toplex.benchmarks.systems import Setup, make_system
from rasa_toplex.errors import nearest_hint

OWN_DATA = "your data"


@dataclass(frozen=True)
class Plan:
    """What the user asked for. An empty choice means the experiment's own."""

    out: Path
    systems: Sequence[str] = ()
    parts: Sequence[str] = ()
    data: Sequence[str] = ()
    folds: Sequence[str] = ()
    setup: Setup = field(default_factory=Setup)
    own_data: Sequence[Path] = ()
    variants: bool = False
    validation: bool = False
    rows: int | None = None
    test_rows: int | None = None
    seeds: int = 1
    torch: bool = False
    keep_models: bool = False

    def title(self, title: str) -> str:
        """Results on other rows go into a table of their own."""
        remarks = [
            *map(str, self.own_data),
            *([f"{self.rows} training rows"] if self.rows else []),
            *([f"{self.test_rows} scored rows"] if self.test_rows else []),
            *(["validation rows"] if self.validation else []),
        ]
        return f"{title} ({', '.join(remarks)})" if remarks else title


class Job(NamedTuple):
    part: Part
    data: str
    fold: int | None
    systems: list[System]

    @property
    def data_name(self) -> str:
        return f"{self.data}-{self.fold}" if self.fold else self.data

    @property
    def place(self) -> int:
        """Among the data sets of its table, where the part's own come first."""
        return [*self.part.data, *datasets.DATA_SETS, self.data].index(self.data)


def check_names(kind: str, chosen: Sequence[str], known: Sequence[str]) -> None:
    for name in chosen:
        if name not in known:
            raise BenchmarkError(f"There is no {kind} '{name}' here. {nearest_hint(name, known)}")


def list_jobs(parts: Sequence[Part], plan: Plan) -> list[Job]:
    check_names("part", plan.parts, [part.name for part in parts])
    parts = [part for part in parts if not plan.parts or part.name in plan.parts]
    if plan.own_data:
        parts = [part for part in parts if part.any_data]
    others = [name for name in datasets.DATA_SETS if any(part.any_data for part in parts)]
    check_names("data set", plan.data, [*(data for part in parts for data in part.data), *others])
    if not parts or not (plan.own_data or all(part.data for part in parts)):
        raise BenchmarkError(
            "Your own data goes with faq, typos and live, and with compare, which needs it: "
            "toplex bench compare DATA --out DIR."
        )
    known_folds = [str(fold) for part in parts for fold in part.folds]
    if unknown := [fold for fold in plan.folds if fold not in known_folds]:
        folds = ", ".join(known_folds) or "none"
        raise BenchmarkError(f"There is no fold '{unknown[0]}'. This experiment's folds: {folds}.")
    jobs = []
    for part in parts:
        names = [*(plan.systems or part.systems), *(part.variants if plan.variants else ())]
        if plan.validation or plan.rows:  # recorded answers are to the test rows, from all rows
            names = [name for name in names if name not in RECORDED]
        wanted = [data for data in plan.data or part.data if part.any_data or data in part.data]
        for data in [OWN_DATA] if plan.own_data else wanted:
            systems = [make_system(name, data, plan.setup) for name in dict.fromkeys(names)]
            chosen: list[int | None] = [*(map(int, plan.folds) if plan.folds else part.folds)]
            jobs += [Job(part, data, fold, systems) for fold in chosen or [None]]
    if jobs and not any(job.systems for job in jobs):
        raise BenchmarkError("No system is left to run. Give --systems, or add --variants.")
    return [job for job in jobs if job.systems]


def load_split(job: Job, plan: Plan) -> Split:
    if plan.own_data:
        split = datasets.assistant(plan.own_data, plan.validation)
    else:
        split = datasets.load(job.data_name, validation=plan.validation)
    if not split.test:
        raise BenchmarkError("No row is left to score: an intent needs two different examples.")
    return Split(split.train, datasets.sample(split.test, plan.test_rows))
