"""Writing Rasa NLU YAML that Rasa's reader and ours read alike."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rasa_toplex.data.corpus import MULTI_INTENT_JOINER, Example
from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.inline import read_inline, write_inline
from rasa_toplex.data.formats.losses import Losses
from rasa_toplex.data.formats.rasa_blocks import STRIPPED
from rasa_toplex.data.formats.rasa_examples import RETRIEVAL_SEPARATOR, place_of
from rasa_toplex.data.tree import ACT, SLOT, Node, entities_of, frames_of, walk
from rasa_toplex.errors import DataError

# Lines are put together here: PyYAML's own emitter is slow, and libyaml's turns a block that
# holds one emoji into an escaped string.
_NEEDS_ESCAPE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off|y|n)$)[^\W\d_][\w+/.-]*", re.IGNORECASE)
NOT_ASCII = "# Keep this é: in a file that is all ASCII, Rasa takes a backslash and u as an escape."


def rasa_yaml_text(collection: Collection, losses: Losses) -> str:
    corpus = collection.corpus
    synonyms: dict[str, list[str]] = {}
    for words, value in corpus.synonyms.items():
        synonyms.setdefault(value, []).append(words)

    blocks = list(_intent_blocks(collection, losses))
    lists = {"synonym": synonyms, "regex": corpus.patterns, "lookup": corpus.tables}
    for kind, by_name in lists.items():
        for name, items in by_name.items():
            if lines := list(_one_line_items(kind, name, items, losses)):
                blocks.append(_block(kind, name, lines))
    text = 'version: "3.1"\n\nnlu:\n' + "\n".join(blocks)
    return f"{NOT_ASCII}\n{text}" if text.isascii() and "\\u" in text.lower() else text


def _one_line_items(kind: str, name: str, items: list[str], losses: Losses) -> Iterator[str]:
    for item in items:
        if name.strip() and item.splitlines() == [item]:
            yield item
        else:
            what = f"A {kind} item that is empty, unnamed or on several lines is left out"
            losses.add(what, quoted(item))


def yaml_scalar(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    written = json.dumps(text, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found.group()):04x}", written)


def _block(kind: str, name: str, items: list[str]) -> str:
    if _NEEDS_ESCAPE.search("".join(items)):
        examples = yaml_scalar("".join(f"- {item}\n" for item in items)) + "\n"
    else:
        examples = "|\n" + "".join(f"    - {item}\n" for item in items)
    return f"- {kind}: {yaml_scalar(name)}\n  examples: {examples}"


def _intent_blocks(collection: Collection, losses: Losses) -> Iterator[str]:
    """For each intent, a block of one-line examples and a block of those that need more."""
    examples = collection.corpus.examples
    new_names = _names_without_slashes(examples, losses)
    by_intent: dict[str, tuple[list[str], list[str]]] = {}
    seen = set()
    for given in examples:
        example = _renamed(given, new_names) if new_names else given
        place = place_of(example.origin, example.text)
        try:
            marked, tree = _written(example, losses)
        except DataError:
            losses.add("An example whose own text Rasa would misread is left out", place)
            continue
        intent = example.full_intent
        if (intent, marked, tree) in seen:
            losses.add("An exact repeat is written, but Rasa's format counts it once", place)
        seen.add((intent, marked, tree))
        lines, entries = by_intent.setdefault(intent, ([], []))
        if tree is None and not _NEEDS_ESCAPE.search(marked):
            lines.append(marked)
        else:
            metadata = f"    metadata:\n      tree: {yaml_scalar(tree)}\n" if tree else ""
            entries.append(f"  - text: {yaml_scalar(marked)}\n{metadata}")
    for intent, (lines, entries) in by_intent.items():
        if lines:
            yield _block("intent", intent, lines)
        if entries:
            yield f"- intent: {yaml_scalar(intent)}\n  examples:\n{''.join(entries)}"


def _written(example: Example, losses: Losses) -> tuple[str, str | None]:
    """The text with its inline annotations, and the tree if they do not say it all."""
    place = place_of(example.origin, example.text)
    slots = list(_inline_slots(entities_of(example.nodes)))
    if not reads_back(example.text, slots):
        slots = []
        if not example.text.strip() or not reads_back(example.text, slots):
            raise DataError(place)
        losses.add(
            "Brackets in a text forbid inline annotations; only its tree has its slots", place
        )
    marked_slots = set(slots)
    if any(_has_details(node) and node not in marked_slots for node in walk(example.nodes)):
        losses.add("A role, group or value that no inline annotation can carry is left out", place)
    flat = Example.flat(example.text, example.intent, [replace(s, children=()) for s in slots])
    tree = (
        None
        if example == flat.answered_by(example.response_key)
        else write_brackets(example.text, example.nodes)
    )
    return write_inline(example.text, slots).strip(STRIPPED), tree


def _has_details(node: Node) -> bool:
    return node.kind == SLOT and (node.role, node.group, node.value) != (None, None, None)


def _inline_slots(slots: Iterable[Node]) -> Iterator[Node]:
    """The outer slots, but for one whose inner slots alone have roles, groups or values."""
    for slot in slots:
        if _has_details(slot) or not any(map(_has_details, walk(slot.children))):
            yield slot
        else:
            yield from _inline_slots(entities_of(slot.children))


def reads_back(text: str, slots: list[Node]) -> bool:
    """Rasa's markup has no escapes, so brackets in the text may change how it is read."""
    try:
        read_text, entities = read_inline(write_inline(text, slots))
    except DataError:
        return False
    spans = [(entity.get("entity"), entity["start"], entity["end"]) for entity in entities]
    return (
        read_text == text
        and spans == [(slot.label, slot.start, slot.end) for slot in slots]
        and not any("[" in text[slot.start : slot.end] for slot in slots)
    )


def _names_without_slashes(examples: list[Example], losses: Losses) -> dict[str, str]:
    """Rasa would train `weather/find` as `weather`. A new name never falls on another."""
    names = {
        part: None
        for example in examples
        for label in (example.intent, *(frame.label for frame in frames_of(example.nodes)))
        for part in label.split(MULTI_INTENT_JOINER)
    }
    new_names = {}
    for name in [name for name in names if RETRIEVAL_SEPARATOR in name]:
        new_name = name.replace(RETRIEVAL_SEPARATOR, "_")
        while new_name in names:
            new_name += "_"
        names[new_name] = None
        new_names[name] = new_name
        losses.add(
            "Rasa reserves / in an intent's name, so it is written as _",
            f"{quoted(name)} is now {quoted(new_name)}",
        )
    return new_names


def _renamed(example: Example, new_names: dict[str, str]) -> Example:
    def name(label: str) -> str:
        parts = label.split(MULTI_INTENT_JOINER)
        return MULTI_INTENT_JOINER.join(new_names.get(part, part) for part in parts)

    def renamed(node: Node) -> Node:
        label = node.label if node.kind in (ACT, SLOT) else name(node.label)
        return replace(node, label=label, children=tuple(map(renamed, node.children)))

    return replace(example, intent=name(example.intent), nodes=tuple(map(renamed, example.nodes)))
