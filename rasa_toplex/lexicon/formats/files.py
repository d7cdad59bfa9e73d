"""Reading a lexicon file, or a folder of them."""

import logging
from collections.abc import Callable
from pathlib import Path

from rasa_toplex.data.files import files_under, read_text
from rasa_toplex.data.formats.sheets import WORKBOOK_ADVICE, WORKBOOK_SUFFIXES
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import as_lexicon_errors
from rasa_toplex.lexicon.formats.columns import USUAL_COLUMNS, Columns
from rasa_toplex.lexicon.formats.parsing import (
    Contents,
    checked_suffix,
    is_lexicon_file,
    parse_contents,
)
from rasa_toplex.lexicon.tables import Tables

logger = logging.getLogger(__name__)

MAX_FILES = 5000
# For the files of a folder that may hold entries or examples, and are not read.
WORKBOOKS = dict.fromkeys(WORKBOOK_SUFFIXES, WORKBOOK_ADVICE)
_ADVICE = {**WORKBOOKS, ".json": "If it is a lexicon, give its own path."}

Snapshot = dict[str, Tables]  # by the file's name within its source


def list_files(source: Path, wanted: Callable[[Path], bool] = is_lexicon_file) -> dict[str, Path]:
    """The source's files by name, less those that are hidden or an editor's."""
    if not source.is_dir():
        return {source.name: source}
    found = {}
    with as_lexicon_errors():
        for path in files_under(source):
            if not path.name.startswith("~$") and wanted(path):
                found[path.relative_to(source).as_posix()] = path
            if len(found) > MAX_FILES:
                raise LexiconError(
                    f"{source} holds more than {MAX_FILES:,} files to read. Join some."
                )
    return dict(sorted(found.items()))


def left_out(source: Path, whole: str = "lexicon", advice: dict[str, str] = _ADVICE) -> list[str]:
    """A sentence for each file of a folder that has advice for its suffix."""
    with as_lexicon_errors():
        paths = list(files_under(source)) if source.is_dir() else []
    return [
        f"{path} is left out of the {whole}. {advice[path.suffix.lower()]}"
        for path in paths
        if path.suffix.lower() in advice and not path.name.startswith("~$")
    ]


def read_source_file(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise LexiconError(f"{path} is not an ordinary file.")  # reading a pipe would hang
    with as_lexicon_errors():
        return read_text(path)


def read_snapshot(source: Path, columns: Columns = USUAL_COLUMNS) -> Snapshot:
    for sentence in left_out(source):
        logger.warning("%s", sentence)
    files = list_files(source).items()
    return {name: read_contents(path, columns=columns).tables for name, path in files}


def read_contents(
    path: Path,
    *,
    table: str | None = None,
    columns: Columns = USUAL_COLUMNS,
    before: Contents | None = None,
) -> Contents:
    """Given what the file held `before`, refuse it if it looks half written."""
    checked_suffix(path.suffix, path)
    text, table = read_source_file(path), table or path.stem
    return parse_contents(text, path.suffix, table, path, columns=columns, before=before)
