"""Reads unlabelled messages: text, CSV, JSON Lines, or Rasa's SQL tracker store."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from rasa_toplex.data.files import quoted, read_text
from rasa_toplex.data.formats.rasa_examples import is_payload
from rasa_toplex.data.formats.sheets import (
    WORKBOOK_ADVICE,
    WORKBOOK_SUFFIXES,
    heading_key,
    listed,
    open_sheet,
)
from rasa_toplex.errors import DataError
from rasa_toplex.lexicon.formats.columns import split_columns
from rasa_toplex.review.tracker_store import server_messages, sqlite_messages, typed_text

MAX_MESSAGES = 2_000_000  # from one source, repeats included

_HEADINGS = ("text", "message", "utterance", "query", "sentence")
_SQLITE_URL = "sqlite:///"
_KNOWN = (
    "text (.txt), CSV (.csv, .tsv), JSON Lines (.jsonl), or a tracker store (.db, or a URL such "
    "as postgresql://USER@HOST/DATABASE)"
)


def read_messages(address: str, last: int | None = None) -> list[str]:
    """What people typed, oldest first, with no blank text or button's payload.

    `messages.csv#text=Body` names the column, or the key in JSON Lines.
    """
    typed = (text for text in _newest_first(address) if text.strip() and not is_payload(text))
    texts = list(islice(typed, min(last or MAX_MESSAGES + 1, MAX_MESSAGES + 1)))
    name = "The tracker store" if "://" in address else address  # a URL may hold a password
    if len(texts) > MAX_MESSAGES:
        raise DataError(
            f"{name} has over {MAX_MESSAGES:,} messages. Take the newest, as with --last 50000."
        )
    if not texts:
        raise DataError(f"{name} has no messages, other than blank ones and buttons' payloads.")
    return texts[::-1]


def _newest_first(address: str) -> Iterable[str]:
    if address.startswith(_SQLITE_URL):
        return sqlite_messages(Path(address.removeprefix(_SQLITE_URL)))
    if "://" in address:
        return server_messages(address)
    name, columns = split_columns(address)
    path, headings = Path(name), [columns.text] if columns.text else _HEADINGS
    suffix = path.suffix.lower()
    if suffix in (".db", ".sqlite", ".sqlite3"):
        return sqlite_messages(path)
    if suffix in (".jsonl", ".ndjson", ".json", ".log"):  # .log: Rasa's file event broker
        texts = _json_lines(path, headings)
    elif suffix in (".csv", ".tsv") or columns.text:
        texts = _column(path, headings, is_named=bool(columns.text))
    elif suffix in (".txt", ""):
        texts = iter(read_text(path).split("\n"))
    else:
        advice = WORKBOOK_ADVICE if suffix in WORKBOOK_SUFFIXES else f"Give {_KNOWN}."
        raise DataError(f"Messages cannot be read from {path}. {advice}")
    return reversed(list(texts))


def _column(path: Path, headings: Sequence[str], is_named: bool) -> Iterator[str]:
    sheet = open_sheet(read_text(path), path.suffix, path, headings)
    column = sheet.column(headings)
    if column is None and (is_named or len(sheet.headings()) > 1):
        raise sheet.error(sheet.line, _no_text("column", sheet.headings(), headings, path))
    return (row[column or 0] for _, row in sheet.rows())


def _json_lines(path: Path, headings: Sequence[str]) -> Iterator[str]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                yield _text_of(json.loads(line), headings, path)
            except (ValueError, RecursionError):
                raise DataError(
                    f"{path}, line {number}: {quoted(line, 60)} is not whole JSON. Give one "
                    'object on each line, as in {"text": "hello"}.'
                ) from None
            except DataError as error:
                raise DataError(f"{path}, line {number}: {error}") from None


def _text_of(record: Any, headings: Sequence[str], path: Path) -> str:
    if isinstance(record, dict):
        if headings == _HEADINGS and record.keys() >= {"event", "timestamp"}:
            return typed_text(record) or ""  # Rasa's events, among them the assistant's own texts
        fields = {heading_key(key): value for key, value in record.items()}
        key = next((key for key in map(heading_key, headings) if key in fields), None)
        if key is None:
            raise DataError(_no_text("key", list(record), headings, path))
        record = fields[key]
    if isinstance(record, dict | list):
        raise DataError(
            f"a message must be text, not {quoted(json.dumps(record), 60)}. Give one object on "
            'each line, as in {"text": "hello"}.'
        )
    return record if isinstance(record, str) else "" if record is None else json.dumps(record)


def _no_text(kind: str, found: list[str], headings: Sequence[str], path: Path) -> str:
    return (
        f"no {kind} is called {quoted(headings[0])}. Found: {listed(found)}. "
        f"Name the one that holds the messages, as in '{path}#text=NAME'."
    )
