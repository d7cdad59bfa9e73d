"""What training and the runtime need to know of either network, without torch."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import Token
from rasa_toplex.data.tree import Node
from rasa_toplex.features.edges import Edges
from rasa_toplex.features.span_labels import SpanLabels
from rasa_toplex.options import Options

Arrays = Mapping[str, np.ndarray]


class Decoder(Protocol):
    def decode(self, scores: Arrays, length: int) -> tuple[tuple[Node, ...], list[np.ndarray]]:
        """A tree over token positions, and the scores of all intents for each of its frames.

        Each frame bears its best intent. The caller turns the scores into confidences.
        """


class Scheme(Protocol):
    """A network's labels, fixed by its training data."""

    intents: list[str]
    spans: SpanLabels
    edges: Edges

    def __init__(self, **stored: Any) -> None: ...

    @staticmethod
    def adapt(examples: Sequence[Example]) -> list[Example]:
        """The examples cut down to what this network can learn; logs what it cuts."""

    @classmethod
    def fit(cls, trees: Sequence["TokenTree"], options: Options) -> "Scheme": ...

    def stored(self) -> dict[str, Any]:
        """Plain data for the constructor."""

    def label_names(self) -> set[str]:
        """All that the network can say, in words: finetuning cannot add to it."""

    def extra_inputs(self, length: int) -> dict[str, np.ndarray]: ...

    def decoder(self, learnt: Arrays) -> Decoder: ...


TokenTree = tuple[tuple[Node, ...], int]  # nodes over token positions, and the count of tokens


def to_token_positions(nodes: Iterable[Node], tokens: Sequence[Token]) -> tuple[Node, ...]:
    """Move each node to the tokens that it touches. Of two nodes in one token, the first has it."""
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]

    def move(siblings: Iterable[Node], free: int, limit: int) -> tuple[Node, ...]:
        moved = []
        for node in siblings:
            first = max(bisect_right(ends, node.start), free)
            stop = min(bisect_left(starts, node.end), limit)
            if first < stop:
                children = move(node.children, first, stop)
                moved.append(replace(node, start=first, end=stop, children=children))
                free = stop
        return tuple(moved)

    return move(nodes, 0, len(tokens))
