"""The Rasa YAML file that takes the labels. It is the truth: nothing is kept only in memory."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rasa_toplex.data.files import quoted, read_text, write_text
from rasa_toplex.data.formats.inline import read_inline, write_inline
from rasa_toplex.data.formats.rasa_examples import faults_in
from rasa_toplex.data.formats.yaml_writing import reads_back
from rasa_toplex.data.tree import Node
from rasa_toplex.errors import DataError
from rasa_toplex.review.pile import message_key, without_square_brackets
from rasa_toplex.review.yaml_editing import NluDocument

_INTENT_NAME = re.compile(r"[^\s/]+(/[^\s/]+)?")
_MAX_NAME_CHARACTERS = 200


class Label(NamedTuple):
    text: str
    written: str  # with its entities marked
    intent: str
    line: int


class LabelFile:
    """Read afresh for each use, since people edit it by hand. Writers must hold one lock."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".yml", ".yaml"):
            raise DataError(f"--out takes a Rasa YAML file, so {path} must end in .yml.")
        self.path = path
        self._adopt(NluDocument("", str(path)))

    def check_writable(self) -> None:
        """Refuse now what the first label would fail on. A missing file is made, empty."""
        if not self.path.exists():
            write_text(self.path, 'version: "3.1"\n\nnlu: []\n')
        self.path.open("ab").close()
        self._read().with_examples("an intent that no file has", ["é"])

    def labels(self) -> Mapping[str, Label]:
        """By message key. The same object comes back for as long as the file is unchanged."""
        self._read()
        return self._labels

    def add(self, intent: str, messages: Sequence[tuple[str, Sequence[Node]]]) -> list[str]:
        """Write all the messages that have no label yet, or none. Gives their keys."""
        document = self._read()
        is_known = any(label.intent == intent for label in self._labels.values())
        if not is_known:
            _check_name(intent)
        lines = {message_key(text): _example_line(text, slots) for text, slots in messages}
        new = {key: line for key, line in lines.items() if key not in self._labels}
        if new:
            self._write(document.with_examples(intent, list(new.values())))
        return list(new)

    def remove(self, intent: str, keys: Collection[str]) -> None:
        """A message that someone has since moved to another intent stays there."""
        document = self._read()
        found = (self._labels.get(key) for key in keys)
        if lines := {label.line for label in found if label and label.intent == intent}:
            self._write(document.without_lines(lines))

    def _on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _read(self) -> NluDocument:
        content = self._on_disk()
        if content != self._document.text.encode():
            if content:
                read_text(self.path)  # for its errors: it would change the line ends
            self._adopt(NluDocument(content.decode(), str(self.path)))
        return self._document

    def _write(self, edited: NluDocument) -> None:
        if self._on_disk() != self._document.text.encode():  # an editor takes no lock
            raise DataError(f"{self.path} was changed just then by something else. Try again.")
        write_text(self.path, edited.text)
        self._adopt(edited)

    def _adopt(self, document: NluDocument) -> None:
        labels = {}
        for item, line in document.items:
            if item.kind == "intent" and item.written:
                try:
                    key, text = _read_example(item.written)
                except DataError:
                    with faults_in(f"{self.path}, line {line}", item.written):
                        raise
                labels[key] = Label(text, item.written, item.name, line)
        self._document, self._labels = document, labels


@lru_cache(maxsize=100_000)
def _read_example(written: str) -> tuple[str, str]:
    text, _ = read_inline(written)
    return message_key(text), text


def _check_name(intent: str) -> None:
    fits = _INTENT_NAME.fullmatch(intent) and len(intent) <= _MAX_NAME_CHARACTERS
    if not fits or not intent.isprintable():
        raise DataError(
            f"{quoted(intent)} cannot be an intent's name. Write it with no spaces, as in "
            "track_order, or as faq/opening_hours for an FAQ answer."
        )


def _example_line(text: str, slots: Sequence[Node]) -> str:
    """Rasa's markup has no escapes, so square brackets that it would misread become round."""
    for spelling in (text, without_square_brackets(text)):
        if reads_back(spelling, list(slots)):
            return write_inline(spelling, slots)
    raise DataError(f"The entities of {quoted(text)} cannot be written as Rasa's markup.")
