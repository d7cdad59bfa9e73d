"""Entries as CSV, the way that spreadsheets save and open it."""

import csv
import io
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from itertools import islice, takewhile
from operator import itemgetter
from typing import NamedTuple

from rasa_toplex.data.files import quoted
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import (
    Tables,
    checked_name,
    chunks_of,
    entries_of,
    join_lines,
    to_line,
)

logger = logging.getLogger(__name__)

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
_IDLE_HEADINGS = {"id", "note", "notes", "comment", "comments", "remark", "remarks", "description"}
# What a spreadsheet would run as a formula, or turn into a number, a date or a flag. An
# apostrophe before it keeps it text; one that has apostrophes already gets another.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NOT_TEXT = re.compile(
    rf"""'* (?!')
         (?: [=+\-@＝＋－＠]
           | (?: true | false | \#n/a
               | (?=.*\d) (?: [\d\s.,:/%$€£()+-] | {_MONTH}\b | {_MONTH}(?=\d) | e | [ap]m )+
             ) \Z )""",
    re.VERBOSE | re.IGNORECASE,
)


class _Layout(NamedTuple):
    separator: str
    skipped_rows: int = 0  # the header, and what stands above it
    header: list[str] | None = None  # given if a row just like it can be no entry
    width: int = 2
    text: int = 0
    value: int | None = 1
    entity: int | None = None


class _Header(NamedTuple):
    """A row that reads like a header when it is cut at this separator."""

    separator: str
    above: list[list[str]]
    cells: list[str]
    columns: dict[str, int]  # by role: text, value or entity


def read_csv(text: str, table: str, origin: object, usual_separator: str = ",") -> Tables:
    """Columns go by their headings. With none, the first is the text and the second its value."""
    layout = _layout(text, table, origin, usual_separator)
    rows = csv.reader(_lines(text), delimiter=layout.separator, skipinitialspace=True, strict=True)
    done: dict[str, list[str]] = defaultdict(list)
    try:
        for _ in islice(rows, layout.skipped_rows):
            pass
        before = -1
        while before < rows.line_num:
            before = rows.line_num
            for name, lines in _read_rows(islice(rows, 1000), layout, table).items():
                done[name].append(join_lines(lines))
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
    separator, _, header, width, *columns = layout
    cells_of = itemgetter(*(-1 if column is None else column for column in columns))
    padding = [""] * (width + 1)  # so the cell at -1, of an absent column, is empty
    checked = cache(checked_name)
    lines = defaultdict(list)
    for row in rows:
        if row == header:  # two files were joined
            continue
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
            if layout.entity is not None and not name.strip():
                raise LexiconError(f"{quoted(text)} has no entity. Fill it in, or delete the row.")
            lines[checked(name or table)].append(line)
        elif value.strip():
            raise LexiconError(f"the value {quoted(value)} has no text. Fill it in, or delete it.")
    return lines


def _layout(text: str, table: str, origin: object, usual: str) -> _Layout:
    sample = list(islice(_lines(text), 200))
    notes = len(list(takewhile(_NOTE.match, sample)))
    stated = _STATED_SEPARATOR.match(sample[0]) if sample else None
    usual, others = (stated[1], "") if stated else (usual, _SEPARATORS)
    sample[:notes] = ["\n"] * notes
    readings = {separator: _cut(sample, separator) for separator in usual + others}
    headers = [found for mark, rows in readings.items() for found in _headers(rows, mark, table)]
    if headers:
        # A lone heading above a wider header is its title.
        header = min(headers, key=lambda it: (_filled(it.cells) < 2, len(it.above), -len(it.cells)))
        return _layout_under(header, origin)
    # The separator cuts most rows: a few texts may hold a semicolon or a bar. TSV quotes no comma.
    cuts = {mark: sum(len(row) > 1 for row in rows) for mark, rows in readings.items()}
    likeliest = max(cuts, key=cuts.__getitem__)
    is_likely = usual != "\t" and cuts[likeliest] * 2 >= sum(map(bool, readings[likeliest]))
    return _Layout(likeliest if is_likely else usual, notes)


def _cut(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []  # reading the whole file will name the line


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _heading(cell: str) -> str:
    return " ".join(cell.replace("_", " ").lower().split())


def _headers(rows: list[list[str]], separator: str, table: str) -> Iterator[_Header]:
    known = {**_HEADINGS, "text": (*_HEADINGS["text"], _heading(table))}
    for index, row in enumerate(rows[:_ROWS_ABOVE_A_HEADER]):
        headings = list(map(_heading, row))
        columns: dict[str, int] = {}
        for role, names in known.items():
            found = [headings.index(name) for name in names if name and name in headings]
            if free := [column for column in found if column not in columns.values()]:
                columns[role] = free[0]
        if len(columns) > 1 or (columns and _is_set_off(row, rows[:index])):
            yield _Header(separator, rows[:index], row, columns)


def _is_set_off(row: list[str], above: list[list[str]]) -> bool:
    """Whether a title at most stands above the row. Among entries, "name" is one more of them."""
    widths = list(map(_filled, above))
    if max(widths, default=0) < min(_filled(row), 2):
        return True
    return widths[-1] == 0 and sum(map(bool, widths)) <= _MOST_TITLE_ROWS


def _layout_under(header: _Header, origin: object) -> _Layout:
    separator, above, cells, columns = header
    line = len(above) + 1
    if doubt := _doubt(header):
        raise LexiconError(f"line {line}: {doubt}")
    if titles := [row for row in above if _filled(row)]:
        logger.warning(
            "%s: what stands above the header in line %d is taken as a title, from %s on.",
            *(origin, line, quoted(separator.join(titles[0]))),
        )
    places = columns["text"], columns.get("value"), columns.get("entity")
    if _filled(cells) == 1:  # what stands beside it would be lost
        return _Layout(separator, line, None, columns["text"] + 1, *places)
    return _Layout(separator, line, cells, len(cells), *places)


def _doubt(header: _Header) -> str | None:
    """Other columns are ignored, so a wrong guess about a header would lose data in silence."""
    headings, columns = list(map(_heading, header.cells)), header.columns
    others = [name for at, name in enumerate(headings) if name and at not in columns.values()]
    for role in _HEADINGS:
        if role not in columns and (near := get_close_matches(role, others, n=1, cutoff=0.78)):
            return f"the header has a column {quoted(near[0])}. Did you mean '{role}'?"
        if role in columns and headings[columns[role]] in others:
            return f"the header has two columns {quoted(headings[columns[role]])}. Rename one."
    row = quoted(header.separator.join(header.cells))
    as_entry = f"If it is an entry, make text{header.separator}value the file's first row."
    if header.above and _filled(header.above[-1]) > 1:
        return (
            f"{row} reads like a header, but the rows above it read like entries. Move it to the "
            f"top, or leave an empty row under a title. {as_entry}"
        )
    if "text" not in columns:
        return f"{row} reads like a header, but has no column 'text'. Name one so. {as_entry}"
    could_be_entry = len(columns) == 1 and not any(headings[2:])
    if could_be_entry and others and others[0] not in _IDLE_HEADINGS:
        return (
            f"{row} could be a header or an entry. {as_entry} If it is a header, rename "
            f"{quoted(others[0])} to 'value', or to 'note' to have that column ignored."
        )
    return None
