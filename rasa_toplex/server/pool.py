"""The workers of one model: starting them, replacing one that dies, and stopping them."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import ExitStack

from rasa_toplex.artifact.archive import read_model_files
from rasa_toplex.artifact.files import reading
from rasa_toplex.errors import ModelError, ToplexError
from rasa_toplex.server import process
from rasa_toplex.server.lanes import Lanes
from rasa_toplex.server.process import REPORT_SECONDS, Worker, WorkerDiedError, WorkerLog
from rasa_toplex.server.versions import Version
from rasa_toplex.web.errors import HttpError

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5
_STARTS = 3  # of a worker that dies while it loads


class Pool:
    def __init__(self, version: Version, threshold: float, lanes: Lanes, log: WorkerLog) -> None:
        self.version = version
        self.workers: list[Worker] = []  # a dead one keeps its place until it is replaced
        self.loaded: set[Worker] = set()  # also those that do not serve yet: all must see a write
        self.cannot_replace = False
        self._threshold, self._lanes, self._log = threshold, lanes, log
        self._files = ExitStack()
        self._folder = version.path
        self.started: set[Worker] = set()
        self._tasks: list[asyncio.Task] = []

    async def load(self, size: int, *, with_sources: bool) -> None:
        """Start the workers, each of which tries the model. Raises a ToplexError if one fails."""
        # An archive is unpacked once and kept, so a replacement never depends on the archive.
        with reading(self.version.path):
            files = read_model_files(self.version.path)
            self._folder = await asyncio.to_thread(self._files.enter_context, files)
        starts = [asyncio.create_task(self._start_worker(with_sources)) for _ in range(size)]
        self._tasks += starts
        self.workers = await asyncio.gather(*starts)

    def serve(self) -> None:
        self._lanes.use(self.workers)
        places = range(len(self.workers))
        self._tasks = [asyncio.create_task(self._keep_filled(place)) for place in places]

    async def close(self, patience: float = 0) -> None:
        """`patience` is for the requests that the workers have begun."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.loaded.clear()
        try:
            deadline = asyncio.get_running_loop().time() + patience
            while any(worker.busy.total() for worker in self.workers):
                if asyncio.get_running_loop().time() >= deadline:
                    break
                await asyncio.sleep(0.05)
        finally:
            await asyncio.gather(*(worker.stop() for worker in self.started))
            await asyncio.to_thread(self._files.close)

    async def _keep_filled(self, place: int) -> None:
        while True:
            worker = self.workers[place]
            status = await asyncio.shield(worker.ended)
            self._forget(worker)
            logger.error("Worker %d ended with status %d. Starting another.", worker.pid, status)
            self.workers[place] = await self._replacement()
            self._lanes.use(self._lanes.workers)  # for the requests that wait

    async def _replacement(self) -> Worker:
        while True:
            try:
                if self._folder == self.version.path and Version.of(self._folder) != self.version:
                    raise ModelError(f"{self._folder} has changed since the others loaded it.")
                worker = await self._start_worker(with_sources=True)
            except (ToplexError, OSError) as fault:
                if not self.cannot_replace:
                    logger.error("No worker can be started with the model in force: %s", fault)
                self.cannot_replace = True
                await asyncio.sleep(RETRY_SECONDS)
            else:
                self.cannot_replace = False
                return worker

    async def _start_worker(self, with_sources: bool) -> Worker:
        for _ in range(_STARTS):
            worker = Worker(await process.launch(), self._log)
            self.started.add(worker)
            try:
                await worker.load(str(self._folder), self._threshold)
                self.loaded.add(worker)
                if with_sources:
                    await self._catch_up(worker)
                return worker
            except WorkerDiedError:
                self._forget(worker)
            except (ToplexError, HttpError) as fault:
                await worker.stop()
                self._forget(worker)
                # The user knows the archive, not the folder that it was unpacked to.
                message = str(fault).replace(str(self._folder), str(self.version.path))
                raise ModelError(message) from None
        raise ModelError(
            f"A worker died {_STARTS} times while it loaded {self.version.path}. "
            "If memory is short, give fewer --workers."
        )

    async def _catch_up(self, worker: Worker) -> None:
        """Wait until the worker would answer with no less than those in force."""
        await worker.call("refresh", "read_sources")
        is_logged = False
        while True:
            await worker.update_report()
            if not (missing := _missing_sources(worker, self._lanes.workers)):
                return
            if not is_logged:
                is_logged = True
                line = f"New workers wait for {missing[0]}, of which only the old ones have a copy."
                self._log.add(worker.pid, logging.WARNING, line)
            await asyncio.sleep(REPORT_SECONDS)

    def _forget(self, worker: Worker) -> None:
        self.loaded.discard(worker)
        self.started.discard(worker)


def _missing_sources(worker: Worker, in_force: Sequence[Worker]) -> list[str]:
    held = {
        (source.kind, source.name)
        for other in in_force
        if other.alive
        for source in other.report.sources
        if source.size
    }
    return [
        source.name
        for source in worker.report.sources
        if not (source.live or source.size) and (source.kind, source.name) in held
        # A rollback to a model from before live examples must not wait for them.
        if source.kind == "lexicon" or worker.report.learns_live
    ]
