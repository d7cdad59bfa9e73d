"""Entries and matches, their limits, and the compact form in which entries are kept."""

import re
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from rasa_toplex.errors import LexiconError

MAX_ENTRY_CHARACTERS = 300
MAX_VALUE_CHARACTERS = 1000
MAX_NAME_CHARACTERS = 200
MAX_ENTRIES = 5_000_000  # in one source, one write, or all the tables of the training data
MAX_MESSAGE_ENTRIES = 5_000
MAX_CONVERSATION_ENTRIES = 20_000

ANY_ENTITY = "*"  # the table of Rasa's synonyms, which have no entity type

# Table name -> lines. A line is a text, or a text, a tab and its value; each ends in a line feed.
# As one string, a million entries take a tenth of the memory that they would as objects.
Tables = dict[str, str]

_CHUNK_CHARACTERS = 16_000
_BREAKS = re.compile(r"[\t\n\r]+")
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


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


def checked_name(name: object) -> str:
    """An entity's or a table's name, fit to be stored."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise LexiconError(f"An entity's name must be text on one line, not {_shown(name)}.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise LexiconError(f"The name {_shown(name)} is over {MAX_NAME_CHARACTERS} characters.")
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
            f"The entry {_shown(text)} is over {MAX_ENTRY_CHARACTERS} characters. "
            "Shorten it, or split it if it is several entries."
        )
    if not (text and value and (value := value.strip())):
        return text
    if len(value) > MAX_VALUE_CHARACTERS:
        raise LexiconError(
            f"The value of {_shown(text)} is over {MAX_VALUE_CHARACTERS} characters. Shorten it."
        )
    return f"{text}\t{value if value.isprintable() else _BREAKS.sub(' ', value)}"


def entry_list(entries: Any) -> Iterable[Any]:
    """Entries as users give them. One entry stands for a list of one."""
    if isinstance(entries, str | Entry) or (isinstance(entries, Mapping) and "text" in entries):
        return [entries]
    if isinstance(entries, Mapping | bytes) or not isinstance(entries, Iterable):
        raise LexiconError(f"Entries must come as a list, not as {_shown(entries)}.")
    return entries


def to_lines(entries: Any, *, limit: int = MAX_ENTRIES) -> str:
    """Check entries as users give them (texts, `{text, value}` or `Entry`); skip blank ones."""
    lines = []
    for count, entry in enumerate(entry_list(entries)):
        if count >= limit:
            raise LexiconError(f"There are more entries than the limit of {limit:,}.")
        lines.append(to_line(entry) if isinstance(entry, str) else to_line(*_parts(entry)))
    return join_lines(lines)


def join_lines(lines: Iterable[str]) -> str:
    joined = "\n".join(filter(None, lines))
    if ("\0" in joined or not joined.isascii()) and (found := _UNWRITABLE.search(joined)):
        line = joined[joined.rfind("\n", 0, found.start()) + 1 : found.end()]
        raise LexiconError(f"The entry {_shown(line)} holds a character that is not text.")
    return joined and joined + "\n"


def chunks_of(lines: str) -> Iterator[list[str]]:
    """The lines, about a millisecond's work at a time. Other threads get a turn in between."""
    start, lines = 0, getattr(lines, "packed", lines)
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


def entries_of(lines: str) -> Iterator[Entry]:
    return (entry_of(line) for chunk in chunks_of(lines) for line in chunk if line.strip())


def merged(many: Iterable[Tables]) -> Tables:
    """One table of each name."""
    parts: dict[str, list[str]] = {}
    for tables in many:
        for name, lines in tables.items():
            parts.setdefault(name, []).append(getattr(lines, "packed", lines))
    return {name: "".join(lines) for name, lines in parts.items()}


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
            f'An entry is a text or {{"text": ..., "value": ...}} and no more, not {_shown(entry)}.'
        )
    return str(text), None if value is None else str(value)


def _is_text(part: object) -> bool:
    return isinstance(part, str | int) and not isinstance(part, bool)


def _shown(value: object) -> str:
    shown = repr(value[:80] if isinstance(value, str) else value)
    return shown if len(shown) <= 60 else shown[:60] + "…"
