"""The span tree: labelled, nested spans over a text. Every format and both networks use it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Final, Literal, NamedTuple, TypeVar

Kind = Literal["act", "intent", "slot"]
ACT: Final = "act"
INTENT: Final = "intent"
SLOT: Final = "slot"


class Candidate(NamedTuple):
    text: str
    value: str
    score: float


@dataclass(frozen=True, slots=True)
class Node:
    """A labelled span. Offsets count characters, and `end` is exclusive.

    Children lie inside their parent, in text order, and do not overlap. Acts hold intents,
    intents hold slots, and slots hold intents.
    """

    kind: Kind
    label: str
    start: int
    end: int
    children: tuple["Node", ...] = ()
    role: str | None = None
    group: str | None = None
    value: str | None = None  # a slot's canonical value; None means the text that it covers
    response_key: str | None = None  # `faq/x`, on an intent `faq`
    # Only a prediction sets the rest.
    confidence: float = 1.0
    role_confidence: float = 1.0
    group_confidence: float = 1.0
    listed: bool = False
    corrected: bool = False  # `value` and `listed` come from a near match
    candidates: tuple[Candidate, ...] = ()  # near entries, where none is sure


class TokenNode(NamedTuple):
    """A node as the networks see it: from token `first` up to, but not including, token `stop`."""

    kind: Kind
    label: str  # for a retrieval intent, the whole `faq/x`
    first: int
    stop: int
    children: tuple["TokenNode", ...] = ()
    role: str | None = None
    group: str | None = None
    confidence: float = 1.0
    role_confidence: float = 1.0
    group_confidence: float = 1.0


AnyNode = TypeVar("AnyNode", Node, TokenNode)


def walk(nodes: Iterable[AnyNode]) -> Iterator[AnyNode]:
    """Every node, in text order, parents before their children."""
    for node in nodes:
        yield node
        yield from walk(node.children)


def frames_of(nodes: Iterable[AnyNode]) -> list[AnyNode]:
    """The outermost intents, whether or not an act holds them."""
    return [frame for node in nodes for frame in (node.children if node.kind == ACT else (node,))]


def entities_of(nodes: Iterable[AnyNode], *, nested: bool = False) -> list[AnyNode]:
    """The slots of the outermost intents or, with `nested`, all slots."""
    if nested:
        return [node for node in walk(nodes) if node.kind == SLOT]
    return [slot for frame in frames_of(nodes) for slot in frame.children]


def leaf_slots(nodes: Iterable[AnyNode]) -> list[AnyNode]:
    """The slots that hold only words: those that a lexicon can list."""
    return [slot for slot in entities_of(nodes, nested=True) if not slot.children]


def split_intent(intent: str, separator: str) -> tuple[str, str]:
    """The act and the frame in an intent's name. A name without the separator is both."""
    act, _, frame = intent.partition(separator)
    return (act, frame) if act and frame else (intent, intent)


def with_acts(nodes: Iterable[Node], separator: str) -> tuple[Node, ...]:
    """Read each intent that stands outside an act as an act that holds one frame."""

    def split(node: Node) -> Node:
        act, frame = split_intent(node.label, separator)
        return replace(node, kind=ACT, label=act, children=(replace(node, label=frame),))

    return tuple(split(node) if node.kind == INTENT else node for node in nodes)


def shifted(node: Node, distance: int) -> Node:
    """The node and all below it, moved along the text."""
    children = tuple(shifted(child, distance) for child in node.children)
    return replace(node, start=node.start + distance, end=node.end + distance, children=children)
