"""Reads users' messages from Rasa's SQL tracker store, which it never changes or holds up."""

import json
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from rasa_toplex.errors import DataError

logger = logging.getLogger(__name__)

# Short queries, since a long reader of an SQLite file would lock out the running assistant.
_PAGE = 1000
_NEWEST = 2**63 - 1
_SQLITE_QUERY = (
    "SELECT id, data FROM events WHERE type_name = 'user' AND id < ? ORDER BY id DESC LIMIT ?"
)
_EXTERNAL_PREFIX = "EXTERNAL: "  # Rasa's own text for a reminder or a triggered intent

_Rows = Sequence[tuple[int, str | None]]


def sqlite_messages(path: Path) -> Iterator[str]:
    """Newest first."""
    if not path.is_file():
        raise DataError(f"There is no file {path}.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            yield from _messages(
                lambda below: database.execute(_SQLITE_QUERY, (below, _PAGE)).fetchall(), str(path)
            )
    except sqlite3.Error as fault:
        raise DataError(f"Cannot read {path} as Rasa's tracker store: {fault}.") from None


def server_messages(address: str) -> Iterator[str]:
    """Newest first, from a database server such as PostgreSQL. No message shows the password."""
    try:
        import sqlalchemy as sql
    except ImportError:
        raise DataError(
            "Reading a database server needs SQLAlchemy and its driver, which come with Rasa: "
            "pip install sqlalchemy psycopg2-binary."
        ) from None
    try:
        url = sql.engine.make_url(address.replace("postgres://", "postgresql://", 1))
        if "@" in f"{url.host}{url.database}":  # the rest of a password
            raise ValueError
        engine = sql.create_engine(url)
    except ImportError as fault:
        raise DataError(f"The database's driver is missing. Install {fault.name}.") from None
    except (sql.exc.ArgumentError, ValueError):
        raise DataError(
            "That is not the URL of an SQL database. Write postgresql://USER@HOST:PORT/DATABASE, "
            "and percent-encode any punctuation in a password."
        ) from None
    name = f"{url.drivername}://{url.host or ''}/{url.database or ''}"
    # Rasa reads the same variable.
    schema = os.environ.get("POSTGRESQL_SCHEMA") if engine.name == "postgresql" else None
    events = sql.table("events", *map(sql.column, ("id", "type_name", "data")), schema=schema)
    query = sql.select(events.c.id, events.c.data).where(events.c.type_name == "user")
    query = query.order_by(events.c.id.desc()).limit(_PAGE)
    try:
        with engine.connect() as database, database.begin():
            if engine.name != "mssql":  # which has no such statement
                database.execute(sql.text("SET TRANSACTION READ ONLY"))
            yield from _messages(
                lambda below: database.execute(query.where(events.c.id < below)).fetchall(), name
            )
    except sql.exc.DBAPIError as fault:
        reason = str(fault.orig).strip().partition("\n")[0]
        raise DataError(f"Cannot read {name} as Rasa's tracker store: {reason}") from None
    finally:
        engine.dispose()


def _messages(page_below: Callable[[int], _Rows], name: str) -> Iterator[str]:
    rows = page_below(_NEWEST)
    damaged = 0
    while rows:
        for _, data in rows:
            try:
                text = typed_text(json.loads(data or ""))
            except (ValueError, AttributeError):  # MySQL cuts an event at 64 KB
                damaged += 1
            else:
                if text is not None:
                    yield text
        rows = page_below(rows[-1][0])
    if damaged:
        logger.warning("%s: left out for not being whole JSON: %d events.", name, damaged)


def typed_text(event: dict[str, Any]) -> str | None:
    """What a person typed, if this is such an event of Rasa's."""
    text = event.get("text")
    is_typed = event.get("event") == "user" and isinstance(text, str)
    return text if is_typed and not str(text).startswith(_EXTERNAL_PREFIX) else None
