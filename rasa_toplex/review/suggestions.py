"""Each message's likeliest intents, kept up with the labels, and the order to ask in."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rasa_toplex.intents.classifier import IntentClassifier
from rasa_toplex.intents.embeddings import Embeddings

SUGGESTED_INTENTS = 5
_HEAD = 200  # the front of the order, which is scored first after a change
_CHUNK = 800


class Suggestion(NamedTuple):
    name: str
    confidence: float


class Suggestions:
    """One thread may call `update` while another reads and calls `teach`."""

    def __init__(
        self,
        classifier: IntentClassifier,
        embeddings: Embeddings,
        times: Sequence[int],
        other_labels: Sequence[str] = (),
    ) -> None:
        """`embeddings` has a row for each message, then one for each of `other_labels`."""
        size = len(times)
        self.classifier = classifier
        self._embeddings = embeddings
        self._others = dict(enumerate(other_labels, size))
        self._weights = np.sqrt(times)
        self._wanted = self._others
        self._taught: Mapping[int, str] | None = None
        self._generation = 0
        self._scored_in = np.zeros(size, dtype=int)
        self._priorities = np.zeros(size)
        self.ranked: list[tuple[Suggestion, ...]] = [()] * size

    def teach(self, labels: Mapping[int, str]) -> None:
        """Name the intent of every labelled message. The work is left to `update`."""
        self._wanted = {**dict(sorted(labels.items())), **self._others}

    def order(self, waiting: np.ndarray) -> np.ndarray:
        """The messages of a mask: first those sent most, with the closest two best intents."""
        rows = np.flatnonzero(waiting)
        return rows[np.argsort(-self._priorities[rows], kind="stable")]

    def for_group(self, rows: Sequence[int]) -> list[Suggestion]:
        """The intents with the highest mean confidence over these messages."""
        means: dict[str, float] = defaultdict(float)
        for row in rows:
            for name, confidence in self.ranked[row]:
                means[name] += confidence / len(rows)
        best = sorted(means.items(), key=lambda pair: -pair[1])[:SUGGESTED_INTENTS]
        return [Suggestion(*pair) for pair in best]

    def is_current(self, rows: np.ndarray | Sequence[int]) -> bool:
        scored = self._scored_in[np.asarray(rows, dtype=int)]
        return self._wanted == self._taught and bool((scored == self._generation).all())

    def update(self, waiting: np.ndarray) -> int:
        """Score some of the waiting messages anew, and say how many. Call it until none is.

        Each call takes the front of the order and the longest unscored, so that the next
        messages are soon right, and the rest are not starved by a stream of labels.
        """
        if (wanted := self._wanted) != self._taught:
            examples = self._embeddings.take(list(wanted))
            self.classifier = self.classifier.with_examples(examples, list(wanted.values()))
            self._generation += 1
            self._taught = wanted
        stale = self.order(waiting & (self._scored_in < self._generation))
        head, rest = stale[:_HEAD], stale[_HEAD:]
        oldest = rest[np.argsort(self._scored_in[rest], kind="stable")[:_CHUNK]]
        if len(rows := np.concatenate([head, oldest])):
            self._score(rows)
        return len(rows)

    def _score(self, rows: np.ndarray) -> None:
        names = self.classifier.labels
        probabilities = self.classifier.probabilities(self._embeddings.take(rows))
        columns = np.argsort(-probabilities, axis=1)[:, :SUGGESTED_INTENTS]
        best = np.take_along_axis(probabilities, columns, axis=1)
        for row, indices, values in zip(rows, columns.tolist(), best.tolist(), strict=True):
            self.ranked[row] = tuple(map(Suggestion, (names[i] for i in indices), values))
        margins = best[:, 0] - best[:, 1:2].sum(axis=1)
        self._priorities[rows] = (1 - margins) * self._weights[rows]
        self._scored_in[rows] = self._generation
