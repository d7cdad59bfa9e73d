"""The lexicon that training saves: tables, synonyms, annotated values and copies of files."""

import hashlib
import json
import logging
import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tree import entities_of
from rasa_toplex.errors import LexiconError, ModelError
from rasa_toplex.lexicon.entries import (
    ANY_ENTITY,
    Entry,
    Tables,
    checked_name,
    chunks_of,
    entries_of,
    entry_of,
    join_lines,
    merged,
    to_line,
    to_lines,
)
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.lexicon.formats.files import Snapshot, list_files, read_snapshot
from rasa_toplex.lexicon.index import Index, keys_of, needle_of
from rasa_toplex.lexicon.links import Links, learn_links
from rasa_toplex.lexicon.locations import effective_locations, refuse_secrets
from rasa_toplex.lexicon.tables import Table
from rasa_toplex.lexicon.view import Layer, LexiconView
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
FILE_NAME = "lexicon.json"


@dataclass(frozen=True)
class TrainedLexicon:
    links: Links
    tables: Tables  # frozen: what no file source holds
    annotated: Tables  # by entity type, with the synonyms
    snapshots: dict[str, Snapshot]  # by the source's path, in order of precedence
    matchers = ()

    @classmethod
    def build(cls, corpus: Corpus, options: Options) -> "TrainedLexicon":
        refuse_secrets(options)
        snapshots = _read_file_sources(options)
        in_files = merged(tables for files in snapshots.values() for tables in files.values())
        tables = {
            checked_name(name): _table_lines(name, sorted(set(entries)))
            for name, entries in sorted(corpus.tables.items())
        }
        annotated = _annotated_entries(corpus.examples)
        keys = {
            entity: {fold(entry.value or entry.text) for entry in entries}
            for entity, entries in annotated.items()
        }
        links = learn_links(merged([tables, in_files]), keys, options.lexicon_tables)
        annotated[ANY_ENTITY] = [Entry(*synonym) for synonym in sorted(corpus.synonyms.items())]

        owner = links.layer(Index(in_files))
        frozen = {name: _unowned(name, lines, owner, links) for name, lines in tables.items()}
        trained = cls(
            links,
            {name: lines for name, lines in frozen.items() if lines and links.served_by(name)},
            {name: _unowned_values(name, entries, owner) for name, entries in annotated.items()},
            snapshots,
        )
        trained.layers  # noqa: B018  (what cannot be indexed must fail now, not at loading)
        trained._report([*tables, *in_files], corpus.patterns, options)
        return trained

    def save(self, folder: Path | str) -> None:
        saved = {
            "format_version": FORMAT_VERSION,
            "entities": self.links.entities,
            "links": self.links.learnt,
            "tables": self.tables,
            "annotated": self.annotated,
            "snapshots": self.snapshots,
        }
        Path(folder, FILE_NAME).write_text(
            json.dumps(saved, ensure_ascii=False, default=lambda table: table.packed),
            encoding="utf-8",
        )

    @classmethod
    def load(cls, folder: Path | str) -> "TrainedLexicon":
        path = Path(folder, FILE_NAME)
        try:
            saved = json.loads(path.read_text(encoding="utf-8"))
            if saved["format_version"] != FORMAT_VERSION:
                raise ModelError(
                    f"{path} has format {saved['format_version']}, and this version of "
                    f"rasa-toplex reads format {FORMAT_VERSION}. Upgrade it, or train again."
                )
            entities = tuple(_name(entity) for entity in saved["entities"])
            learnt = {name: tuple(served) for name, served in saved["links"].items()}
            if not all(set(served) <= set(entities) for served in learnt.values()):
                raise ValueError("a table serves an unknown entity type")
            snapshots = {
                source: {name: _checked_tables(tables) for name, tables in files.items()}
                for source, files in saved["snapshots"].items()
            }
            tables, annotated = map(_checked_tables, (saved["tables"], saved["annotated"]))
            return cls(Links(entities, learnt), tables, annotated, snapshots)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as why:
            raise ModelError(f"{path} is missing or damaged ({why}). Train again.") from None

    @cached_property
    def layers(self) -> tuple[Layer, Layer]:
        """What holds whatever the sources say."""
        own_type = {entity: (entity,) for entity in self.links.entities}
        annotated = Layer(Index(self.annotated), own_type, "annotated")
        return self.links.layer(Index(self.tables)), annotated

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
        return LexiconView([*map(self.links.layer, sources), *self.layers])

    @cached_property
    def _listed_texts(self) -> dict[str, list[str]]:
        in_files = (tables for files in self.snapshots.values() for tables in files.values())
        texts: dict[str, dict[str, None]] = defaultdict(dict)
        for name, lines in merged([*in_files, self.tables]).items():
            for entity in self.links.served_by(name):
                for chunk in chunks_of(lines):
                    visible = (line for line, key in zip(chunk, keys_of(chunk), strict=True) if key)
                    texts[entity].update((entry_of(line).text, None) for line in visible)
        return {entity: list(found) for entity, found in texts.items()}

    def _report(self, tables: list[str], regexes: Iterable[str], options: Options) -> None:
        for table in sorted(set(tables)):
            served = self.links.served_by(table)
            if served and served != (table,):
                logger.info("The table '%s' serves %s.", table, " and ".join(served))
        for table in self.links.unserved(set(tables)):
            logger.warning("Table '%s': %s", table, self.links.advice(table))
        for entity in self.links.unserved(options.lexicon_slots):
            logger.warning("lexicon_slots: %s", self.links.advice(entity))
        if names := sorted(set(regexes)):
            shown = ", ".join(names[:5] + ["..."] * (len(names) > 5))
            logger.info("Regexes are not used here (%s); RegexEntityExtractor applies them.", shown)
        if self.tables:
            logger.info(
                "These tables are frozen into the model, so an edit needs training: %s. To make "
                "them live, list the file or folder that holds them: lexicon_sources: %s",
                ", ".join(self.tables),
                json.dumps(list(dict.fromkeys([*options.lexicon_sources, "data"]))),
            )


