"""Reading a lexicon file, or a folder of them."""

from pathlib import Path

from rasa_toplex.data.files import files_under, read_text
from rasa_toplex.errors import DataError, LexiconError
from rasa_toplex.lexicon.entries import Tables
from rasa_toplex.lexicon.formats.parsing import checked_suffix, is_lexicon_file, parse_tables

MAX_FILES = 5000

Snapshot = dict[str, Tables]  # by the file's name within its source


def list_files(source: Path) -> dict[str, Path]:
    """The source's files by name, less those that are hidden or an editor's."""
    if not source.is_dir():
        return {source.name: source}
    found = {}
    try:
        for path in files_under(source):
            if not path.name.startswith("~$") and is_lexicon_file(path):
                found[path.relative_to(source).as_posix()] = path
            if len(found) > MAX_FILES:
                raise LexiconError(
                    f"{source} holds more than {MAX_FILES:,} lexicon files. Join some."
                )
    except DataError as error:
        raise LexiconError(str(error)) from None
    return dict(sorted(found.items()))


def read_snapshot(source: Path) -> Snapshot:
    return {name: read_file(path) for name, path in list_files(source).items()}


def read_file(path: Path, before: Tables | None = None, table: str | None = None) -> Tables:
    """A file's tables. Given what it held `before`, refuse a file that looks half written."""
    checked_suffix(path.suffix, path)
    if path.exists() and not path.is_file():
        raise LexiconError(f"{path} is not an ordinary file.")  # reading a pipe would hang
    try:
        text = read_text(path)
    except DataError as error:
        raise LexiconError(str(error)) from None
    tables = parse_tables(text, path.suffix, table or path.stem, path)
    if before and any(before.values()):
        if not (text and tables):
            raise LexiconError(
                f"{path} is empty, as if half written. To withdraw all its entries, leave a "
                "blank line in it or, in YAML, a lookup with no examples."
            )
        if not text.endswith("\n") and _cut_short(before, tables):
            raise LexiconError(
                f"{path} stops in the middle of an entry, as if half written. If it is whole, "
                "end it with a line break."
            )
    return tables


def _cut_short(before: Tables, after: Tables) -> bool:
    """Whether entries are gone, and a table now ends in the first part of an old one."""
    if sum(map(len, after.values())) >= sum(map(len, before.values())):
        return False
    for name, lines in after.items():
        old, last = "\n" + before.get(name, ""), lines[lines.rfind("\n", 0, -1) + 1 : -1]
        if last and f"\n{last}" in old and f"\n{last}\n" not in old:
            return True
    return False
