"""From the parser's scores to one tree, with a confidence on each node."""

from collections.abc import Sequence

import numpy as np

from rasa_toplex.data.tree import INTENT, Node
from rasa_toplex.features.edges import Edges
from rasa_toplex.features.label_space import Arrays
from rasa_toplex.features.span_labels import Link, SpanLabels
from rasa_toplex.top.chart import Siblings, all_spans, fill_chart


class TopDecoder:
    def __init__(
        self, intents: Sequence[str], labels: SpanLabels, edges: Edges, widest: int
    ) -> None:
        self._intents = intents
        self._labels = labels
        self._widest = widest
        self._below_root = edges.below((Link(INTENT, name) for name in intents), labels).tolist()
        self._below_label = edges.below((chain[-1] for chain in labels.chains), labels).tolist()

    def decode(self, scores: Arrays, length: int) -> tuple[tuple[Node, ...], list[np.ndarray]]:
        intent = int(scores["root"].argmax())
        slots: tuple[Node, ...] = ()
        if self._labels:
            spans = all_spans(length, self._widest)
            chart = fill_chart(scores["labels"], spans, self._below_root[intent], self._below_label)
            slots = self._nodes(chart, 1.0)
        return (Node(INTENT, self._intents[intent], 0, length, slots),), [scores["root"]]

    def _nodes(self, siblings: Siblings, parent_chance: float) -> tuple[Node, ...]:
        """A node's confidence is that it stands there, under its parents."""
        if not siblings.chosen:
            return ()
        nodes = []
        for item, given_parent in zip(siblings.chosen, siblings.chances(), strict=True):
            chances = given_parent * parent_chance
            children = self._nodes(item.below, chances[item.label])
            nodes.append(self._labels.node(item.label, chances, item.first, item.stop, children))
        return tuple(nodes)
