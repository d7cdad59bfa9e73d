"""Decoding one level's CRF, without torch."""

from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

import numpy as np

from rasa_toplex.hermit.tags import OUTSIDE, Segment, allowed_transitions, to_spans

# A label this far below the best tag at every token has no chance, and is left out for speed.
_HOPELESS = 14.0
# Time grows with the square of the labels. Of many, only each token's best are tried.
_MANY, _BEST_A_TOKEN = 64, 6


class Lattice:
    """All taggings of one sentence: `emissions` is token x tag, `transitions` from x to."""

    def __init__(
        self, emissions: np.ndarray, transitions: np.ndarray, temperature: float = 1.0
    ) -> None:
        self._all_labels = count = emissions.shape[1] // 2
        emissions = emissions - emissions[:, : count + 1].max(axis=1, keepdims=True)
        hopeful = emissions[:, 1:].max(axis=0) > -_HOPELESS
        self._labels = np.flatnonzero(hopeful[:count] | hopeful[count:])
        if len(self._labels) > _MANY:
            by_label = np.maximum(emissions[:, 1 : count + 1], emissions[:, count + 1 :])
            best = np.argpartition(-by_label, _BEST_A_TOKEN, axis=1)[:, :_BEST_A_TOKEN]
            self._labels = np.intersect1d(self._labels, best)
        tags = np.concatenate([[OUTSIDE], self._labels + 1, self._labels + 1 + count])
        self._emissions = emissions[:, tags].astype(np.float64) / temperature
        self._transitions = transitions[tags[:, None], tags] / temperature

    def best_spans(self) -> list[Segment]:
        """Viterbi's algorithm."""
        if not len(self._labels):
            return []
        into = self._transitions.T
        best = [self._transitions[OUTSIDE] + self._emissions[0]]
        for emission in self._emissions[1:]:
            best.append((into + best[-1]).max(axis=1) + emission)
        tag, tags = OUTSIDE, []
        for scores in reversed(best):
            tag = int((scores + into[tag]).argmax())
            tags.append(tag)
        spans = to_spans(tags[::-1], len(self._labels))
        return [span._replace(label=int(self._labels[span.label])) for span in spans]

    def marginals(self, spans: list[Segment]) -> list[np.ndarray]:
        """For each span, each label's probability of lying on exactly those tokens."""
        widest = max((stop - first for first, stop, _ in spans), default=0)
        by_width = [exactly for exactly, _ in islice(self._by_width(), widest)]
        return [self._of_all(by_width[stop - first - 1][first]) for first, stop, _ in spans]

    def likely_spans(self, types: np.ndarray, least: float) -> list[tuple[Segment, np.ndarray]]:
        """The spans whose type has a probability over `least`, each with its marginals.

        `types` is type x label. Of two that overlap, the likelier stays. This gets more spans
        right than the best tagging does, which must stake all on one reading of the sentence.
        """
        if not len(self._labels):
            return []
        types = types[:, self._labels]
        found = []
        for width, (exactly, longer) in enumerate(self._by_width(), start=1):
            by_type = exactly @ types.T
            for first, own in zip(*np.nonzero(by_type > least), strict=True):
                label = self._labels[(exactly[first] * types[own]).argmax()]
                span = Segment(int(first), int(first) + width, int(label))
                found.append((by_type[first, own], span, exactly[first]))
            if longer <= least:
                break
        chosen: dict[Segment, np.ndarray] = {}
        for _, span, marginals in sorted(found, key=itemgetter(0), reverse=True):
            if all(span.stop <= other.first or other.stop <= span.first for other in chosen):
                chosen[span] = self._of_all(marginals)
        return sorted(chosen.items(), key=itemgetter(0))

    def _by_width(self) -> Iterator[tuple[np.ndarray, float]]:
        """From width 1 up: the marginals, first token x label, and a bound on any wider span's."""
        emit = np.exp(np.clip(self._emissions, -200, 200))
        move = np.exp(self._transitions)
        # The forward and backward algorithms, rescaled at each token so that nothing overflows.
        arriving, reach = np.empty_like(emit), move[OUTSIDE]
        for position in range(len(emit)):
            arriving[position] = reach
            emit[position] /= reach @ emit[position]
            reach = (reach * emit[position]) @ move
        onward = np.zeros((len(emit) + 1, len(move)))
        onward[-1, OUTSIDE] = 1 / reach[OUTSIDE]
        for position in reversed(range(len(emit))):
            onward[position] = emit[position] * (move @ onward[position + 1])

        count = len(self._labels)
        last = np.arange(1, count + 1)  # each label's tag on a span's last token
        inside = last + count
        ending = onward[:, : count + 1] @ move[:, : count + 1].T
        weights = (arriving * emit)[:, last]
        for width in range(1, len(emit) + 1):
            going_on = weights * move[last, inside]
            longer = (going_on * onward[width:, inside]).sum(axis=1).max()
            yield weights * ending[width:, last], longer
            weights, last = going_on[:-1] * emit[width:, inside], inside

    def _of_all(self, marginals: np.ndarray) -> np.ndarray:
        """With a 0 for each label that was left out."""
        of_all = np.zeros(self._all_labels)
        of_all[self._labels] = marginals
        return of_all


def constrained(transitions: np.ndarray) -> np.ndarray:
    """Learnt transitions, with those that IOB2 forbids made impossible."""
    allowed = allowed_transitions(len(transitions) // 2)
    return np.where(allowed, transitions.astype(np.float64), -np.inf)
