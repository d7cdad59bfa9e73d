"""Which entity types a table serves."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from rasa_toplex.errors import OptionError, nearest_hint
from rasa_toplex.lexicon.entries import ANY_ENTITY, Entry
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.lexicon.index import Index, keys_of
from rasa_toplex.lexicon.layers import Layer
from rasa_toplex.lexicon.matchers.near.forms import other_numbers
from rasa_toplex.lexicon.tables import Tables

# The share of an entity's annotated values, or of a smaller table, that the two must have in
# common. A table whose name already says what it holds needs more to serve a second type.
_OVERLAP, _OVERLAP_BESIDE_A_NAME = 0.6, 0.8
_LEAST_SHARED = 2  # one word in common is chance: a brand `Apple` among groceries


@dataclass(frozen=True)
class Links:
    entities: tuple[str, ...]  # those that the model has
    learnt: Mapping[str, tuple[str, ...]]  # for the tables that training saw or was told of

    def served_by(self, table: str) -> tuple[str, ...]:
        if table in self.learnt:
            return self.learnt[table]
        if table in self.entities:
            return (table,)
        name = _plain(table)
        forms = {name, name.removesuffix("s"), f"{name}s", *other_numbers(name)}
        return tuple(entity for entity in self.entities if _plain(entity) in forms)

    def layer(self, index: Index) -> Layer:
        tables = {table for held in (index, *index.withdrawn) for table in held.counts}
        return Layer(index, {table: self.served_by(table) for table in tables})

    def unserved(self, tables: Iterable[str]) -> list[str]:
        return sorted(name for name in tables if name != ANY_ENTITY and not self.served_by(name))

    def advice(self, table: str) -> str:
        return (
            f"the model has no entity type '{table}', so its entries are not used. "
            f"{nearest_hint(table, self.entities)} The option lexicon_tables links a table to "
            "entity types of other names."
        )


def learn_links(
    tables: Tables, entries: Mapping[str, Iterable[Entry]], stated: Mapping[str, Iterable[str]]
) -> Links:
    """Link by the user's word, or else by name and by overlap with the annotated entries."""
    annotated = {
        entity: {fold(entry.value or entry.text) for entry in found}
        for entity, found in entries.items()
    }
    by_name = Links(tuple(sorted(annotated)), {})
    learnt = {}
    for table, entities in stated.items():
        for entity in entities:
            if entity not in annotated:
                raise OptionError(
                    f"lexicon_tables links '{table}' to '{entity}', which no example annotates. "
                    f"{nearest_hint(entity, annotated)}"
                )
        learnt[table] = tuple(sorted({*entities, *({table} & annotated.keys())}))
    all_values = {key for keys in annotated.values() for key in keys}
    for table in sorted(tables.keys() - stated.keys() - {ANY_ENTITY}):
        named = by_name.served_by(table)
        shared = set().union(
            *(all_values.intersection(keys_of(chunk)) for chunk in tables[table].chunks())
        )
        size = len(tables[table])
        learnt[table] = tuple(
            entity
            for entity, keys in sorted(annotated.items())
            if entity in named or _overlaps(len(shared.intersection(keys)), len(keys), size, named)
        )
    return Links(by_name.entities, learnt)


def _overlaps(shared: int, values: int, entries: int, named: tuple[str, ...]) -> bool:
    share = _OVERLAP_BESIDE_A_NAME if named else _OVERLAP
    return shared >= max(_LEAST_SHARED, share * min(values, entries))


def _plain(name: str) -> str:
    """Without its case and its separators."""
    return re.sub(r"[\s_.-]", "", fold(name))
