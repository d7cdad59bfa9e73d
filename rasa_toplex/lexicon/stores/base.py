"""What every store does, whatever keeps its data."""

import random
import secrets
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import Entry, checked_name, checked_size, identity
from rasa_toplex.lexicon.examples import lines as example_lines
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.stores.log import (
    ENTRIES,
    EXAMPLES,
    FORMAT_VERSION,
    MAX_LOGGED_CHARACTERS,
    UNWRITTEN,
    Change,
    Reading,
    Section,
)
from rasa_toplex.lexicon.tables import Table, Tables

_CONTENTION_SECONDS = 60


class StoreError(LexiconError):
    """A store that is down, damaged or too new. Nothing is wrong with the entries."""


class MissingStoreError(StoreError):
    """A store that was never written, or was wiped."""


class Store(ABC):
    """Entries by entity type, and examples by intent. Threads and processes may share it.

    A write is all or nothing, and stored once it returns. An entry is a text, `{"text": ...,
    "value": ...}` or an `Entry`. An example is a text, with any of Rasa's inline annotations. Texts
    that differ only in letter case are the same entry, or the same example.
    """

    embedded = False  # it takes locks in this process, which a fork must not inherit in mid-call

    def __init__(self, location: Location) -> None:
        self.name = location.name  # without any password

    def add(self, entity: str, entries: Iterable[Any]) -> None:
        """Add entries. One that is there already takes the new spelling, and any new value."""
        self.update(entity, add=entries)

    def remove(self, entity: str, entries: Iterable[Any]) -> int:
        """Remove entries by their texts, and return how many were there."""
        return self.update(entity, remove=entries)

    def update(self, entity: str, *, add: Iterable[Any] = (), remove: Iterable[Any] = ()) -> int:
        """Remove and then add, in one write. Return how many entries were removed."""
        gone = list(dict.fromkeys(identity(text) for text, _ in Table.of(remove)))
        change = Change(checked_name(entity), _keyed(Table.of(add)), gone, keep_values=True)
        return self._commit(ENTRIES, [change]) or 0

    def replace(self, entity: str, entries: Iterable[Any]) -> None:
        """Make exactly these the entity's entries."""
        tables = {checked_name(entity): Table.of(entries)}
        self.write_tables(tables, replace=True, keep_values=False)

    def write_tables(
        self, tables: Tables, *, replace: bool = False, keep_values: bool = True
    ) -> None:
        """Add to several entities, or replace their entries, in one write."""
        checked_size(sum(map(len, tables.values())))
        changes = []
        for name, table in tables.items():
            add = _keyed(table)
            gone = self._about_to_go(name, add) if replace else []
            changes.append(Change(name, add, gone, replace, keep_values))
        self._commit(ENTRIES, changes)

    def entries(self, entity: str) -> list[Entry]:
        """The entity's entries, sorted by text."""
        name = checked_name(entity)
        return sorted(self.read(entities=[name]).tables[name], key=lambda entry: entry.text)

    def counts(self) -> dict[str, int]:
        """The number of entries of each entity that has any."""
        return dict(sorted(self.read().counts.items()))

    def add_examples(self, intent: str, texts: Iterable[str]) -> None:
        """Add examples. A text that another intent has moves to this one."""
        self.update_examples(intent, add=texts)

    def remove_examples(self, intent: str, texts: Iterable[str]) -> int:
        """Remove the intent's examples by their words, and return how many were there."""
        return self.update_examples(intent, remove=texts)

    def update_examples(
        self, intent: str, *, add: Iterable[str] = (), remove: Iterable[str] = ()
    ) -> int:
        """Remove and then add, in one write. Return how many examples were removed."""
        return self._write_examples(intent, add, example_lines.keys_of(remove))

    def replace_examples(self, intent: str, texts: Iterable[str]) -> None:
        """Make these the intent's only examples."""
        self._write_examples(intent, texts, None)

    def examples(self, intent: str) -> list[str]:
        """The intent's examples as they were written, sorted by their words."""
        name = example_lines.checked_intent(intent)
        held = example_lines.records_of(self._read_examples())
        return [record.text for _, record in sorted(held.items()) if record.intent == name]

    def example_counts(self) -> dict[str, int]:
        """The number of examples of each intent that has any."""
        held = example_lines.records_of(self._read_examples())
        return dict(sorted(Counter(record.intent for record in held.values()).items()))

    def read(
        self,
        since: int | None = None,
        entities: Collection[str] | None = (),
        section: Section = ENTRIES,
    ) -> Reading:
        """The log after revision `since`, if given, and some of the tables (None: all)."""
        if reading := self._read(section, since, entities):
            return reading
        if self._read(EXAMPLES if section == ENTRIES else ENTRIES, None, ()):
            return Reading(UNWRITTEN, {}, [], dict.fromkeys(entities or (), Table()))
        raise MissingStoreError(
            f"There is no {section.label} store at {self.name}. The first write makes one."
        )

    @abstractmethod
    def close(self) -> None:
        """Let go of any connection. The next call opens another."""

    @abstractmethod
    def _read(
        self, section: Section, since: int | None, entities: Collection[str] | None
    ) -> Reading | None:
        """As `read`, at one moment; None if the section was never written."""

    @abstractmethod
    def _write(
        self, section: Section, changes: Sequence[Change], stamp: str, after: str | None
    ) -> int | None:
        """Apply and log a write, and return the number removed. `stamp` names a new section too.

        If `after` is given and is not the latest stamp, write nothing and return None.
        """

    def _commit(
        self, section: Section, changes: Sequence[Change], after: str | None = None
    ) -> int | None:
        return self._write(section, changes, secrets.token_hex(8), after)

    def _check_version(self, version: object) -> None:
        if version != FORMAT_VERSION:
            raise StoreError(
                f"The store {self.name} has format {version}, and this version of rasa-toplex "
                f"knows format {FORMAT_VERSION}. Upgrade rasa-toplex."
            )

    def _about_to_go(self, name: str, staying: Collection[str]) -> list[str]:
        """Some of what a replacement drops. The log tells new readers that it was withdrawn."""
        try:
            held = self.read(entities=[name]).tables[name]
        except StoreError:  # the write may well mend it, or else says why not
            return []
        gone, room = [], MAX_LOGGED_CHARACTERS
        for key in (identity(entry.text) for entry in held):
            if key not in staying:
                if (room := room - len(key)) < 0:
                    break
                gone.append(key)
        return gone

    def _read_examples(self) -> Reading:
        return self.read(None, [example_lines.TABLE], EXAMPLES)

    def _write_examples(self, intent: str, texts: Iterable[str], remove: set[str] | None) -> int:
        """All examples lie in one table, so adding one moves it. `remove=None` means all."""
        intent = example_lines.checked_intent(intent)
        add = example_lines.stored_lines(intent, texts)
        deadline = time.monotonic() + _CONTENTION_SECONDS
        while time.monotonic() < deadline:
            gone, after = self._plan_removal(intent, add, remove)
            if not (add or gone):
                return 0
            removed = self._commit(EXAMPLES, [Change(example_lines.TABLE, add, gone)], after)
            if removed is not None:
                return removed
            time.sleep(random.uniform(0, 0.02))
        raise StoreError(f"Other writers keep changing the store {self.name}. Try again.")

    def _plan_removal(
        self, intent: str, add: Collection[str], remove: set[str] | None
    ) -> tuple[list[str], str | None]:
        """The intent's examples that must go, and the stamp at which that holds, if it matters."""
        try:
            count = sum(self.read(section=EXAMPLES).counts.values())
            if remove == set() and count + len(add) <= example_lines.MAX_EXAMPLES:
                return [], None
            reading = self._read_examples()
        except MissingStoreError:
            return [], None if remove == set() else UNWRITTEN.stamp
        held = example_lines.records_of(reading)
        own = (key for key, record in held.items() if record.intent == intent)
        gone = [key for key in own if (key not in add if remove is None else key in remove)]
        if add:
            example_lines.check_count(len((held.keys() - gone).union(add)))
        return gone, reading.position.stamp


def _keyed(table: Table) -> dict[str, str]:
    keyed: dict[str, str] = {}
    for chunk in table.chunks():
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
