"""The rows of CSV and TSV, as spreadsheets save them."""

import csv
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

from rasa_toplex.data.files import quoted
from rasa_toplex.errors import DataError

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".fods", ".numbers"}
WORKBOOK_ADVICE = 'Save each sheet of a workbook as "CSV UTF-8".'

_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|", ".txt": "\t,;|"}  # the usual one first
_SAMPLED_LINES = 200
_MAX_TITLE_ROWS = 20
_MAX_TITLES_OF_A_COLUMN = 2
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?$', re.IGNORECASE | re.MULTILINE)
_NOTE = re.compile(rf'{_STATED_SEPARATOR.pattern}|"?# ', re.IGNORECASE)


class Sheet(NamedTuple):
    text: str
    origin: object  # for messages
    separator: str
    header: list[str]  # or, where none was found, the first row
    line: int  # where that row ends
    has_header: bool
    titles: list[str]  # the rows above the header

    def column(self, headings: Collection[str]) -> int | None:
        """The column that has the first of these headings to occur."""
        found = list(map(heading_key, self.header)) if self.has_header else []
        for heading in filter(None, map(heading_key, headings)):
            if found.count(heading) > 1:
                raise self.error(
                    self.line, f"two columns are headed {quoted(heading)}. Rename one."
                )
            if heading in found:
                return found.index(heading)
        return None

    def headings(self, but: Collection[int | None] = ()) -> list[str]:
        cells = (cell.strip() for column, cell in enumerate(self.header) if column not in but)
        return list(filter(None, cells))

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row of data with its line. A row may be blank, and is as wide as the header."""
        reader = csv.reader(
            _lines(self.text), delimiter=self.separator, skipinitialspace=True, strict=True
        )
        width = max((at + 1 for at, cell in enumerate(self.header) if cell.strip()), default=1)
        first = self.line + self.has_header
        repeat = self.header if self.has_header and len(self.headings()) > 1 else None
        try:
            for row in reader:
                if reader.line_num < first or row == repeat:  # as where two files were joined
                    continue
                if len(row) != width:
                    if "".join(row[width:]).strip():
                        raise self._too_wide(reader.line_num, row)
                    row = (row + [""] * width)[:width]
                yield reader.line_num, row
        except csv.Error as error:
            raise self.error(
                reader.line_num,
                f"this is not valid CSV ({error}). A cell that opens with a quotation mark must "
                "close with one, and any inside it must be doubled.",
            ) from None

    def error(self, line: int, problem: object) -> DataError:
        return DataError(f"{self.origin}, line {line}: {problem}")

    def _too_wide(self, line: int, row: list[str]) -> DataError:
        return self.error(
            line,
            f"{quoted(self.separator.join(row))} has a cell with no heading above it. Give each "
            f"column a heading in the first row, or put quotes around a text that holds "
            f"{self.separator!r}.",
        )


def open_sheet(text: str, suffix: str, origin: object, headings: Collection[str]) -> Sheet:
    """The header is the first row that holds one of these headings, under a title at most."""
    sample = list(islice(_lines(text), _SAMPLED_LINES))
    notes = len(list(takewhile(_NOTE.match, sample)))
    sample[:notes] = ["\n"] * notes
    stated = _STATED_SEPARATOR.match(text)
    separators = stated[1] if stated else _SEPARATORS.get(suffix.lower(), _SEPARATORS[".csv"])
    readings = {separator: _sampled_rows(sample, separator) for separator in separators}
    wanted = set(map(heading_key, headings))
    sheets = [
        Sheet(text, origin, separator, row, line, True, titles)
        for separator, rows in readings.items()
        for line, row, titles in _headers(rows, wanted)
    ]
    if sheets:  # a lone heading above a wider header is its title
        return min(sheets, key=lambda it: (len(it.headings()) < 2, it.line, -len(it.headings())))
    # A few texts may hold a semicolon or a bar, but a separator cuts most rows.
    cuts = {mark: sum(len(row) > 1 for _, row in rows) for mark, rows in readings.items()}
    likeliest = max(cuts, key=cuts.__getitem__)
    is_likely = 2 * cuts[likeliest] >= sum(bool(row) for _, row in readings[likeliest])
    separator = likeliest if is_likely and separators[0] != "\t" else separators[0]
    filled = ((line, row) for line, row in readings[separator] if _filled(row))
    line, row = next(filled, (notes + 1, []))
    return Sheet(text, origin, separator, row, line, False, [])


def heading_key(heading: str) -> str:
    """`Product_Name` and `product name` are one heading."""
    return " ".join(re.sub("[_-]", " ", heading).casefold().split())


def listed(headings: list[str]) -> str:
    return ", ".join(quoted(heading, 40) for heading in headings[:60]) or "none"


def _lines(text: str) -> Iterator[str]:
    # A table copied from a chat or a wiki keeps its code fence.
    lines = map(re.Match.group, _LINE.finditer(text))
    return ("\n" if line[:3] == "```" else line for line in lines) if "```" in text else lines


def _sampled_rows(lines: list[str], separator: str) -> list[tuple[int, list[str]]]:
    reader, rows = csv.reader(lines, delimiter=separator, skipinitialspace=True), []
    with suppress(csv.Error):  # reading the whole file will name the line
        for row in reader:
            rows.append((reader.line_num, row))
    return rows


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _headers(
    rows: list[tuple[int, list[str]]], wanted: set[str]
) -> Iterator[tuple[int, list[str], list[str]]]:
    """Rows that can be the header, with their titles. Among entries, "name" is one more entry."""
    above: list[list[str]] = []
    for line, row in rows[:_MAX_TITLE_ROWS]:
        cells, titles = _filled(row), [" ".join(title) for title in above if title]
        if len(cells) > 1:
            is_set_off = not above or len(above[-1]) < 2
        else:
            is_set_off = not titles or (not above[-1] and len(titles) <= _MAX_TITLES_OF_A_COLUMN)
        if is_set_off and not wanted.isdisjoint(map(heading_key, cells)):
            yield line, row, titles
        above.append(cells)
