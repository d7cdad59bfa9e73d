"""The example index: kernel ridge regression on the examples, solved in closed form.

The network's probabilities are the regression's prior mean. So the index learns what the network
lacks: all of a live intent, and the correction for an example that the network gets wrong.
A score is about 1 on an intent's own examples, and about 0 far from them.
"""

import numpy as np

from rasa_toplex.intents.embeddings import Embeddings, blend
from rasa_toplex.intents.points import NO_INTENT, Points

_RIDGE = 0.1
_KERNEL_SLOPE = 2.0
_NONSENSE_TARGET = -0.15  # below zero, to make up for its nearness to the centroid of bare names
# Further than this from every point, scores fade. With few intents, they would else stay high.
_NEAR = 0.35
_CENTROID_SHARE = 0.4  # nearness to an intent's mean steadies the regression where examples are few


class ExampleIndex:
    def __init__(
        self, points: Points, labels: int, network_share: float, weights: np.ndarray | None = None
    ) -> None:
        """`weights` are those that were solved for the same points before."""
        self.points = points
        self.network_share = network_share
        self._labels = labels
        self._ngram_rows = np.ascontiguousarray(points.embeddings.ngrams.T)
        # Row 0 has each point's part in its intent's centroid, and the rest the dual weights.
        self.weights = self._solve() if weights is None else weights

    def scores(self, embeddings: Embeddings, *, network: bool = True) -> np.ndarray:
        """[N, labels]"""
        parts, dual = self.weights[0], self.weights[1:]
        if len(embeddings) == 1:  # BLAS would wake its threads, which costs more than it saves
            similarities = self._similarities(embeddings)[None]
            regression = np.einsum("lp,np->nl", dual, _kernel(similarities))
            bins = self.points.labels - NO_INTENT
            centroids = np.bincount(bins, similarities[0] * parts, self._labels + 1)[1:]
        else:
            similarities = embeddings.similarities(self.points.embeddings)
            regression = _kernel(similarities) @ dual.T
            centroids = (similarities * parts) @ self._members()
        if network and self.network_share:
            regression += self._prior(embeddings.logits)
        return _combined(regression, centroids, similarities)

    def held_out_scores(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some points' scores without that point, and without its whole intent: [rows, labels].

        The second stands for a message about something that the assistant has no intent for.
        """
        embeddings, members = self.points.embeddings, self._members()
        similarities = embeddings.similarities(embeddings)
        inverse = np.linalg.inv(_kernel(similarities) + _RIDGE * np.eye(len(members)))
        dual = inverse @ (members - self._prior(embeddings.logits))
        without_point = members - dual / inverse.diagonal()[:, None]
        without_intent = members.copy()
        for label in np.unique(self.points.labels[rows]):
            own = np.flatnonzero(self.points.labels == label)
            without_intent[own] -= np.linalg.solve(inverse[np.ix_(own, own)], dual[own])

        sums = similarities @ members
        squares = (sums * members).sum(axis=0) - members * (2 * sums - 1)
        centroids = (sums - members) / np.sqrt(np.maximum(squares, 1e-3))
        np.fill_diagonal(similarities, 0)
        strangers = similarities * (self.points.labels[:, None] != self.points.labels)
        near = _combined(without_point, centroids, similarities)
        far = _combined(without_intent, centroids, strangers) * (1 - members)
        return near[rows], far[rows]

    def _members(self) -> np.ndarray:
        return (self.points.labels[:, None] == np.arange(self._labels)).astype(np.float32)

    def _solve(self) -> np.ndarray:
        embeddings, members = self.points.embeddings, self._members()
        similarities = embeddings.similarities(embeddings)
        lengths = np.sqrt(np.maximum((similarities @ members * members).sum(axis=0), 1e-3))
        gram = _kernel(similarities) + _RIDGE * np.eye(len(members), dtype=np.float32)
        targets = np.where(self.points.labels[:, None] == NO_INTENT, _NONSENSE_TARGET, members)
        dual = np.linalg.solve(gram, targets - self._prior(embeddings.logits))
        return np.ascontiguousarray(
            np.vstack([1 / lengths[self.points.labels], dual.T]), np.float32
        )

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


def _combined(
    regression: np.ndarray, centroids: np.ndarray, similarities: np.ndarray
) -> np.ndarray:
    nearness = np.minimum(similarities.max(axis=1, keepdims=True, initial=0) / _NEAR, 1)
    return ((1 - _CENTROID_SHARE) * regression + _CENTROID_SHARE * centroids) * nearness**2


def _kernel(similarities: np.ndarray) -> np.ndarray:
    return np.exp(_KERNEL_SLOPE * (similarities - 1))