def annotated_layer(examples: Iterable[Example], links: Links) -> Layer:
    """The values that examples annotate, as training keeps them."""
    nobody = Layer(Index(), {})
    annotated = _annotated_entries(examples)
    tables = {name: Table(_unowned_values(name, it, nobody)) for name, it in annotated.items()}
    return Layer(Index(tables), {entity: (entity,) for entity in links.entities}, "annotated")


def source_fingerprint(options: Options) -> str:
    """A digest of the files that training reads. Stores and URLs are no part of it."""
    refuse_secrets(options)
    digest = hashlib.sha256()
    for source in _file_sources(options):
        digest.update(os.fsencode(source) + b"\0")
        for name, path in list_files(Path(source)).items() if Path(source).exists() else ():
            digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _file_sources(options: Options) -> list[str]:
    locations = effective_locations(options)
    return [os.path.normpath(place.address) for place in locations if place.kind == "file"]


def _read_file_sources(options: Options) -> dict[str, Snapshot]:
    snapshots = {}
    for source in _file_sources(options):
        if Path(source).exists():
            snapshots[source] = read_snapshot(Path(source))
        else:
            logger.warning(
                "The lexicon source %s does not exist in %s. Training goes on without it, and the "
                "model reads it once it is there.",
                source,
                Path.cwd(),
            )
    return snapshots


def _table_lines(name: str, entries: list[str]) -> str:
    try:
        return to_lines(entries)
    except LexiconError as error:
        raise LexiconError(f"Lookup table '{name}': {error}") from None


def _annotated_entries(examples: Iterable[Example]) -> dict[str, list[Entry]]:
    """Every slot label's texts, each with the value that it is most often given."""
    values: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for example in examples:
        for slot in entities_of(example.nodes, nested=True):
            text = example.text[slot.start : slot.end]
            given = [slot.value] if slot.value not in (None, text) else []
            values[slot.label][text].update(map(str, given))
    return {
        entity: [
            Entry(text, max(sorted(given), key=given.__getitem__, default=None))
            for text, given in sorted(texts.items())
        ]
        for entity, texts in sorted(values.items())
    }


def _unowned(name: str, lines: str, owner: Layer, links: Links) -> str:
    """A table's lines but those that a file source holds for the same entity types."""
    served = set(links.served_by(name))

    def owned(key: str) -> bool:
        rows = owner.entries.rows(needle_of(key))
        return served <= {entity for row in rows for entity in owner.serves[row.table]}

    if not owner.entries.counts:
        return lines
    return join_lines(
        line
        for chunk in chunks_of(lines)
        for line, key in zip(chunk, keys_of(chunk), strict=True)
        if not owned(key)
    )


def _unowned_values(name: str, entries: list[Entry], owner: Layer) -> str:
    """Annotated values or synonyms as lines, less the values that a file source gives too."""
    lines = []
    for text, value in entries:
        try:
            entry = next(entries_of(to_line(text, value)), None)
        except LexiconError:
            continue  # a long annotation is fine to learn from, and no use as an entry
        if entry and entry.value and _gives_value(owner, name, entry):
            entry = None if name == ANY_ENTITY else Entry(entry.text)
        if entry:
            lines.append(to_line(*entry))
    return join_lines(lines)


def _gives_value(owner: Layer, name: str, entry: Entry) -> bool:
    return any(
        held.value == entry.value and (ANY_ENTITY in (name, table) or name in owner.serves[table])
        for table, held in owner.entries.rows(needle_of(fold(entry.text)))
    )


def _name(name: Any) -> str:
    if not isinstance(name, str):
        raise TypeError("a name is not text")
    return name


def _checked_tables(tables: Any) -> Tables:
    for name, lines in tables.items():
        if "\t" in name or "\n" in name or (lines != "" and not lines.endswith("\n")):
            raise ValueError(f"the table {name!r} is malformed")
    return dict(tables)
