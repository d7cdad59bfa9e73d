"""Reading Rasa's NLU data in YAML, without Rasa."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from rasa_toplex.data.collection import Collection
from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.files import load_yaml, quoted, read_text
from rasa_toplex.data.inline import read_inline
from rasa_toplex.data.rasa_examples import faults_in
from rasa_toplex.errors import DataError, nearest_hint

logger = logging.getLogger(__name__)

STRIPPED = "\n\r "  # what Rasa takes off the ends of an example
_KINDS = ("intent", "synonym", "regex", "lookup")
_NULLS = (None, "", "~", "null")
_NLU_KEY = re.compile(r"""(?:^[ \t]*|[{,]\s*)["']?(?:nlu|examples)["']?[ \t]*:""", re.I | re.M)


class _Scalar(str):
    """Text that knows the line where it starts."""

    line: int


def _located(event: yaml.ScalarEvent) -> str:
    scalar = _Scalar(event.value)
    scalar.line = event.start_mark.line + (2 if event.style in ("|", ">") else 1)  # type: ignore[union-attr]
    return scalar


def read_rasa_yaml(path: Path | str) -> Corpus:
    """One file's examples, tables and synonyms. It need not have any."""
    collection = Collection()
    add_yaml(collection, read_text(path), Path(path))
    return collection.corpus


def looks_like_yaml_nlu(text: str) -> bool:
    return bool(_NLU_KEY.search(text))


def add_yaml(collection: Collection, text: str, path: Path) -> None:
    document = load_yaml(decode_escapes(text), path, _located)
    if not document:
        return
    top = lower_keys(document) if isinstance(document, dict) else {}
    if "responses" in top:
        collection.unread.add("responses")
    blocks = top.get("nlu")
    if "nlu" not in top:
        logger.warning("%s has no 'nlu:' at its top level, and is skipped.", path)
    elif isinstance(blocks, list):
        for block in blocks:
            _add_block(collection, block, path)
    elif blocks not in _NULLS and not _is_endpoint(blocks):
        raise DataError(
            f"{_origin(path, blocks)}: 'nlu:' must hold a list, such as '- intent: greet'."
        )


def _is_endpoint(blocks: Any) -> bool:
    """Rasa's endpoints.yml has an `nlu:` key too."""
    return isinstance(blocks, dict) and "url" in blocks


def decode_escapes(text: str) -> str:
    """Rasa turns \\uXXXX into its character anywhere in a file that is all ASCII."""
    if text.isascii() and "\\u" in text.lower():
        with suppress(UnicodeError):
            halves = text.encode().decode("raw_unicode_escape")
            return halves.encode("utf-16", "surrogatepass").decode("utf-16")
    return text


def lower_keys(mapping: dict[str, Any]) -> dict[str, Any]:
    lowered = {key.lower(): value for key, value in mapping.items()}
    return lowered if len(lowered) == len(mapping) else mapping


def _origin(path: Path, value: Any) -> str:
    while isinstance(value, dict | list) and value:
        value = next(iter(value))
    return f"{path}, line {value.line}" if isinstance(value, _Scalar) else str(path)


def _add_block(collection: Collection, written: Any, path: Path) -> None:
    if written in _NULLS:
        return
    origin = _origin(path, written)
    block = lower_keys(written) if isinstance(written, dict) else {}
    kind = next((kind for kind in _KINDS if kind in block), None)
    if kind is None:
        raise DataError(
            f"{origin}: an item under 'nlu:' starts with intent:, synonym:, regex: or lookup:."
        )
    if not isinstance(block[kind], str) or not block[kind].strip():
        raise DataError(f"{origin}: this {kind} needs a name.")
    name = str(block[kind])
    for key in block.keys() - {kind, "examples", "metadata"}:
        hint = nearest_hint(key, ["examples", "metadata"])
        raise DataError(f"{origin}: the {kind} {quoted(name)} has a key {quoted(key)}. {hint}")
    if block.get("metadata") not in _NULLS:
        collection.unread.add("metadata other than trees")
    items = list(_items(block.get("examples"), path))
    if not items:
        logger.warning("%s: the %s %s has no examples.", origin, kind, quoted(name))
    if kind == "intent":
        for marked, metadata, place in items:
            _add_example(collection, marked, name, metadata, place)
    elif kind == "lookup":
        collection.add_table(name, [item[0] for item in items])
    elif kind == "synonym":
        collection.corpus.synonyms.update((item[0], name) for item in items if item[0])
    else:
        for item in items:
            collection.add_pattern(name, item[0])


def _items(examples: Any, path: Path) -> Iterator[tuple[str, Any, str]]:
    """The text, metadata and origin of each item under `examples:`."""
    if examples in _NULLS:
        return
    if isinstance(examples, _Scalar):
        yield from _lines(examples, path)
        return
    for item in examples if isinstance(examples, list) else [None]:
        fields: dict[str, Any] = lower_keys(item) if isinstance(item, dict) else {"text": item}
        origin = _origin(path, item or examples)
        if not isinstance(fields.get("text"), str) or fields.keys() - {"text", "metadata"}:
            raise DataError(
                f"{origin}: write 'examples: |' and then an item a line, or a list in which each "
                "item has 'text:' (in quotes if it starts with a bracket) and may have "
                "'metadata:', which holds any 'tree:'."
            )
        yield fields["text"].strip(STRIPPED), _metadata(fields.get("metadata")), origin


def _metadata(metadata: Any) -> Any:
    if isinstance(metadata, dict) and metadata.get("tree") in _NULLS:
        return {key: value for key, value in metadata.items() if key != "tree"}
    return None if metadata in _NULLS else metadata


def _lines(examples: _Scalar, path: Path) -> Iterator[tuple[str, None, str]]:
    file = str(path)
    for number, line in enumerate(examples.splitlines(), examples.line):
        if line.startswith("-"):
            yield line[1:].strip(STRIPPED), None, f"{file}, line {number}"
        elif line.strip() and not line.lstrip().startswith("#"):
            logger.warning(
                "%s, line %d: %s is skipped, as in Rasa: it needs a '-' in line with the others.",
                *(file, number, quoted(line)),
            )


def _add_example(
    collection: Collection, marked: str, intent: str, metadata: Any, origin: str
) -> None:
    with faults_in(origin, marked):
        text, entities = read_inline(marked)
    collection.add_rasa_example(text, intent, entities, metadata, origin)
    for entity in entities:
        words, value = text[entity["start"] : entity["end"]], entity["value"]
        if value not in (words, None, ""):
            collection.corpus.synonyms[words] = str(value)
