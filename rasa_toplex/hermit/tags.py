"""IOB2 tags for n labels: 0 is outside, 1 to n begin a span, and n + 1 to 2n are inside one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

OUTSIDE = 0


class Segment(NamedTuple):
    first: int
    stop: int
    label: int


def to_tags(spans: Iterable[Segment], length: int, labels: int) -> list[int]:
    tags = [OUTSIDE] * length
    for first, stop, label in spans:
        tags[first:stop] = [1 + label] + [1 + labels + label] * (stop - first - 1)
    return tags


def to_spans(tags: Sequence[int], labels: int) -> list[Segment]:
    """The tags must be well formed, as Viterbi's are."""
    spans: list[Segment] = []
    for position, tag in enumerate(tags):
        if tag > labels:
            spans[-1] = spans[-1]._replace(stop=position + 1)
        elif tag != OUTSIDE:
            spans.append(Segment(position, position + 1, tag - 1))
    return spans


def allowed_transitions(labels: int) -> np.ndarray:
    """From x to. A sentence begins as if after an outside tag, and ends as if before one."""
    allowed = np.ones((2 * labels + 1, 2 * labels + 1), bool)
    same = np.eye(labels, dtype=bool)
    allowed[:, 1 + labels :] = np.vstack([np.zeros((1, labels), bool), same, same])
    return allowed
