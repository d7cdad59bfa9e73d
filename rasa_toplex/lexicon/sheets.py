"""Entries as CSV, the way that spreadsheets save and open it."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice, takewhile
from operator import itemgetter
from typing import NamedTuple

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import (
    Tables,
    checked_name,
    chunks_of,
    entries_of,
    join_lines,
    to_line,
)

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 2
_ROWS_ABOVE_A_HEADER = 20
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?$', re.IGNORECASE)
_NOTE = re.compile(rf'{_STATED_SEPARATOR.pattern}|"?# ', re.IGNORECASE)  # above the first row
_HEADINGS = {
    "text": ("text", "entry", "name", "term", "phrase", "synonym"),
    "value": ("value", "canonical value", "canonical"),
    "entity": ("entity", "entity type"),
}
# What a spreadsheet would run as a formula, or turn into a number, a date or a flag. An
# apostrophe before it keeps it text; one that has apostrophes already gets another.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NOT_TEXT = re.compile(
    rf"""'*(?: [=+\-@＝＋－＠]
             | (?: true | false | \#n/a
                 | (?=.*\d) (?: [\d\s.,:/%$€£()+-] | {_MONTH}\b | {_MONTH}(?=\d) | e | [ap]m )+
               ) \Z )""",
    re.VERBOSE | re.IGNORECASE,
)


class _Layout(NamedTuple):
    separator: str
    header_rows: int = 0  # the header, and what stands above it
    width: int = 2
    text: int = 0
    value: int | None = 1
    entity: int | None = None


def read_csv(text: str, table: str, separators: str = _SEPARATORS) -> Tables:
    """Columns go by their headings. With none, the first is the text and the second its value."""
    layout = _layout(text, table, separators)
    rows = csv.reader(_lines(text), delimiter=layout.separator, skipinitialspace=True, strict=True)
    done: dict[str, list[str]] = defaultdict(list)
    try:
        for _ in islice(rows, layout.header_rows):
            pass
        before = -1
        while before < rows.line_num:
            before = rows.line_num
            for name, lines in _read_rows(islice(rows, 1000), layout, table).items():
                done[checked_name(name)].append(join_lines(lines))
    except csv.Error as error:
        raise LexiconError(
            f"line {rows.line_num}: this is not valid CSV ({error}). A cell that opens with a "
            "quotation mark must close with one, and any inside it must be doubled."
        ) from None
    except LexiconError as error:
        raise LexiconError(f"line {rows.line_num}: {error}") from None
    return {name: "".join(parts) for name, parts in done.items()} or {checked_name(table): ""}


def write_csv(tables: Tables) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)  # or a semicolon could start a new cell
    writer.writerow(["entity", "text", "value"])
    for name, lines in sorted(tables.items()):
        for text, value in sorted(entries_of(lines), key=lambda entry: entry.text):
            cells = (name, text, value or "")
            writer.writerow([f"'{cell}" if _NOT_TEXT.match(cell) else cell for cell in cells])
    return sheet.getvalue()


def _lines(text: str) -> Iterator[str]:
    for chunk in chunks_of(text):
        # A table copied from a chat or a wiki keeps its code fence.
        yield from ["\n" if line[:3] == "```" else f"{line}\n" for line in chunk]


def _read_rows(rows: Iterator[list[str]], layout: _Layout, table: str) -> dict[str, list[str]]:
    separator, _, width, *columns = layout
    cells_of = itemgetter(*(-1 if column is None else column for column in columns))
    padding = [""] * (width + 1)
    lines = defaultdict(list)
    for row in rows:
        if len(row) > width and "".join(row[width:]).strip():
            raise LexiconError(
                f"this row has {len(row)} cells, which is too many. Put quotes around a text that "
                f"holds {separator!r}, or name the columns in a first row: text, value, entity."
            )
        text, value, name = cells = cells_of(row + padding)
        if "'" in (text[:1], value[:1], name[:1]):
            text, value, name = (
                cell[1:] if cell[:1] == "'" and _NOT_TEXT.match(cell) else cell for cell in cells
            )
        if line := to_line(text, value):
            lines[table if layout.entity is None else name].append(line)
            if layout.entity is not None and not name.strip():
                raise LexiconError(f"the entry '{text}' has no entity. Fill it in, or delete it.")
        elif value.strip():
            raise LexiconError(f"the value '{value}' has no text. Fill it in, or delete it.")
    return lines


def _layout(text: str, table: str, separators: str) -> _Layout:
    sample = list(islice(_lines(text), 200))
    notes = len(list(takewhile(_NOTE.match, sample)))
    if sample and (stated := _STATED_SEPARATOR.match(sample[0])):
        separators = stated[1]
    sample[:notes] = ["\n"] * notes
    readings = {}
    for separator in separators:
        try:
            readings[separator] = list(
                csv.reader(sample, delimiter=separator, skipinitialspace=True)
            )
        except csv.Error:
            readings[separator] = []  # reading the whole file will name the line
    # The separator is the one that cuts most rows.
    cuts = {mark: sum(len(row) > 1 for row in rows) for mark, rows in readings.items()}
    ranked = sorted(cuts, key=lambda mark: -cuts[mark])
    headers = [found for mark in ranked if (found := _header(readings[mark], mark, table))]
    if headers:
        widest = max(headers, key=lambda layout: layout.width)
        return widest if widest.width > 1 else widest._replace(separator=separators[0])
    if cuts[ranked[0]] * 2 < sum(bool(row) for row in readings[ranked[0]]):
        ranked[0] = separators[0]  # a few texts hold a semicolon or a bar
    return _Layout(ranked[0], header_rows=notes)


def _header(rows: list[list[str]], separator: str, table: str) -> _Layout | None:
    first = True
    for number, row in enumerate(rows[:_ROWS_ABOVE_A_HEADER], 1):
        headings = [" ".join(cell.replace("_", " ").lower().split()) for cell in row]
        columns = {
            role: next((headings.index(name) for name in names if name in headings), None)
            for role, names in _HEADINGS.items()
        }
        own_name = table.replace("_", " ").lower()
        if columns["text"] is None and own_name in headings:
            columns["text"] = headings.index(own_name)
        named = sum(column is not None for column in columns.values())
        # Further down, a lone "name" is an entry; unless a title and an empty row stand above it.
        above = rows[: number - 1]
        set_off = first or named > 1 or _is_title(above, row)
        set_off = set_off or (not any(above[-1]) and sum(map(any, above)) <= _MOST_TITLE_ROWS)
        if columns["text"] is not None and set_off:
            _check_headings(headings, columns)
            return _Layout(
                separator, number, len(row), columns["text"], columns["value"], columns["entity"]
            )
        if first and named and sum(map(bool, headings)) > 1 and columns["text"] is None:
            raise LexiconError(f"line {number}: the header has no column 'text'. Name it so.")
        first = first and not any(headings)
    return None


def _is_title(above: list[list[str]], row: list[str]) -> bool:
    return sum(map(bool, row)) > 1 and all(sum(map(bool, cells)) <= 1 for cells in above)


def _check_headings(headings: list[str], columns: dict[str, int | None]) -> None:
    """Other columns are ignored, so a misspelt or doubled heading would lose data in silence."""
    for role, column in columns.items():
        if column is None and (near := get_close_matches(role, headings, n=1, cutoff=0.78)):
            raise LexiconError(f"the header has a column '{near[0]}'. Did you mean '{role}'?")
        if column is not None and headings.count(headings[column]) > 1:
            raise LexiconError(f"the header has two columns '{headings[column]}'. Rename one.")
