"""Following a store through its log."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.sources.base import Source
from rasa_toplex.lexicon.stores.base import Logged, Position, Reading, Store

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2


class _Known(NamedTuple):
    position: Position | None
    entries: Index
    # What earlier stores at this URL held before they were wiped, less what has been overwritten.
    kept: tuple[Index, ...]


class StoreSource(Source):
    def __init__(self, store: Store) -> None:
        self.store = store
        self.interval = POLL_SECONDS
        self._known = _Known(None, Index(), ())

    @property
    def indexes(self) -> tuple[Index, ...]:
        return self._known.entries, *self._known.kept

    def poll(self) -> None:
        position = self._known.position
        reading = self._read_on(position) if position else None
        if reading is None:
            self._reload()
        elif reading.log:
            changes = reading.changes()
            index = self._known.entries
            for entity, lines in reading.tables.items():
                index = index.without_table(entity).with_lines(entity, lines)
            for entity, add, remove, _, _ in changes:
                if entity not in reading.tables:
                    index = index.without_texts(entity, remove + add).with_lines(entity, add)
            self._known = _Known(reading.position, index, _kept(self._known.kept, reading, changes))

    def close(self) -> None:
        self.store.close()

    def _read_on(self, position: Position) -> Reading | None:
        """The writes since a position, and the tables that they need; None after a gap."""
        needed: set[str] = set()
        while True:
            reading = self.store.read(position.revision, needed)
            before = reading.log[0][0] if reading.log else reading.position.stamp
            if before != position.stamp:
                return None
            too_many = {change.entity for change in reading.changes() if change.reread}
            if too_many <= needed:
                return reading
            needed |= too_many

    def _reload(self) -> None:
        position, index, kept = self._known
        reading = self.store.read(0 if position else None, None)
        entries = Index(reading.tables)
        wiped = position is not None and position.identity != reading.position.identity
        kept = _kept((index, *kept) if wiped else kept, reading, reading.changes())
        self._known = _Known(reading.position, entries, kept)
        if wiped and kept:
            logger.warning(
                "The lexicon store %s was wiped and made anew. The old one's %s entries stay in "
                "force in this process until they are removed or replaced. Fill the store again, "
                "as with `toplex lexicon import --replace`.",
                self.store.name,
                f"{sum(map(len, kept)):,}",
            )


def _kept(kept: Iterable[Index], reading: Reading, changes: list[Logged]) -> tuple[Index, ...]:
    """Old entries of which the new store has said nothing."""
    remaining = []
    for index in kept:
        for entity, add, remove, whole, _ in changes:
            index = (
                index.without_table(entity) if whole else index.without_texts(entity, remove + add)
            )
        for entity, lines in reading.tables.items():
            index = index.without_texts(entity, lines)
        if index.counts:
            remaining.append(index)
    return tuple(remaining)
