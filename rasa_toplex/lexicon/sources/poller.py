"""Keeping one source in sync from a thread of its own, so that one that hangs holds up no other."""

import logging
import os
import threading
import time
import weakref
from collections.abc import Callable
from typing import NamedTuple

from rasa_toplex.errors import ToplexError
from rasa_toplex.lexicon.sources.base import Copy, Indexed, Source
from rasa_toplex.lexicon.sources.store import StoreSource
from rasa_toplex.lexicon.stores.base import MissingStoreError

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5.0  # for a copy that could not be put in force

_IN_FORCE = {
    "last good": "Its last good copy is in force, with {}.",
    "training": "It has not been read whole here, so the copy from training is in force, with {}.",
    "none": "Nothing of it is in force.",
}


class SourceState(NamedTuple):
    name: str  # without any password
    live: bool
    count: int  # type: ignore[assignment]
    fault: str | None  # why it is not live
    resets: int  # how often a store was found wiped, or set back to an earlier state
    copy: Copy  # which one is in force


class Poller:
    """Hands each new copy to `adopt`. Its thread refers to it only during a poll."""

    def __init__(
        self, source: Source, adopt: Callable[[Indexed], None], *, optional: bool = False
    ) -> None:
        self.source = source
        self.state = SourceState(source.location.name, False, 0, "it is still loading.", 0, "none")
        self._adopt = adopt
        self._in_force = source.index
        self._failure: tuple[Indexed, str, float] | None = None  # what, why and until when
        self._optional = optional  # a store that nobody asked for need not exist
        self._logged_faults: set[str] = set()
        self._start()
        _running.add(self)

    def wait_for_first_poll(self, seconds: float) -> None:
        """Only the reading has a time limit, since only it can hang."""
        if self._read.wait(seconds):
            self._polled.wait()
        elif not self.state.live:
            logger.warning("%s is not live yet: still loading.", self.source.title)

    def poll(self) -> bool:
        """Bring the latest into force, and say whether that worked. It never raises."""
        with self._lock:
            try:
                fault = self._poll_source()
                self._read.set()
                self._report(self._put_in_force() or fault)
                if self._in_force is self.source.index:
                    self.source.save()
            finally:
                self._polled.set()
            return self.state.live

    def stop(self) -> None:
        _running.discard(self)
        self._stopped.set()

    def close(self) -> None:
        self.stop()
        self._thread.join(0.5)  # one that waits for a reply ends after it
        self.source.close()

    def _start(self) -> None:
        self._lock = threading.Lock()
        self._read, self._polled, self._stopped = (threading.Event() for _ in range(3))
        self._thread = threading.Thread(
            target=_keep_polling,
            args=(weakref.ref(self), self._stopped),
            name="toplex-poller",
            daemon=True,
        )
        self._thread.start()

    def _poll_source(self) -> str | None:
        try:
            self.source.poll()
        except MissingStoreError as error:
            return None if self._optional and not self.state.count else str(error)
        except Exception as error:  # the thread must outlive any fault
            return _described(error, "reading it failed")
        return None

    def _put_in_force(self) -> str | None:
        index, failure = self.source.index, self._failure
        if failure and failure[0] is index and time.monotonic() < failure[2]:
            return failure[1]
        try:
            if index is not self._in_force:
                self._adopt(index)
        except Exception as error:
            fault = _described(error, "putting it in force failed")
            self._failure = index, fault, time.monotonic() + RETRY_SECONDS
            return fault
        self._in_force, self._failure = index, None
        return None

    def _report(self, fault: str | None) -> None:
        source, was_live, count = self.source, self.state.live, len(self._in_force)
        copy: Copy = "current" if fault is None else source.stand_in if count else "none"
        if count and copy == "none":  # the source is empty now, but that could not be adopted
            copy = "last good"
        self.state = SourceState(self.state.name, not fault, count, fault, source.resets, copy)
        held = source.content.section.counted(count)
        if fault is None and not was_live:
            self._logged_faults.clear()
            logger.info("%s is live, with %s.", source.title, held)
        elif fault is not None and fault not in self._logged_faults:
            self._logged_faults.add(fault)
            in_force = _IN_FORCE[copy].format(held)
            logger.warning("%s is not live: %s %s", source.title, fault, in_force)


def _described(error: Exception, event: str) -> str:
    """The text of another library's error may hold a secret."""
    return str(error) if isinstance(error, ToplexError) else f"{event} ({type(error).__name__})."


def _keep_polling(reference: "weakref.ref[Poller]", stopped: threading.Event) -> None:
    interval = 0.0
    while not stopped.wait(interval) and (poller := reference()):
        poller.poll()
        interval = poller.source.interval
        del poller


# A forked process, such as a Sanic worker, inherits the pollers but not their threads.
_running: "weakref.WeakSet[Poller]" = weakref.WeakSet()
_held = threading.local()


def _before_fork() -> None:
    locks = (
        poller._lock
        for poller in list(_running)
        if isinstance(poller.source, StoreSource) and poller.source.store.embedded
    )
    _held.locks = sorted(locks, key=id)
    for lock in _held.locks:
        lock.acquire()


def _in_parent() -> None:
    for lock in _held.locks:
        lock.release()


def _in_child() -> None:
    for poller in list(_running):
        poller._start()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
