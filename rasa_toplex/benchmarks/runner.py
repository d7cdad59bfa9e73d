"""Runs an experiment: the same rows for every system, and one scorer for all."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, product
from pathlib import Path
from typing import Any

from rasa_toplex.benchmarks import datasets
from rasa_toplex.benchmarks.experiments import Part
from rasa_toplex.benchmarks.plan import OWN_DATA, Job, Plan, list_jobs, load_split
from rasa_toplex.benchmarks.records import CASE_SEPARATOR, Record
from rasa_toplex.benchmarks.system import BenchmarkError, QuotaSpent, System
from rasa_toplex.benchmarks.toplex_system import Toplex
from rasa_toplex.benchmarks.trials import Rows, Trial, all_figures
from rasa_toplex.benchmarks.workspace import Request, Workspace, digest
from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.tree import split_intent
from rasa_toplex.evaluation.comparison import compare_all, span_of

logger = logging.getLogger(__name__)


def run(parts: Sequence[Part], plan: Plan) -> Iterator[Record]:
    """Yield each result as it is known. A spent quota stops one system, and is raised last."""
    jobs = list_jobs(parts, plan)
    for system in {system.name: system for job in jobs for system in job.systems}.values():
        system.check()
    spent: dict[str, QuotaSpent] = {}
    for job in jobs:
        split = load_split(job, plan)
        trials = job.part.trials(split)
        corpus = datasets.with_rows(split, plan.rows).train
        for system, repeat in product(job.systems, range(plan.seeds)):
            if system.name in spent or (repeat and not isinstance(system, Toplex)):
                continue
            logger.info("%s: %s on %s", job.part.title, system.name, job.data_name)
            try:
                yield from _Run(job, system, repeat, corpus, plan).measure(trials)
            except QuotaSpent as error:
                spent[system.name] = error
    if spent:
        raise QuotaSpent(" ".join(map(str, spent.values())))


def export(parts: Sequence[Part], plan: Plan) -> Iterator[Path]:
    """Write the services' upload files."""
    for job in list_jobs(parts, plan):
        corpus = datasets.with_rows(load_split(job, plan), plan.rows).train
        folder = plan.out / "exports" / job.data_name
        for system in job.systems:
            if not system.remote:
                raise BenchmarkError(
                    f"'{system.name}' uploads nothing. Use --systems dialogflow,luis,clu."
                )
            folder.mkdir(parents=True, exist_ok=True)
            yield system.export(corpus, folder) or folder


@dataclass
class _Run:
    """One system, with one seed, on the trials of one job."""

    job: Job
    system: System
    repeat: int
    corpus: Corpus
    plan: Plan
    _leading: dict[tuple[str, str], float] = field(default_factory=dict)  # by system and trial

    def measure(self, trials: Sequence[Trial], first_position: int = 0) -> Iterator[Record]:
        workspace = Workspace(self.plan.out, self.plan.keep_models)
        numbered = [pair for pair in enumerate(trials, first_position) if pair[1].examples]
        for corpus, same_training in groupby(numbered, lambda pair: self._corpus(pair[1])):
            asked = [(n, t, taker) for n, t in same_training for taker in self._takers(t)]
            requests = [Request(taker, [e.text for e in t.examples]) for _, t, taker in asked]
            answered = workspace.predict(corpus, requests) if requests else []
            for (position, trial, taker), answers in zip(asked, answered, strict=True):
                rows = compare_all(trial.examples, answers.parses)
                yield self._record(taker.name, trial, rows, answers.facts, position)
                if trial.sequel and taker.name == self.system.name:
                    yield from self.measure([trial.sequel(rows)], position + 1)

    def _corpus(self, trial: Trial) -> Corpus:
        return replace(
            self.corpus,
            examples=[e for e in self.corpus.examples if e.intent not in trial.untrained],
            tables={**self.corpus.tables, **{name: [*v] for name, v in trial.tables.items()}},
        )

    def _takers(self, trial: Trial) -> list[System]:
        """The system as it takes the trial."""
        if not isinstance(self.system, Toplex):
            return [] if trial.ours_only else [self.system]
        options = self.system.options
        exported = replace(
            self.system,
            options=replace(options, random_seed=options.random_seed + self.repeat),
            **{name: getattr(trial, name) for name in self.system.from_trial},
        )
        if not self.plan.torch or trial.watched or trial.live:
            return [exported]
        return [exported, replace(exported, name=f"{exported.name} (torch)", torch=True)]

    def _record(
        self, name: str, trial: Trial, rows: Rows, facts: dict[str, Any], position: int
    ) -> Record:
        job, part = self.job, self.job.part
        figures = {**costs(facts), **trial.figures(rows)}
        now = self._leading[name, trial.name] = figures.get(part.columns[0], 0.0)
        if trial.against is not None:
            before = self._leading[name, trial.against]
            figures["change"] = now - before
            if before < 100:
                figures["errors_removed"] = 100 * (now - before) / (100 - before)
        named = job.data != OWN_DATA and part.data != (job.data,)
        return Record(
            part.name,
            self.plan.title(part.title),
            part.note,
            part.columns,
            name,
            figures,
            case=CASE_SEPARATOR.join(filter(None, [job.data if named else "", trial.name])),
            fold=job.fold,
            repeat=self.repeat,
            stand_in=self.system.stand_in,
            identity=digest({**self.system.training_identity(), "code": facts["code"]}),
            facts={**facts, "rows": len(rows)},
            scenarios=_scenarios(rows) if part.name == "nlubm" else {},
            errors=_errors(rows) if trial.figures is all_figures and not trial.name else {},
            position=100 * job.place + position,
        )


def costs(facts: dict[str, Any]) -> dict[str, float]:
    """The figures among a training's facts. Epochs that were left out are added as projected."""
    figures = {k: v for k, v in facts.items() if k.endswith(("_seconds", "_mb", "_ms"))}
    if "resumed_seconds" in figures:
        figures["train_seconds"] += figures.pop("resumed_seconds")
    if "untimed_seconds" in figures:
        timed = figures["train_seconds"]
        figures["fixed_seconds"] = timed - facts["epochs"] * figures["epoch_seconds"]
        figures["projected_seconds"] = timed + figures.pop("untimed_seconds")
    return figures


def _scenarios(rows: Rows) -> dict[str, dict[str, float]]:
    by_scenario = defaultdict(list)
    for row in rows:
        by_scenario[split_intent(row.example.intent, "_")[0]].append(row)
    shown = ("intent_f1", "entity_overlap_f1")
    return {
        scenario: {name: value for name, value in all_figures(own).items() if name in shown}
        for scenario, own in sorted(by_scenario.items())
    }


def _errors(rows: Rows) -> dict[str, int]:
    errors: Counter[str] = Counter()
    for row in rows:
        if not row.intent_right:
            errors[f"{row.gold_intent} taken for {row.predicted_intent or 'no intent'}"] += 1
        gold, found = (set(map(span_of, e)) for e in (row.gold_entities, row.predicted_entities))
        errors.update(f"entity {span[1]} missed" for span in gold - found)
        errors.update(f"entity {span[1]} wrongly found" for span in found - gold)
    return dict(errors.most_common())
