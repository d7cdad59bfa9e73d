"""The points of the example index. Past a budget, an intent's examples merge into centroids."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rasa_toplex.intents.embeddings import Embeddings, unit

MAX_POINTS = 1024  # unless there are more intents: each keeps one
NO_INTENT = -1  # the label of a point that stands for nonsense
_KMEANS_ROUNDS = 4


@dataclass(frozen=True)
class Points:
    embeddings: Embeddings  # a centroid has the digest 0
    labels: np.ndarray  # [N]

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, indices: np.ndarray) -> "Points":
        return Points(self.embeddings.take(indices), self.labels[indices])

    @classmethod
    def join(cls, parts: Sequence["Points"]) -> "Points":
        labels = np.concatenate([part.labels for part in parts])
        return cls(Embeddings.join([part.embeddings for part in parts]), labels)

    def condensed(self, budget: int = MAX_POINTS) -> "Points":
        """Small intents keep every example, and the large ones share what is left."""
        if len(self) <= budget:
            return self
        counts = np.bincount(self.labels)
        fitting = (q for q in range(budget, 0, -1) if np.minimum(counts, q).sum() <= budget)
        quota = next(fitting, 1)
        groups = np.split(np.argsort(self.labels, kind="stable"), np.cumsum(counts)[:-1])
        parts = (self.take(group) for group in groups if len(group))
        return Points.join(
            [part._clustered(quota) if len(part) > quota else part for part in parts]
        )

    def _clustered(self, count: int) -> "Points":
        """Spherical k-means, from starts that are the same each time."""
        vectors = self.embeddings.vectors
        centres = vectors[np.linspace(0, len(self) - 1, count).astype(int)]
        for _ in range(_KMEANS_ROUNDS):
            nearest = (vectors @ centres.T).argmax(axis=1)
            members = (np.unique(nearest)[:, None] == nearest).astype(np.float32)
            centres = unit(members @ vectors)
        logits = members @ self.embeddings.logits / members.sum(axis=1, keepdims=True)
        ngrams, digests = unit(members @ self.embeddings.ngrams), np.zeros(len(centres), np.int64)
        return Points(Embeddings(centres, ngrams, logits, digests), self.labels[: len(centres)])
