"""Turning Rasa's examples and tables into ours, for our own readers and the Rasa components."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os.path import isfile
from typing import Any

from rasa_toplex.data.corpus import MULTI_INTENT_JOINER, RETRIEVAL_SEPARATOR, Example
from rasa_toplex.data.files import quoted, read_text
from rasa_toplex.data.formats.brackets import read_brackets
from rasa_toplex.data.tokens import trimmed_span
from rasa_toplex.data.tree import ACT, SLOT, Node, frames_of
from rasa_toplex.errors import DataError

logger = logging.getLogger(__name__)

_SURROGATE = re.compile("[\ud800-\udfff]")
_ANNOTATION_END = re.compile(r"\](?:\(|\[?\{)")
_LEFTOVER_MARKUP = re.compile(r"""\{\s*["']entity["']\s*:|\] *\([\w.:-]+\)""")
_TABLE_FILE = re.compile(r".*\.(?:txt|csv|tsv)", re.IGNORECASE)
_PAYLOAD = re.compile(r"/[^\s{@/]+(?:/[^\s{@/]+)?(?:@[\d.]+)?\s*(?:\{.*\})?", re.DOTALL)
_TREE_FORM = """\
  examples:
  - text: directions to [Dad's house](destination)
    metadata:
      tree: "[IN:get_directions directions to [SL:destination [IN:get_home \
[SL:contact Dad ] 's house ] ] ]"\
"""


def place_of(origin: str, text: str) -> str:
    """How a message names an example."""
    return f"{origin}, in {quoted(text)}" if origin else f"In {quoted(text)}"


@contextmanager
def faults_in(origin: str, text: str) -> Iterator[None]:
    """Put the example's place in front of any fault found in it."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{place_of(origin, text)}: {error}") from None


def is_payload(text: str) -> bool:
    """Whether a message is a button's `/intent{...}`, which Rasa unpacks with no model."""
    return bool(_PAYLOAD.fullmatch(text.strip()))


def checked_text(value: object, what: str) -> str:
    """The value, if it is text that can be stored."""
    if not isinstance(value, str):
        raise DataError(f"{what} must be text, not {quoted(value)}.")
    if _SURROGATE.search(value):
        raise DataError(f"{what} holds half of a surrogate pair. Type that character again.")
    return str(value)


def build_example(
    text: str,
    intent: str,
    entities: Sequence[dict[str, Any]] | None,
    tree: object | None = None,
    origin: str = "",
) -> Example:
    """The example for a text without markup, Rasa's entity dicts and the tree in its metadata."""
    with faults_in(origin, text):
        text = checked_text(text, "The example")
        intent, response_key = _split_name(checked_text(intent, "The intent"))
        notes: list[str] = []
        slots = [slot for entity in entities or () if (slot := _slot(text, entity, notes))]
        _check_markup(text, slots, notes)
        if tree is None:
            example = Example.flat(text, intent, _without_overlaps(text, slots, notes), origin)
        else:
            nodes = _annotated(_read_tree(tree, text, intent), text, slots)
            example = Example(text, intent, nodes, origin)
    for note in notes:
        logger.warning("%s: %s", place_of(origin, text), note)
    return example.answered_by(response_key)


def _split_name(name: str) -> tuple[str, str | None]:
    """`faq/x` is the intent `faq`, with the response key `faq/x`."""
    intent, *keys = name.split(RETRIEVAL_SEPARATOR)
    if len(keys) > 1 or not intent.strip():
        raise DataError(
            f"Rasa takes no intent named {quoted(name)}. Write a name, or name/response_key."
        )
    return intent.strip(), name.strip() if keys else None


def _slot(text: str, entity: Any, notes: list[str]) -> Node | None:
    if not isinstance(entity, dict) or not entity.get("entity"):
        raise DataError(f'The annotation {quoted(entity)} needs a name, as in "entity": "city".')
    label = checked_text(entity["entity"], "An entity's name")
    start, end = (_offset(entity, key) for key in ("start", "end"))
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        notes.append(f"The {quoted(label)} at {start}:{end} covers no words, and is left out.")
        return None
    role, group, value = (_detail(entity, key) for key in ("role", "group", "value"))
    if value is not None and value.strip() == text[start:end].strip():
        value = None
    elif value and len(value) == end - start and _lies_near(value, text, start):
        notes.append(
            f"The offsets {start}:{end} cover {quoted(text[start:end])}, just beside the value "
            f"{quoted(value)}. Check them: they count Unicode code points, from 0."
        )
    return Node(SLOT, label, *trimmed_span(text, start, end), role=role, group=group, value=value)


def _lies_near(value: str, text: str, start: int) -> bool:
    """Tools that count bytes or UTF-16 units give offsets that are off by a few."""
    return value in text[max(0, start - len(value) + 1) : start + 2 * len(value) - 1]


def _offset(entity: dict[str, Any], key: str) -> int:
    offset = entity.get(key)
    if isinstance(offset, int) or (isinstance(offset, float) and offset.is_integer()):
        return int(offset)
    raise DataError(f"The annotation {quoted(entity)} needs a whole number as its '{key}'.")


def _detail(entity: dict[str, Any], key: str) -> str | None:
    detail = entity.get(key)
    if detail is None:
        return None
    is_number = isinstance(detail, int | float)
    return checked_text(str(detail) if is_number else detail, f"An entity's {key}") or None


def _check_markup(text: str, slots: list[Node], notes: list[str]) -> None:
    # Of nested brackets, Rasa leaves the inner opening and the outer ending in the text.
    for slot in slots:
        words = text[slot.start : slot.end]
        if "[" in words and "]" not in words and _ANNOTATION_END.search(text, slot.end):
            raise DataError(
                "Rasa misreads an annotation inside another. Mark only the outer one in the "
                f"text, and give the whole tree as metadata.tree:\n{_TREE_FORM}"
            )
    if leftover := _LEFTOVER_MARKUP.search(text):
        notes.append(
            f"Rasa reads {quoted(text[leftover.start() :], 30)} as words of the message. "
            'Write either [words](name) or [words]{"entity": "name"}.'
        )


def _without_overlaps(text: str, slots: list[Node], notes: list[str]) -> list[Node]:
    """Of annotations that overlap, the longest stays; of equals, the first."""
    kept = []
    taken = bytearray(len(text))
    for slot in sorted(dict.fromkeys(slots), key=lambda slot: slot.start - slot.end):
        if taken.find(1, slot.start, slot.end) >= 0:
            notes.append(f"{_described(text, slot)} overlaps another, and is left out.")
        else:
            taken[slot.start : slot.end] = b"\1" * (slot.end - slot.start)
            kept.append(slot)
    return kept


def _described(text: str, slot: Node) -> str:
    return f"The annotation of {quoted(text[slot.start : slot.end])} as {quoted(slot.label)}"


def _read_tree(tree: object, text: str, intent: str) -> tuple[Node, ...]:
    if not isinstance(tree, str):
        raise DataError(f"metadata.tree must be text in quotes, as here:\n{_TREE_FORM}")
    _, nodes = read_brackets(checked_text(tree, "The tree"), text)
    nodes = tuple(_with_split_name(node) for node in nodes)
    labels = [frame.label for frame in frames_of(nodes)]
    if not labels:
        raise DataError(f"The tree has no intent. Put [IN:{intent} ... ] around its words.")
    joined = MULTI_INTENT_JOINER.join(labels)
    parts, named = (sorted(name.split(MULTI_INTENT_JOINER)) for name in (joined, intent))
    if intent != labels[0] and parts != named:
        allowed = " or ".join(quoted(name) for name in dict.fromkeys([labels[0], joined]))
        raise DataError(
            f"The example is under the intent {quoted(intent)}, but its tree says {allowed}. "
            "Make them the same."
        )
    return nodes


def _with_split_name(node: Node) -> Node:
    if node.kind == ACT:
        return replace(node, children=tuple(map(_with_split_name, node.children)))
    label, response_key = _split_name(node.label)
    return replace(node, label=label, response_key=response_key)


def _annotated(nodes: tuple[Node, ...], text: str, slots: list[Node]) -> tuple[Node, ...]:
    """Give each annotation's role, group and value to the outermost slot that it names."""
    waiting: dict[tuple[str, int, int], list[Node]] = {}
    for slot in dict.fromkeys(slots):
        waiting.setdefault((slot.label, slot.start, slot.end), []).append(slot)

    def merged(node: Node) -> Node:
        if node.kind == SLOT and (same := waiting.get((node.label, node.start, node.end))):
            node = replace(same.pop(0), children=node.children)
        return replace(node, children=tuple(map(merged, node.children)))

    nodes = tuple(map(merged, nodes)) if slots else nodes
    if stray := next((slot for same in waiting.values() for slot in same), None):
        raise DataError(
            f"{_described(text, stray)} contradicts the tree, which has no such slot left on "
            "exactly those words. Make them agree, or delete the annotation."
        )
    return nodes


def table_entries(elements: list[Any] | str) -> list[str]:
    """The entries of a lookup table, which Rasa holds as a list, a file's path or its text."""
    if isinstance(elements, str):
        # Unlike Path.is_file, isfile takes text that is too long to be a file's name.
        is_path = _TABLE_FILE.fullmatch(elements) or isfile(elements)  # noqa: PTH113
        elements = (read_text(elements) if is_path else elements).splitlines()
    entries = (checked_text(element, "A table's entry").strip() for element in elements)
    return list(dict.fromkeys(filter(None, entries)))
