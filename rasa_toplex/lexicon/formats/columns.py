"""How a source names the columns of its sheets: `products.csv#text=Title&value=Variant SKU`."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_ROLE = "(?=(?:text|value|entity)=)"  # elsewhere, # and & are part of a path or a heading


class Columns(NamedTuple):
    """The heading of each column. None is the usual heading, and "" is no such column."""

    text: str | None = None
    value: str | None = None
    entity: str | None = None


USUAL_COLUMNS = Columns()


def split_columns(address: str) -> tuple[str, Columns]:
    """A path or URL without the fragment that names columns, and those columns."""
    address, *fragment = re.split(f"#{_ROLE}", address, maxsplit=1)
    pairs = (pair.partition("=") for part in fragment for pair in re.split(f"&{_ROLE}", part))
    return address, Columns(**{role: unquote(heading).strip() for role, _, heading in pairs})
