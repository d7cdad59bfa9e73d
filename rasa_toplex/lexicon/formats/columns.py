"""Which column of a sheet is the text, which the value and which the entity type.

A source may name them after its path or URL: `products.csv#text=Title&value=Variant SKU`.
"""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.sheets import Sheet, heading_key, listed
from rasa_toplex.errors import DataError

_ROLE = "(?=(?:text|value|entity)=)"  # elsewhere, # and & are part of a path or a heading
_TEXT_HEADINGS = ("text", "entry", "name", "term", "phrase", "synonym")
_VALUE_HEADINGS = ("value", "canonical value", "canonical")
_ENTITY_HEADINGS = ("entity", "entity type")
_IDLE_HEADINGS = {"id", "note", "notes", "comment", "comments", "remark", "remarks", "description"}


class Columns(NamedTuple):
    """The heading of each column. None is a usual heading, and "" is no such column."""

    text: str | None = None
    value: str | None = None
    entity: str | None = None


USUAL_COLUMNS = Columns()


def split_columns(address: str) -> tuple[str, Columns]:
    """A path or URL without the fragment that names columns, and those columns."""
    address, *fragment = re.split(f"#{_ROLE}", address, maxsplit=1)
    pairs = (pair.partition("=") for part in fragment for pair in re.split(f"&{_ROLE}", part))
    return address, Columns(**{role: unquote(heading).strip() for role, _, heading in pairs})


def text_headings(table: str, columns: Columns) -> list[str]:
    """What may head the texts. In `cities.csv`, `city` and `city name` may too."""
    if columns.text:
        return [columns.text]
    name = heading_key(table)
    own = [name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)]
    own = [noun for noun in own if noun not in _VALUE_HEADINGS + _ENTITY_HEADINGS]
    return [*_TEXT_HEADINGS, *own, *(f"{noun} name" for noun in own)]


def find_columns(sheet: Sheet, table: str, columns: Columns) -> tuple[int, int | None, int | None]:
    """The places of the text, the value and the entity type. Where they are not plain, ask."""
    places: list[int | None] = []
    taken = {heading_key(heading) for heading in columns if heading}
    usual = text_headings(table, USUAL_COLUMNS), _VALUE_HEADINGS, _ENTITY_HEADINGS
    for named, headings in zip(columns, usual, strict=True):
        free = [heading for heading in headings if heading not in taken]
        places.append(sheet.column(free if named is None else [named]))
        if named and places[-1] is None and sheet.header:
            raise _unclear(sheet, table, f"no column is headed {quoted(named)}")
    text, value, entity = places
    if text is None:
        cells = sheet.headings()
        if len(cells) > 1 or _first_like(cells, "value", r".*\b(?:name|title)"):
            raise _unclear(sheet, table, "no heading says which column is the text")
        return next((at for at, cell in enumerate(sheet.header) if cell.strip()), 0), None, None
    others = sheet.headings(but=(text, entity))
    is_asked = columns == USUAL_COLUMNS and value is None and len(others) == 1
    if is_asked and heading_key(others[0]) not in _IDLE_HEADINGS:
        raise _unclear(sheet, table, f"no heading says whether {quoted(others[0])} is the value")
    return text, value, entity


def _unclear(sheet: Sheet, table: str, problem: str) -> DataError:
    """The line that the message offers is a proposal, which the reader checks against the list."""
    headings = sheet.headings()
    usual = "|".join(map(re.escape, text_headings(table, USUAL_COLUMNS)))
    text = _first_like(headings, usual, r".*\b(?:name|title|label)", r"(?!.*\b(?:id|sku)$).*")
    others = [heading for heading in headings if heading != text]
    value = _first_like(others, "value", r".*\b(?:sku|code)\b.*", r".*\bid")
    fragment = f"#text={_escaped(text or headings[0])}&value={_escaped(value)}"
    return sheet.error(
        sheet.line,
        f"{problem}. The columns are {listed(headings)}. Head them 'text' and 'value', or name "
        f'them after the path or URL, as in "{sheet.origin if _is_path(sheet) else "URL"}'
        f'{fragment}". Nothing after value= means no values. If this row is an entry, put a row '
        "with the headings 'text' and 'value' above it.",
    )


def _is_path(sheet: Sheet) -> bool:
    return not isinstance(sheet.origin, str)  # a URL may hold a secret, so it is only described


def _first_like(headings: list[str], *patterns: str) -> str:
    found = (it for like in patterns for it in headings if re.fullmatch(like, heading_key(it)))
    return next(found, "")


def _escaped(heading: str) -> str:
    """Fit for a source's address, inside double quotes in YAML or a shell."""
    return re.sub(r'[%,@="\\$`!\x00-\x1f\x7f-\x9f]', lambda found: quote(found[0]), heading[:200])
