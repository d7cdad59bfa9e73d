"""A compact, immutable hash index of entries, of which a changed copy costs little.

A bucket is one string that holds a few records, each `\\n key \\t table \\t line`. That takes far
less memory than a dict. Unlike a trie it is built in small steps, between which parses run.
"""

import copy
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import Entry, checked_size, entry_of, identity
from rasa_toplex.lexicon.folding import fold_all
from rasa_toplex.lexicon.postings import ID_MASK, Postings, postings_of
from rasa_toplex.lexicon.tables import Table, Tables, merged

MAX_WITHDRAWN = 50_000  # at least so many of the latest are remembered, and at most twice that

_RECORDS_A_BUCKET = 8
_MAX_BUCKET_CHARACTERS = 200_000  # reached only by thousands of entries with one key

_Record = list[str]  # a key, a table's name and a line


class TableEntry(NamedTuple):
    table: str
    entry: Entry


class Index:
    """Entries by key. A line that a table holds twice is kept once."""

    def __init__(self, tables: Tables | None = None) -> None:
        tables = tables or {}
        size = checked_size(sum(map(len, tables.values())))
        self._buckets = [""] * (1 << (size // _RECORDS_A_BUCKET).bit_length())
        self._added = 0  # ever, since the postings of a removed entry stay
        self.counts: dict[str, int] = {}  # by table; none is zero
        self.lengths: set[int] = set()  # covers the length of every key
        self.postings = Postings()
        # What it has lost, the latest first, so that no such entry is taken for its neighbour.
        self.withdrawn: tuple[Index, ...] = ()
        self._add(tables)

    def __len__(self) -> int:
        return sum(self.counts.values())

    def holding(self, keys: Iterable[str]) -> list[str]:
        """Those of the keys that have an entry."""
        buckets, mask = self._buckets, len(self._buckets) - 1
        return [key for key in keys if f"\n{key}\t" in buckets[hash(key) & mask]]

    def lookup(self, key: str) -> list[TableEntry]:
        bucket = self._buckets[hash(key) & (len(self._buckets) - 1)]
        records = bucket.split(f"\n{key}\t")[1:]
        fields = (record.partition("\n")[0].partition("\t") for record in records)
        return [TableEntry(table, entry_of(line)) for table, _, line in fields]

    def with_id(self, entry_id: int) -> list[tuple[str, TableEntry]]:
        """The entries that a posting may stand for, with their keys."""
        return [
            (key, TableEntry(table, entry_of(line)))
            for key, table, line in _records(self._buckets[entry_id & (len(self._buckets) - 1)])
            if hash(key) & ID_MASK == entry_id
        ]

    def batches(self) -> Iterator[Tables]:
        """All its entries, a few at a time."""
        return map(_tables, self._record_batches())

    def with_entries(self, name: str, table: Table) -> "Index":
        if not table:
            return self
        checked_size(len(self) + len(table))
        if self._added + len(table) > 3 * _RECORDS_A_BUCKET * len(self._buckets):
            grown = Index(merged([*self.batches(), {name: table}]))
            grown.withdrawn = self.withdrawn
            return grown
        changed = self._copy()
        changed._add({name: table})
        return changed

    def without_entries(self, name: str, table: Table) -> "Index":
        """Without exactly these entries."""
        return self._without(name, table, lambda line: line)

    def without_texts(self, name: str, table: Table) -> "Index":
        """Without the entries that have these texts, whatever their case and value."""
        return self._without(name, table, lambda line: identity(line.partition("\t")[0]))

    def with_table(self, name: str, table: Table) -> "Index":
        """With these entries in place of the table's own."""
        if name not in self.counts:
            return self.with_entries(name, table)
        if len(self.counts) == 1:
            return self.replaced_by({name: table})
        changed, mark = self._copy(), f"\t{name}\t"
        for place, bucket in enumerate(self._buckets):
            if mark in bucket:
                changed._drop(place, name, lambda line: True)
        former = (it for batch in self._record_batches() for it in batch if it[1] == name)
        return changed.with_entries(name, table)._remembering(former)

    def replaced_by(self, tables: Tables) -> "Index":
        """A new index that knows what this one held."""
        fresh = Index(tables)
        fresh.withdrawn = self.withdrawn
        return fresh._remembering(it for batch in self._record_batches() for it in batch)

    def with_withdrawn(self, name: str, table: Table) -> "Index":
        """Knowing that these were once listed. Those that still are make no difference."""
        return self._remembering(
            [key, name, line]
            for chunk in table.chunks()
            for key, line in zip(keys_of(chunk), chunk, strict=True)
        )

    def _without(self, name: str, table: Table, same: Callable[[str], str]) -> "Index":
        if not table or name not in self.counts:
            return self
        changed, mask = self._copy(), len(self._buckets) - 1
        dropped: list[_Record] = []
        for chunk in table.chunks():
            gone = set(map(same, chunk))
            for place in {hash(key) & mask for key in keys_of(chunk)}:
                records = changed._drop(place, name, lambda line: same(line) in gone)  # noqa: B023
                dropped += records[: MAX_WITHDRAWN - len(dropped)]
        return changed._remembering(dropped)

    def _remembering(self, former: Iterable[_Record]) -> "Index":
        lost = list(islice((it for it in former if not self._has(it[0], it[1])), MAX_WITHDRAWN))
        if not lost:
            return self
        latest, *older = self.withdrawn or (Index(),)
        if len(latest) + len(lost) > MAX_WITHDRAWN:
            latest, older = Index(), [latest]
        for name, table in _tables(lost).items():
            latest = latest.with_entries(name, table)
        changed = copy.copy(self)
        changed.withdrawn = (latest, *older)
        return changed

    def _has(self, key: str, name: str) -> bool:
        return f"\n{key}\t{name}\t" in self._buckets[hash(key) & (len(self._buckets) - 1)]

    def _copy(self) -> "Index":
        changed = copy.copy(self)
        changed._buckets = self._buckets.copy()
        changed.counts, changed.lengths = self.counts.copy(), self.lengths.copy()
        return changed

    def _add(self, tables: Tables) -> None:
        chunks = ((name, chunk) for name, table in tables.items() for chunk in table.chunks())
        added = (self._add_lines(name, chunk) for name, chunk in chunks)
        self.postings = self.postings.extended(postings_of(keys) for keys in added if keys)

    def _add_lines(self, name: str, lines: list[str]) -> list[str]:
        """Gives the keys of those that were new."""
        buckets, mask, added = self._buckets, len(self._buckets) - 1, []
        for key, line in zip(keys_of(lines), lines, strict=True):
            prefix, place = f"\n{key}\t", hash(key) & mask
            bucket = buckets[place]
            if key and not (prefix in bucket and _repeats(bucket, prefix, name, line)):
                buckets[place] = f"{bucket}{prefix}{name}\t{line}"
                added.append(key)
        self.lengths.update(map(len, added))
        self._count(name, len(added))
        self._added += len(added)
        return added

    def _drop(self, place: int, name: str, unwanted: Callable[[str], bool]) -> list[_Record]:
        records = _records(self._buckets[place])
        dropped = [it for it in records if it[1] == name and unwanted(it[2])]
        kept = (it for it in records if it not in dropped)
        self._buckets[place] = "".join("\n" + "\t".join(it) for it in kept)
        self._count(name, -len(dropped))
        return dropped

    def _count(self, name: str, change: int) -> None:
        if count := self.counts.pop(name, 0) + change:
            self.counts[name] = count

    def _record_batches(self) -> Iterator[list[_Record]]:
        for start in range(0, len(self._buckets), 128):
            time.sleep(0)  # so that parses get a turn
            yield _records("".join(self._buckets[start : start + 128]))


def keys_of(lines: Sequence[str]) -> list[str]:
    return fold_all([line.partition("\t")[0] for line in lines])


def _records(bucket: str) -> list[_Record]:
    return [record.split("\t", 2) for record in bucket.split("\n")[1:]]


def _tables(records: Iterable[_Record]) -> Tables:
    lines: dict[str, list[str]] = {}
    for _, name, line in records:
        lines.setdefault(name, []).append(line)
    return {name: Table.of_lines(found) for name, found in lines.items()}


def _repeats(bucket: str, prefix: str, name: str, line: str) -> bool:
    if len(bucket) > _MAX_BUCKET_CHARACTERS:
        raise LexiconError(
            f"The table '{name}' holds '{entry_of(line).text}' hundreds of times, with other "
            "values or spellings. Keep one of them."
        )
    record = f"{prefix}{name}\t{line}"
    return bucket.endswith(record) or f"{record}\n" in bucket
