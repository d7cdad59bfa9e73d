"""Rasa's inline annotations: `[text](entity:value)`, `[text]{...}` and `[text][{...}, {...}]`."""

import json
import re
from collections.abc import Iterable
from typing import Any

from rasa_toplex.data.files import quoted
from rasa_toplex.data.tree import Node
from rasa_toplex.errors import DataError

# Matching takes time in proportion to the product of these two.
MAX_EXAMPLE_CHARACTERS = 50_000
MAX_EXAMPLE_BRACKETS = 500

# It must accept what Rasa accepts, no more and no less, or the two would train on different texts.
_ANNOTATION = re.compile(
    r"""
    \[ (?P<words> [^\]]+ ) \]
    (?: \( (?P<name> [^:)]+ ) (?: : (?P<value> [^)]+ ) )? \)
      | (?P<one> \{ [^}]+ \} )
      | \[ (?P<several> [^\]\n]* ) \]
    )
    """,
    re.VERBOSE,
)
_OBJECT = re.compile(r"\{[^}]+\}")
_PLAIN_NAME = re.compile(r"[^\s:()\[\]]+")


def read_inline(marked: str) -> tuple[str, list[dict[str, Any]]]:
    """The text without its markup, and Rasa's entity dicts over it."""
    if len(marked) > MAX_EXAMPLE_CHARACTERS or marked.count("[") > MAX_EXAMPLE_BRACKETS:
        raise DataError(
            f"An example may have {MAX_EXAMPLE_CHARACTERS:,} characters and "
            f"{MAX_EXAMPLE_BRACKETS} opening brackets at most. Split it."
        )
    text = ""
    entities = []
    read = 0
    for found in _ANNOTATION.finditer(marked):
        words = found["words"]
        text += marked[read : found.start()] + words
        read = found.end()
        span = {"start": len(text) - len(words), "end": len(text)}
        entities += [{"value": words, **attributes, **span} for attributes in _attributes(found)]
    return text + marked[read:], entities


def _attributes(found: re.Match[str]) -> list[dict[str, Any]]:
    if found["name"]:
        return [{"entity": found["name"], "value": found["value"] or found["words"]}]
    if found["one"]:
        return [_read_object(found["one"])]
    closed = found["several"][: found["several"].rfind("}") + 1]
    return [_read_object(written) for written in _OBJECT.findall(closed)]


def _read_object(written: str) -> dict[str, Any]:
    try:
        attributes = json.loads(written)
    except (ValueError, RecursionError):
        raise DataError(
            f"The annotation {quoted(written)} is not JSON. "
            'Write it with straight double quotes, as in {"entity": "city", "role": "to"}.'
        ) from None
    return {
        key: attributes[key] for key in ("entity", "value", "role", "group") if key in attributes
    }


def write_inline(text: str, slots: Iterable[Node]) -> str:
    """The text with each slot marked. The slots are in order and do not overlap."""
    parts = []
    written = 0
    for slot in slots:
        parts.append(f"{text[written : slot.start]}[{text[slot.start : slot.end]}]{_markup(slot)}")
        written = slot.end
    return "".join(parts) + text[written:]


def _markup(slot: Node) -> str:
    details = {"role": slot.role, "group": slot.group, "value": slot.value}
    given = {key: value for key, value in details.items() if value is not None}
    if not given and _PLAIN_NAME.fullmatch(slot.label):
        return f"({slot.label})"
    written = json.dumps({"entity": slot.label, **given}, ensure_ascii=False)
    # Rasa ends the annotation at the first closing brace, even inside a string.
    return written[:-1].replace("}", "\\u007d") + "}"
