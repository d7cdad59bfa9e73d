"""Turning the text of a lexicon file or reply into tables."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.intent_sheet import looks_like_intent_sheet
from rasa_toplex.data.formats.rasa_blocks import Block, load_sections, nlu_blocks
from rasa_toplex.data.formats.sheets import WORKBOOK_ADVICE, WORKBOOK_SUFFIXES, Sheet, open_sheet
from rasa_toplex.errors import DataError, LexiconError
from rasa_toplex.lexicon.entries import (
    ANY_ENTITY,
    MAX_ENTRY_CHARACTERS,
    checked_name,
    chunks_of,
    to_line,
)
from rasa_toplex.lexicon.formats.columns import USUAL_COLUMNS, Columns, text_headings
from rasa_toplex.lexicon.formats.damage import check_entries, check_whole
from rasa_toplex.lexicon.formats.sheets import read_sheet
from rasa_toplex.lexicon.tables import Table, Tables, merged

logger = logging.getLogger(__name__)

# A folder may hold Rasa's other files too, which have no entries.
_RASA_KEYS = {"nlu", "version", "stories", "rules", "responses", "flows", "intents", "slots"}
_NO_ENTRIES = {ANY_ENTITY: Table()}  # but a sign that the file is not blank
_INNER_TAB = re.compile(r"\S *\t[ \t]*\S")
_QUOTED_CELL = re.compile(r'^ *"((?:[^"]|""){1,600})" *$', re.MULTILINE)


class Contents(NamedTuple):
    """One version of a file or reply, by which the next is judged."""

    tables: Tables
    text: str = ""  # empty where only the tables were kept, as in a model


class _Input(NamedTuple):
    text: str
    suffix: str
    table: str
    origin: object
    columns: Columns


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
    """The tables in a text, unless it looks half written or like an error message.

    `table` names the entries for which the text names none, and `origin` is for messages.
    """
    suffix, before = checked_suffix(suffix, origin), before or Contents({})
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LexiconError(f"{origin}, line {line}: a NUL character is not text. Save it as UTF-8.")
    ended = f"{text}\n\n" if text and suffix == ".json" else text  # JSON that is cut is invalid
    check_whole(ended, before.text, origin, reply=reply)
    try:
        tables = _READERS[suffix](_Input(text, suffix, table, origin, columns))
    except LexiconError as error:
        raise LexiconError(f"{origin}: {error}") from None
    except DataError as error:  # it names the origin already
        raise LexiconError(str(error)) from None
    check_entries(ended, tables, before.tables, origin)
    return Contents(tables, text)


def checked_suffix(suffix: str, origin: object) -> str:
    if suffix.lower() not in _READERS:
        advice = f" {WORKBOOK_ADVICE}" if suffix.lower() in WORKBOOK_SUFFIXES else ""
        raise LexiconError(
            f"{origin}: a lexicon file's name ends in {', '.join(_READERS)}.{advice}"
        )
    return suffix.lower()


def is_lexicon_file(path: PurePath) -> bool:
    """Whether a folder's file is read. JSON there is more likely training data than a lexicon."""
    return path.suffix.lower() in _READERS.keys() - {".json"}


def _sheet(given: _Input) -> Sheet:
    headings = text_headings(given.table, given.columns)
    return open_sheet(given.text, given.suffix, given.origin, headings)


def _read_sheet(given: _Input) -> Tables:
    if given.columns == USUAL_COLUMNS and looks_like_intent_sheet(given.text):
        logger.info("%s has a column of intents, so it is taken as training data.", given.origin)
        return dict(_NO_ENTRIES)
    return read_sheet(_sheet(given), given.table, given.columns)


def _read_lines(given: _Input) -> Tables:
    """Lines are kept as typed, since tidying a million of them would delay each small edit."""
    lines, sheet, passed = given.text, _sheet(given), 0
    # Further down a plain list, "Name, rank and number" is an entry.
    is_header = sheet.has_header and (not sheet.titles or "value" in str(sheet.header).lower())
    if (is_header and len(sheet.headings()) > 1) or ("\t" in lines and _INNER_TAB.search(lines)):
        return _read_sheet(given)
    if sheet.has_header and not sheet.titles:
        logger.info("%s: %s is taken as a heading.", given.origin, quoted(sheet.headings()[0]))
        lines, passed = "".join(lines.split("\n", sheet.line)[sheet.line :]), sheet.line
    lines = lines.replace("\t", " ")
    if '"' in lines:  # a spreadsheet puts quotes around a cell that holds a comma or a quote
        lines = _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"').replace("\n", " "), lines)
    for chunk in chunks_of(lines):
        if max(map(len, chunk)) > MAX_ENTRY_CHARACTERS:
            for number, line in enumerate(chunk, passed + 1):
                _line_at(number, line)
        passed += len(chunk)
    packed = lines if lines.endswith("\n") or not lines else lines + "\n"
    return {checked_name(given.table): Table(packed)}


def _read_yaml(given: _Input) -> Tables:
    """Rasa's lookups and synonyms. Examples are left unread: what they annotate is not listed."""
    sections = load_sections(given.text, str(given.origin))
    if sections is None:
        return {}
    if _RASA_KEYS.isdisjoint(sections):
        raise LexiconError("Rasa's YAML has 'nlu:' at its top, and '- lookup: NAME' under that.")
    return merged(map(_block_tables, nlu_blocks(sections, str(given.origin))))


def _block_tables(block: Block) -> Tables:
    if block.kind == "lookup":
        return {checked_name(block.name): Table.join(_block_parts(block))}
    if block.kind == "synonym":
        return {ANY_ENTITY: Table.join(_block_parts(block, block.name))}
    return _NO_ENTRIES


def _block_parts(block: Block, value: str | None = None) -> Iterator[Table]:
    items = block.items()
    while batch := list(islice(items, 1000)):
        yield Table.of_lines([_line_at(number, text, value) for text, _, number in batch])
        time.sleep(0)  # gives a parse its turn


def _line_at(number: int, text: str, value: str | None = None) -> str:
    try:
        return to_line(text, value)
    except LexiconError as error:
        raise LexiconError(f"line {number}: {error}") from None


def _read_json(given: _Input) -> Tables:
    try:
        # Numbers stay as they are spelt.
        document = json.loads(given.text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise LexiconError(f"this is not valid JSON ({error}).") from None
    if isinstance(document, list):
        document = {given.table: document}
    elif isinstance(document, dict) and isinstance(document.get("entries"), list):
        document = {checked_name(document.get("entity", given.table)): document["entries"]}
    if not isinstance(document, dict) or not all(isinstance(v, list) for v in document.values()):
        raise LexiconError('JSON must map entity names to lists, as in {"city": ["Oslo"]}.')
    return merged({checked_name(name): Table.of(entries)} for name, entries in document.items())


_READERS: dict[str, Callable[[_Input], Tables]] = {
    ".yml": _read_yaml,
    ".yaml": _read_yaml,
    ".txt": _read_lines,
    ".csv": _read_sheet,
    ".tsv": _read_sheet,
    ".json": _read_json,
}
