"""Groups of messages that are like each other, and unlike what the model has learnt."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from rasa_toplex.data.tokens import tokenize
from rasa_toplex.intents.classifier import IntentClassifier
from rasa_toplex.intents.embeddings import Embeddings, unit
from rasa_toplex.review.pile import Message

PROPOSED_TOPICS = 10
# These three were chosen on validation rows of CLINC150 and spare training rows of BANKING77.
_MIN_MEAN_SIMILARITY = 0.35
_MAX_FAMILIARITY = 0.4
_NEIGHBOURS = 10
_CHUNK = 250
_MAX_CLUSTERED = 5000  # clustering takes time and memory by the square of this
_MIN_MESSAGES = 3
_KEYWORDS = 3


class Topic(NamedTuple):
    rows: np.ndarray  # the most typical message first
    novelty: np.ndarray  # for each of the rows
    keywords: list[str]


def find_topics(
    pile: Sequence[Message], embeddings: Embeddings, classifier: IntentClassifier
) -> list[Topic]:
    """A message's familiarity is its best score in the example index.

    Unlike confidence, that stays low for one that is merely closer to one intent than to the rest.
    """
    assert classifier.trained
    familiarity = np.zeros(len(pile))
    for rows in _chunks(np.arange(len(pile))):
        familiarity[rows] = classifier.index_scores(embeddings.take(rows)).max(axis=1)
    # Without what all examples share, one cut suits a narrow assistant and a broad one.
    shared = classifier.trained.points.embeddings.vectors.mean(axis=0)
    return cluster_unfamiliar(pile, unit(embeddings.vectors[: len(pile)] - shared), familiarity)


def cluster_unfamiliar(
    pile: Sequence[Message], vectors: np.ndarray, familiarity: np.ndarray
) -> list[Topic]:
    familiarity = _smoothed(vectors, familiarity)
    rows = np.argsort(familiarity, kind="stable")[:_MAX_CLUSTERED]
    rows = rows[familiarity[rows] < _MAX_FAMILIARITY]
    if len(rows) < _MIN_MESSAGES:
        return []
    similarities = vectors[rows] @ vectors[rows].T
    distances = np.maximum(1 - squareform(similarities, checks=False), 0)
    clusters = fcluster(linkage(distances, "average"), 1 - _MIN_MEAN_SIMILARITY, "distance")
    word_counts = _word_counts(pile)
    topics = []
    for cluster in np.flatnonzero(np.bincount(clusters) >= _MIN_MESSAGES):
        inside = np.flatnonzero(clusters == cluster)
        typicality = similarities[np.ix_(inside, inside)].sum(axis=1)
        members = rows[inside[np.argsort(-typicality, kind="stable")]]
        keywords = _keywords([pile[row] for row in members], word_counts, len(pile))
        topics.append(Topic(members, 1 - familiarity[members], keywords))
    return topics


def leading_topics(topics: Sequence[Topic], waiting: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """The number and the waiting rows of the topics that are largest and least familiar."""
    scored = []
    for number, topic in enumerate(topics):
        left = waiting[topic.rows]
        if (size := int(left.sum())) >= _MIN_MESSAGES:
            scored.append((-topic.novelty[left].sum() / math.sqrt(size), number, topic.rows[left]))
    return [(number, rows) for _, number, rows in sorted(scored)[:PROPOSED_TOPICS]]


def _smoothed(vectors: np.ndarray, familiarity: np.ndarray) -> np.ndarray:
    """The mean over each message's neighbourhood.

    So an odd wording of a known intent is no new topic, and a new topic keeps those of its
    messages that the model is confident of.
    """
    smoothed = familiarity.copy()
    count = min(_NEIGHBOURS, len(vectors))
    for rows in _chunks(np.argsort(familiarity, kind="stable")[: 2 * _MAX_CLUSTERED]):
        similarities = vectors[rows] @ vectors.T
        nearest = np.argpartition(similarities, -count, axis=1)[:, -count:]
        weights = np.take_along_axis(similarities, nearest, axis=1).clip(min=1e-3) ** 2
        smoothed[rows] = np.average(familiarity[nearest], axis=1, weights=weights)
    return smoothed


def _chunks(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[first : first + _CHUNK] for first in range(0, len(rows), _CHUNK))


def _word_counts(messages: Sequence[Message]) -> Counter[str]:
    """In how many of the messages each word stands."""
    return Counter(
        word
        for message in messages
        for word in dict.fromkeys(token.text for token in tokenize(message.text.lower()))
        if word[0].isalpha() and len(word.encode()) > 2  # not "a" or "my", but a Chinese character
    )


def _keywords(members: Sequence[Message], in_pile: Counter[str], pile_size: int) -> list[str]:
    """The words with the highest TF-IDF."""
    counts = _word_counts(members)
    weights = {
        word: count * math.log(1 + pile_size / in_pile[word]) for word, count in counts.items()
    }
    return sorted(weights, key=lambda word: -weights[word])[:_KEYWORDS]
