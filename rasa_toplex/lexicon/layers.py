"""The entries in force, by origin, and what each origin may say about a key."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from rasa_toplex.lexicon.entries import ANY_ENTITY, Entry, Origin
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.lexicon.index import Index


class Layer(NamedTuple):
    """The entries of one source, conversation or message."""

    entries: Index
    serves: Mapping[str, tuple[str, ...]]  # table name -> entity types
    origin: Origin = "listed"


class Holder(NamedTuple):
    entity: str
    origin: Origin
    entry: Entry


class Layers:
    """In their order of precedence."""

    def __init__(self, layers: Iterable[Layer]) -> None:
        layers = list(layers)
        self._layers = [layer for layer in layers if layer.entries.counts]
        # What is no longer listed vouches for nothing, just as a hint.
        self.withdrawn = [
            Layer(index, layer.serves, "hint")
            for layer in layers
            for index in layer.entries.withdrawn
        ]

    def __iter__(self) -> Iterator[Layer]:
        return iter(self._layers)

    def holders(self, key: str, annotated: bool) -> list[Holder]:
        """The entity types that a key matches. A type that lists it needs no hint."""
        listers = self.listers(key)
        hints = {e: it for e, it in self._served(key, "hint").items() if e not in listers}
        return [
            *(Holder(entity, "listed", entry) for entity, entry in listers.items()),
            *(Holder(entity, "hint", Entry(entry.text)) for entity, entry in hints.items()),
            *(
                Holder(entity, "annotated", entry)
                for entity, entry in (self._served(key, "annotated") if annotated else {}).items()
            ),
        ]

    def listers(self, key: str) -> dict[str, Entry]:
        """The entity types that list a key, or the value of which it is a synonym."""
        listers: dict[str, Entry] = {}
        for layer in self._layers:
            for table, entry in layer.entries.lookup(key) if layer.origin != "hint" else ():
                entities: Iterable[str] = ()
                if table != ANY_ENTITY and layer.origin == "listed":
                    entities = layer.serves.get(table, ())
                elif entry.value:
                    holders = self._served(fold(entry.value), "listed")
                    entities = holders if table == ANY_ENTITY else holders.keys() & {table}
                for entity in entities:
                    listers.setdefault(entity, entry)
        return listers

    def entries_by_origin(self, key: str, entity: str) -> Iterator[list[Entry]]:
        """The entries that may give a value, by precedence. In a layer, synonyms come last."""
        for layer in self._layers:
            if layer.origin != "hint" and (found := layer.entries.lookup(key)):
                yield [entry for table, entry in found if entity in layer.serves.get(table, ())]
                yield [entry for table, entry in found if table == ANY_ENTITY]

    def _served(self, key: str, origin: Origin) -> dict[str, Entry]:
        served: dict[str, Entry] = {}
        for layer in self._layers:
            for table, entry in layer.entries.lookup(key) if layer.origin == origin else ():
                for entity in layer.serves.get(table, ()):
                    served.setdefault(entity, entry)
        return served
