"""Writing a corpus as Rasa YAML or TOP TSV, and converting files to those."""

from collections.abc import Callable
from pathlib import Path

from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.files import write_text
from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.losses import Losses
from rasa_toplex.data.formats.top_writing import top_text
from rasa_toplex.data.formats.yaml_writing import rasa_yaml_text
from rasa_toplex.data.reading import collect, data_files
from rasa_toplex.errors import DataError

_Writer = Callable[[Collection, Losses], str]
_WRITERS: dict[str, _Writer] = {".yml": rasa_yaml_text, ".yaml": rasa_yaml_text, ".tsv": top_text}


def write_corpus(corpus: Corpus, path: Path | str) -> None:
    """Write the format that the suffix names, and log whatever it cannot hold."""
    path, losses = Path(path), Losses()
    write_text(path, _writer(path)(Collection(corpus), losses))
    losses.report(path)


def convert(source: Path, target: Path, *, replace: bool = False) -> Corpus:
    """Write a file's or folder's data to another file, and return what was read."""
    writer, losses = _writer(target), Losses()
    if target.exists() and any(target.samefile(path) for path, _ in data_files([source])):
        raise DataError(f"{target} is part of the input. Write to another file.")
    collection = collect([source])
    for what in sorted(collection.unread):
        losses.add(f"The input's {what} are not carried over")
    text = writer(collection, losses)
    if not replace and target.is_file() and target.read_bytes() not in (b"", text.encode()):
        raise DataError(
            f"{target} holds other data. Name a new file, or add --force to replace it."
        )
    write_text(target, text)
    losses.report(target)
    return collection.corpus


def _writer(path: Path) -> _Writer:
    if path.suffix.lower() not in _WRITERS:
        raise DataError(f"Cannot write {path}. End its name in .yml for Rasa, or .tsv for TOP.")
    return _WRITERS[path.suffix.lower()]
