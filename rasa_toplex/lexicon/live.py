"""The lexicon of a loaded model: what training saved, under sources that change while it runs."""

import logging
import os
import threading
import time
import weakref
from pathlib import Path

from rasa_toplex.lexicon.locations import DEFAULT_STORE, Location, effective_locations, locate
from rasa_toplex.lexicon.own import OwnEntries
from rasa_toplex.lexicon.sources.base import Source
from rasa_toplex.lexicon.sources.file import FileSource
from rasa_toplex.lexicon.sources.poller import Follower, SourceState
from rasa_toplex.lexicon.sources.store import StoreSource
from rasa_toplex.lexicon.stores.base import Store
from rasa_toplex.lexicon.stores.registry import store_at
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)

LOAD_WAIT_SECONDS = 1.0


class LiveLexicon:
    """Thread-safe. Its threads end when it is closed or no longer referred to."""

    def __init__(self, trained: TrainedLexicon, options: Options) -> None:
        self.entities = trained.links.entities
        self._links = trained.links
        self._own = OwnEntries(trained.links)
        self._trained_layers = trained.layers
        self._adding = threading.Lock()
        locations = effective_locations(options)
        _report_left_out(trained, locations)
        sources = [_source_at(location, trained) for location in locations]
        self._followers = [
            Follower(location, source, trained.links)
            for location, source in zip(locations, sources, strict=True)
        ]
        weakref.finalize(self, _stop, self._followers)  # Rasa does not say when it drops a model
        deadline = time.monotonic() + LOAD_WAIT_SECONDS
        for follower in self._followers:
            follower.wait_for_first_poll(max(0.0, deadline - time.monotonic()))

    def states(self) -> list[SourceState]:
        return [follower.state for follower in self._followers]

    def view(self, message: object = None, conversation: object = None) -> LexiconView:
        """The lexicon as it is now, under a message's and a conversation's own entries."""
        layers = [] if message is None else [self._own.of_message(message)]
        if conversation is not None:
            layers.append(self._own.of_conversation(conversation))
        for follower in self._followers:
            layers += follower.layers
        return LexiconView([*layers, *self._trained_layers])

    def refresh(self) -> bool:
        """Block until what the stores and files held before this call is in force.

        HTTP sources, which may hang, are not asked. Returns False if a store could not be read.
        """
        stores_read = True
        for follower in self._followers:
            if follower.location.kind != "http":
                stores_read &= follower.poll() or not isinstance(follower.source, StoreSource)
        return stores_read

    def writable_store(self) -> Store:
        """The first store among the sources, or else the default one, which joins them."""
        with self._adding:
            for follower in self._followers:
                if isinstance(follower.source, StoreSource):
                    return follower.source.store
            location = locate(DEFAULT_STORE)
            source = StoreSource(store_at(location))
            follower = Follower(location, source, self._links, optional=True)
            self._followers.append(follower)
        follower.wait_for_first_poll(LOAD_WAIT_SECONDS)
        return source.store

    def close(self) -> None:
        """Stop following the sources. Their last copies stay in force."""
        for follower in self._followers:
            follower.close()


def _stop(followers: list[Follower]) -> None:
    for follower in followers:
        follower.stop()


def _source_at(location: Location, trained: TrainedLexicon) -> Source:
    if location.kind == "file":
        snapshot = trained.snapshots.get(os.path.normpath(location.address), {})
        return FileSource(Path(location.address), snapshot)
    if location.kind == "http":
        from rasa_toplex.lexicon.sources.http import HttpSource  # slow to import, and rarely used

        return HttpSource(location, trained.links)
    return StoreSource(store_at(location))


def _report_left_out(trained: TrainedLexicon, locations: list[Location]) -> None:
    listed = {os.path.normpath(location.address) for location in locations}
    for source in sorted(trained.snapshots.keys() - listed):
        logger.warning(
            "The model was trained with the lexicon source %s, which is not among its sources "
            "now. Its entries are not in force, unless another source holds them.",
            source,
        )
