"""A table of entries, kept compactly."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import (
    MAX_ENTRIES,
    Entry,
    chunks_of,
    entry_list,
    entry_of,
    line_of,
    shown,
)

_BLOCK_CHARACTERS = 4096
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Table:
    """Checked entries, in order. As one string, they take a tenth of the memory of objects."""

    # The stored form: a line for each entry, with its text, or its text, a tab and its value.
    packed: str = field(default="", repr=False)

    @classmethod
    def of(cls, entries: object, *, limit: int = MAX_ENTRIES) -> "Table":
        """Check entries as users give them (texts, `{text, value}` or `Entry`); skip blank ones."""
        lines = [line_of(entry) for entry in islice(entry_list(entries), limit + 1)]
        if len(lines) > limit:
            raise LexiconError(f"There are more entries than the limit of {limit:,}.")
        return cls.of_lines(lines)

    @classmethod
    def of_lines(cls, lines: Iterable[str]) -> "Table":
        """Of lines from `to_line` or `chunks`, for readers that check each entry in its place."""
        packed = "\n".join(filter(None, lines))
        if ("\0" in packed or not packed.isascii()) and (found := _UNWRITABLE.search(packed)):
            line = packed[packed.rfind("\n", 0, found.start()) + 1 : found.end()]
            raise LexiconError(f"The entry {shown(line)} holds a character that is not text.")
        return cls(packed and packed + "\n")

    @classmethod
    def join(cls, tables: Iterable["Table"]) -> "Table":
        return cls("".join(table.packed for table in tables))

    def __len__(self) -> int:
        return self.packed.count("\n")

    def __bool__(self) -> bool:
        return bool(self.packed)

    def __iter__(self) -> Iterator[Entry]:
        return (entry_of(line) for chunk in self.chunks() for line in chunk if line.strip())

    def chunks(self) -> Iterator[list[str]]:
        """The lines, about a millisecond's work at a time. Other threads get a turn in between."""
        return chunks_of(self.packed)

    def changes_since(self, old: "Table", limit: int) -> tuple["Table", "Table"] | None:
        """The entries that went, and at least those that came; None if over `limit` differ."""
        gone: set[str] = set()
        come: set[str] = set()
        parts = _without_common_ends(old.packed, self.packed) if old != self else ()
        for old_lines, new_lines in zip_longest(*map(chunks_of, parts)):
            gone.update(old_lines or ())
            come.update(new_lines or ())
            gone, come = gone - come, come - gone
            if len(gone) + len(come) > limit:
                return None
        for lines in self.chunks() if gone else ():
            gone.difference_update(lines)  # of a line that was there twice, one may stay
        return Table.of_lines(sorted(gone)), Table.of_lines(sorted(come))


Tables = dict[str, Table]  # by name
PackedTables = dict[str, str]  # as they are stored


def pack(tables: Tables) -> PackedTables:
    return {name: table.packed for name, table in tables.items()}


def unpack(tables: PackedTables) -> Tables:
    return {name: Table(packed) for name, packed in tables.items()}


def merged(many: Iterable[Tables]) -> Tables:
    """One table of each name."""
    parts: dict[str, list[Table]] = {}
    for tables in many:
        for name, table in tables.items():
            parts.setdefault(name, []).append(table)
    return {name: Table.join(found) for name, found in parts.items()}


def _without_common_ends(old: str, new: str) -> tuple[str, str]:
    block = _BLOCK_CHARACTERS
    room, head, tail = min(len(old), len(new)) - block, 0, 0
    while head < room and old[head : head + block] == new[head : head + block]:
        head += block
    while head + tail < room and old.endswith(
        new[-tail - block : len(new) - tail], 0, len(old) - tail
    ):
        tail += block
    head = old.rfind("\n", 0, head) + 1
    if tail:
        tail = len(old) - old.find("\n", len(old) - tail) - 1
    return old[head : len(old) - tail], new[head : len(new) - tail]
