"""HERMIT's three levels of labels, and a tree as their spans."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import ACT, SLOT, Node, entities_of, frames_of, split_intent
from rasa_toplex.features.edges import Edges
from rasa_toplex.features.label_space import Arrays, TokenTree
from rasa_toplex.features.span_labels import Link, SpanLabels
from rasa_toplex.hermit.decoder import HermitDecoder
from rasa_toplex.hermit.tags import Span
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)


class HermitScheme:
    """Unless the data has `DA:` nodes, each intent implies its act.

    Unless it has frames that cover only part of a text (`segmented`), the two upper levels allow
    one tagging for each label: the whole sentence. Their CRFs then reduce to a softmax.
    """

    def __init__(
        self,
        acts: list[str],
        intents: list[str],
        arguments: list[Any],
        edges: dict[str, Any],
        implied_acts: list[int] | None,
        segmented: bool,
    ) -> None:
        self.acts = acts
        self.intents = intents
        self.spans = SpanLabels(arguments)
        self.edges = Edges(**edges)
        self.implied_acts = implied_acts
        self.segmented = segmented
        self._act_ids = {act: index for index, act in enumerate(acts)}
        self._intent_ids = {intent: index for index, intent in enumerate(intents)}

    @staticmethod
    def adapt(examples: Sequence[Example]) -> list[Example]:
        def outer(node: Node) -> Node:
            return replace(
                node, children=() if node.kind == SLOT else tuple(map(outer, node.children))
            )

        deep = [any(slot.children for slot in entities_of(example.nodes)) for example in examples]
        if any(deep):
            logger.info(
                "%d examples nest a request inside a slot. HermitTagger learns their outer "
                "levels; TopParser learns them whole.",
                sum(deep),
            )
        return [
            replace(example, nodes=tuple(map(outer, example.nodes))) if is_deep else example
            for example, is_deep in zip(examples, deep, strict=True)
        ]

    @classmethod
    def fit(cls, trees: Sequence[TokenTree], options: Options) -> "HermitScheme":
        intents = sorted({frame.label for nodes, _ in trees for frame in frames_of(nodes)})
        acts = sorted({node.label for nodes, _ in trees for node in nodes if node.kind == ACT})
        segmented = bool(acts) or options.multi_intent
        segmented |= any((nodes[0].start, nodes[0].end) != (0, length) for nodes, length in trees)
        implied_acts = None
        if not acts:
            separator = options.act_separator
            names = [split_intent(name, separator)[0] if separator else name for name in intents]
            acts = sorted(set(names))
            implied_acts = [acts.index(name) for name in names]
        arguments = [(Link.of(slot),) for nodes, _ in trees for slot in entities_of(nodes)]
        edges = Edges.count(frame for nodes, _ in trees for frame in frames_of(nodes))
        return cls(acts, intents, arguments, vars(edges), implied_acts, segmented)

    def stored(self) -> dict[str, Any]:
        return {
            "acts": self.acts,
            "intents": self.intents,
            "arguments": self.spans.chains,
            "edges": vars(self.edges),
            "implied_acts": self.implied_acts,
            "segmented": self.segmented,
        }

    def levels(self, nodes: tuple[Node, ...]) -> tuple[list[Span], list[Span], list[Span]]:
        """The acts, frames and arguments of a tree over token positions."""
        frames = [Span(f.start, f.end, self._intent_ids[f.label]) for f in frames_of(nodes)]
        if self.implied_acts is None:
            acts = [Span(a.start, a.end, self._act_ids[a.label]) for a in nodes if a.kind == ACT]
        else:
            acts = [frame._replace(label=self.implied_acts[frame.label]) for frame in frames]
        arguments = [
            Span(slot.start, slot.end, self.spans.index[Link.of(slot),])
            for slot in entities_of(nodes)
        ]
        return acts, frames, arguments

    def label_names(self) -> set[str]:
        names = self.spans.names() | {f"intent '{intent}'" for intent in self.intents}
        if self.implied_acts is None:
            names |= {f"act '{act}'" for act in self.acts}
        return names | {"several frames in a text"} if self.segmented else names

    def extra_inputs(self, length: int) -> dict[str, np.ndarray]:
        return {}

    def decoder(self, learnt: Arrays) -> HermitDecoder:
        return HermitDecoder(self.acts, self.intents, self.spans, self.edges, learnt)
