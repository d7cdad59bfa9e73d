"""Groups of messages that are like each other, and unlike what the model has learnt."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from rasa_toplex.data.tokens import tokenize
from rasa_toplex.review.pile import Message

PROPOSED_TOPICS = 10
# Chosen on CLINC150's validation rows.
_MIN_MEAN_SIMILARITY = 0.45
_MAX_FAMILIARITY = 0.7
_MAX_CLUSTERED = 5000  # clustering takes time and memory by the square of this
_MIN_MESSAGES = 3
_KEYWORDS = 3


class Topic(NamedTuple):
    rows: np.ndarray  # the most typical message first
    novelty: np.ndarray  # for each of the rows
    keywords: list[str]


def find_topics(
    pile: Sequence[Message], vectors: np.ndarray, familiarity: np.ndarray
) -> list[Topic]:
    """Cluster the messages that the training examples explain least.

    `familiarity` is each message's best score in the example index. Unlike the network's
    confidence, it stays low for a message that is merely closer to one intent than to the others.
    """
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


def _word_counts(messages: Sequence[Message]) -> Counter[str]:
    """In how many of the messages each word stands."""
    return Counter(
        word
        for message in messages
        for word in dict.fromkeys(token.text for token in tokenize(message.text.lower()))
        if word[0].isalpha()
    )


def _keywords(members: Sequence[Message], in_pile: Counter[str], pile_size: int) -> list[str]:
    """The words with the highest TF-IDF."""
    counts = _word_counts(members)
    weights = {
        word: count * math.log(1 + pile_size / in_pile[word]) for word, count in counts.items()
    }
    return sorted(weights, key=lambda word: -weights[word])[:_KEYWORDS]
