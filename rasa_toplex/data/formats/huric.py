"""Reading HuRIC's commands: frames side by side, with their frame elements as slots."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.alignment import choose_text, word_spans
from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.rasa_examples import faults_in
from rasa_toplex.data.tree import INTENT, SLOT, Node
from rasa_toplex.errors import DataError


@dataclass
class _Frame:
    """Words are indices into the command's tokens."""

    label: str
    trigger: list[int]  # the lexical unit
    elements: list[tuple[str, list[int]]]

    @property
    def words(self) -> list[int]:
        return sorted({*self.trigger, *(word for _, words in self.elements for word in words)})


def add_huric(collection: Collection, text: str, path: Path) -> None:
    # Entities can only be declared in a DOCTYPE, so without one nothing expands.
    if "<!DOCTYPE" in text:
        raise DataError(f"{path} has a DOCTYPE, which HuRIC files do not. Delete it.")
    try:
        commands = ElementTree.fromstring(text.lstrip()).findall("commands/command")
    except ElementTree.ParseError as error:
        raise DataError(f"{path} is not valid XML ({error}).") from None
    if not commands:
        raise DataError(f"{path} is not a HuRIC file: it has no <commands> with a <command>.")
    for number, command in enumerate(commands, 1):
        origin = f"{path}, command {number}"
        with faults_in(origin, command.findtext("sentence", "")):
            collection.corpus.examples.append(_example(command, origin))


def _example(command: Element, origin: str) -> Example:
    tokens = command.findall("tokens/token")
    words = [_attribute(token, "surface") for token in tokens]
    indices = {_attribute(token, "id"): index for index, token in enumerate(tokens)}
    if len(indices) < len(tokens):
        raise DataError("Two tokens have the same id.")
    text = choose_text(words, [command.findtext("sentence", "")])
    frames = [_frame(frame, indices) for frame in command.findall("semantics/frames/frame")]
    nodes = _side_by_side(frames, word_spans(words, text))
    if not nodes:
        raise DataError("The command has no <frame> with tokens.")
    return Example(text, nodes[0].label, nodes, origin)


def _attribute(element: Element, name: str) -> str:
    if value := element.get(name, "").strip():
        return value
    raise DataError(f"A <{element.tag}> has no '{name}'.")


def _frame(frame: Element, indices: dict[str, int]) -> _Frame:
    def words(tokens: list[Element]) -> list[int]:
        try:
            return sorted({indices[_attribute(token, "id")] for token in tokens})
        except KeyError as error:
            raise DataError(
                f"A frame names token {quoted(error.args[0])}, which is absent."
            ) from None

    elements = [
        (_attribute(element, "type"), words(element.findall("token")))
        for element in frame.findall("frameElements/frameElement")
    ]
    return _Frame(_attribute(frame, "name"), words(frame.findall("lexicalUnit/token")), elements)


def _side_by_side(frames: list[_Frame], spans: list[tuple[int, int]]) -> tuple[Node, ...]:
    """A frame starts at its first word after the last one's trigger, and cuts that one short."""
    started: list[tuple[_Frame, int]] = []
    claimed = -1
    for frame in sorted(frames, key=lambda frame: frame.trigger or frame.words):
        if free := [word for word in frame.words if word > claimed]:
            started.append((frame, free[0]))
            claimed = max([free[0], *frame.trigger])
    stops = [*(first for _, first in started[1:]), len(spans)]
    nodes = []
    for (frame, first), stop in zip(started, stops, strict=False):
        own = {word for word in frame.words if first <= word < stop}
        slots = _slots(frame, own, spans)
        nodes.append(Node(INTENT, frame.label, spans[first][0], spans[max(own)][1], slots))
    return tuple(nodes)


def _slots(frame: _Frame, own: set[int], spans: list[tuple[int, int]]) -> tuple[Node, ...]:
    """An element keeps its first unbroken run of the frame's words that no earlier one took."""
    free = set(own)
    slots = []
    for label, words in frame.elements:
        if available := free.intersection(words):
            first = last = min(available)
            while last + 1 in available:
                last += 1
            free.difference_update(range(first, last + 1))
            slots.append(Node(SLOT, label, spans[first][0], spans[last][1]))
    return tuple(sorted(slots, key=lambda slot: slot.start))
