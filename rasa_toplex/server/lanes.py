"""Hands requests to workers. Each kind of work has its own queue, so none waits behind another."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from rasa_toplex.server.process import Worker, WorkerDiedError
from rasa_toplex.web.errors import HttpError

MAX_PENDING_PARSES = 512
MAX_PENDING_STORE_REQUESTS = 128
CLIENT_GONE = 499  # nginx's status for it, which only the metrics see
_RETRY_SOON = {"Retry-After": "1"}


class Lane:
    """A bounded queue. Only the event loop calls it, so it needs no lock."""

    def __init__(self, name: str, per_worker: int, capacity: int) -> None:
        self.name = name
        self.pending = 0
        self._per_worker = per_worker
        self._capacity = capacity
        self._workers: Sequence[Worker] = ()
        self._waiting: deque[asyncio.Future[Worker]] = deque()

    def use(self, workers: Sequence[Worker]) -> None:
        self._workers = workers
        self._dispatch()

    async def run(self, is_wanted: Callable[[], bool], method: str, *arguments: Any) -> Any:
        if self.pending >= self._capacity:
            raise HttpError(503, "The server's queue is full. Try again.", _RETRY_SOON)
        self.pending += 1
        try:
            # One more try only: the request itself may be what kills a worker.
            for enqueue in (self._waiting.append, self._waiting.appendleft):
                turn = asyncio.get_running_loop().create_future()
                enqueue(turn)
                self._dispatch()
                try:
                    worker = await turn
                    if not is_wanted():
                        raise HttpError(CLIENT_GONE, "The client has gone.")
                    return await worker.call(self.name, method, *arguments)
                except WorkerDiedError:
                    continue
                finally:
                    self._give_back(turn)
            raise HttpError(503, "Two workers died with this request. Try again.", _RETRY_SOON)
        finally:
            self.pending -= 1

    def refuse_waiting(self) -> None:
        while self._waiting:
            if not (turn := self._waiting.popleft()).cancelled():
                turn.set_exception(HttpError(503, "No worker is running. The log says why."))

    def _give_back(self, turn: "asyncio.Future[Worker]") -> None:
        if not (turn.cancelled() or turn.exception()):
            turn.result().busy[self.name] -= 1
            self._dispatch()

    def _dispatch(self) -> None:
        while self._waiting and (worker := self._least_busy()):
            if not (turn := self._waiting.popleft()).cancelled():
                worker.busy[self.name] += 1
                turn.set_result(worker)

    def _least_busy(self) -> Worker | None:
        free = [w for w in self._workers if w.alive and w.busy[self.name] < self._per_worker]
        return min(free, key=lambda worker: worker.busy.total(), default=None)


class Lanes:
    def __init__(self) -> None:
        self.workers: Sequence[Worker] = ()  # those of the model in force
        # With a second message at hand, a worker does not idle while its reply is sent on.
        self.short = Lane("short", 2, MAX_PENDING_PARSES)
        self.long = Lane("long", 1, MAX_PENDING_PARSES)
        self.store = Lane("lexicon", 4, MAX_PENDING_STORE_REQUESTS)
        self.all = (self.short, self.long, self.store)

    def use(self, workers: Sequence[Worker]) -> None:
        self.workers = workers
        for lane in self.all:
            lane.use(workers)
