"""The embedded store: one SQLite file, which several processes may share."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.stores.base import Store, StoreError
from rasa_toplex.lexicon.stores.log import (
    FORMAT_VERSION,
    LOG_LENGTH,
    UNWRITTEN,
    Change,
    Position,
    Reading,
    Section,
    record_of,
)
from rasa_toplex.lexicon.tables import Table

_LOCK_SECONDS = 60
_BATCH = 500  # old versions of SQLite take 999 parameters at most
_SCHEMA = (
    "CREATE TABLE {0}_head (format TEXT, identity TEXT, revision INTEGER, stamp TEXT)",
    "CREATE TABLE {0}_log (revision INTEGER PRIMARY KEY, stamp_before TEXT, record TEXT)",
    "CREATE TABLE {0}_counts (entity TEXT PRIMARY KEY, count INTEGER)",
    """CREATE TABLE {0}_entries (entity TEXT, identity TEXT, line TEXT,
       PRIMARY KEY (entity, identity)) WITHOUT ROWID""",
)


class _Database:
    """A connection in whose statements `{0}` is the prefix of a section's tables."""

    def __init__(self, connection: sqlite3.Connection, section: Section) -> None:
        self.connection = connection
        self._prefix = "_".join(section.prefix)

    def run(self, statement: str, *parameters: Any) -> sqlite3.Cursor:
        return self.connection.execute(statement.format(self._prefix), parameters)

    def run_many(self, statement: str, rows: Iterator[tuple[str, ...]]) -> int:
        return self.connection.executemany(statement.format(self._prefix), rows).rowcount


class SqliteStore(Store):
    """Each call has its own connection, so it sees a file that was replaced, and survives a fork.

    The journal is SQLite's default. Write-ahead logging would fail on a read-only volume.
    """

    embedded = True

    def __init__(self, location: Location) -> None:
        super().__init__(location)
        path = re.sub(r"^sqlite:(///?)?", "", location.address)
        if path in ("", ":memory:") or "?" in path:
            raise LexiconError("An SQLite URL names a file and no more: sqlite:///lexicon.db.")
        self._path = Path(path).expanduser().absolute()

    def close(self) -> None:
        """No connection outlasts a call."""

    def _read(
        self, section: Section, since: int | None, entities: Collection[str] | None
    ) -> Reading | None:
        if not self._path.exists():
            return None
        # Not `ro`: a reader must be able to roll back what a killed writer left.
        with self._transaction(section, "rw", "BEGIN") as database:
            if (position := self._position(database)) is None:
                return None
            counts = dict(database.run("SELECT entity, count FROM {0}_counts"))
            log = database.run(
                "SELECT stamp_before, record FROM {0}_log WHERE revision > ? ORDER BY revision",
                position.revision if since is None else since,
            ).fetchall()
            # One row for all entries: fetching each would contend with parses for the GIL.
            query = "SELECT group_concat(line || char(10), '') FROM {0}_entries WHERE entity = ?"
            tables = {
                entity: Table(database.run(query, entity).fetchone()[0] or "")
                for entity in (counts if entities is None else entities)
            }
        return Reading(position, counts, log, tables)

    def _write(
        self, section: Section, changes: Sequence[Change], stamp: str, after: str | None
    ) -> int | None:
        with self._transaction(section, "rwc", "BEGIN IMMEDIATE") as database:
            position = self._position(database)
            if after not in (None, (position or UNWRITTEN).stamp):
                return None
            if position is None:
                for statement in _SCHEMA:
                    database.run(statement)
                database.run("INSERT INTO {0}_head VALUES (?, ?, 0, '')", FORMAT_VERSION, stamp)
            changes = [_with_stored_values(database, change) for change in changes]
            removed = sum(_apply(database, change) for change in changes)
            record = record_of(changes)
            database.run("INSERT INTO {0}_log SELECT revision + 1, stamp, ? FROM {0}_head", record)
            database.run("UPDATE {0}_head SET revision = revision + 1, stamp = ?", stamp)
            database.run(
                "DELETE FROM {0}_log WHERE revision <= (SELECT revision - ? FROM {0}_head)",
                LOG_LENGTH,
            )
        return removed

    def _position(self, database: _Database) -> Position | None:
        if not database.run("SELECT 1 FROM sqlite_master WHERE name = '{0}_head'").fetchone():
            return None
        for (version,) in database.run("SELECT format FROM {0}_head").fetchall():
            self._check_version(version)
        head = database.run("SELECT identity, revision, stamp FROM {0}_head").fetchone()
        return head and Position(*head)

    @contextmanager
    def _transaction(self, section: Section, mode: str, begin: str) -> Iterator[_Database]:
        address = f"{_uri(self._path)}?mode={mode}"
        try:
            with closing(
                sqlite3.connect(address, uri=True, timeout=_LOCK_SECONDS, isolation_level=None)
            ) as connection:
                connection.execute(begin)
                yield _Database(connection, section)
                connection.execute("COMMIT")  # closing without it rolls back
        except sqlite3.Error as error:
            no_folder = "" if self._path.parent.is_dir() else " Its folder does not exist."
            raise StoreError(f"Cannot use the store {self.name}: {error}.{no_folder}") from None


def _uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so that of a Windows share goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def _count(database: _Database, entity: str) -> int:
    return sum(
        row[0] for row in database.run("SELECT count FROM {0}_counts WHERE entity = ?", entity)
    )


def _with_stored_values(database: _Database, change: Change) -> Change:
    if not (change.keep_values and _count(database, change.entity)):
        return change
    add, removed = dict(change.add), set(change.remove)
    bare = sorted(key for key, line in add.items() if "\t" not in line and key not in removed)
    for start in range(0, len(bare), _BATCH):
        keys = bare[start : start + _BATCH]
        query = (
            "SELECT identity, line FROM {0}_entries WHERE entity = ? AND instr(line, char(9)) "
            f"AND identity IN ({', '.join('?' * len(keys))})"
        )
        for key, line in database.run(query, change.entity, *keys):
            add[key] += line[line.index("\t") :]
    return change._replace(add=add)


def _apply(database: _Database, change: Change) -> int:
    entity = change.entity
    count = _count(database, entity)
    if change.whole:
        count -= database.run("DELETE FROM {0}_entries WHERE entity = ?", entity).rowcount

    def delete(identities: Collection[str]) -> int:
        query = "DELETE FROM {0}_entries WHERE entity = ? AND identity = ?"
        return database.run_many(query, ((entity, key) for key in identities))

    removed = delete(change.remove)
    added = sorted(change.add)  # in the order of the table's pages
    count += len(added) - removed - (delete(added) if count else 0)
    database.run_many(
        "INSERT INTO {0}_entries VALUES (?, ?, ?)",
        ((entity, key, change.add[key]) for key in added),
    )
    database.run("REPLACE INTO {0}_counts VALUES (?, ?)", entity, count)
    database.run("DELETE FROM {0}_counts WHERE count = 0")
    return removed
