"""The entries that one message or one conversation brings. No error or log line quotes them."""

import logging
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Literal

from rasa_toplex.errors import LexiconError, nearest_hint
from rasa_toplex.lexicon.entries import (
    MAX_CONVERSATION_ENTRIES,
    MAX_ENTRY_CHARACTERS,
    MAX_MESSAGE_ENTRIES,
    MAX_NAME_CHARACTERS,
    MAX_VALUE_CHARACTERS,
    Origin,
    checked_name,
    entry_list,
)
from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.layers import Layer
from rasa_toplex.lexicon.links import Links
from rasa_toplex.lexicon.tables import Table, Tables

logger = logging.getLogger(__name__)

_MAX_NAMES = 500
_MAX_REPORTS = 20  # the names come from anyone, who must not be able to fill the log

Owner = Literal["message", "conversation"]
_LIMITS = {"message": MAX_MESSAGE_ENTRIES, "conversation": MAX_CONVERSATION_ENTRIES}


def read_own(lexicon: object, owner: Owner) -> tuple[Tables, list[str]]:
    """The entries that can be used, and a sentence for each fault that left something out."""
    if not isinstance(lexicon, Mapping) or len(lexicon) > _MAX_NAMES:
        return {}, [
            f"A {owner}'s lexicon must map entity names, {_MAX_NAMES} at most, to lists of "
            'entries, as in {"contact": ["Ana", "Bo"]}.'
        ]
    tables, faults, room = {}, list[str](), _LIMITS[owner]
    for number, (written, given) in enumerate(lexicon.items(), 1):
        place = f"list {number} of a {owner}'s lexicon"
        try:
            name = checked_name(written)
            entries = list(islice(entry_list(() if given is None else given), room + 1))
        except LexiconError:
            faults.append(
                f"The {place} needs a name on one line, of {MAX_NAME_CHARACTERS} characters at "
                "most, and its entries as a list."
            )
            continue
        if (room := room - len(entries)) < 0:
            return {}, [f"A {owner} may bring {_LIMITS[owner]:,} entries at most."]
        try:
            tables[name] = given if isinstance(given, Table) else Table.of(entries)
        except LexiconError:
            tables[name] = Table.join(_one_by_one(entries, place, faults))
    return tables, faults


def _one_by_one(entries: list[object], place: str, faults: list[str]) -> Iterator[Table]:
    for number, entry in enumerate(entries, 1):
        try:
            yield Table.of([] if entry is None else [entry])
        except LexiconError:
            faults.append(
                f"Entry {number} in {place} must be a text of {MAX_ENTRY_CHARACTERS} characters at "
                f'most, or {{"text": ..., "value": ...}} with a value of '
                f"{MAX_VALUE_CHARACTERS:,} characters at most."
            )


class OwnEntries:
    """Checks and indexes them. A user brings the same ones turn after turn, so it remembers."""

    def __init__(self, links: Links) -> None:
        self._links = links
        self._index = lru_cache(maxsize=32)(lambda tables: Index(dict(tables)))
        self._reported: set[str] = set()

    def of_message(self, lexicon: object) -> Layer:
        return self._layer(lexicon, "message", "hint")

    def of_conversation(self, lexicon: object) -> Layer:
        return self._layer(lexicon, "conversation", "listed")

    def _layer(self, lexicon: object, owner: Owner, origin: Origin) -> Layer:
        tables, faults = read_own(lexicon, owner)
        if faults:
            raise LexiconError(faults[0])
        index = self._index(tuple(tables.items()))
        entities = self._links.entities
        serves = {
            name: (name,) if name in entities else self._links.served_by(name)
            for name in index.counts
        }
        for name, served in serves.items():
            if not served and name not in self._reported and len(self._reported) < _MAX_REPORTS:
                self._reported.add(name)
                hint = nearest_hint(name, entities)
                # Anyone can write a message's names, and logs hold no text of users.
                shown = "a name" if origin == "hint" else f"'{name}'"
                logger.warning("A %s lists %s that is no entity type. %s", owner, shown, hint)
        return Layer(index, serves, origin)
