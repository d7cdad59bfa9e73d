"""`toplex lexicon`: change and read a store."""

import logging
from collections.abc import Collection, Iterator
from pathlib import Path

import click

from rasa_toplex.cli.settings import PATH
from rasa_toplex.errors import LexiconError, nearest_hint
from rasa_toplex.evaluation.text import printable
from rasa_toplex.lexicon.entries import ANY_ENTITY, Entry, identity
from rasa_toplex.lexicon.locations import DEFAULT_STORE
from rasa_toplex.lexicon.stores.base import MissingStoreError, Store
from rasa_toplex.lexicon.stores.log import ENTRIES
from rasa_toplex.lexicon.stores.registry import open_store
from rasa_toplex.lexicon.tables import Table, Tables, merged

logger = logging.getLogger(__name__)

_UTF8_MARK = "\ufeff"  # by which spreadsheets know the encoding

store_option = click.option(
    "--store",
    "url",
    metavar="URL",
    default=DEFAULT_STORE,
    envvar="TOPLEX_STORE",
    help="sqlite:/// or redis://.",
)


@click.group()
def lexicon() -> None:
    """Change and read the entries in a store. Running models follow it."""


@lexicon.command()
@click.argument("entity")
@click.argument("texts", nargs=-1, required=True)
@click.option("--value", help="The canonical value to report.")
@store_option
def add(entity: str, texts: tuple[str, ...], value: str | None, url: str) -> None:
    """Add entries, or change their value. Put quotes around a text of several words.

    With no --value, an entry that is there already keeps its value.
    """
    if not all(text.strip() for text in texts):
        raise LexiconError("An entry cannot be blank.")
    store = open_store(url)
    _warn_of_near_names(store, [entity])
    store.add(entity, [Entry(text, value) for text in texts])
    print(f"Added {', '.join(map(repr, texts))} to {entity} in {store.name}.")


@lexicon.command()
@click.argument("entity")
@click.argument("texts", nargs=-1, required=True)
@store_option
def remove(entity: str, texts: tuple[str, ...], url: str) -> None:
    """Remove entries, whatever their letter case."""
    store = open_store(url)
    counts = store.counts()  # a mistyped URL must not make a store
    removed = store.remove(entity, texts)
    if not removed:
        hint = "" if entity in counts else f" {nearest_hint(entity, counts)}"
        raise LexiconError(f"'{entity}' has no entry {' or '.join(map(repr, texts))}.{hint}")
    absent = len(set(map(identity, texts))) - removed
    note = f" {absent} of the texts did not match one." if absent else ""
    print(f"Removed {ENTRIES.counted(removed)} from {entity} in {store.name}.{note}")


@lexicon.command("list")
@click.argument("entity", required=False)
@store_option
def list_entries(entity: str | None, url: str) -> None:
    """Print each entity type with its count, or one type's entries with their values."""
    store = open_store(url)
    if entity is None:
        for name, count in store.counts().items():
            print(f"{name}\t{count}")
        return
    _require(store, entity)
    for text, value in store.entries(entity):
        print(printable(text) if value is None else f"{printable(text)}\t{printable(value)}")


@lexicon.command("import")
@click.argument("paths", nargs=-1, required=True)
@click.option("--entity", help="For files that name no entity; default: the file's name.")
@click.option("--replace", is_flag=True, help="Drop the other entries of these entity types.")
@store_option
def import_files(paths: tuple[str, ...], entity: str | None, replace: bool, url: str) -> None:
    """Add the entries of Rasa YAML, text, CSV or JSON files, or of folders: all or none.

    To name a sheet's columns, write its path as "products.csv#text=Title&value=Variant SKU".
    A text that comes with no value keeps its stored one.
    """
    found = merged(tables for path in paths for tables in _read(path, entity))
    tables = {name: Table.of(table) for name, table in found.items()}
    # With --replace, an empty table clears its type. A file with no synonyms clears none.
    tables = {name: it for name, it in tables.items() if it or (replace and name != ANY_ENTITY)}
    if not tables:
        raise LexiconError(f"There are no entries in {', '.join(paths)}.")
    if entity is not None and tables.keys() != {entity}:
        raise LexiconError(
            f"The files name their own entity types ({', '.join(tables)}). Leave --entity out."
        )
    store = open_store(url)
    _warn_of_near_names(store, tables)
    store.write_tables(tables, replace=replace)
    counts = store.counts()
    for name in sorted(tables):
        print(f"{name} now has {ENTRIES.counted(counts.get(name, 0))} in {store.name}.")


@lexicon.command()
@click.argument("out", type=PATH, required=False)
@click.option("--entity", help="Only this entity type.")
@click.option("--force", is_flag=True, help="Replace OUT even if it is not an earlier export.")
@store_option
def export(out: Path | None, entity: str | None, force: bool, url: str) -> None:
    """Print the entries as CSV, or write them to OUT. `import` reads them back unchanged."""
    from rasa_toplex.data.files import write_text
    from rasa_toplex.lexicon.formats.sheets import write_csv

    if out is not None and out.suffix.lower() != ".csv":
        raise LexiconError(f"An export is CSV, so its name ends in .csv, unlike '{out}'.")
    if out is not None and not force and _holds_other_data(out, _UTF8_MARK + write_csv({})):
        raise LexiconError(
            f"{out} holds other data than an export. Name a new file, or add --force to replace it."
        )
    store = open_store(url)
    if entity is not None:
        _require(store, entity)
    reading = store.read(entities=None if entity is None else [entity])
    sheet = write_csv(reading.tables)
    if out is None:
        click.echo(sheet.encode(), nl=False)  # UTF-8, as `import` reads it, whatever the locale
        return
    write_text(out, _UTF8_MARK + sheet)
    count = sum(reading.counts[name] for name in reading.tables)
    print(f"Wrote {ENTRIES.counted(count)} to {out}.")


def _read(address: str, entity: str | None) -> Iterator[Tables]:
    from rasa_toplex.lexicon.formats.columns import split_columns
    from rasa_toplex.lexicon.formats.files import left_out, list_files, read_contents

    path, columns = split_columns(address)
    for sentence in left_out(Path(path)):
        logger.warning("%s", sentence)
    for file in list_files(Path(path)).values():
        tables, text = read_contents(file, table=entity, columns=columns)
        if text:  # a file of no bytes may be half written, and must clear nothing
            yield tables


def _holds_other_data(path: Path, header: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(header.encode())) not in (b"", header.encode())


def _warn_of_near_names(store: Store, entities: Collection[str]) -> None:
    from rapidfuzz import distance, process

    try:
        stored = store.counts()
    except MissingStoreError:
        return
    others = [name for name in stored if name not in entities]
    for entity in sorted(set(entities) - stored.keys()):
        if near := process.extractOne(
            entity,
            others,
            scorer=distance.OSA.normalized_similarity,
            processor=str.lower,
            score_cutoff=0.7,
        ):
            logger.warning("'%s' is a new entity type here. Did you mean '%s'?", entity, near[0])


def _require(store: Store, entity: str) -> None:
    if entity not in (counts := store.counts()):
        raise LexiconError(f"There are no entries of '{entity}'. {nearest_hint(entity, counts)}")
