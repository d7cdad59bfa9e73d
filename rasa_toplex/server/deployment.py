"""Keeps the right model in force.

A new model loads in new workers while the old ones go on answering, so nothing that loading does
can stall a request, and the old model's memory goes back to the system with its processes.
"""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path

from rasa_toplex.errors import ToplexError
from rasa_toplex.server.lanes import Lanes
from rasa_toplex.server.pool import Pool
from rasa_toplex.server.process import Worker, WorkerDiedError, WorkerLog
from rasa_toplex.server.versions import Version, Versions
from rasa_toplex.server.wire import Report, SourceReport
from rasa_toplex.web.errors import HttpError

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
_RETIRE_SECONDS = 600  # for a large write that an old worker has begun


class Deployment:
    pool: Pool  # the one in force

    def __init__(self, path: Path, workers: int, threshold: float = 0.0) -> None:
        self.threshold = threshold
        self.lanes = Lanes()
        self.versions = Versions(path)
        self.has_read_sources = False
        self.swaps = self.refusals = 0
        self._size = workers
        self._log = WorkerLog()
        self._pools: set[Pool] = set()
        self._tasks: set[asyncio.Task] = set()

    @property
    def workers(self) -> list[Worker]:
        return [worker for worker in self.pool.workers if worker.alive]

    @property
    def pids(self) -> list[int]:
        """Also of the workers that are loading or finishing."""
        return [worker.pid for pool in self._pools for worker in pool.started]

    @property
    def model_name(self) -> str:
        return self.pool.version.path.absolute().name

    @property
    def report(self) -> Report:
        return (self.workers or self.pool.workers)[0].report

    @property
    def is_down(self) -> bool:
        return self.pool.cannot_replace and not self.workers

    def sources(self) -> list[SourceReport]:
        """Each source as the worker that is worst off has it."""
        return [
            views[0]._replace(
                live=all(view.live for view in views),
                size=min(view.size for view in views),
                resets=max(view.resets for view in views),
            )
            for views in zip(*(worker.report.sources for worker in self.workers), strict=False)
        ]

    async def start(self) -> None:
        """Put the newest sound model in force. A slow source delays only `has_read_sources`."""
        versions = self.versions.newest_first()
        for version in versions:
            try:
                self.pool = await self._load(version, with_sources=False)
                break
            except (ToplexError, OSError) as fault:
                if version == versions[-1]:
                    raise
                self._refuse(version, fault)
        self._put_in_force(self.pool)
        self._spawn(self._read_sources())
        self._spawn(self._follow())

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(*(pool.close() for pool in self._pools))

    async def spread_write(self, kind: str) -> None:
        """Return once every worker has read what the store of this kind holds now."""

        async def has_read(worker: Worker) -> bool:
            with suppress(WorkerDiedError):  # its replacement reads the store before it serves
                is_read, worker.report = await worker.call("refresh", "read_store", kind)
                return is_read or worker not in self.pool.workers
            return True

        workers = [worker for pool in self._pools for worker in pool.loaded]
        if not all(await asyncio.gather(*map(has_read, workers))):
            raise HttpError(503, "The change is stored, but could not be read back. Send it again.")

    async def _read_sources(self) -> None:
        for worker in self.workers:
            with suppress(WorkerDiedError):
                await worker.call("refresh", "read_sources")
                await worker.update_report()
        self.has_read_sources = True

    async def _follow(self) -> None:
        loading, swap = None, None
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            for lane in self.lanes.all if self.is_down else ():
                lane.refuse_waiting()
            pool = self.pool
            wanted = await asyncio.to_thread(
                self.versions.wanted, pool.version, must_load=pool.cannot_replace
            )
            if pool is not self.pool or (swap and not swap.done() and wanted == loading):
                continue
            if swap:
                swap.cancel()
                await asyncio.wait([swap])
            is_due = wanted not in self.versions.refused and pool is self.pool
            loading, swap = wanted, self._spawn(self._swap(wanted)) if wanted and is_due else None

    async def _swap(self, version: Version) -> None:
        logger.info("Loading %s.", version.path)
        try:
            pool = await self._load(version, with_sources=True)
        except (ToplexError, OSError) as fault:
            self._refuse(version, fault)
            return
        self._spawn(self._retire(self.pool))
        self._put_in_force(pool)
        self.swaps += 1

    async def _load(self, version: Version, *, with_sources: bool) -> Pool:
        pool = Pool(version, self.threshold, self.lanes, self._log)
        self._pools.add(pool)
        try:
            await pool.load(self._size, with_sources=with_sources)
        except BaseException:
            await self._retire(pool)
            raise
        return pool

    def _put_in_force(self, pool: Pool) -> None:
        self.pool = pool
        pool.serve()
        logger.info("The model in force is %s. Workers: %d", pool.version.path, self._size)

    async def _retire(self, pool: Pool) -> None:
        await pool.close(_RETIRE_SECONDS)
        self._pools.discard(pool)

    def _refuse(self, version: Version, fault: Exception) -> None:
        self.versions.refused.add(version)
        self.refusals += 1
        logger.error("%s is left until it changes. %s", version.path, fault)

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
