"""Trained models and their predictions, kept on disk so that no work is done twice."""

import json
import logging
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import msgspec
import regex
from filelock import FileLock

from rasa_toplex.benchmarks.processes import core_count, isolated, peak_memory_mb
from rasa_toplex.benchmarks.system import System
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.files import write_text
from rasa_toplex.data.parse import Layout, MatchDecision, Parse, Ranked
from rasa_toplex.data.tree import Candidate, Node, walk

logger = logging.getLogger(__name__)

FORMAT = 2


class Request(NamedTuple):
    system: System
    texts: Sequence[str]


class Answers(NamedTuple):
    parses: list[Parse]
    facts: dict[str, Any]  # what the training and the parsing cost, and what the system noted


class Trained(NamedTuple):
    folder: Path
    facts: dict[str, Any]


@dataclass(frozen=True)
class Workspace:
    folder: Path
    keep_models: bool = False  # use a model even though the code that trained it has changed

    def train(self, system: System, corpus: Corpus, *, afresh: bool = False) -> Trained:
        with self._home(system, corpus) as home:
            if afresh or not _is_trained(system, home, self.keep_models):
                isolated(_train, system, corpus, home)
            return Trained(home / "model", _training_facts(home))

    def predict(self, corpus: Corpus, requests: Sequence[Request]) -> list[Answers]:
        """Answer the requests of systems that share one training."""
        system = requests[0].system
        if system.recorded:
            return [
                Answers([*system.parse(r.texts, self.folder)], {"code": None}) for r in requests
            ]
        with self._home(system, corpus) as home:
            files = [
                home / "predictions" / f"{digest(asked.parsing_identity(), texts)}.jsonl"
                for asked, texts in requests
            ]
            trains_anyway = any(request.system.transient for request in requests)
            trained = _is_trained(system, home, self.keep_models and not trains_anyway)
            if not trained:
                shutil.rmtree(home / "predictions", ignore_errors=True)
            pending = {
                file: request
                for file, request in zip(files, requests, strict=True)
                if len(_lines(file)) < len(request.texts)
            }
            if any(request.system.transient for request in pending.values()):
                isolated(_train_and_parse, system, corpus, home, pending)
            elif system.remote:
                system.clean_up(home / "model")  # the run that finished may not have got that far
            else:
                if not trained:
                    isolated(_train, system, corpus, home)
                for file, request in pending.items():
                    isolated(_parse, request, home, file)
            return [_answers(r.texts, home, file) for file, r in zip(files, requests, strict=True)]

    @contextmanager
    def _home(self, system: System, corpus: Corpus) -> Iterator[Path]:
        """The folder of one training. A second run that wants it waits its turn."""
        settings = {**system.training_identity(), "code": None}
        lists = corpus.tables, corpus.synonyms, corpus.patterns, corpus.responses
        key = digest(FORMAT, settings, list(map(_labels, corpus.examples)), *lists)
        home = self.folder / "models" / f"{regex.split(r'[^a-z]', system.name)[0]}-{key}"
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "lock"):
            yield home


def _labels(example: Example) -> list[Any]:
    nodes = [
        (n.kind, n.label, n.start, n.end, n.role, n.group, n.value, n.response_key)
        for n in walk(example.nodes)
    ]
    return [example.text, example.intent, nodes]


def _is_trained(system: System, home: Path, by_any_code: bool) -> bool:
    if not (home / "training.json").exists():
        return False
    return by_any_code or _training_facts(home)["code"] == system.training_identity().get("code")


def digest(*data: Any) -> str:
    return sha256(json.dumps(data, sort_keys=True, default=repr).encode()).hexdigest()[:16]


def _training_facts(home: Path) -> dict[str, Any]:
    return json.loads((home / "training.json").read_bytes())


def _train(system: System, corpus: Corpus, home: Path) -> None:
    folder, marker, code = home / "model", home / "training.json", system.training_identity()
    logger.info("Training %s on %d rows", system.name, len(corpus.examples))
    if marker.exists() and _training_facts(home)["code"] != code.get("code"):
        shutil.rmtree(home / "predictions", ignore_errors=True)
    if not system.remote:  # a service's answers so far must outlive a failed second training
        marker.unlink(missing_ok=True)
    if folder.exists():
        if system.remote:
            system.clean_up(folder)
        shutil.rmtree(folder)
    folder.mkdir()
    started = time.perf_counter()
    noted = system.train(corpus, folder)
    facts = {"code": code.get("code"), "train_seconds": time.perf_counter() - started}
    if not system.remote:
        facts.update(train_memory_mb=peak_memory_mb(), cores=core_count())
    write_text(marker, json.dumps({**facts, **noted}))


def _parse(request: Request, home: Path, file: Path, *, alone: bool = True) -> None:
    system, done = request.system, _lines(file)
    write_text(file, "".join(done))
    with file.open("a", buffering=1) as out:
        started = time.perf_counter()
        for parse in system.parse(request.texts[len(done) :], home / "model"):
            milliseconds = system.latency_ms or 1000 * (time.perf_counter() - started)
            rankings = parse.ranking[:3], parse.responses[:1]
            scored = *rankings, parse.nodes, parse.layout, *parse.matches
            print(json.dumps([msgspec.to_builtins(scored), milliseconds]), file=out)
            started = time.perf_counter()
    if alone:
        cost = {"parse_memory_mb": peak_memory_mb()}
        write_text(file.with_suffix(".json"), json.dumps(cost))


def _train_and_parse(
    system: System, corpus: Corpus, home: Path, requests: dict[Path, Request]
) -> None:
    try:
        _train(system, corpus, home)
        for file, request in requests.items():
            _parse(request, home, file, alone=False)
    finally:
        if system.remote:
            system.clean_up(home / "model")


def _lines(file: Path) -> list[str]:
    """The stored predictions, without one that a kill cut short."""
    lines = file.read_text().splitlines(keepends=True) if file.exists() else []
    return [line for line in lines if line.endswith("\n")]


def _answers(texts: Sequence[str], home: Path, file: Path) -> Answers:
    rows = [json.loads(line) for line in _lines(file)]
    parses = [_restored(text, stored) for text, (stored, _) in zip(texts, rows, strict=True)]
    facts = {**_training_facts(home), "median_ms": median(spent for _, spent in rows)}
    if file.with_suffix(".json").exists():
        facts.update(json.loads(file.with_suffix(".json").read_bytes()))
    return Answers(parses, facts)


def _restored(text: str, stored: list[Any]) -> Parse:
    ranking, responses = (tuple(Ranked(*ranked) for ranked in part) for part in stored[:2])
    nodes, layout = tuple(map(_node, stored[2])), Layout(*stored[3])
    matches = tuple(MatchDecision(*match) for match in stored[4:])
    return Parse(text, ranking, nodes, matches, layout, responses=responses)


def _node(stored: dict[str, Any]) -> Node:
    children = tuple(map(_node, stored["children"]))
    candidates = tuple(Candidate(*candidate) for candidate in stored["candidates"])
    return Node(**{**stored, "children": children, "candidates": candidates})
