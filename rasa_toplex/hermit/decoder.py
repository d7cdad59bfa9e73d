"""From HERMIT's three levels of scores to one tree. Each level keeps within the one above it."""

from collections.abc import Sequence

import numpy as np

from rasa_toplex.data.tree import ACT, INTENT, Node
from rasa_toplex.hermit.tags import Span
from rasa_toplex.hermit.viterbi import Lattice, constrained
from rasa_toplex.neural.labels import SpanLabels, probability
from rasa_toplex.neural.scheme import Arrays


class HermitDecoder:
    def __init__(
        self, acts: Sequence[str], intents: Sequence[str], arguments: SpanLabels, learnt: Arrays
    ) -> None:
        self._acts = acts
        self._intents = intents
        self._arguments = arguments
        # Only the levels that have more than one way to tag a sentence.
        self._transitions = {level: constrained(array) for level, array in learnt.items()}

    def decode(self, scores: Arrays, length: int) -> tuple[tuple[Node, ...], list[np.ndarray]]:
        acts, act_chances = self._spans(scores, "act_tags")
        frames = self._lattice(scores, "frame_tags", acts).best_spans() if "frame_tags" in scores else []
        if not frames:
            widest = max(acts, key=lambda act: act.stop - act.first, default=Span(0, length, 0))
            frames = [widest]
        arguments, chances = self._spans(scores, "argument_tags", frames, inside_only=True)
        slots = [
            self._arguments.node(label, chance, first, stop)
            for (first, stop, label), chance in zip(arguments, chances, strict=True)
        ]

        rankings = [scores["frame_labels"][first:stop].mean(axis=0) for first, stop, _ in frames]
        nodes = [
            Node(INTENT, self._intents[ranking.argmax()], first, stop, _within(slots, first, stop))
            for (first, stop, _), ranking in zip(frames, rankings, strict=True)
        ]
        for (first, stop, label), chance in zip(acts, act_chances, strict=True):
            held = _within(nodes, first, stop)
            nodes = [node for node in nodes if node not in held]
            confidence = probability(chance[label])
            nodes.append(Node(ACT, self._acts[label], first, stop, held, confidence=confidence))
        return tuple(sorted(nodes, key=lambda node: node.start)), rankings

    def _spans(
        self, scores: Arrays, level: str, parents: Sequence[Span] = (), inside_only: bool = False
    ) -> tuple[list[Span], list[np.ndarray]]:
        if level not in scores:
            return [], []
        lattice = self._lattice(scores, level, parents, inside_only)
        spans = lattice.best_spans()
        return spans, lattice.chances(spans)

    def _lattice(
        self, scores: Arrays, level: str, parents: Sequence[Span], inside_only: bool = False
    ) -> Lattice:
        """The taggings in which no span crosses a parent's edge."""
        emissions = scores[level].copy()
        length, labels = len(emissions), emissions.shape[1] // 2
        outside = np.ones(length, bool)
        for first, stop, _ in parents:
            emissions[[first, stop % length], 1 + labels :] = -np.inf
            outside[first:stop] = False
        if inside_only:
            emissions[outside, 1:] = -np.inf
        return Lattice(emissions, self._transitions[level])


def _within(nodes: Sequence[Node], first: int, stop: int) -> tuple[Node, ...]:
    return tuple(node for node in nodes if first <= node.start and node.end <= stop)
