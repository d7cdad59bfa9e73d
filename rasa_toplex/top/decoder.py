"""From the parser's scores to one tree, with a confidence on each node."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rasa_toplex.data.tree import INTENT, Node
from rasa_toplex.neural.labels import SpanLabels
from rasa_toplex.neural.scheme import Arrays
from rasa_toplex.top.chart import Item, all_spans, best_forest

BIAS = 0.0


@dataclass(frozen=True)
class TopDecoder:
    intents: Sequence[str]
    labels: SpanLabels
    widest: int
    below_root: np.ndarray  # intent x label
    below_label: np.ndarray  # label x label

    def decode(self, scores: Arrays, length: int) -> tuple[tuple[Node, ...], list[np.ndarray]]:
        intent = int(scores["root"].argmax())
        slots: tuple[Node, ...] = ()
        if self.labels:
            spans = all_spans(length, self.widest)
            items = best_forest(scores["labels"] + BIAS, spans, self.below_root[intent], self.below_label)
            slots = tuple(self._node(item, scores["labels"]) for item in items)
        return (Node(INTENT, self.intents[intent], 0, length, slots),), [scores["root"]]

    def _node(self, item: Item, scores: np.ndarray) -> Node:
        own = scores[item.span].astype(np.float64)
        chances = np.exp(own - np.logaddexp.reduce(own, initial=0.0))
        children = tuple(self._node(child, scores) for child in item.children)
        return self.labels.node(item.label, chances, item.first, item.stop, children)
