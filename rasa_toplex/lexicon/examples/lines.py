"""Examples as the lines of one table, which lets sources and stores carry them as they do entries.

A line is an example's words, a tab and its record in JSON. The words say which lines are the same
example, as an entry's text does.
"""

from collections.abc import Iterable

import msgspec

from rasa_toplex.data.corpus import RETRIEVAL_SEPARATOR, Example
from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.inline import read_inline
from rasa_toplex.data.formats.rasa_examples import (
    build_example,
    checked_text,
    faults_in,
    is_payload,
)
from rasa_toplex.data.tree import Kind, Node
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import MAX_NAME_CHARACTERS, as_lexicon_errors, identity
from rasa_toplex.lexicon.stores.log import Reading

TABLE = "examples"
MAX_EXAMPLES = 100_000  # in one source
MAX_EXAMPLE_CHARACTERS = 2_000  # in a store, without its annotations


class _Span(msgspec.Struct, frozen=True, array_like=True):
    """What an annotation sets of a Node."""

    kind: Kind
    label: str
    start: int
    end: int
    children: "tuple[_Span, ...]"
    role: str | None
    group: str | None
    value: str | None
    response_key: str | None

    def node(self) -> Node:
        children = tuple(child.node() for child in self.children)
        return Node(**{**msgspec.structs.asdict(self), "children": children})


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """A store keeps an example as it was written. One from a file has been read already."""

    intent: str
    text: str  # with inline annotations, unless there are nodes
    nodes: tuple[_Span, ...] | None = None
    file: str = ""


_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(Record).decode


def key_of(line: str) -> str:
    return identity(line.partition("\t")[0])


def line_of(example: Example, file: str) -> str:
    """It has no line number, or one new example would change every line below it."""
    nodes = msgspec.convert(example.nodes, tuple[_Span, ...], from_attributes=True)
    return _line(example.text, Record(example.intent, example.text, nodes, file))


def example_of(line: str, source: str) -> Example:
    record = _record_of(line)
    if record.nodes is None:
        return _read_marked(record.intent, record.text, source)
    nodes = tuple(span.node() for span in record.nodes)
    return Example(record.text, record.intent, nodes, record.file or source)


def records_of(reading: Reading) -> dict[str, Record]:
    chunks = reading.tables[TABLE].chunks()
    return {key_of(line): _record_of(line) for chunk in chunks for line in chunk}


def checked_intent(intent: object) -> str:
    parts = intent.split(RETRIEVAL_SEPARATOR) if isinstance(intent, str) else []
    if len(parts) not in (1, 2) or not all(part.strip() and part.isprintable() for part in parts):
        raise LexiconError(
            f"{quoted(intent)} cannot be an intent's name. Write a name, or name/response_key."
        )
    name = RETRIEVAL_SEPARATOR.join(part.strip() for part in parts)
    if len(name) > MAX_NAME_CHARACTERS:
        raise LexiconError(f"The name {quoted(name)} is over {MAX_NAME_CHARACTERS} characters.")
    return name


def check_count(count: int) -> None:
    if count > MAX_EXAMPLES:
        raise LexiconError(
            f"That makes {count:,} examples, and the limit of one source is {MAX_EXAMPLES:,}. "
            "Train with some of them, and remove those."
        )


def stored_lines(intent: str, texts: Iterable[str]) -> dict[str, str]:
    """Check examples as users give them, and return their lines by key. Blank ones are skipped."""
    lines = {}
    for text in _checked_texts(texts):
        words = _read_marked(intent, text, "").text
        if len(words) > MAX_EXAMPLE_CHARACTERS:
            raise LexiconError(
                f"The example {quoted(words)} is over {MAX_EXAMPLE_CHARACTERS:,} characters. "
                "Shorten it."
            )
        if is_payload(words):
            raise LexiconError(f"{quoted(words)} is a button's payload, which Rasa never parses.")
        if words.strip():
            line = _line(words, Record(intent, text))
            lines[key_of(line)] = line
    return lines


def keys_of(texts: Iterable[str]) -> set[str]:
    """The keys of examples as users give them, with or without their annotations."""
    with as_lexicon_errors():
        return {identity(_spaced(read_inline(text)[0])) for text in _checked_texts(texts)}


def _checked_texts(texts: object) -> list[str]:
    if isinstance(texts, str):
        texts = [texts]
    if isinstance(texts, dict | bytes) or not isinstance(texts, Iterable):
        raise LexiconError(f"Examples must come as a list of texts, not as {quoted(texts)}.")
    checked = []
    for count, text in enumerate(texts, 1):
        check_count(count)
        with as_lexicon_errors():
            checked.append(checked_text(text, "An example").strip())
        if "\0" in text:
            raise LexiconError(f"The example {quoted(text)} holds a character that is not text.")
    return list(filter(None, checked))


def _read_marked(intent: str, marked: str, origin: str) -> Example:
    with as_lexicon_errors():
        with faults_in(origin, marked):
            text, entities = read_inline(marked)
        return build_example(text, intent, entities, None, origin)


def _line(words: str, record: Record) -> str:
    return f"{_spaced(words)}\t{_encode(record).decode()}"


def _spaced(words: str) -> str:
    return " ".join(words.split())


def _record_of(line: str) -> Record:
    words, _, record = line.partition("\t")
    try:
        return _decode(record)
    except msgspec.DecodeError as error:
        raise LexiconError(f"The stored example {quoted(words)} is damaged: {error}.") from None
