"""Measurements of parsing. Each wants a new process, since it counts imports and memory."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from rasa_toplex.benchmarks.processes import peak_memory_mb
from rasa_toplex.benchmarks.rasa_system import load_agent
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.benchmarks.toplex_system import wait_until_listed
from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.writing import write_corpus
from rasa_toplex.options import Options

Figures = dict[str, float]

TOPLEX = (sys.executable, "-c", "from rasa_toplex.cli.main import main; main()")
_WARM_UP = 20
_ADDED = "Zzyzx Velmora Halt"


def latency(milliseconds: Sequence[float]) -> Figures:
    p99 = quantiles([*milliseconds] * 2, n=100, method="inclusive")[-1]  # one sample will do
    return {"median_ms": median(milliseconds), "p99_ms": p99}


def in_python(folder: Path, messages: Mapping[str, Sequence[str]]) -> dict[str, Figures]:
    started = time.perf_counter()
    from rasa_toplex.runtime.model import load

    with closing(load(folder)) as model:
        loading = time.perf_counter() - started

        def parse(text: str) -> object:
            return model.parse(text).to_dict()

        cases = {}
        for case, texts in messages.items():
            cases[case] = {**_timed(parse, texts), "load_seconds": loading}
            cases[case]["network_share"] = _network_share(model.reader.session, parse, texts)
    return cases


def in_rasa(folder: Path, messages: Mapping[str, Sequence[str]]) -> dict[str, Figures]:
    started = time.perf_counter()
    agent = load_agent(folder)
    loading = time.perf_counter() - started
    with closing(asyncio.new_event_loop()) as loop:

        def parse(text: str) -> object:
            return loop.run_until_complete(agent.parse_message(text))

        return {
            case: {**_timed(parse, texts), "load_seconds": loading}
            for case, texts in messages.items()
        }


def cold_start(folder: Path, text: str, repeats: int = 5) -> Figures:
    times = [_seconds_for("parse", "--", str(folder), text) for _ in range(repeats)]
    return {"cold_start_seconds": median(times), **_commands_memory("peak_memory_mb")}


def train_command(corpus: Corpus, options: Options) -> Figures:
    defaults = Options(options.network).to_config()
    settings = [
        f"--set={name}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in options.to_config().items()
        if value != defaults[name]
    ]
    with TemporaryDirectory() as scratch:
        data, out = f"{scratch}/nlu.yml", f"--out={scratch}/model"
        write_corpus(corpus, data)
        seconds = _seconds_for("train", data, out, f"--network={options.network}", *settings)
    return {"train_seconds": seconds, **_commands_memory("train_memory_mb")}


def _seconds_for(command: str, *arguments: str) -> float:
    started = time.perf_counter()
    ended = subprocess.run([*TOPLEX, command, *arguments], capture_output=True)
    if ended.returncode:
        raise BenchmarkError(f"toplex {command} failed: {ended.stderr.decode(errors='replace')}")
    return time.perf_counter() - started


def _commands_memory(name: str) -> Figures:
    """The most that any command of this process held. Windows does not say."""
    if sys.platform == "win32":
        return {}
    import resource

    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return {name: peak / (1024 if sys.platform == "linux" else 2**20)}


def with_lexicon(
    folder: Path, texts: Sequence[str], source: str | None, entity: str, last_entry: str
) -> Figures:
    """The cost of one source: until its last entry is live, on each parse, and to add to it."""
    import psutil

    from rasa_toplex.lexicon.stores.registry import open_store
    from rasa_toplex.runtime.model import load

    started = time.perf_counter()
    with closing(load(folder, lexicon_sources=[source] if source else [])) as model:
        if source:
            wait_until_listed(model, entity, last_entry)
        figures = {"load_seconds": time.perf_counter() - started}
        figures.update(_timed(lambda text: model.parse(text).to_dict(), texts))
        figures["held_memory_mb"] = psutil.Process().memory_info().rss / 2**20
        if source:
            started = time.perf_counter()
            if source.startswith("sqlite:"):
                open_store(source).add(entity, [_ADDED])
            else:
                with Path(source).open("a") as file:
                    print(_ADDED, file=file)
            wait_until_listed(model, entity, _ADDED)
            figures["added_seconds"] = time.perf_counter() - started
    return figures


def _timed(parse: Callable[[str], object], texts: Sequence[str]) -> Figures:
    for text in texts[:_WARM_UP]:
        parse(text)
    times = []
    for text in texts:
        started = time.perf_counter()
        parse(text)
        times.append(1000 * (time.perf_counter() - started))
    rate = 1000 * len(times) / sum(times)
    return {**latency(times), "per_second": rate, "peak_memory_mb": peak_memory_mb()}


def _network_share(session: Any, parse: Callable[[str], object], texts: Sequence[str]) -> float:
    run, inside = session.run, []

    def timed_run(*arguments: Any, **named: Any) -> Any:
        began = time.perf_counter()
        outputs = run(*arguments, **named)
        inside.append(time.perf_counter() - began)
        return outputs

    with patch.object(session, "run", timed_run):
        started = time.perf_counter()
        for text in texts:
            parse(text)
        return 100 * sum(inside) / (time.perf_counter() - started)
