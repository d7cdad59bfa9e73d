"""A store's two sections, and the log through which readers follow each of them.

A section has an identity, made when it is first written, and a log of its latest writes. Each write
leaves a random stamp and notes the one before, so a reader can tell that the log continues the
history that it knows, and not that of a restored backup.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from rasa_toplex.lexicon.tables import Table, Tables

FORMAT_VERSION = "1"
LOG_LENGTH = 1000
MAX_LOGGED_CHARACTERS = 32_000


class Section(NamedTuple):
    """Sections share no table or key, so a release that knows only entries never meets examples."""

    prefix: tuple[str, ...]  # of its tables' or keys' names
    label: str
    one: str
    several: str

    def counted(self, count: int) -> str:
        return f"{count:,} {self.one if count == 1 else self.several}"


ENTRIES = Section(("toplex",), "lexicon", "entry", "entries")
EXAMPLES = Section(("toplex", "examples"), "example", "example", "examples")


class Change(NamedTuple):
    """One table's part in a write: remove, clear it if `whole`, then add."""

    entity: str
    add: dict[str, str]  # identity -> line
    remove: list[str]  # identities
    whole: bool = False
    keep_values: bool = False  # a line with no value takes that of the line that it replaces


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


UNWRITTEN = Position("", 0, "")


class Reading(NamedTuple):
    """A section at one moment."""

    position: Position
    counts: dict[str, int]
    log: list[tuple[str, str]]  # for each write, the stamp before it and its record
    tables: Tables

    def changes(self) -> list[Logged]:
        return [Logged(*change) for _, record in self.log for change in json.loads(record)]


def record_of(changes: Iterable[Change]) -> str:
    return json.dumps(list(map(_logged, changes)), ensure_ascii=False)


def _logged(change: Change) -> Logged:
    reread = change.whole or sum(map(len, change.add.values())) > MAX_LOGGED_CHARACTERS
    add = Table.of_lines(() if reread else change.add.values())
    remove = Table.of_lines(change.remove)
    return Logged(change.entity, add.packed, remove.packed, change.whole, reread)
