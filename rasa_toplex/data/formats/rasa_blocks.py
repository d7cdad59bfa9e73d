"""The blocks under `nlu:` in Rasa's YAML, which training data and lexicon files share."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from rasa_toplex.data.files import load_yaml, quoted
from rasa_toplex.errors import DataError, nearest_hint

logger = logging.getLogger(__name__)

STRIPPED = "\n\r "  # what Rasa takes off the ends of an example
_KINDS = ("intent", "synonym", "regex", "lookup")
_NULLS = (None, "", "~", "null")
_JSON_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?")

Item = tuple[str, Any, int]  # a text, its metadata and its line


class _Scalar(str):
    """Text that knows the line where it starts."""

    line: int
    is_bare: bool  # neither in quotes nor a block


class Block(NamedTuple):
    kind: str
    name: str
    fields: dict[str, Any]
    file: str
    line: int

    @property
    def origin(self) -> str:
        return f"{self.file}, line {self.line}"

    @property
    def has_metadata(self) -> bool:
        return self.fields.get("metadata") not in _NULLS

    def items(self) -> Iterator[Item]:
        """What stands under `examples:`."""
        keys = ["examples", "metadata"]
        if unknown := [key for key in self.fields if key not in (self.kind, *keys)]:
            raise DataError(
                f"{self.origin}: the {self.kind} {quoted(self.name)} has a key "
                f"{quoted(unknown[0])}. {nearest_hint(unknown[0], keys)}"
            )
        examples = self.fields.get("examples")
        if examples in _NULLS:
            return iter(())
        if isinstance(examples, _Scalar):
            return self._dashed_lines(examples)
        return map(self._listed_item, examples if isinstance(examples, list) else [None])

    def _dashed_lines(self, examples: _Scalar) -> Iterator[Item]:
        for number, line in enumerate(examples.splitlines(), examples.line):
            if line[:1] == "-":
                yield line[1:].strip(STRIPPED), None, number
            elif line.strip() and not line.lstrip().startswith("#"):
                logger.warning(
                    "%s, line %d: %s is skipped, as in Rasa: "
                    "it needs a '-' in line with the others.",
                    *(self.file, number, quoted(line)),
                )

    def _listed_item(self, item: Any) -> Item:
        fields = _lower_keys(item) if isinstance(item, dict) else {"text": item}
        line = _line_of(item) or self.line
        if not isinstance(fields.get("text"), str) or fields.keys() - {"text", "metadata"}:
            raise DataError(
                f"{self.file}, line {line}: write 'examples: |' and then an item a line, or a "
                "list in which each item has 'text:' (in quotes if it starts with a bracket) and "
                "may have 'metadata:', which holds any 'tree:'."
            )
        return fields["text"].strip(STRIPPED), _metadata(fields.get("metadata")), line


def load_sections(text: str, file: str) -> dict[str, Any] | None:
    """What stands under each top-level key, such as `nlu`. None if the document is empty."""
    document = load_yaml(_decode_escapes(text), file, _located)
    return _lower_keys(document) if document else None


def nlu_blocks(sections: dict[str, Any], file: str) -> list[Block]:
    nlu = sections.get("nlu")
    if isinstance(nlu, list):
        return [_block(written, file) for written in nlu if written not in _NULLS]
    if nlu in _NULLS or (isinstance(nlu, dict) and "url" in nlu):  # as in Rasa's endpoints.yml
        return []
    raise DataError(
        f"{_origin(file, nlu)}: 'nlu:' must hold a list, such as '- intent: greet' or "
        "'- lookup: city'."
    )


def as_json(value: Any) -> Any:
    """A part of a document as plain data, in which a bare number or flag is one."""
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(as_json, value))
    return json.loads(value) if value.is_bare and _JSON_LITERAL.fullmatch(value) else str(value)


def _block(written: Any, file: str) -> Block:
    origin, fields = _origin(file, written), _lower_keys(written)
    kind = next((kind for kind in _KINDS if kind in fields), None)
    if kind is None:
        raise DataError(
            f"{origin}: an item under 'nlu:' starts with intent:, synonym:, regex: or lookup:."
        )
    if not isinstance(fields[kind], str) or not fields[kind].strip():
        raise DataError(f"{origin}: this {kind} needs a name.")
    return Block(kind, str(fields[kind]), fields, file, _line_of(written))


def _decode_escapes(text: str) -> str:
    """Rasa turns \\uXXXX into its character anywhere in a file that is all ASCII."""
    if text.isascii() and "\\u" in text.lower():
        with suppress(UnicodeError):
            halves = text.encode().decode("raw_unicode_escape")
            return halves.encode("utf-16", "surrogatepass").decode("utf-16")
    return text


def _located(event: yaml.ScalarEvent) -> str:
    scalar = _Scalar(event.value)
    scalar.line = event.start_mark.line + (2 if event.style in ("|", ">") else 1)  # type: ignore[union-attr]
    scalar.is_bare = not event.style
    return scalar


def _line_of(value: Any) -> int:
    """The line of the first text in a value, or 0 if it has none."""
    while isinstance(value, dict | list) and value:
        value = next(iter(value))
    return value.line if isinstance(value, _Scalar) else 0


def _origin(file: str, value: Any) -> str:
    return f"{file}, line {line}" if (line := _line_of(value)) else file


def _lower_keys(mapping: Any) -> dict[str, Any]:
    """Keys that differ in case alone stay as they are, so that neither is lost."""
    if not isinstance(mapping, dict):
        return {}
    lowered = {key.lower(): value for key, value in mapping.items()}
    return lowered if len(lowered) == len(mapping) else mapping


def _metadata(metadata: Any) -> Any:
    if isinstance(metadata, dict) and metadata.get("tree") in _NULLS:
        return {key: value for key, value in metadata.items() if key != "tree"}
    return None if metadata in _NULLS else metadata
