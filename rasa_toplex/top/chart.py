"""CKY over the spans that have any chance, without torch.

A tree's score is the sum of its spans' label scores and of a score for each parent and child.
A trained network leaves only a handful of labelled spans worth trying, so the chart is sparse,
and a long message costs little more than a short one for each token.
"""

from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

import numpy as np

# A label scored below this is not tried, nor more labelled spans than this for each token.
FLOOR = -6.0
_ITEMS_PER_TOKEN = 6
_MOST_ITEMS = 600


class Item(NamedTuple):
    """A labelled span with the best subtree below it."""

    first: int
    stop: int
    span: int  # its row in the scores
    label: int
    score: float
    children: tuple["Item", ...]


@lru_cache(maxsize=64)
def all_spans(length: int, widest: int) -> np.ndarray:
    """(first, stop) of each span, by width and then from left to right."""
    widths = range(1, min(length, widest) + 1)
    return np.array([(i, i + width) for width in widths for i in range(length - width + 1)])


def best_forest(
    scores: np.ndarray, spans: np.ndarray, below_root: np.ndarray, below_label: np.ndarray
) -> tuple[Item, ...]:
    """The best children for the root.

    `scores` is span x label, against 0 for no label. `below_root` scores each label as the root's
    child and `below_label` as each other label's; minus infinity forbids it.
    """
    hopeful = np.flatnonzero(scores > FLOOR)
    most = min(_ITEMS_PER_TOKEN * (int(spans[-1, 1]) + 4), _MOST_ITEMS)
    if len(hopeful) > most:
        hopeful = np.sort(hopeful[np.argsort(-scores.ravel()[hopeful], kind="stable")[:most]])
    rows, labels = np.divmod(hopeful, scores.shape[1])
    items: list[Item] = []  # narrow spans come first, so children are ready before their parents
    for row, label, (first, stop), score in zip(
        rows.tolist(), labels.tolist(), spans[rows].tolist(), scores[rows, labels].tolist(), strict=True
    ):
        inner = [item for item in items if first <= item.first and item.stop <= stop and item.span != row]
        gain, children = _best_side_by_side(inner, below_label[label])
        if score + gain > 0:
            items.append(Item(first, stop, row, label, score + gain, children))
    return _best_side_by_side(items, below_root)[1]


def _best_side_by_side(items: list[Item], as_child: np.ndarray) -> tuple[float, tuple[Item, ...]]:
    """The items that do not overlap and score most, and their score."""
    stops: list[int] = []
    best: list[tuple[float, tuple[Item, ...]]] = [(0.0, ())]  # after each of the stops
    for item in sorted(items, key=lambda item: item.stop):
        score, chosen = best[bisect_right(stops, item.first)]
        score += item.score + as_child[item.label]
        if score > best[-1][0]:
            stops.append(item.stop)
            best.append((score, (*chosen, item)))
    return best[-1]
