"""From the parser's scores to one tree, with a confidence on each node."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rasa_toplex.data.tree import INTENT, TokenNode
from rasa_toplex.features.edges import Edges
from rasa_toplex.features.label_space import Arrays, Frame, Tree
from rasa_toplex.features.span_labels import Link, SpanLabels
from rasa_toplex.top.chart import Siblings, all_spans, fill_chart


class TopDecoder:
    def __init__(self, labels: SpanLabels, edges: Edges, max_width: int) -> None:
        self._labels = labels
        self._max_width = max_width
        self._below_root = lru_cache(4096)(lambda intent: edges.below(Link(INTENT, intent), labels))
        self._below_label = [edges.below(chain[-1], labels) for chain in labels.chains]

    def frames(self, scores: Arrays, length: int) -> list[Frame]:
        return [Frame(0, length, scores.get("root"))]

    def tree(self, scores: Arrays, frames: Sequence[TokenNode], bias: np.ndarray) -> Tree:
        (root,) = frames
        if not self._labels:
            return (root,)
        spans, prior = all_spans(root.stop, self._max_width), self._below_root(root.label)
        chart = fill_chart(scores["labels"] + bias, spans, prior, self._below_label)
        return (root._replace(children=self._nodes(chart, 1.0)),)

    def _nodes(self, siblings: Siblings, parent_probability: float) -> Tree:
        """A node's confidence is that it stands there, under its parents."""
        if not siblings.chosen:
            return ()
        nodes = []
        for item, given_parent in zip(siblings.chosen, siblings.marginals(), strict=True):
            marginals = given_parent * parent_probability
            children = self._nodes(item.below, marginals[item.label])
            nodes.append(self._labels.node(item.label, marginals, item.first, item.stop, children))
        return tuple(nodes)
