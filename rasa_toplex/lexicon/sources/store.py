"""Following a store through its log. The store is the truth, whatever happened to it."""

import logging
from dataclasses import dataclass

from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.sources.base import Content, Indexed, Source
from rasa_toplex.lexicon.sources.changes import Update
from rasa_toplex.lexicon.stores.base import MissingStoreError, Store
from rasa_toplex.lexicon.stores.log import Position, Reading
from rasa_toplex.lexicon.tables import Table, merged

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2


@dataclass(frozen=True)
class _Known:
    position: Position | None
    index: Indexed


class StoreSource(Source):
    on_demand = True

    def __init__(self, location: Location, content: Content, store: Store) -> None:
        super().__init__(location, content)
        self.store = store
        self.interval = POLL_SECONDS
        self._known = _Known(None, content.empty(location))

    @property
    def index(self) -> Indexed:
        return self._known.index

    def poll(self) -> None:
        position = self._known.position
        try:
            reading = self._read_on(position) if position else None
        except MissingStoreError:
            self._report_reset("was wiped")
            raise
        if reading is None:
            self._reload()
        elif reading.log:
            update = Update(self.index)
            for name, table in reading.tables.items():
                update.replace(name, table)
            for name, add, remove, _, _ in reading.changes():
                if name not in reading.tables:
                    update.write(name, Table(add), Table(remove))
            update.log(self.title)
            self._known = _Known(reading.position, update.index)

    def close(self) -> None:
        self.store.close()

    def _read_on(self, position: Position) -> Reading | None:
        """The writes since a position, and the tables that they need; None after a gap."""
        needed: set[str] = set()
        while True:
            reading = self.store.read(position.revision, needed, self.content.section)
            before = reading.log[0][0] if reading.log else reading.position.stamp
            if before != position.stamp:
                self._explain_gap(position, reading)
                return None
            too_many = {change.entity for change in reading.changes() if change.reread}
            if too_many <= needed:
                return reading
            needed |= too_many

    def _explain_gap(self, known: Position, reading: Reading) -> None:
        """A reader that merely fell behind the log has nothing to report."""
        if known.revision and known.identity != reading.position.identity:
            self._report_reset("was wiped")
        elif reading.position.revision - known.revision <= len(reading.log):
            self._report_reset("went back to an earlier state, as after a restore or a failover")

    def _report_reset(self, event: str) -> None:
        self._known = _Known(None, self.index)
        self.resets += 1
        logger.error(
            "%s %s. From its next reading on, only what it holds is in force. Write again what "
            "it has lost.",
            *(self.title, event),
        )

    def _reload(self) -> None:
        reading = self.store.read(0, None, self.content.section)
        update = Update(self.index)
        update.replace_all(reading.tables)
        if self.index.counts:
            update.log(self.title)
        # A new replica, too, must know what went.
        update.recall(merged({it.entity: Table(it.remove)} for it in reading.changes()), {})
        self._known = _Known(reading.position, update.index)
