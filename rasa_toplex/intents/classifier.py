"""Intent probabilities for embedded texts, from the trained and the live examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rasa_toplex.intents.calibration import Calibration
from rasa_toplex.intents.embeddings import Embeddings
from rasa_toplex.intents.index import ExampleIndex
from rasa_toplex.intents.points import MAX_POINTS, Points

_TAUGHT = 0.99  # the least probability of a live example's own intent, for that very text


@dataclass(frozen=True)
class TrainedIndex:
    """What training leaves of the example index."""

    labels: list[str]  # the network's come first
    points: Points
    weights: np.ndarray
    network_share: float
    ngram_weights: np.ndarray
    examples: np.ndarray  # [N, 2]: the digest and the label of every example, a point or not

    @cached_property
    def solved(self) -> ExampleIndex:
        return ExampleIndex(self.points, len(self.labels), self.network_share, self.weights)

    @cached_property
    def known(self) -> set[tuple[int, str]]:
        return {(digest, self.labels[label]) for digest, label in self.examples.tolist()}


@dataclass(frozen=True)
class IntentClassifier:
    """It never changes, so threads may share it. With no index, the network's logits decide."""

    labels: list[str]
    calibration: Calibration
    trained: TrainedIndex | None = None
    live: ExampleIndex | None = None  # the trained points and the live ones
    taught: Mapping[int, int] = field(default_factory=dict)  # a live example's digest -> its label

    def scores(self, embeddings: Embeddings) -> np.ndarray:
        return self._index.scores(embeddings) if self.trained else embeddings.logits

    def probabilities(self, embeddings: Embeddings, mashed: bool = False) -> np.ndarray:
        """[N, labels]. What a row lacks of 1 is the probability of none of them."""
        probabilities = self.calibration.probabilities(self.scores(embeddings), mashed)
        if self.taught:
            for row, digest in zip(probabilities, embeddings.digests.tolist(), strict=True):
                if digest in self.taught:
                    row *= 1 - _TAUGHT
                    row[self.taught[digest]] += _TAUGHT
        return probabilities

    def index_scores(self, embeddings: Embeddings) -> np.ndarray:
        """[N, labels], uncalibrated. All are low for a text that is far from every example."""
        return self._index.scores(embeddings, network=False)

    def was_trained(self, digest: int, label: str) -> bool:
        return (digest, label) in self._trained.known

    def with_examples(
        self, embeddings: Embeddings, labels: Sequence[str], repeated: Mapping[int, str] = {}
    ) -> "IntentClassifier":
        """With these live examples in place of any earlier ones.

        One that was trained counts once, and may be given in `repeated`, by its digest alone. One
        that was trained under another intent moves.
        """
        trained = self._trained
        names = [*trained.labels, *sorted(set(labels) - set(trained.labels))]
        pairs = list(zip(embeddings.digests.tolist(), labels, strict=True))
        meant = {**repeated, **dict(pairs)}
        taught = dict(zip(meant, _positions([*meant.values()], names).tolist(), strict=True))
        points = zip(trained.points.embeddings.digests.tolist(), trained.points.labels, strict=True)
        staying = np.flatnonzero([taught.get(digest, label) == label for digest, label in points])
        new, index = np.flatnonzero([not self.was_trained(*pair) for pair in pairs]), None
        if len(new) or len(staying) < len(trained.points):
            added = Points(embeddings, _positions(labels, names)).take(new).condensed()
            joined = Points.join([trained.points.take(staying), added])
            index = ExampleIndex(joined, len(names), trained.network_share)
        return replace(self, labels=names, live=index, taught=taught)

    def held_out(
        self, embeddings: Embeddings, labels: Sequence[str]
    ) -> tuple[list[str], np.ndarray]:
        """The labels, and each example's probabilities by the other examples alone."""
        names = sorted(set(labels))
        points = Points(embeddings, _positions(labels, names))
        scores = np.zeros((len(points), len(names)))
        parts = -(-len(points) // MAX_POINTS)
        for part in range(parts):
            rows = np.arange(part, len(points), parts)
            scores[rows] = held_out_scores(points, rows, len(names), 0.0)[0]
        return names, self.calibration.probabilities(scores)

    @property
    def _trained(self) -> TrainedIndex:
        assert self.trained, "the caller has checked that the model has an index"
        return self.trained

    @property
    def _index(self) -> ExampleIndex:
        return self.live or self._trained.solved


def held_out_scores(
    points: Points, rows: np.ndarray, labels: int, network_share: float
) -> tuple[np.ndarray, np.ndarray]:
    """As `ExampleIndex.held_out_scores`, where the other points may be too many to keep."""
    others = points.take(np.setdiff1d(np.arange(len(points)), rows)).condensed()
    index = ExampleIndex(Points.join([points.take(rows), others]), labels, network_share)
    return index.held_out_scores(np.arange(len(rows)))


def _positions(labels: Sequence[str], names: Sequence[str]) -> np.ndarray:
    positions = {name: position for position, name in enumerate(names)}
    return np.array([positions[label] for label in labels], np.int64)
