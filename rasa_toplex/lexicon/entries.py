"""Entries and matches, their limits, and the line that each entry is kept as."""

import re
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from rasa_toplex.errors import DataError, LexiconError

MAX_ENTRY_CHARACTERS = 300
MAX_VALUE_CHARACTERS = 1000
MAX_NAME_CHARACTERS = 200
MAX_ENTRIES = 5_000_000  # in one source, one write, or all the tables of the training data
MAX_MESSAGE_ENTRIES = 5_000
MAX_CONVERSATION_ENTRIES = 20_000

ANY_ENTITY = "*"  # the table of Rasa's synonyms, which have no entity type

_CHUNK_CHARACTERS = 16_000
_BREAKS = re.compile(r"[\t\n\r]+")


class Entry(NamedTuple):
    text: str
    value: str | None = None  # the canonical value; None reports the message's own words


# `hint`: a message's own entries, which steer the network and vouch for nothing.
Origin = Literal["listed", "hint", "annotated"]


class Match(NamedTuple):
    """Evidence of an entity in a message. `first` and `stop` count tokens; `stop` is exclusive."""

    entity: str
    first: int
    stop: int
    origin: Origin = "listed"
    kind: str = "exact"  # the matcher's name: `exact`, `near` or `pattern`
    score: float = 1.0
    entry: Entry | None = None


@contextmanager
def as_lexicon_errors() -> Iterator[None]:
    """For the readers of training data, whose faults callers of sources and stores know as ours."""
    try:
        yield
    except DataError as error:
        raise LexiconError(str(error)) from None


def checked_name(name: object) -> str:
    """An entity's or a table's name, fit to be stored."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise LexiconError(f"An entity's name must be text on one line, not {shown(name)}.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise LexiconError(f"The name {shown(name)} is over {MAX_NAME_CHARACTERS} characters.")
    return name.strip()


def checked_size(size: int) -> int:
    if size > MAX_ENTRIES:
        raise LexiconError(
            f"There are {size:,} entries, and the limit is {MAX_ENTRIES:,}. Spread them over "
            "several sources."
        )
    return size


def to_line(text: str, value: str | None = None) -> str:
    """An entry's line, without the line feed. It is empty for a blank text."""
    text = " ".join(text.split())
    if len(text) > MAX_ENTRY_CHARACTERS:
        raise LexiconError(
            f"The entry {shown(text)} is over {MAX_ENTRY_CHARACTERS} characters. "
            "Shorten it, or split it if it is several entries."
        )
    if not (text and value and (value := value.strip())):
        return text
    if len(value) > MAX_VALUE_CHARACTERS:
        raise LexiconError(
            f"The value of {shown(text)} is over {MAX_VALUE_CHARACTERS} characters. Shorten it."
        )
    return f"{text}\t{value if value.isprintable() else _BREAKS.sub(' ', value)}"


def entry_list(entries: Any) -> Iterable[Any]:
    """Entries as users give them. One entry stands for a list of one."""
    if isinstance(entries, str | Entry) or (isinstance(entries, Mapping) and "text" in entries):
        return [entries]
    if isinstance(entries, Mapping | bytes) or not isinstance(entries, Iterable):
        raise LexiconError(f"Entries must come as a list, not as {shown(entries)}.")
    return entries


def line_of(entry: object) -> str:
    """The line of an entry as users give it: a text, `{text, value}` or an `Entry`."""
    return to_line(entry) if isinstance(entry, str) else to_line(*_parts(entry))


def chunks_of(lines: str) -> Iterator[list[str]]:
    """The lines, about a millisecond's work at a time. Other threads get a turn in between."""
    start = 0
    while start < len(lines):
        if start:
            time.sleep(0)
        end = lines.find("\n", start + _CHUNK_CHARACTERS)
        end = len(lines) - lines.endswith("\n") if end < 0 else end
        yield lines[start:end].split("\n")
        start = end + 1


def entry_of(line: str) -> Entry:
    text, _, value = line.partition("\t")
    return Entry(text.strip(), value or None)


def identity(text: str) -> str:
    """What makes two texts one entry of a store: letter case aside, they read the same."""
    return unicodedata.normalize("NFC", text.casefold())


def _parts(entry: object) -> tuple[str, str | None]:
    text, value = entry, None
    if isinstance(entry, Entry):
        text, value = entry
    elif isinstance(entry, Mapping) and "text" in entry and entry.keys() <= {"text", "value"}:
        text, value = entry["text"], entry.get("value")
    # Whole numbers are ids and postcodes. A fraction or a flag has lost its spelling already.
    if not _is_text(text) or not (value is None or _is_text(value)):
        raise LexiconError(
            f'An entry is a text or {{"text": ..., "value": ...}} and no more, not {shown(entry)}.'
        )
    return str(text), None if value is None else str(value)


def _is_text(part: object) -> bool:
    return isinstance(part, str | int) and not isinstance(part, bool)


def shown(value: object) -> str:
    text = repr(value[:80] if isinstance(value, str) else value)
    return text if len(text) <= 60 else text[:60] + "…"
