"""The entries that one message or one conversation brings."""

import logging
from collections.abc import Mapping
from functools import lru_cache

from rasa_toplex.errors import LexiconError, nearest_hint
from rasa_toplex.lexicon.entries import (
    MAX_CONVERSATION_ENTRIES,
    MAX_MESSAGE_ENTRIES,
    checked_name,
    to_lines,
)
from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.links import Links
from rasa_toplex.lexicon.view import Layer, Trust

logger = logging.getLogger(__name__)

_MAX_NAMES = 500
_MAX_REPORTS = 20  # the names come from anyone, who must not be able to fill the log


class OwnEntries:
    """Checks and indexes them. A user brings the same ones turn after turn, so it remembers."""

    def __init__(self, links: Links) -> None:
        self._links = links
        self._index = lru_cache(maxsize=32)(lambda tables: Index(dict(tables)))
        self._reported: set[str] = set()

    def of_message(self, lexicon: object) -> Layer:
        return self._layer(lexicon, "message", MAX_MESSAGE_ENTRIES, "hint")

    def of_conversation(self, lexicon: object) -> Layer:
        return self._layer(lexicon, "conversation", MAX_CONVERSATION_ENTRIES, "listed")

    def _layer(self, lexicon: object, owner: str, limit: int, trust: Trust) -> Layer:
        if not isinstance(lexicon, Mapping) or len(lexicon) > _MAX_NAMES:
            raise LexiconError(
                f"A {owner}'s lexicon must map entity names, {_MAX_NAMES} at most, to lists of "
                'entries, as in {"contact": ["Ana", "Bo"]}.'
            )
        tables, size = {}, 0
        for written, entries in lexicon.items():
            name = checked_name(written)
            tables[name] = "" if entries is None else to_lines(entries, limit=limit)
            size += tables[name].count("\n")
            if size > limit:
                raise LexiconError(f"A {owner} may bring {limit:,} entries at most.")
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
                shown = "a name" if trust == "hint" else f"'{name}'"
                logger.warning("A %s lists %s that is no entity type. %s", owner, shown, hint)
        return Layer(index, serves, trust)
