"""Reading training data from files and folders, in any format that we know."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.files import files_under, read_text
from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.conll import add_conll, looks_like_conll
from rasa_toplex.data.formats.huric import add_huric
from rasa_toplex.data.formats.rasa_json import add_json, looks_like_json_nlu
from rasa_toplex.data.formats.rasa_yaml import add_yaml, looks_like_yaml_nlu
from rasa_toplex.data.formats.top_tsv import add_top, looks_like_top
from rasa_toplex.errors import DataError

logger = logging.getLogger(__name__)


class _Format(NamedTuple):
    add: Callable[[Collection, str, Path], None]
    looks_right: Callable[[str], bool] = bool  # tells data from the other files in a folder


_YAML = _Format(add_yaml, looks_like_yaml_nlu)
_TOP = _Format(add_top, looks_like_top)
_CONLL = _Format(add_conll)
_FORMATS = {
    ".yml": [_YAML],
    ".yaml": [_YAML],
    ".json": [_Format(add_json, looks_like_json_nlu)],
    ".tsv": [_TOP, _Format(add_conll, looks_like_conll)],
    ".csv": [_TOP],
    ".conll": [_CONLL],
    ".txt": [_Format(add_conll, looks_like_conll), _TOP],
    ".hrc": [_Format(add_huric)],
}
_KNOWN = "Rasa NLU data (.yml, .json), TOP (.tsv), CoNLL (.conll, .txt) or HuRIC (.hrc)"


def read_corpus(paths: Sequence[Path | str]) -> Corpus:
    """Everything in the files, and in the data files anywhere under the folders."""
    return collect(paths).corpus


def collect(paths: Sequence[Path | str]) -> Collection:
    """As `read_corpus`, with the parts of the files that training does without."""
    collection = Collection()
    for path, named in data_files(paths):
        if path.suffix.lower() not in _FORMATS:
            raise DataError(f"The name of {path} does not say its format. Give {_KNOWN}.")
        formats = _FORMATS[path.suffix.lower()]
        text = read_text(path)
        fitting = next((format for format in formats if format.looks_right(text)), None)
        if fitting or named:
            (fitting or formats[0]).add(collection, text, path)
        else:
            logger.debug("%s holds no training data, and is skipped.", path)
    if not collection.corpus.examples:
        names = ", ".join(map(str, paths)) or "an empty list of files"
        raise DataError(f"There are no examples in {names}. Give {_KNOWN}.")
    return collection


def data_files(paths: Sequence[Path | str]) -> list[tuple[Path, bool]]:
    """Each file once, and whether it was named rather than found in a folder."""
    found: dict[Path, tuple[Path, bool]] = {}
    for path in map(Path, paths):
        if path.is_dir():
            for file in files_under(path):
                if file.suffix.lower() in _FORMATS and file.is_file():
                    found.setdefault(file.resolve(), (file, False))
        elif path.exists():
            found[path.resolve()] = path, True
        else:
            raise DataError(f"There is no file or folder {path}.")
    return list(found.values())
