"""Turning the text of a lexicon file or reply into tables."""

import json
import logging
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Any

from rasa_toplex.data.files import load_yaml, quoted
from rasa_toplex.data.rasa_yaml import decode_escapes, lower_keys
from rasa_toplex.errors import LexiconError, nearest_hint
from rasa_toplex.lexicon.entries import (
    ANY_ENTITY,
    MAX_ENTRY_CHARACTERS,
    Tables,
    checked_name,
    chunks_of,
    join_lines,
    merged,
    to_line,
    to_lines,
)
from rasa_toplex.lexicon.sheets import read_csv

logger = logging.getLogger(__name__)

_NULLS = (None, "", "~", "null")
# A folder may hold Rasa's other files too, which have no entries.
_RASA_KEYS = {"nlu", "version", "stories", "rules", "responses", "flows", "intents", "slots"}


def parse_tables(text: str, suffix: str, table: str, origin: object) -> Tables:
    """`table` names the entries for which the text names none; `origin` is for messages."""
    reader = _READERS[checked_suffix(suffix, origin)]
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LexiconError(f"{origin}, line {line}: a NUL character is not text. Save it as UTF-8.")
    try:
        return reader(text, table, origin)
    except LexiconError as error:
        raise LexiconError(f"{origin}: {error}") from None


def checked_suffix(suffix: str, origin: object) -> str:
    if suffix.lower() not in _READERS:
        raise LexiconError(f"{origin}: a lexicon file's name ends in {', '.join(_READERS)}.")
    return suffix.lower()


def is_lexicon_file(path: PurePath) -> bool:
    """Whether a folder's file is read. JSON there is more likely training data than a lexicon."""
    return path.suffix.lower() in _READERS.keys() - {".json"}


def _read_lines(text: str, table: str, origin: object) -> Tables:
    """Lines are kept as typed, since tidying a million of them would delay each small edit."""
    lines = text.replace("\t", " ")
    passed = 0
    for chunk in chunks_of(lines):
        if max(map(len, chunk)) > MAX_ENTRY_CHARACTERS:
            for number, line in enumerate(chunk, passed + 1):
                try:
                    to_line(line)
                except LexiconError as error:
                    raise LexiconError(f"line {number}: {error}") from None
        passed += len(chunk)
    return {checked_name(table): lines if lines.endswith("\n") or not lines else lines + "\n"}


def _read_yaml(text: str, table: str, origin: object) -> Tables:
    """Rasa's lookups and synonyms. Examples are left unread: what they annotate is not listed."""
    document = load_yaml(decode_escapes(text), origin) or {}
    top = lower_keys(document) if isinstance(document, dict) else {}
    if document and _RASA_KEYS.isdisjoint(top):
        raise LexiconError("Rasa's YAML has 'nlu:' at its top, and '- lookup: NAME' under that.")
    blocks = top.get("nlu")
    if blocks in _NULLS:
        return {}
    if not isinstance(blocks, list):
        raise LexiconError("'nlu:' must hold a list, such as '- lookup: city'.")
    return merged(_read_block(block, origin) for block in blocks if block not in _NULLS)


def _read_block(written: Any, origin: object) -> Tables:
    block = lower_keys(written) if isinstance(written, dict) else {}
    if "intent" in block or "regex" in block:
        return {ANY_ENTITY: ""}  # no entries, but a sign that the file is not blank
    kind = "lookup" if "lookup" in block else "synonym"
    name = block.get(kind)
    if not isinstance(name, str) or not name.strip():
        raise LexiconError("an item under 'nlu:' starts with 'lookup: NAME' or 'synonym: VALUE'.")
    for key in block.keys() - {kind, "examples", "metadata"}:
        hint = nearest_hint(key, ["examples"])
        raise LexiconError(f"the {kind} {quoted(name)} has a key {quoted(key)}. {hint}")
    batches = _examples(block.get("examples"), origin)
    if kind == "lookup":
        return {checked_name(name): "".join(join_lines(map(to_line, texts)) for texts in batches)}
    return {ANY_ENTITY: join_lines(to_line(text, name) for texts in batches for text in texts)}


def _examples(examples: Any, origin: object) -> Iterator[list[str]]:
    if examples in _NULLS:
        return
    if isinstance(examples, str):
        for chunk in chunks_of(examples):
            texts = [line[1:] for line in chunk if line[:1] == "-"]
            for line in chunk if len(texts) < len(chunk) else ():
                if line[:1] != "-" and line.lstrip()[:1] not in ("", "#"):
                    logger.warning(
                        "%s: %s is skipped, as in Rasa: it needs a '-' in line with the others.",
                        *(origin, quoted(line)),
                    )
            yield texts
        return
    items = examples if isinstance(examples, list) else [None]
    found = [item.get("text") if isinstance(item, dict) else item for item in items]
    texts = [text for text in found if isinstance(text, str)]
    if len(texts) < len(found):
        raise LexiconError("write 'examples: |', and under it '- ' and an entry on each line.")
    yield texts


def _read_json(text: str, table: str, origin: object) -> Tables:
    try:
        # Numbers stay as they are spelt.
        document = json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise LexiconError(f"this is not valid JSON ({error}).") from None
    if isinstance(document, list):
        document = {table: document}
    elif isinstance(document, dict) and isinstance(document.get("entries"), list):
        document = {checked_name(document.get("entity", table)): document["entries"]}
    if not isinstance(document, dict) or not all(isinstance(v, list) for v in document.values()):
        raise LexiconError('JSON must map entity names to lists, as in {"city": ["Oslo"]}.')
    return merged({checked_name(name): to_lines(entries)} for name, entries in document.items())


_READERS: dict[str, Callable[[str, str, object], Tables]] = {
    ".yml": _read_yaml,
    ".yaml": _read_yaml,
    ".txt": _read_lines,
    ".csv": lambda text, table, origin: read_csv(text, table),
    ".tsv": lambda text, table, origin: read_csv(text, table, "\t"),
    ".json": _read_json,
}
