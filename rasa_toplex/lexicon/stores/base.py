"""What every store does, whatever keeps its data.

A store has an identity, made when it is first written, and a log of its latest writes. Each write
leaves a random stamp and notes the one before, so a reader can tell that the log continues the
history that it knows, and not that of a restored backup.
"""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import (
    Entry,
    Tables,
    checked_name,
    checked_size,
    chunks_of,
    entries_of,
    identity,
    join_lines,
    to_lines,
)

FORMAT_VERSION = "1"
LOG_LENGTH = 1000
_MAX_LOGGED_CHARACTERS = 32_000


class StoreError(LexiconError):
    """A store that is down, damaged or too new. Nothing is wrong with the entries."""


class MissingStoreError(StoreError):
    """A store that was never written, or was wiped."""


class Change(NamedTuple):
    """One entity's part in a write: clear it if `whole`, then remove, then add."""

    entity: str
    add: dict[str, str]  # identity -> line
    remove: list[str]  # identities
    whole: bool


class Logged(NamedTuple):
    """A change as readers see it. With `reread`, its entries are too many for the log."""

    entity: str
    add: str
    remove: str
    whole: bool
    reread: bool


class Position(NamedTuple):
    identity: str
    revision: int
    stamp: str


class Reading(NamedTuple):
    """A store at one moment."""

    position: Position
    counts: dict[str, int]
    log: list[tuple[str, str]]  # for each write, the stamp before it and its record
    tables: Tables

    def changes(self) -> list[Logged]:
        return [Logged(*change) for _, record in self.log for change in json.loads(record)]


class Store(ABC):
    """Entries by entity type. A write is all or nothing, and stored once it returns.

    An entry is a text, `{"text": ..., "value": ...}` or an `Entry`. Texts that differ only in
    letter case are one entry. Threads and processes may share a store.
    """

    def __init__(self, name: str) -> None:
        self.name = name  # without any password

    def add(self, entity: str, entries: Iterable[Any]) -> None:
        """Add entries. One that is there already takes the new spelling and value."""
        self.update(entity, add=entries)

    def remove(self, entity: str, entries: Iterable[Any]) -> int:
        """Remove entries by their texts, and return how many were there."""
        return self.update(entity, remove=entries)

    def update(self, entity: str, *, add: Iterable[Any] = (), remove: Iterable[Any] = ()) -> int:
        """Remove and then add, in one write. Return how many entries were removed."""
        gone = list(dict.fromkeys(identity(text) for text, _ in entries_of(to_lines(remove))))
        return self._commit([Change(checked_name(entity), _keyed(to_lines(add)), gone, False)])

    def replace(self, entity: str, entries: Iterable[Any]) -> None:
        """Make these the entity's only entries."""
        self.write_tables({checked_name(entity): to_lines(entries)}, replace=True)

    def write_tables(self, tables: Tables, *, replace: bool = False) -> None:
        """Add to several entities, or replace their entries, in one write."""
        checked_size(sum(lines.count("\n") for lines in tables.values()))
        self._commit([Change(name, _keyed(lines), [], replace) for name, lines in tables.items()])

    def entries(self, entity: str) -> list[Entry]:
        """The entity's entries, sorted by text."""
        name = checked_name(entity)
        lines = self.read(entities=[name]).tables.get(name, "")
        return sorted(entries_of(lines), key=lambda entry: entry.text)

    def counts(self) -> dict[str, int]:
        """The number of entries of each entity that has any."""
        return dict(sorted(self.read().counts.items()))

    @abstractmethod
    def read(self, since: int | None = None, entities: Collection[str] | None = ()) -> Reading:
        """The log after revision `since`, if given, and some entities' lines (None: all)."""

    @abstractmethod
    def close(self) -> None:
        """Let go of any connection. The next call opens another."""

    @abstractmethod
    def _write(self, changes: Sequence[Change], record: str, stamp: str) -> int:
        """Apply and log a write; return the number removed. A new store's identity is `stamp`."""

    def _commit(self, changes: Sequence[Change]) -> int:
        record = json.dumps([_logged(change) for change in changes], ensure_ascii=False)
        return self._write(changes, record, secrets.token_hex(8))

    def _check_version(self, version: object) -> None:
        if version is None:
            raise MissingStoreError(
                f"There is no lexicon store at {self.name}. The first write makes one."
            )
        if version != FORMAT_VERSION:
            raise StoreError(
                f"The store {self.name} has format {version}, and this version of rasa-toplex "
                f"knows format {FORMAT_VERSION}. Upgrade rasa-toplex."
            )


def _keyed(lines: str) -> dict[str, str]:
    keyed: dict[str, str] = {}
    for chunk in chunks_of(lines):
        for line in chunk:
            text, _, value = line.partition("\t")
            key = identity(text)
            earlier = keyed.setdefault(key, line).partition("\t")[2]
            if value and not earlier:
                keyed[key] = line
            elif value and value != earlier:
                raise LexiconError(
                    f"The entry '{text}' comes with two values, '{earlier}' and '{value}'. "
                    "Keep one of them."
                )
    return keyed


def _logged(change: Change) -> Logged:
    reread = change.whole or sum(map(len, change.add.values())) > _MAX_LOGGED_CHARACTERS
    add = "" if reread else join_lines(change.add.values())
    return Logged(change.entity, add, join_lines(change.remove), change.whole, reread)
