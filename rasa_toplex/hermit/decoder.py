"""From HERMIT's three levels of scores to one tree. Each level keeps within the one above it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rasa_toplex.data.tree import ACT, INTENT, Node
from rasa_toplex.features.edges import Edges
from rasa_toplex.features.label_space import Arrays
from rasa_toplex.features.span_labels import Link, SpanLabels, probability
from rasa_toplex.hermit.tags import Span
from rasa_toplex.hermit.viterbi import Lattice, constrained


class HermitDecoder:
    def __init__(
        self,
        acts: Sequence[str],
        intents: Sequence[str],
        arguments: SpanLabels,
        edges: Edges,
        learnt: Arrays,
    ) -> None:
        self._acts = acts
        self._intents = intents
        self._arguments = arguments
        self._below_frame = edges.below((Link(INTENT, name) for name in intents), arguments)
        # Only the levels that have more than one way to tag a sentence.
        self._transitions = {level: constrained(array) for level, array in learnt.items()}

    def decode(self, scores: Arrays, length: int) -> tuple[tuple[Node, ...], list[np.ndarray]]:
        acts = self._find_acts(scores)
        places = self._find_frames(scores, acts, length)
        rankings = [scores["frame_labels"][first:stop].mean(axis=0) for first, stop in places]
        frames = [
            Span(*at, int(ranking.argmax())) for at, ranking in zip(places, rankings, strict=True)
        ]
        slots = self._find_arguments(scores, frames)

        nodes = [
            Node(INTENT, self._intents[label], first, stop, _within(slots, first, stop))
            for first, stop, label in frames
        ]
        for act in acts:
            held = _within(nodes, act.start, act.end)
            nodes = [*(node for node in nodes if node not in held), replace(act, children=held)]
        return tuple(sorted(nodes, key=lambda node: node.start)), rankings

    def _find_acts(self, scores: Arrays) -> list[Node]:
        if "act_tags" not in self._transitions:
            return []
        lattice = Lattice(scores["act_tags"], self._transitions["act_tags"])
        spans = lattice.best_spans()
        return [
            Node(ACT, self._acts[label], first, stop, confidence=probability(chances[label]))
            for (first, stop, label), chances in zip(spans, lattice.chances(spans), strict=True)
        ]

    def _find_frames(self, scores: Arrays, acts: list[Node], length: int) -> list[tuple[int, int]]:
        """At least one, since Rasa needs an intent."""
        around = [(act.start, act.end) for act in acts]
        if "frame_tags" in self._transitions:
            emissions = _broken_at(scores["frame_tags"], [edge for act in around for edge in act])
            if spans := Lattice(emissions, self._transitions["frame_tags"]).best_spans():
                return [(first, stop) for first, stop, _ in spans]
        return [max(around, key=lambda act: act[1] - act[0], default=(0, length))]

    def _find_arguments(self, scores: Arrays, frames: list[Span]) -> list[Node]:
        if not self._arguments:
            return []
        emissions = _broken_at(scores["argument_tags"], [e for frame in frames for e in frame[:2]])
        beginning = np.full((len(emissions), len(self._arguments)), -np.inf)
        for first, stop, label in frames:
            beginning[first:stop] = self._below_frame[label]
        emissions[:, 1 : 1 + len(self._arguments)] += beginning
        lattice = Lattice(emissions, self._transitions["argument_tags"])
        spans = lattice.best_spans()
        return [
            self._arguments.node(label, chances, first, stop)
            for (first, stop, label), chances in zip(spans, lattice.chances(spans), strict=True)
        ]


def _broken_at(emissions: np.ndarray, edges: list[int]) -> np.ndarray:
    """A copy in which no span goes on across any of the edges."""
    emissions = emissions.copy()
    inner = [edge for edge in edges if edge < len(emissions)]
    emissions[inner, 1 + emissions.shape[1] // 2 :] = -np.inf
    return emissions


def _within(nodes: Sequence[Node], first: int, stop: int) -> tuple[Node, ...]:
    return tuple(node for node in nodes if first <= node.start and node.end <= stop)
