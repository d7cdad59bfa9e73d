"""Bringing an index up to date, and logging what each change adds and withdraws."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np

from rasa_toplex.lexicon.sources.base import Indexed
from rasa_toplex.lexicon.tables import Table, Tables

logger = logging.getLogger(__name__)

_MAX_CHANGED_LINES = 50_000  # past this, indexing afresh is cheaper
_MAX_LOGGED_TABLES = 20


class Update:
    """One change to a source, made step by step on copies of its index."""

    def __init__(self, index: Indexed) -> None:
        self.index = index
        self._counts_before = index.counts
        self._withdrawn: Counter[str] = Counter()  # has a key for each table that was touched

    def edit(self, old: Tables, new: Tables) -> None:
        """Index only the lines that differ, if they are few."""
        if not self.index.counts:
            return self.replace_all(new)
        differences = {}
        for name in old.keys() | new.keys():
            found = new.get(name, Table()).changes_since(old.get(name, Table()), _MAX_CHANGED_LINES)
            if found is None:
                return self.replace_all(new)
            if any(found):
                differences[name] = found
        for name, (gone, come) in differences.items():
            self._withdraw(name, self.index.without_entries(name, gone))
            self.index = self.index.with_entries(name, come)
        return None

    def write(self, name: str, add: Table, remove: Table) -> None:
        """As in a store, where an entry takes the place of any with the same text."""
        self._withdraw(name, self.index.without_texts(name, remove))
        self.index = self.index.without_texts(name, add).with_entries(name, add)

    def replace(self, name: str, table: Table) -> None:
        self._count_absent([name], {name: table})
        self.index = self.index.with_table(name, table)

    def replace_all(self, tables: Tables) -> None:
        self._count_absent(self.index.counts.keys() | tables.keys(), tables)
        self.index = self.index.replaced_by(tables)

    def recall(self, former: Tables, now: Tables) -> None:
        """Tell a new index what was once listed, so that it is not taken for a near entry."""
        for name, table in former.items():
            found = now.get(name, Table()).changes_since(table, _MAX_CHANGED_LINES)
            self.index = self.index.with_withdrawn(name, found[0] if found else table)

    def log(self, title: str) -> None:
        small = []
        for name, withdrawn in sorted(self._withdrawn.items()):
            before, now = self._counts_before.get(name, 0), self.index.counts.get(name, 0)
            added = now - before + withdrawn
            line = f"{name}: {added:,} added, {withdrawn:,} withdrawn, {now:,} in force"
            if withdrawn > max(1, before / 2):
                logger.warning("%s: %s. Most of what it held is gone.", title, line)
            elif added or withdrawn:
                small.append(line)
        if more := len(small[_MAX_LOGGED_TABLES:]):
            small[_MAX_LOGGED_TABLES:] = [f"and {more:,} more tables"]
        if small:
            logger.info("%s: %s.", title, "; ".join(small))

    def _withdraw(self, name: str, index: Indexed) -> None:
        self._withdrawn[name] += self.index.counts.get(name, 0) - index.counts.get(name, 0)
        self.index = index

    def _count_absent(self, names: Collection[str], tables: Tables) -> None:
        held = [name for name in names if name in self.index.counts]
        old: dict[str, list[np.ndarray]] = {name: [] for name in held}
        for batch in self.index.batches() if held else ():
            for name in batch.keys() & old.keys():
                old[name].append(_hashes(batch[name].chunks()))
        self._withdrawn.update(dict.fromkeys(names, 0))
        for name in held:
            new = _hashes(tables.get(name, Table()).chunks())
            self._withdrawn[name] += int(np.isin(np.concatenate(old[name]), new, invert=True).sum())


def _hashes(chunks: Iterable[list[str]]) -> np.ndarray:
    """A set of a million lines would take ten times the memory."""
    return np.fromiter((hash(line) for chunk in chunks for line in chunk), np.int64)
