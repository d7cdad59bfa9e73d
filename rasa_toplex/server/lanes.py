"""Runs blocking work off the event loop. Each kind of work has its own threads and queue."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from rasa_toplex.web.errors import HttpError

Result = TypeVar("Result")


def usable_cores() -> int:
    """The cores that this process may run on, as `taskset` or a container's cpuset leaves them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Lane:
    """Threads behind a bounded queue. Only the event loop calls it, so it needs no lock."""

    def __init__(self, name: str, threads: int, capacity: int) -> None:
        self.name = name
        self.pending = 0
        self._capacity = capacity
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        if self.pending >= self._capacity:
            raise HttpError(503, "The server's queue is full. Try again.", {"Retry-After": "1"})
        self.pending += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
        finally:
            self.pending -= 1

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
