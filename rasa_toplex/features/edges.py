"""Which labels training saw under which: a prior that both decoders add to the network's scores."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from rasa_toplex.data.tree import TokenNode, walk
from rasa_toplex.features.span_labels import Link, SpanLabels

_WEIGHT = 1.5


def _name(node: TokenNode | Link) -> str:
    return f"{node.kind}:{node.label}"


@dataclass
class Edges:
    parents: dict[str, int]
    children: dict[str, dict[str, int]]

    @classmethod
    def count(cls, roots: Iterable[TokenNode]) -> "Edges":
        nodes = list(walk(roots))
        children: dict[str, Counter[str]] = {}
        for node in nodes:
            children.setdefault(_name(node), Counter()).update(c.label for c in node.children)
        return cls(dict(Counter(map(_name, nodes))), {k: dict(v) for k, v in children.items()})

    def add(self, other: "Edges") -> None:
        """For finetuning, whose data mostly repeats the earlier data: the newer counts win."""
        self.parents.update(other.parents)
        for parent, children in other.children.items():
            self.children[parent] = {**self.children.get(parent, {}), **children}

    def below(self, parent: Link, labels: SpanLabels) -> list[float]:
        """Each label's score. Intents and slots must take turns, and an unseen pair is unlikely."""
        seen = self.children.get(_name(parent), {})  # a live intent has no counts
        counts = list(seen.values())
        # Good and Turing's estimate of the probability that the next child is of a new type.
        draws = max(sum(counts), self.parents.get(_name(parent), 0))
        unseen = _WEIGHT * math.log((counts.count(1) + 1) / (draws + 1))
        return [
            -math.inf if top.kind == parent.kind else 0.0 if top.label in seen else unseen
            for top, *_ in labels.chains
        ]
