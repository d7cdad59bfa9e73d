"""What every source does, and how an index follows a new copy of its tables."""

from abc import ABC, abstractmethod
from itertools import zip_longest
from typing import NamedTuple

from rasa_toplex.lexicon.entries import Tables, chunks_of, join_lines
from rasa_toplex.lexicon.index import Index

_BLOCK = 4096
_MAX_CHANGED_LINES = 50_000  # past this, indexing afresh is cheaper


class Source(ABC):
    """Polled by one thread at a time.

    A source keeps what it knows in one object, which it replaces whole. So a poll that fails, or
    that a fork cuts off, leaves the last good copy.
    """

    interval: float  # seconds between polls

    @property
    @abstractmethod
    def indexes(self) -> tuple[Index, ...]:
        """The last good copy."""

    @abstractmethod
    def poll(self) -> None:
        """Catch up, or raise a LexiconError that says why not."""

    def close(self) -> None:  # noqa: B027
        """Let go of any connection."""


class Copy(NamedTuple):
    """Tables with their index, for a source that can only be read whole."""

    tables: Tables
    entries: Index

    def updated(self, tables: Tables) -> "Copy":
        """Index only the lines that differ."""
        index = self.entries
        if not index.counts:
            return Copy(tables, Index(tables))
        for name in self.tables.keys() | tables.keys():
            difference = _difference(self.tables.get(name, ""), tables.get(name, ""))
            if difference is None:
                return Copy(tables, Index(tables))
            gone, come = map(join_lines, difference)
            index = index.without_lines(name, gone).with_lines(name, come)
        return Copy(tables, index)


def _difference(old: str, new: str) -> tuple[set[str], set[str]] | None:
    """The lines that went, and at least those that came; None if they are too many."""
    gone: set[str] = set()
    come: set[str] = set()
    if old == new:
        return gone, come
    old_part, new_part = _without_common_ends(old, new)
    for old_lines, new_lines in zip_longest(chunks_of(old_part), chunks_of(new_part)):
        gone.update(old_lines or ())
        come.update(new_lines or ())
        gone, come = gone - come, come - gone
        if len(gone) + len(come) > _MAX_CHANGED_LINES:
            return None
    for lines in chunks_of(new) if gone else ():
        gone.difference_update(lines)  # of a line that was there twice, one may stay
    return gone, come


def _without_common_ends(old: str, new: str) -> tuple[str, str]:
    room, head, tail = min(len(old), len(new)) - _BLOCK, 0, 0
    while head < room and old[head : head + _BLOCK] == new[head : head + _BLOCK]:
        head += _BLOCK
    while head + tail < room and old.endswith(
        new[-tail - _BLOCK : len(new) - tail], 0, len(old) - tail
    ):
        tail += _BLOCK
    head = old.rfind("\n", 0, head) + 1
    if tail:
        tail = len(old) - old.find("\n", len(old) - tail) - 1
    return old[head : len(old) - tail], new[head : len(new) - tail]
