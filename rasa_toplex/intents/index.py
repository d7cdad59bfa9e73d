"""The example index: kernel ridge regression on the examples, solved in closed form.

The network's probabilities are the regression's prior mean. So the index learns what the network
lacks: all of a live intent, and the correction for an example that the network gets wrong.
A score is about 1 on an intent's own examples, and about 0 far from them.
"""

from functools import cached_property

import numpy as np

from rasa_toplex.intents.embeddings import Embeddings, blend
from rasa_toplex.intents.points import Points

_RIDGE = 0.1
_KERNEL_SLOPE = 2.0
# Further than this from every point, scores fade. With few intents, they would else stay high.
_NEAR = 0.35
_CENTROID_SHARE = (
    0.35  # nearness to an intent's mean steadies the regression where examples are few
)


class ExampleIndex:
    def __init__(
        self, points: Points, labels: int, network_share: float, weights: np.ndarray | None = None
    ) -> None:
        """`weights` are those that were solved for the same points before."""
        self.points = points
        self.network_share = network_share
        self._labels = labels
        self._ngram_rows = np.ascontiguousarray(points.embeddings.ngrams.T)
        self.weights = self._solve() if weights is None else weights  # label x point

    def scores(self, embeddings: Embeddings, *, network: bool = True) -> np.ndarray:
        """[N, labels]"""
        if len(embeddings) == 1:  # BLAS would wake its threads, which costs more than it saves
            similarities = self._similarities(embeddings)[None]
            scores = np.einsum("lp,np->nl", self.weights, _kernel(similarities))
        else:
            similarities = embeddings.similarities(self.points.embeddings)
            scores = _kernel(similarities) @ self.weights.T
        if network and self.network_share:
            scores += (1 - _CENTROID_SHARE) * self._prior(embeddings.logits)
        nearness = np.clip(similarities.max(axis=1, keepdims=True) / _NEAR, 0, 1)
        return scores * nearness**2

    def held_out_scores(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some points' scores without that point, and without its whole intent: two [rows, labels].

        The second stands for a message about something that the assistant has no intent for.
        """
        gram, members = self._gram(), self._members
        inverse = np.linalg.inv(gram + _RIDGE * np.eye(len(gram)))
        dual = inverse @ (members - self._prior(self.points.embeddings.logits))
        without_point = members - dual / inverse.diagonal()[:, None]
        without_intent = members.copy()
        for label in np.unique(self.points.labels[rows]):
            own = np.flatnonzero(self.points.labels == label)
            without_intent[own] -= np.linalg.solve(inverse[np.ix_(own, own)], dual[own])

        sums = gram @ members
        norms = (sums * members).sum(axis=0) - members * (2 * sums - 1)
        centroids = (sums - members) / np.sqrt(np.maximum(norms, 1e-6))
        near, far = (
            ((1 - _CENTROID_SHARE) * scores + _CENTROID_SHARE * centroids)[rows]
            for scores in (without_point, without_intent)
        )
        return near, np.where(members[rows] > 0, far.min(), far)

    @cached_property
    def _members(self) -> np.ndarray:
        return (self.points.labels[:, None] == np.arange(self._labels)).astype(np.float32)

    def _gram(self) -> np.ndarray:
        return _kernel(self.points.embeddings.similarities(self.points.embeddings))

    def _solve(self) -> np.ndarray:
        gram, members = self._gram(), self._members
        norms = np.sqrt(np.maximum((gram @ members * members).sum(axis=0), 1e-6))
        gram[np.diag_indices_from(gram)] += _RIDGE
        dual = np.linalg.solve(gram, members - self._prior(self.points.embeddings.logits))
        weights = (1 - _CENTROID_SHARE) * dual + _CENTROID_SHARE * members / norms
        return np.ascontiguousarray(weights.T, np.float32)

    def _prior(self, logits: np.ndarray) -> np.ndarray:
        prior = np.zeros((len(logits), self._labels), np.float32)
        if self.network_share:
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            prior[:, : odds.shape[1]] = odds * (self.network_share / odds.sum(1, keepdims=True))
        return prior

    def _similarities(self, one: Embeddings) -> np.ndarray:
        (used,) = one.ngrams[0].nonzero()
        return blend(
            np.einsum("ph,h", self.points.embeddings.vectors, one.vectors[0]),
            np.einsum("n,np", one.ngrams[0, used], self._ngram_rows[used]),
        )


def _kernel(similarities: np.ndarray) -> np.ndarray:
    return np.exp(_KERNEL_SLOPE * (similarities - 1))
