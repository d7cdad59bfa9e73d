"""Which labels training saw under which: a prior that both decoders add to the network's scores."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np

from rasa_toplex.data.tree import Node, walk
from rasa_toplex.features.span_labels import Link, SpanLabels

_WEIGHT = 1.5


def _name(node: Node | Link) -> str:
    return f"{node.kind}:{node.label}"


class Edges:
    def __init__(self, parents: dict[str, int], children: dict[str, dict[str, int]]) -> None:
        self.parents = parents
        self.children = children

    @classmethod
    def count(cls, roots: Iterable[Node]) -> "Edges":
        nodes = list(walk(roots))
        children: dict[str, Counter[str]] = {}
        for node in nodes:
            children.setdefault(_name(node), Counter()).update(c.label for c in node.children)
        return cls(dict(Counter(map(_name, nodes))), dict(children))

    def add(self, other: "Edges") -> None:
        """For finetuning, whose data mostly repeats the earlier data: the newer counts win."""
        self.parents.update(other.parents)
        for parent, children in other.children.items():
            self.children[parent] = {**self.children.get(parent, {}), **children}

    def below(self, parents: Iterable[Link], labels: SpanLabels) -> np.ndarray:
        """Parent x label. Intents and slots must take turns, and an unseen pair is unlikely."""
        return np.array([self._below(parent, labels) for parent in parents])

    def _below(self, parent: Link, labels: SpanLabels) -> list[float]:
        seen = self.children[_name(parent)]
        counts = list(seen.values())
        # Good and Turing's estimate of the chance that the next child is of a new type.
        chances = max(sum(counts), self.parents[_name(parent)])
        unseen = _WEIGHT * math.log((counts.count(1) + 1) / (chances + 1))
        return [
            -math.inf if top.kind == parent.kind else 0.0 if top.label in seen else unseen
            for top, *_ in labels.chains
        ]
