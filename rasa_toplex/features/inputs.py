"""The arrays that a network takes, built the same way for training and for serving."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rasa_toplex.data.tokens import Token
from rasa_toplex.features.label_space import LabelSpace
from rasa_toplex.features.spelling import Speller
from rasa_toplex.features.subwords import Subwords, Vocabulary
from rasa_toplex.lexicon.entries import Match

MATCH_FEATURES = 9
_NEAR_DISCOUNT = 0.4  # sets even the closest near match well apart from an exact one


class Message(NamedTuple):
    """A text as the network reads it."""

    text: str
    tokens: list[Token]  # as typed
    read: list[Token]  # with their spelling repaired, and the same offsets
    subwords: Subwords  # of `read`
    matches: Sequence[Match] = ()

    def span_text(self, first: int, stop: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[stop - 1].end]


class InputBuilder:
    def __init__(self, vocabulary: Vocabulary, speller: Speller, label_space: LabelSpace) -> None:
        self.vocabulary = vocabulary
        self.speller = speller
        self.entity_ids = {name: index for index, name in enumerate(label_space.spans.entities)}
        self._label_space = label_space

    def arrays(self, messages: Sequence[Message]) -> dict[str, np.ndarray]:
        """A batch padded with zeros. An empty span makes a token or a match padding."""
        matches = [
            # Each type has two embeddings: for listed entries, and for any other match.
            [(m.first, m.stop, 2 * self.entity_ids[m.entity] + _is_entry(m)) for m in each.matches]
            or [(0, 0, 0)]
            for each in messages
        ]
        features = [self._describe(message) or [(0.0,) * MATCH_FEATURES] for message in messages]
        spans = padded([message.subwords.spans for message in messages])
        return {
            "vectors": self.vocabulary.embed(padded([m.subwords.ids for m in messages])),
            "token_subwords": spans,
            "token_features": padded([message.subwords.features for message in messages]),
            "matches": padded(matches),
            "match_features": padded(features, np.float32),
            **self._label_space.extra_inputs(spans.shape[1]),
        }

    def _describe(self, message: Message) -> list[tuple[float, ...]]:
        """What tells a name from a chance match on an ordinary word, whatever its type."""
        if not message.matches:
            return []
        subwords, spans = message.subwords, message.subwords.spans
        listed = Counter((match.first, match.stop) for match in message.matches if _is_entry(match))
        reach = [0] * len(spans)  # for each token, the furthest end of a match that starts there
        for first, stop in listed:
            reach[first] = max(reach[first], stop)
        reach_from_before = [0, *accumulate(reach, max)]
        described: list[tuple[float, ...]] = []
        for match in message.matches:
            first, stop = match.first, match.stop
            rank = self.vocabulary.rank(subwords, first, stop)
            inside_longer = reach[first] > stop or reach_from_before[first] >= stop
            described.append(
                (
                    max(math.log((rank + 1) / len(self.vocabulary)), -5.0) + 1.5,
                    float(spans[stop - 1][1] - spans[first][0] > stop - first),
                    float(stop - first > 1),
                    float(stop - first > 2),
                    float(stop - first > 1 and subwords.has_sign(first, stop)),
                    float(inside_longer),
                    float(listed[first, stop] > 1),  # under several types
                    float(stop - first == len(spans)),
                    _is_entry(match) * (match.score - _NEAR_DISCOUNT * (match.kind == "near")),
                )
            )
        return described


def read_message(
    text: str,
    tokens: list[Token],
    vocabulary: Vocabulary,
    speller: Speller,
    matches: Sequence[Match] = (),
) -> Message:
    """Split the tokens into subwords, after repairing those that no entry or pattern explains."""
    subwords = vocabulary.split(tokens)
    kept = {i for match in matches if match.kind != "near" for i in range(match.first, match.stop)}
    read = speller.repair(tokens, subwords, kept)
    return Message(
        text, tokens, read, subwords if read == tokens else vocabulary.split(read), matches
    )


def _is_entry(match: Match) -> bool:
    return match.origin != "annotated" and match.kind != "pattern"


def padded(rows: Sequence[Sequence], dtype: type = np.int64) -> np.ndarray:
    """Stack rows of unequal length, with zeros after the short ones."""
    if len(rows) == 1:
        return np.array(rows, dtype)
    longest = max(rows, key=len)
    batch: np.ndarray = np.zeros((len(rows), *np.shape(longest)), dtype)
    for index, row in enumerate(rows):
        if len(row):
            batch[index, : len(row)] = row
    return batch
