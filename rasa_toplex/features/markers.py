"""Inputs of the paper's separate disambiguation classifier: a match between two marker tokens."""

from collections.abc import Sequence

import numpy as np

from rasa_toplex.features.inputs import InputBuilder, Message, padded

MARKER_VARIANTS = ("markers", "generalised")


def marker_arrays(builder: InputBuilder, messages: Sequence[Message]) -> dict[str, np.ndarray]:
    """Each message has one match. Entity e's left marker is 2e + 1, and its right one 2e + 2."""
    ids, markers = [], []
    for (pieces, spans, _), (match,) in messages:
        first, stop = spans[match.first][0], spans[match.stop - 1][1]
        left = 2 * builder.entity_ids[match.entity] + 1
        ids.append([*pieces[:first], 0, *pieces[first:stop], 0, *pieces[stop:]])
        markers.append([0] * len(ids[-1]))
        markers[-1][first], markers[-1][stop + 1] = left, left + 1
    return {"vectors": builder.vocabulary.embed(padded(ids)), "markers": padded(markers)}
