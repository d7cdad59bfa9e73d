"""`toplex bench speed`: its parts, each a table, with DIET measured in the same run."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rasa_toplex.benchmarks import datasets
from rasa_toplex.benchmarks.datasets import Split
from rasa_toplex.benchmarks.lexicon_trials import most_varied_type
from rasa_toplex.benchmarks.plan import Plan, check_names
from rasa_toplex.benchmarks.processes import core_count, isolated
from rasa_toplex.benchmarks.rasa_system import Rasa
from rasa_toplex.benchmarks.records import Record
from rasa_toplex.benchmarks.runner import costs
from rasa_toplex.benchmarks.speed import probes
from rasa_toplex.benchmarks.speed.probes import Figures
from rasa_toplex.benchmarks.system import BenchmarkError, System
from rasa_toplex.benchmarks.systems import DIET, IN_RASA, TIMED_DIET, make_system
from rasa_toplex.benchmarks.toplex_system import Toplex, write_lexicon
from rasa_toplex.benchmarks.words import place_names
from rasa_toplex.benchmarks.workspace import Workspace
from rasa_toplex.data.tree import entities_of
from rasa_toplex.lexicon.stores.registry import open_store

logger = logging.getLogger(__name__)

Cases = dict[str, Figures]

MESSAGES = 500
SOAK_SECONDS = 300
HTTP_SECONDS = 10
ENTRIES = 1_000_000


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    split: Split
    seconds: float | None
    entries: int

    @property
    def texts(self) -> list[str]:
        return [example.text for example in datasets.sample(self.split.test, MESSAGES)]

    def model(self, system: System) -> Path:
        return self.workspace.train(system, self.split.train).folder


def _training(bench: Bench, system: System) -> Cases:
    return {"": costs(bench.workspace.train(system, bench.split.train, afresh=True).facts)}


def _train_command(bench: Bench, system: System) -> Cases:
    assert isinstance(system, Toplex)
    return {"": isolated(probes.train_command, bench.split.train, system.options)}


def _scaling(bench: Bench, system: System) -> Cases:
    rows = len(bench.split.train.examples)
    corpora = {n: datasets.with_rows(bench.split, n).train for n in (max(rows // 10, 1), rows)}
    return {
        f"{count:,} rows": costs(bench.workspace.train(system, corpus, afresh=True).facts)
        for count, corpus in corpora.items()
    }


def _parsing(bench: Bench, system: System) -> Cases:
    texts = bench.texts
    long = [" ".join(texts[first : first + 10]) for first in range(0, len(texts), 5)]
    probe = probes.in_python if isinstance(system, Toplex) else probes.in_rasa
    return isolated(probe, bench.model(system), {"usual messages": texts, "ten joined": long})


def _command(bench: Bench, system: System) -> Cases:
    return {"": isolated(probes.cold_start, bench.model(system), bench.texts[0])}


def _http(bench: Bench, system: System) -> Cases:
    from rasa_toplex.benchmarks.speed.serving import under_load

    return {"": under_load(bench.model(system), bench.texts, bench.seconds or HTTP_SECONDS)}


def _soak(bench: Bench, system: System) -> Cases:
    from rasa_toplex.benchmarks.speed.serving import under_load

    entity, seconds = most_varied_type(bench.split.train.examples), bench.seconds or SOAK_SECONDS
    return {f"{seconds:g} s": under_load(bench.model(system), bench.texts, seconds, entity)}


def _swaps(bench: Bench, system: System) -> Cases:
    from rasa_toplex.benchmarks.speed.swaps import SWAPS, swaps_under_load

    return {f"{SWAPS} swaps": swaps_under_load(bench.model(system), bench.texts)}


def _lexicon(bench: Bench, system: System) -> Cases:
    folder, entity = bench.model(system), most_varied_type(bench.split.train.examples)
    none = isolated(probes.with_lexicon, folder, bench.texts, None, entity, "")
    cases = {"no entries": none}
    for count in sorted({max(bench.entries // 10, 1), bench.entries}):
        names = place_names(count)
        with TemporaryDirectory() as scratch:
            sources = {"a file": f"{scratch}/{entity}.txt", "SQLite": f"sqlite:///{scratch}/l.db"}
            write_lexicon(Path(scratch), {entity: names})
            open_store(sources["SQLite"]).replace(entity, names)
            for kind, source in sources.items():
                own = isolated(probes.with_lexicon, folder, bench.texts, source, entity, names[-1])
                own["times_none"] = own["median_ms"] / none["median_ms"]
                for memory in ("held", "peak"):
                    name = f"{memory}_memory_mb"
                    own[f"more_{name}"] = own[name] - none[name]
                cases[f"{count:,} entries in {kind}"] = own
    return cases


class SpeedPart(NamedTuple):
    title: str
    measure: Callable[[Bench, System], Cases]
    systems: tuple[str, ...]
    columns: str  # the first is the one that is set against DIET's
    note: str
    takes: tuple[type[System], ...] = (Toplex, Rasa)
    needs_entities: bool = False


_BOTH = ("hermit", "top")
_PARSING = "median_ms times_diet p99_ms per_second network_share load_seconds peak_memory_mb"
_SERVING = "per_second times_diet median_ms p99_ms requests failed_requests held_memory_mb"

PARTS = {
    "training": SpeedPart(
        "Training through Rasa",
        _training,
        (*IN_RASA, TIMED_DIET),
        "train_seconds fixed_seconds epoch_seconds projected_seconds times_diet train_memory_mb",
        "All that `rasa train nlu` does, from its imports to the archive, with no cache. DIET "
        "has a ResponseSelector where the data has retrieval intents.",
    ),
    "train-command": SpeedPart(
        "toplex train",
        _train_command,
        _BOTH,
        "train_seconds train_memory_mb",
        "The whole command in a new process, from reading the data to the model's folder.",
        (Toplex,),
    ),
    "scaling": SpeedPart(
        "Training on a tenth of the rows, and on all",
        _scaling,
        _BOTH,
        "train_seconds train_memory_mb size_mb",
        "Imports, export and its check included.",
    ),
    "python": SpeedPart(
        "Parsing, called directly",
        _parsing,
        (*_BOTH, TIMED_DIET),
        _PARSING,
        "One message at a time, to a dictionary. DIET has no other way in than Rasa's Agent. "
        "Loading counts the imports.",
    ),
    "rasa": SpeedPart(
        "Parsing through Rasa",
        _parsing,
        (*IN_RASA, TIMED_DIET),
        _PARSING,
        "One message at a time through Agent.parse_message. Loading counts the imports.",
    ),
    "command": SpeedPart(
        "toplex parse from a cold start",
        _command,
        _BOTH,
        "cold_start_seconds peak_memory_mb",
        "A new process for one message; the median of five.",
        (Toplex,),
    ),
    "http": SpeedPart(
        "Serving over HTTP",
        _http,
        (*_BOTH, TIMED_DIET),
        _SERVING,
        "toplex serve and rasa run --enable-api on loopback. Eight clients share their cores.",
    ),
    "lexicon": SpeedPart(
        "Large lexicons",
        _lexicon,
        ("hermit",),
        "median_ms times_none load_seconds more_held_memory_mb more_peak_memory_mb added_seconds",
        "Place names, and pairs of them. Loading ends when the last entry is live.",
        (Toplex,),
        needs_entities=True,
    ),
    "soak": SpeedPart(
        "Lasting load with lexicon writes",
        _soak,
        ("hermit",),
        f"{_SERVING} memory_growth_mb",
        "Eight clients, and about five writes a second. Growth is counted after a warm-up.",
        (Toplex,),
    ),
    "swaps": SpeedPart(
        "Model swaps under load",
        _swaps,
        ("hermit",),
        "requests failed_requests median_ms longest_ms held_memory_mb memory_growth_mb",
        "Eight clients, while archives are added and removed. One more archive is damaged, and "
        "one worker is killed.",
        (Toplex,),
    ),
}
DEFAULT_PARTS = [name for name in PARTS if name not in ("soak", "swaps")]


def run(plan: Plan, seconds: float | None = None, entries: int = ENTRIES) -> Iterator[Record]:
    check_names("part", plan.parts, list(PARTS))
    if not find_spec("psutil"):
        raise BenchmarkError("This benchmark needs psutil: pip install psutil.")
    for data in plan.data or ["nlubm-1"]:
        split = datasets.load(data, rows=plan.rows)
        bench = Bench(Workspace(plan.out, plan.keep_models), split, seconds, entries)
        has_entities = any(entities_of(example.nodes) for example in split.train.examples)
        usual = [name for name in DEFAULT_PARTS if has_entities or not PARTS[name].needs_entities]
        chosen = {name: _systems(PARTS[name], data, plan) for name in plan.parts or usual}
        for name, systems in chosen.items():
            yield from _run_part(name, bench, systems, plan.title(f"{PARTS[name].title}: {data}"))


def _systems(part: SpeedPart, data: str, plan: Plan) -> list[System]:
    """Those that the part can measure, DIET first, since the others are set against it."""
    names = sorted(plan.systems or part.systems, key=lambda name: name not in (DIET, TIMED_DIET))
    systems = [make_system(name, data, plan.setup) for name in names]
    systems = [system for system in systems if isinstance(system, part.takes)]
    for system in systems:
        system.check()
    return systems


def _run_part(name: str, bench: Bench, systems: list[System], title: str) -> Iterator[Record]:
    part = PARTS[name]
    columns = tuple(part.columns.split())
    diet: Cases = {}
    for system in systems:
        logger.info("%s: %s", title, system.name)
        cases = part.measure(bench, system)
        if system.name in (DIET, TIMED_DIET):
            diet = cases
        for position, (case, figures) in enumerate(cases.items()):
            if theirs := diet.get(case):
                ratio = _cost(theirs, columns[0]) / _cost(figures, columns[0])
                figures["times_diet"] = 1 / ratio if columns[0] == "per_second" else ratio
            yield Record(
                *(f"speed-{name}", title, part.note, columns, system.name, figures, case),
                facts={"cores": core_count()},
                position=position,
            )


def _cost(figures: Figures, name: str) -> float:
    return figures.get("projected_seconds", figures[name])
