"""The lexicon that training saves: tables, synonyms, annotated values and copies of files."""

import json
import logging
import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.annotated import annotated_entries, annotated_table
from rasa_toplex.lexicon.entries import ANY_ENTITY, Entry, checked_name, entry_of
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.lexicon.formats.files import Snapshot
from rasa_toplex.lexicon.index import Index, keys_of
from rasa_toplex.lexicon.layers import Layer
from rasa_toplex.lexicon.links import Links, learn_links
from rasa_toplex.lexicon.matchers.base import Matcher, MatcherSettings, WordRanks
from rasa_toplex.lexicon.matchers.learning import learn_settings
from rasa_toplex.lexicon.matchers.registry import MATCHERS
from rasa_toplex.lexicon.sources.snapshots import read_snapshots
from rasa_toplex.lexicon.tables import PackedTables, Table, Tables, merged, pack, unpack
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)


class StoredLexicon(msgspec.Struct, frozen=True):
    """A trained lexicon as plain data. Decoding one that is damaged raises a ValidationError."""

    entities: tuple[str, ...]
    links: dict[str, tuple[str, ...]]
    tables: PackedTables
    annotated: PackedTables
    snapshots: dict[str, dict[str, PackedTables]]
    matchers: tuple[str, ...] = ("exact",)
    settings: MatcherSettings = MatcherSettings()

    def __post_init__(self) -> None:
        served = [*self.links.values(), *(pattern.entities for pattern in self.settings.patterns)]
        if not all(set(entities) <= set(self.entities) for entities in served):
            raise ValueError("a table serves an unknown entity type")
        if unknown := set(self.matchers) - MATCHERS.keys():
            raise ValueError(f"this version has no matcher {min(unknown)!r}")
        copies = (tables for files in self.snapshots.values() for tables in files.values())
        for tables in (self.tables, self.annotated, *copies):
            for name, packed in tables.items():
                if "\t" in name or "\n" in name or (packed and not packed.endswith("\n")):
                    raise ValueError(f"the table {name!r} is malformed")


@dataclass(frozen=True)
class TrainedLexicon:
    links: Links
    tables: Tables  # frozen: what no file source holds
    annotated: Tables  # by entity type, with the synonyms
    snapshots: dict[str, Snapshot]  # by the source's path, in order of precedence
    matcher_names: tuple[str, ...]
    settings: MatcherSettings
    words: WordRanks = field(compare=False)

    @classmethod
    def build(
        cls,
        corpus: Corpus,
        options: Options,
        *,
        words: WordRanks | None = None,
        all_values: bool = False,
    ) -> "TrainedLexicon":
        """`all_values` keeps the annotated values that map to nothing, too."""
        snapshots = read_snapshots(options)
        in_files = merged(it for files in snapshots.values() for it in files.values())
        tables = {
            checked_name(name): _lookup_table(name, sorted(set(entries)))
            for name, entries in sorted(corpus.tables.items())
        }
        annotated = annotated_entries(corpus.examples)
        links = learn_links(merged([tables, in_files]), annotated, options.lexicon_tables)
        settings = learn_settings(corpus, options, links, annotated)
        annotated[ANY_ENTITY] = [Entry(*synonym) for synonym in sorted(corpus.synonyms.items())]

        owner = links.layer(Index(in_files))
        frozen = {name: _unowned(name, table, owner, links) for name, table in tables.items()}
        values = {
            name: annotated_table(_unowned_values(name, entries, owner), all_values)
            for name, entries in annotated.items()
        }
        trained = cls(
            links,
            {name: table for name, table in frozen.items() if table and links.served_by(name)},
            {name: table for name, table in values.items() if table},
            {source: _in_use(files, links) for source, files in snapshots.items()},
            tuple(MATCHERS),
            settings,
            {} if words is None else words,
        )
        trained.layers  # noqa: B018  (what cannot be indexed must fail now, not at loading)
        trained._report([*tables, *in_files], options)
        return trained

    def stored(self) -> StoredLexicon:
        return StoredLexicon(
            self.links.entities,
            dict(self.links.learnt),
            pack(self.tables),
            pack(self.annotated),
            {
                source: {name: pack(tables) for name, tables in files.items()}
                for source, files in self.snapshots.items()
            },
            self.matcher_names,
            self.settings,
        )

    @classmethod
    def from_stored(cls, stored: StoredLexicon, words: WordRanks | None = None) -> "TrainedLexicon":
        return cls(
            Links(stored.entities, stored.links),
            unpack(stored.tables),
            unpack(stored.annotated),
            {
                source: {name: unpack(tables) for name, tables in files.items()}
                for source, files in stored.snapshots.items()
            },
            stored.matchers,
            stored.settings,
            {} if words is None else words,
        )

    @cached_property
    def matchers(self) -> tuple[Matcher, ...]:
        return tuple(MATCHERS[name](self.settings, self.words) for name in self.matcher_names)

    @cached_property
    def layers(self) -> tuple[Layer, Layer]:
        """What holds whatever the sources say."""
        return self.links.layer(Index(self.tables)), _annotated_layer(self.annotated, self.links)

    def view(self) -> LexiconView:
        """The lexicon as training saw it."""
        return self._view

    def sample_listed(self, entity: str, count: int, rng: random.Random) -> list[str]:
        """Up to `count` different entries of the entity's tables and file sources."""
        texts = self._listed_texts.get(entity, [])
        return rng.sample(texts, min(count, len(texts)))

    @cached_property
    def _view(self) -> LexiconView:
        sources = (Index(merged(files.values())) for files in self.snapshots.values())
        return LexiconView([*map(self.links.layer, sources), *self.layers], self.matchers)

    @cached_property
    def _listed_texts(self) -> dict[str, list[str]]:
        in_files = (tables for files in self.snapshots.values() for tables in files.values())
        texts: dict[str, dict[str, None]] = defaultdict(dict)
        for name, table in merged([*in_files, self.tables]).items():
            for entity in self.links.served_by(name):
                for chunk in table.chunks():
                    visible = (line for line, key in zip(chunk, keys_of(chunk), strict=True) if key)
                    texts[entity].update((entry_of(line).text, None) for line in visible)
        return {entity: list(found) for entity, found in texts.items()}

    def _report(self, tables: list[str], options: Options) -> None:
        for table in sorted(set(tables)):
            served = self.links.served_by(table)
            if served and served != (table,):
                logger.info("The table '%s' serves %s.", table, " and ".join(served))
        for table in self.links.unserved(set(tables)):
            logger.warning("Table '%s': %s", table, self.links.advice(table))
        for entity in self.links.unserved(options.lexicon_slots):
            logger.warning("lexicon_slots: %s", self.links.advice(entity))
        if self.tables:
            logger.info(
                "These tables are frozen into the model, so an edit needs training: %s. To make "
                "them live, list the file or folder that holds them as a source. If that is the "
                "folder `data`, write lexicon_sources: %s",
                ", ".join(self.tables),
                json.dumps(list(dict.fromkeys([*options.lexicon_sources, "data"]))),
            )


