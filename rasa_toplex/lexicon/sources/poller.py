"""Keeping one source in sync from a thread of its own, so that one that hangs holds up no other."""

import logging
import os
import threading
import weakref
from typing import NamedTuple

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.links import Links
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.sources.base import Source
from rasa_toplex.lexicon.stores.base import MissingStoreError
from rasa_toplex.lexicon.view import Layer

logger = logging.getLogger(__name__)


class SourceState(NamedTuple):
    name: str  # without any password
    live: bool
    count: int  # type: ignore[assignment]
    fault: str | None  # why it is not live


class Follower:
    """Parses read `layers`, which is replaced whole. The thread holds this only while it polls."""

    def __init__(
        self, location: Location, source: Source, links: Links, *, optional: bool = False
    ) -> None:
        self.location = location
        self.source = source
        self.layers: tuple[Layer, ...] = ()
        self._links = links
        self._optional = optional  # a store that nobody asked for need not exist
        self._fault: str | None = "it is still loading."
        self._logged_faults: set[str] = set()
        self._logged_tables: set[str] = set()
        self._start()
        _running.add(self)

    @property
    def state(self) -> SourceState:
        count = sum(len(layer.entries) for layer in self.layers)
        return SourceState(self.location.name, self._fault is None, count, self._fault)

    def wait_for_first_poll(self, seconds: float) -> None:
        if not self._polled.wait(seconds) and self._fault is not None:
            logger.warning("Lexicon source %s is not live yet: still loading.", self.location.name)

    def poll(self) -> bool:
        """Bring the latest into force, and say whether that worked. It never raises."""
        with self._lock:
            fault = self._poll_source()
            indexes = self.source.indexes
            if indexes != tuple(layer.entries for layer in self.layers):
                self.layers = tuple(map(self._links.layer, indexes))
            self._report(fault)
            self._polled.set()
        return fault is None

    def stop(self) -> None:
        _running.discard(self)
        self._stopped.set()

    def close(self) -> None:
        self.stop()
        self._thread.join(0.5)  # one that waits for a reply ends after it
        self.source.close()

    def _start(self) -> None:
        self._lock = threading.Lock()
        self._polled, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(
            target=_follow,
            args=(weakref.ref(self), self._stopped),
            name="toplex-lexicon",
            daemon=True,
        )
        self._thread.start()

    def _poll_source(self) -> str | None:
        try:
            self.source.poll()
        except MissingStoreError as error:
            return None if self._optional and not self.state.count else str(error)
        except LexiconError as error:
            return str(error)
        except Exception as error:  # the thread must outlive any fault; the text may hold a secret
            return f"reading it failed ({type(error).__name__})."
        return None

    def _report(self, fault: str | None) -> None:
        was_live, self._fault = self._fault is None, fault
        name, _, count, _ = self.state
        if fault is None and not was_live:
            self._logged_faults.clear()
            logger.info("Lexicon source %s is live, with %s entries.", name, f"{count:,}")
        elif fault is not None and fault not in self._logged_faults:
            self._logged_faults.add(fault)
            kept = f"Its last good copy, of {count:,} entries, is in force." if count else ""
            logger.warning(
                "Lexicon source %s is not live: %s %s",
                name,
                fault,
                kept or "It has no entries yet.",
            )
        tables = {table for layer in self.layers for table in layer.serves} - self._logged_tables
        self._logged_tables |= tables
        for table in self._links.unserved(tables)[:20]:
            logger.warning("Lexicon source %s: %s", name, self._links.advice(table))


def _follow(reference: "weakref.ref[Follower]", stopped: threading.Event) -> None:
    interval = 0.0
    while not stopped.wait(interval) and (follower := reference()):
        follower.poll()
        interval = follower.source.interval
        del follower


# A forked process, such as a Sanic worker, inherits the followers but not their threads.
_running: "weakref.WeakSet[Follower]" = weakref.WeakSet()
_held = threading.local()


def _before_fork() -> None:
    """A child that inherits SQLite in mid-call would wait for ever for its locks."""
    _held.locks = sorted(
        (follower._lock for follower in list(_running) if follower.location.kind == "sqlite"),
        key=id,
    )
    for lock in _held.locks:
        lock.acquire()


def _in_parent() -> None:
    for lock in _held.locks:
        lock.release()


def _in_child() -> None:
    for follower in list(_running):
        follower._start()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
