"""The parser's labels: intents for the root, and for the other spans chains of nodes."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import trimmed_span
from rasa_toplex.data.tree import ACT, TokenNode, frames_of, shifted
from rasa_toplex.features.edges import Edges
from rasa_toplex.features.label_space import Arrays, Tree
from rasa_toplex.features.span_labels import Chain, Link, SpanLabels, distinct
from rasa_toplex.options import Options
from rasa_toplex.top.chart import all_spans
from rasa_toplex.top.decoder import TopDecoder

logger = logging.getLogger(__name__)

_USUAL_MAX_WIDTH = 16


def chains_below(nodes: Iterable[TokenNode]) -> Iterator[tuple[int, int, Chain]]:
    """Each labelled span in and below `nodes`. Nodes on one span collapse into one chain."""
    for node in nodes:
        chain = [node]
        while [(inner.first, inner.stop) for inner in chain[-1].children] == [
            (node.first, node.stop)
        ]:
            chain.append(chain[-1].children[0])
        yield node.first, node.stop, tuple(map(Link.of, chain))
        yield from chains_below(chain[-1].children)


@dataclass
class TopLabelSpace:
    intents: list[str]
    chains: list[Chain]
    edges: Edges
    max_width: int  # in tokens, below the root: it keeps long messages cheap

    @cached_property
    def spans(self) -> SpanLabels:
        return SpanLabels(self.chains)

    @staticmethod
    def adapt(examples: Sequence[Example]) -> list[Example]:
        with_acts = sum(any(node.kind == ACT for node in example.nodes) for example in examples)
        if with_acts:
            logger.info("TopParser skips the DA: nodes of %d examples.", with_acts)
        several = sum(len(frames_of(example.nodes)) > 1 for example in examples)
        if several:
            logger.info(
                "%d examples have several frames side by side. TopParser learns each frame as an "
                "example of its own; HermitTagger learns them together.",
                several,
            )
        return [part for example in examples for part in _one_frame_each(example)]

    @classmethod
    def fit(cls, trees: Sequence[tuple[Tree, int]], options: Options) -> "TopLabelSpace":
        roots = [nodes[0] for nodes, _ in trees]
        spans = [span for root in roots for span in chains_below(root.children)]
        return cls(
            intents=sorted({root.label for root in roots}),
            chains=distinct(chain for _, _, chain in spans),
            edges=Edges.count(roots),
            max_width=max(
                [_USUAL_MAX_WIDTH] + [(stop - first) * 3 // 2 for first, stop, _ in spans]
            ),
        )

    def has_structure(self) -> bool:
        return bool(self.chains)

    def label_names(self) -> set[str]:
        return self.spans.names() | {f"intent '{intent}'" for intent in self.intents}

    def extra_inputs(self, length: int) -> dict[str, np.ndarray]:
        return {"spans": all_spans(length, self.max_width)}

    def decoder(self, learnt: Arrays) -> TopDecoder:
        return TopDecoder(self.spans, self.edges, self.max_width)


def _one_frame_each(example: Example) -> list[Example]:
    frames = frames_of(example.nodes)
    if len(frames) == 1:
        start, end = trimmed_span(example.text)
        return [replace(example, nodes=(replace(frames[0], start=start, end=end),))]
    return [
        Example(
            example.text[frame.start : frame.end],
            frame.label,
            (shifted(frame, -frame.start),),
            example.origin,
        )
        for frame in frames
    ]
