"""Entries as a sheet, whose header says which column is the text and which the value."""

import csv
import io
import logging
import re
import time
from collections import defaultdict
from functools import cache
from itertools import islice

from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.sheets import Sheet, listed
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import checked_name, to_line
from rasa_toplex.lexicon.formats.columns import Columns, find_columns
from rasa_toplex.lexicon.tables import Table, Tables, merged

logger = logging.getLogger(__name__)

# What a spreadsheet saves in place of a formula that failed, or of a code that it has rounded.
_SPOILT = r"\#(?:N/A|(?:REF|VALUE|NUM|NULL|DIV/0|SPILL|ERROR)!|NAME\?) | \d[.,]\d+E\+\d\d"
_SPOILT_CELL = re.compile(_SPOILT, re.VERBOSE)
# What a spreadsheet would run as a formula, or turn into a number, a date or a flag. An
# apostrophe before it keeps it text; one that has apostrophes already gets another.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NOT_TEXT = re.compile(
    rf"""'* (?!')
         (?: [=+\-@＝＋－＠]
           | (?: true | false | {_SPOILT}
               | (?=.*\d) (?: [\d\s.,:/%$€£()+-] | {_MONTH}\b | {_MONTH}(?=\d) | e | [ap]m )+
             ) \Z )""",
    re.VERBOSE | re.IGNORECASE,
)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # by which exports keep a leading zero


def read_sheet(sheet: Sheet, table: str, columns: Columns) -> Tables:
    text_at, value_at, entity_at = places = find_columns(sheet, table, columns)
    if sheet.titles:
        logger.warning(
            "%s: what stands above the header in line %d is taken as a title, from %s on.",
            *(sheet.origin, sheet.line, quoted(sheet.titles[0])),
        )
    rows, checked, parts = sheet.rows(), cache(checked_name), []
    while batch := list(islice(rows, 1000)):
        lines = defaultdict(list)
        for number, row in batch:
            try:
                text, value = (
                    _typed(row[text_at]),
                    "" if value_at is None else _typed(row[value_at]),
                )
                name = table if entity_at is None else _typed(row[entity_at])
                if line := to_line(text, value):
                    if not name.strip():
                        raise LexiconError(f"{quoted(text)} has no entity. Fill it in.")
                    lines[checked(name)].append(line)
                elif value.strip():
                    raise LexiconError(f"the value {quoted(value)} has no text. Fill it in.")
            except LexiconError as error:
                raise sheet.error(number, error) from None
        parts.append({name: Table.of_lines(found) for name, found in lines.items()})
        time.sleep(0)  # gives a parse its turn
    if value_at is None and columns == Columns() and (others := sheet.headings(but=places)):
        logger.warning(
            "%s gives no values, since %s are ignored. To choose the value's column, add "
            "#value=HEADING to the path or URL.",
            *(sheet.origin, listed(others)),
        )
    return merged(parts) or {checked_name(table): Table()}


def _typed(cell: str) -> str:
    """A cell's text as it was typed into the spreadsheet."""
    if cell[:1] not in "'=#" and "E+" not in cell:
        return cell
    if _SPOILT_CELL.fullmatch(cell):
        raise LexiconError(
            f"{quoted(cell)} is a failed formula, or a code that a spreadsheet has rounded. Mend "
            "the cell or, if it is right, put an apostrophe before it."
        )
    if formula := _TEXT_FORMULA.fullmatch(cell):
        return formula[1]
    return cell[1:] if cell[:1] == "'" and _NOT_TEXT.match(cell) else cell


def write_csv(tables: Tables) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)  # or a semicolon could start a new cell
    writer.writerow(["entity", "text", "value"])
    for name, table in sorted(tables.items()):
        for text, value in sorted(table, key=lambda entry: entry.text):
            cells = (name, text, value or "")
            writer.writerow([f"'{cell}" if _NOT_TEXT.match(cell) else cell for cell in cells])
    return sheet.getvalue()
