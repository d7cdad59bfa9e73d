"""The embedded store: one SQLite file, which several processes may share."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.stores.base import (
    FORMAT_VERSION,
    LOG_LENGTH,
    Change,
    Position,
    Reading,
    Store,
    StoreError,
)

_LOCK_SECONDS = 60
_SCHEMA = (
    "CREATE TABLE toplex_head (format TEXT, identity TEXT, revision INTEGER, stamp TEXT)",
    "CREATE TABLE toplex_log (revision INTEGER PRIMARY KEY, stamp_before TEXT, record TEXT)",
    "CREATE TABLE toplex_counts (entity TEXT PRIMARY KEY, count INTEGER)",
    """CREATE TABLE toplex_entries (entity TEXT, identity TEXT, line TEXT,
       PRIMARY KEY (entity, identity)) WITHOUT ROWID""",
)


class SqliteStore(Store):
    """Each call has its own connection, so it sees a file that was replaced, and survives a fork.

    The journal is SQLite's default. Write-ahead logging would fail on a read-only volume.
    """

    def __init__(self, location: Location) -> None:
        super().__init__(location.name)
        path = re.sub(r"^sqlite:(///?)?", "", location.address)
        if path in ("", ":memory:") or "?" in path:
            raise LexiconError("An SQLite URL names a file and no more: sqlite:///lexicon.db.")
        self._path = Path(path).expanduser().absolute()

    def read(self, since: int | None = None, entities: Collection[str] | None = ()) -> Reading:
        if not self._path.exists():
            self._check_version(None)
        # Not `ro`: a reader must be able to roll back what a killed writer left.
        with self._transaction("rw", "BEGIN") as database:
            self._check_version(_version(database))
            head = database.execute("SELECT identity, revision, stamp FROM toplex_head").fetchone()
            counts = dict(database.execute("SELECT entity, count FROM toplex_counts"))
            log = database.execute(
                "SELECT stamp_before, record FROM toplex_log WHERE revision > ? ORDER BY revision",
                (head[1] if since is None else since,),
            ).fetchall()
            # One row for all entries: fetching each would contend with parses for the GIL.
            query = "SELECT group_concat(line || char(10), '') FROM toplex_entries WHERE entity = ?"
            tables = {
                entity: database.execute(query, (entity,)).fetchone()[0] or ""
                for entity in (counts if entities is None else entities)
            }
        return Reading(Position(*head), counts, log, tables)

    def close(self) -> None:
        """No connection outlasts a call."""

    def _write(self, changes: Sequence[Change], record: str, stamp: str) -> int:
        with self._transaction("rwc", "BEGIN IMMEDIATE") as database:
            if (version := _version(database)) is None:
                for statement in _SCHEMA:
                    database.execute(statement)
                database.execute(
                    "INSERT INTO toplex_head VALUES (?, ?, 0, '')", (FORMAT_VERSION, stamp)
                )
            else:
                self._check_version(version)
            removed = sum(_apply(database, change) for change in changes)
            database.execute(
                "INSERT INTO toplex_log SELECT revision + 1, stamp, ? FROM toplex_head", (record,)
            )
            database.execute("UPDATE toplex_head SET revision = revision + 1, stamp = ?", (stamp,))
            database.execute(
                "DELETE FROM toplex_log WHERE revision <= (SELECT revision - ? FROM toplex_head)",
                (LOG_LENGTH,),
            )
        return removed

    @contextmanager
    def _transaction(self, mode: str, begin: str) -> Iterator[sqlite3.Connection]:
        address = f"{self._path.as_uri()}?mode={mode}"
        try:
            with closing(
                sqlite3.connect(address, uri=True, timeout=_LOCK_SECONDS, isolation_level=None)
            ) as database:
                database.execute(begin)
                yield database
                database.execute("COMMIT")  # closing without it rolls back
        except sqlite3.Error as error:
            no_folder = "" if self._path.parent.is_dir() else " Its folder does not exist."
            raise StoreError(f"Cannot use the store {self.name}: {error}.{no_folder}") from None


def _version(database: sqlite3.Connection) -> str | None:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'toplex_head'").fetchone():
        return None
    return next((row[0] for row in database.execute("SELECT format FROM toplex_head")), None)


def _apply(database: sqlite3.Connection, change: Change) -> int:
    entity = change.entity
    counted = database.execute("SELECT count FROM toplex_counts WHERE entity = ?", (entity,))
    count = sum(row[0] for row in counted)
    if change.whole:
        count -= database.execute("DELETE FROM toplex_entries WHERE entity = ?", (entity,)).rowcount

    def delete(identities: Collection[str]) -> int:
        query = "DELETE FROM toplex_entries WHERE entity = ? AND identity = ?"
        return database.executemany(query, ((entity, key) for key in identities)).rowcount

    removed = delete(change.remove)
    added = sorted(change.add)  # in the order of the table's pages
    count += len(added) - removed - (delete(added) if count else 0)
    database.executemany(
        "INSERT INTO toplex_entries VALUES (?, ?, ?)",
        ((entity, key, change.add[key]) for key in added),
    )
    database.execute("REPLACE INTO toplex_counts VALUES (?, ?)", (entity, count))
    database.execute("DELETE FROM toplex_counts WHERE count = 0")
    return removed