def annotated_layer(examples: Iterable[Example], links: Links) -> Layer:
    """The values that examples annotate, as training keeps them."""
    annotated = annotated_entries(examples)
    return _annotated_layer({name: annotated_table(it) for name, it in annotated.items()}, links)


def _annotated_layer(tables: Tables, links: Links) -> Layer:
    return Layer(Index(tables), {entity: (entity,) for entity in links.entities}, "annotated")


def _lookup_table(name: str, entries: list[str]) -> Table:
    try:
        return Table.of(entries)
    except LexiconError as error:
        raise LexiconError(f"Lookup table '{name}': {error}") from None


def _unowned(name: str, table: Table, owner: Layer, links: Links) -> Table:
    """A table less the entries that a file source holds for the same entity types."""
    served = set(links.served_by(name))

    def owned(key: str) -> bool:
        found = owner.entries.lookup(key)
        return served <= {entity for held in found for entity in owner.serves[held.table]}

    if not owner.entries.counts:
        return table
    return Table.of_lines(
        line
        for chunk in table.chunks()
        for line, key in zip(chunk, keys_of(chunk), strict=True)
        if not owned(key)
    )


def _unowned_values(name: str, entries: list[Entry], owner: Layer) -> Iterable[Entry]:
    """Annotated values or synonyms, less the values that a file source gives too."""
    for entry in entries:
        if not (entry.value and _gives_value(owner, name, entry)):
            yield entry
        elif name != ANY_ENTITY:
            yield Entry(entry.text)


def _gives_value(owner: Layer, name: str, entry: Entry) -> bool:
    value = entry.value and entry.value.strip()
    return any(
        held.value == value and (ANY_ENTITY in (name, table) or name in owner.serves[table])
        for table, held in owner.entries.lookup(fold(entry.text))
    )


def _in_use(files: Snapshot, links: Links) -> Snapshot:
    """Less the lists that serve no entity type: such a file may be anything, even a log."""
    return {
        file: {name: table for name, table in tables.items() if not links.unserved([name])}
        for file, tables in files.items()
    }
