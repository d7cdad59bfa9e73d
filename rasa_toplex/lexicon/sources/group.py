"""All the sources of one option, each with its poller."""

import threading
import time
import weakref
from abc import ABC, abstractmethod
from pkgutil import resolve_name

from rasa_toplex.lexicon.kinds import KINDS
from rasa_toplex.lexicon.locations import DEFAULT_STORE, FILE, Location, effective_locations, locate
from rasa_toplex.lexicon.sources.base import Content, Indexed, Source
from rasa_toplex.lexicon.sources.file import FileSource
from rasa_toplex.lexicon.sources.poller import Poller, SourceState
from rasa_toplex.lexicon.sources.store import StoreSource
from rasa_toplex.lexicon.sources.token import with_token
from rasa_toplex.lexicon.stores.base import Store
from rasa_toplex.options import Options


def locations_of(content: Content, options: Options) -> list[Location]:
    return with_token(effective_locations(options, content.option), options)


def open_source(location: Location, content: Content) -> Source:
    if location.kind == FILE:
        return FileSource(location, content)
    opener = resolve_name(KINDS[location.kind].opener)
    if issubclass(opener, Store):
        return StoreSource(location, content, opener(location))
    return opener(location, content)


class SourceGroup(ABC):
    """Thread-safe. Its threads end when it is closed or no longer referred to."""

    def __init__(self, content: Content, locations: list[Location], wait_seconds: float) -> None:
        """It starts polling, so a subclass sets up all that `_adopt` needs before it calls this."""
        self._content = content
        self._wait_seconds = wait_seconds
        self._adding = threading.Lock()
        self._pollers: list[Poller] = []
        weakref.finalize(self, _stop, self._pollers)  # Rasa does not say when it drops a model
        for source in [open_source(location, content) for location in locations]:
            self._start(source)
        deadline = time.monotonic() + wait_seconds
        for poller in self._pollers:
            poller.wait_for_first_poll(max(0.0, deadline - time.monotonic()))

    def states(self) -> list[SourceState]:
        return [poller.state for poller in self._pollers]

    def refresh(self) -> bool:
        """Block until what the stores and files held before this call is in force.

        HTTP sources, which may hang, are not asked. Returns False if a store could not be read.
        """
        stores_read = True
        for poller in self._pollers:
            if poller.source.on_demand:
                stores_read &= poller.poll() or not isinstance(poller.source, StoreSource)
        return stores_read

    def writable_store(self) -> Store:
        """The first store among the sources, or else the default one, which joins them."""
        return self._writable()[1]

    def refresh_store(self) -> bool:
        """As `refresh` for the writable store alone, so that no other source can hold it up."""
        return self._writable()[0].poll()

    def close(self) -> None:
        """Stop following the sources. Their last copies stay in force."""
        for poller in self._pollers:
            poller.close()

    @abstractmethod
    def _adopt(self, rank: int, source: Source, index: Indexed) -> None:
        """Put a source's new copy in force, on its poller's thread. A lower rank comes first."""

    def _start(self, source: Source, *, optional: bool = False) -> Poller:
        rank, reference = len(self._pollers), weakref.ref(self)

        def adopt(index: Indexed) -> None:
            if (group := reference()) is not None:
                group._adopt(rank, source, index)

        self._pollers.append(Poller(source, adopt, optional=optional))
        return self._pollers[rank]

    def _writable(self) -> tuple[Poller, Store]:
        with self._adding:
            for poller in self._pollers:
                if isinstance(poller.source, StoreSource):
                    return poller, poller.source.store
            poller = self._start(open_source(locate(DEFAULT_STORE), self._content), optional=True)
        poller.wait_for_first_poll(self._wait_seconds)
        return self._writable()


def _stop(pollers: list[Poller]) -> None:
    for poller in pollers:
        poller.stop()
