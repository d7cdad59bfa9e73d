"""HERMIT's three levels of labels, and a tree as their spans."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import ACT, SLOT, Node, entities_of, frames_of, split_intent
from rasa_toplex.features.edges import Edges
from rasa_toplex.features.label_space import Arrays, Tree
from rasa_toplex.features.span_labels import Chain, Link, SpanLabels, distinct
from rasa_toplex.hermit.decoder import ArgumentChoice, HermitDecoder
from rasa_toplex.hermit.tags import Segment
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)


@dataclass
class HermitLabelSpace:
    """Unless the data has `DA:` nodes, each intent implies its act.

    Unless it has frames that cover only part of a text (`segmented`), the two upper levels allow
    one tagging for each label: the whole sentence. Their CRFs then reduce to a softmax.
    """

    acts: list[str]
    intents: list[str]
    arguments: list[Chain]
    edges: Edges
    implied_acts: list[int] | None
    segmented: bool
    choice: ArgumentChoice = field(default_factory=ArgumentChoice)

    @cached_property
    def spans(self) -> SpanLabels:
        return SpanLabels(self.arguments)

    @cached_property
    def _intent_ids(self) -> dict[str, int]:
        return {intent: index for index, intent in enumerate(self.intents)}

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
    def fit(cls, trees: Sequence[tuple[Tree, int]], options: Options) -> "HermitLabelSpace":
        intents = sorted({frame.label for nodes, _ in trees for frame in frames_of(nodes)})
        acts = sorted({node.label for nodes, _ in trees for node in nodes if node.kind == ACT})
        segmented = bool(acts) or options.multi_intent
        segmented |= any((nodes[0].first, nodes[0].stop) != (0, length) for nodes, length in trees)
        implied_acts = None
        if not acts:
            separator = options.act_separator
            names = [split_intent(name, separator)[0] if separator else name for name in intents]
            acts = sorted(set(names))
            implied_acts = [acts.index(name) for name in names]
        arguments = [(Link.of(slot),) for nodes, _ in trees for slot in entities_of(nodes)]
        edges = Edges.count(frame for nodes, _ in trees for frame in frames_of(nodes))
        return cls(acts, intents, distinct(arguments), edges, implied_acts, segmented)

    def levels(self, nodes: Tree) -> tuple[list[Segment], list[Segment], list[Segment]]:
        """The acts, frames and arguments of a tree."""
        frames = [Segment(f.first, f.stop, self._intent_ids[f.label]) for f in frames_of(nodes)]
        if self.implied_acts is None:
            acts = [
                Segment(a.first, a.stop, self.acts.index(a.label)) for a in nodes if a.kind == ACT
            ]
        else:
            acts = [frame._replace(label=self.implied_acts[frame.label]) for frame in frames]
        arguments = [
            Segment(slot.first, slot.stop, self.spans.index[Link.of(slot),])
            for slot in entities_of(nodes)
        ]
        return acts, frames, arguments

    def has_structure(self) -> bool:
        return self.segmented or bool(self.arguments)

    def label_names(self) -> set[str]:
        names = self.spans.names() | {f"intent '{intent}'" for intent in self.intents}
        if self.implied_acts is None:
            names |= {f"act '{act}'" for act in self.acts}
        return names | {"several frames in a text"} if self.segmented else names

    def extra_inputs(self, length: int) -> dict[str, np.ndarray]:
        return {}

    def decoder(self, learnt: Arrays) -> HermitDecoder:
        return HermitDecoder(self.acts, self.spans, self.edges, self.choice, learnt)
