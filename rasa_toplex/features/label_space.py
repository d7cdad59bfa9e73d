"""What training and the runtime need to know of either network, without torch."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from pkgutil import resolve_name
from typing import NamedTuple, Protocol

import numpy as np

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import Token
from rasa_toplex.data.tree import Node, TokenNode
from rasa_toplex.features.edges import Edges
from rasa_toplex.features.span_labels import SpanLabels
from rasa_toplex.networks import NETWORKS
from rasa_toplex.options import Options

Arrays = Mapping[str, np.ndarray]
Tree = tuple[TokenNode, ...]


class Frame(NamedTuple):
    """A stretch of tokens that has one intent."""

    first: int
    stop: int
    logits: np.ndarray | None  # the network's, for its intents; None if it learnt none


class Decoder(Protocol):
    """Decodes in two steps, since intents are ranked in between."""

    def frames(self, scores: Arrays, length: int) -> list[Frame]:
        """At least one, in text order."""

    def tree(self, scores: Arrays, frames: Sequence[TokenNode], bias: np.ndarray) -> Tree:
        """The labelled frames, filled in. `bias` adds to each span label's score, on any span."""


class LabelSpace(Protocol):
    """A network's labels, fixed by its training data. It is a dataclass, and is stored as such."""

    intents: list[str]
    edges: Edges

    @property
    def spans(self) -> SpanLabels: ...

    @staticmethod
    def adapt(examples: Sequence[Example]) -> list[Example]:
        """The examples cut down to what this network can learn; logs what it cuts."""

    @classmethod
    def fit(cls, trees: Sequence[tuple[Tree, int]], options: Options) -> "LabelSpace":
        """Each tree comes with its text's count of tokens."""

    def has_structure(self) -> bool:
        """Whether there is more to find in a text than one intent."""

    def label_names(self) -> set[str]:
        """All that the network can say, in words: finetuning cannot add to it."""

    def extra_inputs(self, length: int) -> dict[str, np.ndarray]: ...

    def decoder(self, learnt: Arrays) -> Decoder: ...


def label_space_of(network: str) -> type[LabelSpace]:
    return resolve_name(NETWORKS[network].label_space)


def to_token_nodes(nodes: Iterable[Node], tokens: Sequence[Token]) -> Tree:
    """Move each node to the tokens that it touches. Of two nodes in one token, the first has it."""
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]

    def move(siblings: Iterable[Node], free: int, limit: int) -> Tree:
        moved = []
        for node in siblings:
            first = max(bisect_right(ends, node.start), free)
            stop = min(bisect_left(starts, node.end), limit)
            if first < stop:
                label, inner = node.response_key or node.label, move(node.children, first, stop)
                moved.append(TokenNode(node.kind, label, first, stop, inner, node.role, node.group))
                free = stop
        return tuple(moved)

    return move(nodes, 0, len(tokens))
