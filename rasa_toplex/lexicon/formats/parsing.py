"""Turning the text of a lexicon file or reply into tables."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from rasa_toplex.data.formats.rasa_blocks import Block, load_sections, nlu_blocks
from rasa_toplex.errors import DataError, LexiconError
from rasa_toplex.lexicon.entries import (
    ANY_ENTITY,
    MAX_ENTRY_CHARACTERS,
    Tables,
    checked_name,
    chunks_of,
    join_lines,
    merged,
    to_line,
    to_lines,
)
from rasa_toplex.lexicon.formats.columns import USUAL_COLUMNS, Columns
from rasa_toplex.lexicon.formats.damage import check_entries, check_whole
from rasa_toplex.lexicon.formats.sheets import read_csv

# A folder may hold Rasa's other files too, which have no entries.
_RASA_KEYS = {"nlu", "version", "stories", "rules", "responses", "flows", "intents", "slots"}


class Contents(NamedTuple):
    """One version of a file or reply, by which the next is judged."""

    tables: Tables
    text: str = ""  # empty where only the tables were kept, as in a model


def parse_contents(
    text: str,
    suffix: str,
    table: str,
    origin: object,
    *,
    columns: Columns = USUAL_COLUMNS,
    before: Contents | None = None,
    reply: bool = False,
) -> Contents:
    """As `parse_tables`, but a text that looks half written or like an error is refused."""
    before = before or Contents({})
    is_json = suffix.lower() == ".json"  # which is invalid wherever it is cut
    check_whole(text, "" if is_json else before.text, origin, reply=reply)
    tables = parse_tables(text, suffix, table, origin, columns)
    check_entries(f"{text}\n" if is_json else text, tables, before.tables, origin)
    return Contents(tables, text)


def parse_tables(
    text: str, suffix: str, table: str, origin: object, columns: Columns = USUAL_COLUMNS
) -> Tables:
    """`table` names the entries for which the text names none; `origin` is for messages."""
    reader = _READERS[checked_suffix(suffix, origin)]
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LexiconError(f"{origin}, line {line}: a NUL character is not text. Save it as UTF-8.")
    try:
        return reader(text, table, origin)
    except LexiconError as error:
        raise LexiconError(f"{origin}: {error}") from None
    except DataError as error:  # it names the origin already
        raise LexiconError(str(error)) from None


def checked_suffix(suffix: str, origin: object) -> str:
    if suffix.lower() not in _READERS:
        raise LexiconError(f"{origin}: a lexicon file's name ends in {', '.join(_READERS)}.")
    return suffix.lower()


def is_lexicon_file(path: PurePath) -> bool:
    """Whether a folder's file is read. JSON there is more likely training data than a lexicon."""
    return path.suffix.lower() in _READERS.keys() - {".json"}


def _read_lines(text: str, table: str, origin: object) -> Tables:
    """Lines are kept as typed, since tidying a million of them would delay each small edit."""
    lines = text.replace("\t", " ")
    passed = 0
    for chunk in chunks_of(lines):
        if max(map(len, chunk)) > MAX_ENTRY_CHARACTERS:
            for number, line in enumerate(chunk, passed + 1):
                _line_at(number, line)
        passed += len(chunk)
    return {checked_name(table): lines if lines.endswith("\n") or not lines else lines + "\n"}


def _read_yaml(text: str, table: str, origin: object) -> Tables:
    """Rasa's lookups and synonyms. Examples are left unread: what they annotate is not listed."""
    sections = load_sections(text, str(origin))
    if sections is None:
        return {}
    if _RASA_KEYS.isdisjoint(sections):
        raise LexiconError("Rasa's YAML has 'nlu:' at its top, and '- lookup: NAME' under that.")
    return merged(map(_block_tables, nlu_blocks(sections, str(origin))))


def _block_tables(block: Block) -> Tables:
    if block.kind == "lookup":
        return {checked_name(block.name): "".join(_block_lines(block))}
    if block.kind == "synonym":
        return {ANY_ENTITY: "".join(_block_lines(block, block.name))}
    return {ANY_ENTITY: ""}  # no entries, but a sign that the file is not blank


def _block_lines(block: Block, value: str | None = None) -> Iterator[str]:
    items = block.items()
    while batch := list(islice(items, 1000)):
        yield join_lines([_line_at(number, text, value) for text, _, number in batch])
        time.sleep(0)  # gives a parse its turn


def _line_at(number: int, text: str, value: str | None = None) -> str:
    try:
        return to_line(text, value)
    except LexiconError as error:
        raise LexiconError(f"line {number}: {error}") from None


def _read_json(text: str, table: str, origin: object) -> Tables:
    try:
        # Numbers stay as they are spelt.
        document = json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise LexiconError(f"this is not valid JSON ({error}).") from None
    if isinstance(document, list):
        document = {table: document}
    elif isinstance(document, dict) and isinstance(document.get("entries"), list):
        document = {checked_name(document.get("entity", table)): document["entries"]}
    if not isinstance(document, dict) or not all(isinstance(v, list) for v in document.values()):
        raise LexiconError('JSON must map entity names to lists, as in {"city": ["Oslo"]}.')
    return merged({checked_name(name): to_lines(entries)} for name, entries in document.items())


_READERS: dict[str, Callable[[str, str, object], Tables]] = {
    ".yml": _read_yaml,
    ".yaml": _read_yaml,
    ".txt": _read_lines,
    ".csv": read_csv,
    ".tsv": partial(read_csv, usual_separator="\t"),
    ".json": _read_json,
}
