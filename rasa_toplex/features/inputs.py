"""The arrays that a network takes, built the same way for training and for serving."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rasa_toplex.features.subwords import Pieces, Vocabulary
from rasa_toplex.lexicon.entries import Match

MATCH_FEATURES = 9


class Message(NamedTuple):
    """A text as the network reads it."""

    pieces: Pieces
    matches: Sequence[Match] = ()


class InputBuilder:
    def __init__(self, vocabulary: Vocabulary, entities: Sequence[str]) -> None:
        self.vocabulary = vocabulary
        self.entity_ids = {entity: index for index, entity in enumerate(entities)}

    def arrays(self, messages: Sequence[Message]) -> dict[str, np.ndarray]:
        """A batch padded with zeros. An empty span marks a token or a match as padding."""
        matches = [
            [
                # Listed and annotated values are two signals, each with a mark for every type.
                (match.first, match.stop, 2 * self.entity_ids[match.entity] + match.listed)
                for match in message.matches
            ]
            or [(0, 0, 0)]
            for message in messages
        ]
        features = [self._describe(message) or [(0.0,) * MATCH_FEATURES] for message in messages]
        return {
            "vectors": self.vocabulary.embed(padded([m.pieces.ids for m in messages])),
            "token_pieces": padded([message.pieces.spans for message in messages]),
            "token_features": padded([message.pieces.features for message in messages]),
            "matches": padded(matches),
            "match_features": padded(features, np.float32),
        }

    def _describe(self, message: Message) -> list[tuple[float, ...]]:
        """What tells a name from a chance match on an ordinary word, whatever its type."""
        ids, spans, _ = pieces = message.pieces
        listed = Counter((match.first, match.stop) for match in message.matches if match.listed)
        reach = [0] * len(spans)  # for each token, the furthest end of a match that starts there
        for first, stop in listed:
            reach[first] = max(reach[first], stop)
        reach_from_before = [0, *accumulate(reach, max)]
        described = []
        for match in message.matches:
            first, stop = match.first, match.stop
            own_ids = ids[spans[first][0] : spans[stop - 1][1]]
            # Vocabularies are numbered roughly from the commonest piece to the rarest.
            rarity = math.log((max(own_ids, default=0) + 1) / len(self.vocabulary))
            inside_longer = reach[first] > stop or reach_from_before[first] >= stop
            described.append(
                (
                    max(rarity, -5.0) + 1.5,
                    float(len(own_ids) > stop - first),
                    float(stop - first > 1),
                    float(stop - first > 2),
                    float(stop - first > 1 and pieces.has_sign(first, stop)),
                    float(inside_longer),
                    float(listed[first, stop] > 1),  # under several types
                    float(stop - first == len(spans)),
                    float(match.listed),
                )
            )
        return described  # type: ignore[return-value]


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
