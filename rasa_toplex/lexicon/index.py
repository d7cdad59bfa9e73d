"""A compact, immutable hash index of entries, of which a changed copy costs little.

A bucket is one string that holds a few records, each `\\n key \\t table \\t line`. That takes far
less memory than a dict. Unlike a trie it is built in small steps, between which parses run.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import (
    Entry,
    Tables,
    checked_size,
    chunks_of,
    entry_of,
    identity,
    join_lines,
    merged,
)
from rasa_toplex.lexicon.folding import fold_all
from rasa_toplex.lexicon.tables import Table, as_tables

_ROWS_A_BUCKET = 8
_MAX_BUCKET_CHARACTERS = 200_000  # reached only by thousands of entries with one key


class TableEntry(NamedTuple):
    table: str
    entry: Entry


def _prefix(key: str) -> str:
    """What the records of a key begin with."""
    return f"\n{key}\t"


class Index:
    """Entries by key. A line that a table holds twice is kept once."""

    def __init__(self, tables: Tables | None = None) -> None:
        tables = {name: table.packed for name, table in as_tables(tables or {}).items()}
        size = checked_size(sum(lines.count("\n") for lines in tables.values()))
        self._buckets = [""] * (1 << (size // _ROWS_A_BUCKET).bit_length())
        self.counts: dict[str, int] = {}  # by table; none is zero
        self.lengths: set[int] = set()  # covers the length of every key
        for table, lines in tables.items():
            self._add(table, lines)

    def __len__(self) -> int:
        return sum(self.counts.values())

    def holding(self, keys: Iterable[str]) -> list[str]:
        """Those of the keys that have an entry."""
        buckets, mask = self._buckets, len(self._buckets) - 1
        return [key for key in keys if f"\n{key}\t" in buckets[hash(key) & mask]]

    def lookup(self, key: str) -> list[TableEntry]:
        bucket = self._buckets[hash(key) & (len(self._buckets) - 1)]
        records = bucket.split(_prefix(key))[1:]
        fields = (record.partition("\n")[0].partition("\t") for record in records)
        return [TableEntry(table, entry_of(line)) for table, _, line in fields]

    def with_entries(self, name: str, table: Table) -> "Index":
        return self.with_lines(name, table.packed)

    def without_entries(self, name: str, table: Table) -> "Index":
        return self.without_lines(name, table.packed)

    def replaced_by(self, tables: Tables) -> "Index":
        return Index(tables)

    def with_withdrawn(self, name: str, table: Table) -> "Index":
        return self

    def with_lines(self, table: str, lines: str) -> "Index":
        if not lines:
            return self
        size = checked_size(len(self) + lines.count("\n"))
        if size > 3 * _ROWS_A_BUCKET * len(self._buckets):
            return Index(merged([*self._pieces(), {table: lines}]))
        changed = self._copy()
        changed._add(table, lines)
        return changed

    def without_lines(self, table: str, lines: str) -> "Index":
        """Without exactly these lines."""
        return self._without(table, lines, lambda line: line)

    def without_texts(self, table: str, lines: str) -> "Index":
        """Without the entries that have these lines' texts, whatever their case and value."""
        lines = getattr(lines, "packed", lines)
        return self._without(table, lines, lambda line: identity(line.partition("\t")[0]))

    def without_table(self, table: str) -> "Index":
        if table not in self.counts:
            return self
        if len(self.counts) == 1:
            return Index()
        changed, mark = self._copy(), f"\t{table}\t"
        for place, bucket in enumerate(self._buckets):
            if mark in bucket:
                changed._drop(place, table, lambda line: True)
        return changed

    def _without(self, table: str, lines: str, same: Callable[[str], str]) -> "Index":
        if not lines or table not in self.counts:
            return self
        changed, mask = self._copy(), len(self._buckets) - 1
        for chunk in chunks_of(lines):
            gone = set(map(same, chunk))
            for place in {hash(key) & mask for key in keys_of(chunk)}:
                changed._drop(place, table, lambda line: same(line) in gone)  # noqa: B023
        return changed

    def _copy(self) -> "Index":
        copy = Index()
        copy._buckets = self._buckets.copy()
        copy.counts, copy.lengths = self.counts.copy(), self.lengths.copy()
        return copy

    def _add(self, table: str, lines: str) -> None:
        buckets, mask, added = self._buckets, len(self._buckets) - 1, 0
        for chunk in chunks_of(lines):
            keys = keys_of(chunk)
            self.lengths.update(filter(None, map(len, keys)))
            for key, line in zip(keys, chunk, strict=True):
                prefix = f"\n{key}\t"  # _prefix, spared a call on each of a million rows
                place = hash(key) & mask
                bucket = buckets[place]
                if key and not (prefix in bucket and _repeats(bucket, prefix, table, line)):
                    buckets[place] = f"{bucket}{prefix}{table}\t{line}"
                    added += 1
        self._count(table, added)

    def _drop(self, place: int, table: str, unwanted: Callable[[str], bool]) -> None:
        rows = self._buckets[place].split("\n")[1:]
        kept = [
            f"\n{row}"
            for row in rows
            if (fields := row.split("\t", 2))[1] != table or not unwanted(fields[2])
        ]
        self._buckets[place] = "".join(kept)
        self._count(table, len(kept) - len(rows))

    def _count(self, table: str, change: int) -> None:
        if count := self.counts.pop(table, 0) + change:
            self.counts[table] = count

    def _pieces(self) -> Iterator[Tables]:
        for start in range(0, len(self._buckets), 128):
            lines: dict[str, list[str]] = {}
            for row in "".join(self._buckets[start : start + 128]).split("\n")[1:]:
                _, table, line = row.split("\t", 2)
                lines.setdefault(table, []).append(line)
            yield {table: join_lines(found) for table, found in lines.items()}


def keys_of(lines: Sequence[str]) -> list[str]:
    return fold_all([line.partition("\t")[0] for line in lines])


def _repeats(bucket: str, prefix: str, table: str, line: str) -> bool:
    if len(bucket) > _MAX_BUCKET_CHARACTERS:
        raise LexiconError(
            f"The table '{table}' holds '{entry_of(line).text}' hundreds of times, with other "
            "values or spellings. Keep one of them."
        )
    row = f"{prefix}{table}\t{line}"
    return bucket.endswith(row) or f"{row}\n" in bucket
