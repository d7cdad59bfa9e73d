"""From HERMIT's three levels of scores to one tree. Each level keeps within the one above it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rasa_toplex.data.tree import ACT, INTENT, TokenNode
from rasa_toplex.features.edges import Edges
from rasa_toplex.features.label_space import Arrays, Frame, Tree
from rasa_toplex.features.span_labels import Link, SpanLabels, probability
from rasa_toplex.hermit.lattice import Lattice, constrained
from rasa_toplex.hermit.tags import Segment


@dataclass(frozen=True)
class ArgumentChoice:
    """How arguments are chosen from their marginals."""

    temperature: float = 1.5  # a trained CRF is surer than it is right
    # F1 is highest at a threshold of half of itself. With none, the best tagging decides.
    least_probability: float | None = 0.4


class HermitDecoder:
    def __init__(
        self,
        acts: Sequence[str],
        arguments: SpanLabels,
        edges: Edges,
        choice: ArgumentChoice,
        learnt: Arrays,
    ) -> None:
        self._acts = acts
        self._arguments = arguments
        self._types = arguments.labels_of_entities()
        self._choice = choice
        self._below_frame = lru_cache(4096)(
            lambda intent: np.array(edges.below(Link(INTENT, intent), arguments))
        )
        # Only the levels that have more than one way to tag a sentence.
        self._transitions = {level: constrained(array) for level, array in learnt.items()}

    def frames(self, scores: Arrays, length: int) -> list[Frame]:
        acts = [(act.first, act.stop) for act in self._find_acts(scores)]
        places = [max(acts, key=lambda act: act[1] - act[0], default=(0, length))]
        if "frame_tags" in self._transitions:
            emissions = _broken_at(scores["frame_tags"], [edge for act in acts for edge in act])
            spans = Lattice(emissions, self._transitions["frame_tags"]).best_spans()
            places = [(first, stop) for first, stop, _ in spans] or places
        logits = scores.get("frame_labels")
        return [
            Frame(first, stop, None if logits is None else logits[first:stop].mean(axis=0))
            for first, stop in places
        ]

    def tree(self, scores: Arrays, frames: Sequence[TokenNode], bias: np.ndarray) -> Tree:
        slots = self._find_arguments(scores, frames, bias)
        nodes = [frame._replace(children=_within(slots, frame)) for frame in frames]
        for act in self._find_acts(scores):
            held = _within(nodes, act)
            nodes = [*(node for node in nodes if node not in held), act._replace(children=held)]
        return tuple(sorted(nodes, key=lambda node: node.first))

    def _find_acts(self, scores: Arrays) -> list[TokenNode]:
        if "act_tags" not in self._transitions:
            return []
        lattice = Lattice(scores["act_tags"], self._transitions["act_tags"])
        return [
            TokenNode(ACT, self._acts[label], first, stop, confidence=probability(marginals[label]))
            for (first, stop, label), marginals in _best_spans(lattice)
        ]

    def _find_arguments(
        self, scores: Arrays, frames: Sequence[TokenNode], bias: np.ndarray
    ) -> list[TokenNode]:
        if not self._arguments:
            return []
        edges = [edge for frame in frames for edge in (frame.first, frame.stop)]
        emissions = _broken_at(scores["argument_tags"], edges)
        beginning = np.full((len(emissions), len(self._arguments)), -np.inf)
        for frame in frames:
            beginning[frame.first : frame.stop] = self._below_frame(frame.label) + bias
        emissions[:, 1 : 1 + len(self._arguments)] += beginning
        lattice = Lattice(emissions, self._transitions["argument_tags"], self._choice.temperature)
        least = self._choice.least_probability
        spans = _best_spans(lattice) if least is None else lattice.likely_spans(self._types, least)
        return [
            self._arguments.node(label, marginals, first, stop)
            for (first, stop, label), marginals in spans
        ]


def _best_spans(lattice: Lattice) -> list[tuple[Segment, np.ndarray]]:
    spans = lattice.best_spans()
    return list(zip(spans, lattice.marginals(spans), strict=True))


def _broken_at(emissions: np.ndarray, edges: list[int]) -> np.ndarray:
    """A copy in which no span goes on across any of the edges."""
    emissions = emissions.copy()
    inner = [edge for edge in edges if edge < len(emissions)]
    emissions[inner, 1 + emissions.shape[1] // 2 :] = -np.inf
    return emissions


def _within(nodes: Sequence[TokenNode], parent: TokenNode) -> Tree:
    return tuple(node for node in nodes if parent.first <= node.first and node.stop <= parent.stop)
