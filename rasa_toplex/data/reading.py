"""Reading training data from files and folders, in any format that we know."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.files import files_under, read_text
from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.conll import add_conll, looks_like_conll
from rasa_toplex.data.formats.huric import add_huric
from rasa_toplex.data.formats.intent_sheet import add_intent_sheet, looks_like_intent_sheet
from rasa_toplex.data.formats.rasa_json import add_json, looks_like_json_nlu
from rasa_toplex.data.formats.rasa_yaml import add_yaml, looks_like_yaml_nlu
from rasa_toplex.data.formats.sheets import WORKBOOK_ADVICE, WORKBOOK_SUFFIXES, listed, open_sheet
from rasa_toplex.data.formats.top_tsv import add_top, looks_like_top
from rasa_toplex.errors import DataError

logger = logging.getLogger(__name__)


class _Format(NamedTuple):
    add: Callable[[Collection, str, Path], None]
    looks_right: Callable[[str], bool] = bool  # tells data from the other files in a folder


_YAML = _Format(add_yaml, looks_like_yaml_nlu)
_TOP = _Format(add_top, looks_like_top)
_SHEET = _Format(add_intent_sheet, looks_like_intent_sheet)
_TAGGED = _Format(add_conll, looks_like_conll)
_FORMATS = {  # a named file that looks like none of them is read as the first
    ".yml": [_YAML],
    ".yaml": [_YAML],
    ".json": [_Format(add_json, looks_like_json_nlu)],
    ".tsv": [_SHEET, _TOP, _TAGGED],
    ".csv": [_SHEET, _TOP],
    ".conll": [_Format(add_conll)],
    ".txt": [_TAGGED, _TOP, _SHEET],
    ".hrc": [_Format(add_huric)],
}
_KNOWN = (
    "Rasa NLU data (.yml, .json), a sheet of text and intent (.csv), TOP (.tsv), "
    "CoNLL (.conll, .txt) or HuRIC (.hrc)"
)
_ADVICE = {  # for files that often hold examples, in a format that is not read
    **dict.fromkeys(WORKBOOK_SUFFIXES, WORKBOOK_ADVICE),
    **dict.fromkeys((".jsonl", ".ndjson", ".parquet"), f"Give {_KNOWN}."),
    ".md": "Convert Rasa's Markdown data to YAML.",
}


def read_corpus(paths: Sequence[Path | str]) -> Corpus:
    """Everything in the files, and in the data files anywhere under the folders."""
    return collect(paths).corpus


def collect(paths: Sequence[Path | str]) -> Collection:
    """As `read_corpus`, with the parts of the files that training does without."""
    collection = Collection()
    plain: list[str] = []
    for path, named in _all_files(paths):
        if is_data_file(path):
            text = read_text(path)
            if not add_file(collection, path, text, named):
                plain += _report_unread(path, text)
        elif named:
            advice = _ADVICE.get(path.suffix.lower(), f"Give {_KNOWN}.")
            raise DataError(f"The name of {path} does not say a format that is read. {advice}")
        elif _is_data_in_another_format(path):
            logger.warning("%s is left out. %s", path, _ADVICE[path.suffix.lower()])
    if plain:
        logger.info("These files hold no examples, and are left out: %s.", ", ".join(plain))
    if not collection.corpus.examples:
        names = ", ".join(map(str, paths)) or "an empty list of files"
        raise DataError(f"There are no examples in {names}. Give {_KNOWN}.")
    return collection


def add_file(collection: Collection, path: Path, text: str, named: bool) -> bool:
    """Add a data file's text. One that was not named, and looks like no data, is not added."""
    fitting = _format_of(path, text)
    if fitting or named:
        (fitting or _FORMATS[path.suffix.lower()][0]).add(collection, text, path)
    return bool(fitting or named)


def is_data_file(path: Path) -> bool:
    """Whether its suffix is that of a format that is read."""
    return path.suffix.lower() in _FORMATS


def holds_examples(path: Path) -> bool:
    """Whether it is a folder or a file of labelled data, and not a plain list of messages."""
    return path.is_dir() or (is_data_file(path) and bool(_format_of(path, read_text(path))))


def data_files(paths: Sequence[Path | str]) -> list[tuple[Path, bool]]:
    """Each file once, and whether it was named rather than found in a folder."""
    return [(path, named) for path, named in _all_files(paths) if named or is_data_file(path)]


def _all_files(paths: Sequence[Path | str]) -> list[tuple[Path, bool]]:
    found: dict[Path, tuple[Path, bool]] = {}
    for path in map(Path, paths):
        if path.is_dir():
            for file in filter(Path.is_file, files_under(path)):
                found.setdefault(file.resolve(), (file, False))
        elif path.exists():
            found[path.resolve()] = path, True
        else:
            raise DataError(f"There is no file or folder {path}.")
    return list(found.values())


def _format_of(path: Path, text: str) -> _Format | None:
    return next((known for known in _FORMATS[path.suffix.lower()] if known.looks_right(text)), None)


def _is_data_in_another_format(path: Path) -> bool:
    if path.suffix.lower() == ".md":
        return b"## intent:" in path.read_bytes()
    return path.suffix.lower() in _ADVICE and not path.name.startswith("~$")  # Excel's lock file


def _report_unread(path: Path, text: str) -> Iterator[str]:
    """Warn of a sheet that may be examples. Give the name of a plain list, lexicon or JSON file."""
    if path.suffix.lower() in (".yml", ".yaml") or not text.strip():
        return  # Rasa's domain, stories or config
    sheet = open_sheet(text, path.suffix, path, ["value"])
    if path.suffix.lower() == ".json" or sheet.has_header or len(sheet.headings()) < 2:
        yield str(path)
    else:
        logger.warning(
            "%s is left out. If it holds examples, head their columns 'text' and 'intent': its "
            "first row has %s.",
            *(path, listed(sheet.headings())),
        )
