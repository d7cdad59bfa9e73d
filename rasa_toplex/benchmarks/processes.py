"""Work in a process of its own, so that its memory is its own and is given back."""

import logging
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from rasa_toplex.benchmarks.system import BenchmarkError

T = TypeVar("T")


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """Call the function in a new process, and return or raise what it does."""
    level = logging.getLogger("rasa_toplex").getEffectiveLevel()
    context = multiprocessing.get_context("spawn")
    with (
        TemporaryDirectory(prefix="toplex-state-") as state,
        ProcessPoolExecutor(1, context, _prepare, (level, state)) as pool,
    ):
        try:
            return pool.submit(function, *arguments).result()
        except BrokenProcessPool:
            raise BenchmarkError(
                "A benchmark's process was killed, most likely for want of memory. "
                "The same command goes on from here."
            ) from None


def peak_memory_mb() -> float:
    """The most that this process has held."""
    if sys.platform == "linux":  # where getrusage counts the parent's memory too
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 2**20
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def core_count() -> int:
    """The cores that a training may use."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    if allowed.isdigit():
        return int(allowed)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _prepare(level: int, state: str) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rasa_toplex").setLevel(level)
    os.environ["XDG_STATE_HOME"] = state  # for the last good copies of the trials' huge files
    for name in ("TOPLEX_LEXICON_SOURCES", "TOPLEX_EXAMPLE_SOURCES"):
        os.environ.pop(name, None)  # it would replace a trial's own sources
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """An orphan would go on writing into the folder that a resumed run uses."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
