"""The server's handle on one worker process."""

import asyncio
import logging
import os
import pickle
import sys
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from typing import Any

from rasa_toplex.server.wire import LENGTH, LOG_LINE, Report, frame

logger = logging.getLogger(__name__)

REPORT_SECONDS = 0.5
HUNG_SECONDS = 30
_EXIT_SECONDS = 2
_REPEAT_SECONDS = 10
# A new interpreter, since a fork would inherit the event loop and every open connection. It takes
# our import path: with `-m`, a folder such as redis/ in the working folder would hide a library.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from rasa_toplex.server.worker import main; main()"
)
# The workers already fill the cores.
_ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class WorkerDiedError(Exception):
    """The process ended before it answered."""


class WorkerLog:
    """Logs a line once, though every worker that follows the same source says it."""

    def __init__(self) -> None:
        self._recent: dict[str, tuple[float, set[int]]] = {}

    def add(self, pid: int, level: int, line: str) -> None:
        now = time.monotonic()
        self._recent = {
            said: (when, by)
            for said, (when, by) in self._recent.items()
            if now - when < _REPEAT_SECONDS
        }
        if line not in self._recent or pid in self._recent[line][1]:
            self._recent[line] = now, set()
            logger.log(level, "%s", line)
        self._recent[line][1].add(pid)


async def launch() -> asyncio.subprocess.Process:
    pipe = asyncio.subprocess.PIPE
    environment = {**_ONE_THREAD, **os.environ}
    return await asyncio.create_subprocess_exec(
        sys.executable, "-c", _START, *sys.path, stdin=pipe, stdout=pipe, env=environment
    )


class Worker:
    report: Report  # from its loading on, and never more than a moment old

    def __init__(self, process: asyncio.subprocess.Process, log: WorkerLog) -> None:
        assert process.stdin and process.stdout
        self.pid = process.pid
        self.alive = True
        self.busy: Counter[str] = Counter()  # requests that it has been given, by lane
        self._process, self._input = process, process.stdin
        self._numbers = count(LOG_LINE + 1)
        self._unanswered: dict[int, asyncio.Future] = {}
        self._watching: asyncio.Task | None = None
        self.ended = asyncio.create_task(self._read_replies(process.stdout, log))

    async def call(self, lane: str | None, method: str, *arguments: Any) -> Any:
        """Call a method of the worker's ServedModel, and return or raise what it does."""
        if not self.alive:
            raise WorkerDiedError
        number = next(self._numbers)
        self._unanswered[number] = reply = asyncio.get_running_loop().create_future()
        self._input.write(frame(lane, number, method, arguments))
        if isinstance(outcome := await reply, Exception):
            raise outcome
        return outcome

    async def load(self, folder: str, threshold: float) -> None:
        self.report = await self.call(None, "load", folder, threshold)
        self._watching = asyncio.create_task(self._watch())

    async def update_report(self) -> None:
        self.report = await self.call(None, "report")

    async def stop(self) -> None:
        self.alive = False
        self._input.close()
        await asyncio.wait([self.ended], timeout=_EXIT_SECONDS)
        self.kill()
        await asyncio.wait([self.ended])

    def kill(self) -> None:
        self.alive = False
        with suppress(ProcessLookupError):
            self._process.kill()

    async def _read_replies(self, output: asyncio.StreamReader, log: WorkerLog) -> int:
        """Gives the exit status."""
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                (size,) = LENGTH.unpack(await output.readexactly(LENGTH.size))
                number, outcome = pickle.loads(await output.readexactly(size))
                if number == LOG_LINE:
                    log.add(self.pid, *outcome)
                else:
                    self._answer(number, outcome)
        self.alive = False
        for number in list(self._unanswered):
            self._answer(number, WorkerDiedError())
        self._input.close()
        return await self._process.wait()

    def _answer(self, number: int, outcome: object) -> None:
        if not (reply := self._unanswered.pop(number)).cancelled():
            reply.set_result(outcome)

    async def _watch(self) -> None:
        """Reports come from the thread that parses, so they show that it still runs."""
        try:
            while True:
                await asyncio.wait([self.ended], timeout=REPORT_SECONDS)
                await asyncio.wait_for(self.update_report(), HUNG_SECONDS)
        except asyncio.TimeoutError:
            logger.error("Worker %d has not answered for %d seconds.", self.pid, HUNG_SECONDS)
            self.kill()
        except WorkerDiedError:
            pass
