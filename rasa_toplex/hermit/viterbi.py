"""Decoding one level's CRF, without torch."""

import numpy as np

from rasa_toplex.hermit.tags import OUTSIDE, Segment, allowed_transitions, to_spans

# A label this far below the best tag at every token has no chance, and is left out for speed.
_HOPELESS = 14.0
# Time grows with the square of the labels. Of many, only each token's best are tried.
_MANY, _BEST_A_TOKEN = 64, 6


class Lattice:
    """All taggings of one sentence: `emissions` is token x tag, `transitions` from x to."""

    def __init__(self, emissions: np.ndarray, transitions: np.ndarray) -> None:
        self._all_labels = count = emissions.shape[1] // 2
        emissions = emissions - emissions[:, : count + 1].max(axis=1, keepdims=True)
        hopeful = emissions[:, 1:].max(axis=0) > -_HOPELESS
        self._labels = np.flatnonzero(hopeful[:count] | hopeful[count:])
        if len(self._labels) > _MANY:
            by_label = np.maximum(emissions[:, 1 : count + 1], emissions[:, count + 1 :])
            best = np.argpartition(-by_label, _BEST_A_TOKEN, axis=1)[:, :_BEST_A_TOKEN]
            self._labels = np.intersect1d(self._labels, best)
        tags = np.concatenate([[OUTSIDE], self._labels + 1, self._labels + 1 + count])
        self._emissions = emissions[:, tags].astype(np.float64)
        self._transitions = transitions[tags[:, None], tags]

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
        if not spans:
            return []
        emit = np.exp(np.clip(self._emissions, -200, 200))
        move = np.exp(self._transitions)
        # The forward and backward algorithms, rescaled at each token so that nothing overflows.
        arriving, reach = [], move[OUTSIDE]
        for position in range(len(emit)):
            arriving.append(reach)
            emit[position] /= reach @ emit[position]
            reach = (reach * emit[position]) @ move
        onward = [np.eye(len(move))[OUTSIDE] / reach[OUTSIDE]]
        for emission in emit[::-1]:
            onward.append(emission * (move @ onward[-1]))
        onward.reverse()

        count = len(self._labels)
        begin = np.arange(1, count + 1)
        result = []
        for first, stop, _ in spans:
            tags, weight = begin, arriving[first][begin] * emit[first, begin]
            for position in range(first + 1, stop):
                weight = weight * move[tags, begin + count] * emit[position, begin + count]
                tags = begin + count
            by_label = np.zeros(self._all_labels)
            by_label[self._labels] = weight * (move[tags, : count + 1] @ onward[stop][: count + 1])
            result.append(by_label)
        return result


def constrained(transitions: np.ndarray) -> np.ndarray:
    """Learnt transitions, with those that IOB2 forbids made impossible."""
    allowed = allowed_transitions(len(transitions) // 2)
    return np.where(allowed, transitions.astype(np.float64), -np.inf)
