"""The lexicon of a loaded model: what training saved, under sources that change while it runs."""

import logging
from collections.abc import Iterable
from typing import cast

from rasa_toplex.data.corpus import Example
from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.layers import Layer
from rasa_toplex.lexicon.own import OwnEntries
from rasa_toplex.lexicon.sources.base import Indexed, Source
from rasa_toplex.lexicon.sources.entries import EntryContent
from rasa_toplex.lexicon.sources.group import SourceGroup, locations_of
from rasa_toplex.lexicon.sources.snapshots import snapshot_key
from rasa_toplex.lexicon.trained import TrainedLexicon, annotated_layer
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)

LOAD_WAIT_SECONDS = 1.0
_MAX_LOGGED_TABLES = 20


class LiveLexicon(SourceGroup):
    def __init__(self, trained: TrainedLexicon, options: Options) -> None:
        self.entities = trained.links.entities
        self.match_kinds = trained.matcher_names  # a model keeps those that it was trained with
        self._links = trained.links
        self._matchers = trained.matchers
        self._own = OwnEntries(trained.links)
        self._tables, self._annotated = trained.layers
        self._live_annotated: tuple[Layer, ...] = ()
        self._layers: dict[int, Layer] = {}  # by the source's rank
        self._logged_tables: dict[int, set[str]] = {}
        content = EntryContent(trained.links, trained.snapshots)
        super().__init__(content, locations_of(content, options), LOAD_WAIT_SECONDS)
        listed = {snapshot_key(poller.source.location.address) for poller in self._pollers}
        for source in sorted(content.snapshots.keys() - listed):
            logger.warning(
                "The model was trained with the lexicon source %s, which is not among its sources "
                "now. Its entries are not in force, unless another source holds them.",
                source,
            )

    def view(self, message: object = None, conversation: object = None) -> LexiconView:
        """The lexicon as it is now, under a message's and a conversation's own entries."""
        layers = [] if message is None else [self._own.of_message(message)]
        if conversation is not None:
            layers.append(self._own.of_conversation(conversation))
        layers += (layer for _, layer in sorted(self._layers.copy().items()))
        layers += (self._tables, *self._live_annotated, self._annotated)
        return LexiconView(layers, self._matchers)

    def annotate(self, examples: Iterable[Example]) -> None:
        """Put the values that live examples annotate in force, ahead of those from training."""
        self._live_annotated = (annotated_layer(examples, self._links),)

    def _adopt(self, rank: int, source: Source, index: Indexed) -> None:
        self._layers[rank] = self._links.layer(cast(Index, index))
        logged = self._logged_tables.setdefault(rank, set())
        for table in self._links.unserved(index.counts.keys() - logged)[:_MAX_LOGGED_TABLES]:
            logger.warning("%s: %s", source.title, self._links.advice(table))
        logged.update(index.counts)
