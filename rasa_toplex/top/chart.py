"""CKY over the spans that have any chance, without torch.

A tree's score is the sum of its spans' label scores and of a score for each parent and child.
A trained network leaves only a handful of labelled spans worth trying, so the chart is sparse,
and a long message costs little more than a short one for each token.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

# A label scored below this is not tried, nor more labelled spans than this for each token.
FLOOR = -5.0
_ITEMS_PER_TOKEN = 6
_MOST_ITEMS = 600


class Item(NamedTuple):
    """A labelled span, with all that can stand below it."""

    first: int
    stop: int
    label: int
    best: float  # the score of its best subtree
    total: float  # the log of the summed weights of all its subtrees
    below: "Siblings"


class Siblings:
    """The ways to set items side by side under one parent. `prior` scores each label there."""

    def __init__(self, items: Sequence[Item], prior: Sequence[float]) -> None:
        self._prior = prior
        self._items = [item for item in items if prior[item.label] > -math.inf]
        self._items.sort(key=attrgetter("stop"))
        self._stops = [item.stop for item in self._items]
        # With none of the items, with the first, with the first two, and so on.
        best: list[tuple[float, tuple[Item, ...]]] = [(0.0, ())]
        self._totals = [0.0]
        for item in self._items:
            before = bisect_right(self._stops, item.first)
            score = best[before][0] + item.best + prior[item.label]
            best.append((score, (*best[before][1], item)) if score > best[-1][0] else best[-1])
            with_item = self._totals[before] + item.total + prior[item.label]
            self._totals.append(_log_add(self._totals[-1], with_item))
        self.best, self.chosen = best[-1]
        self.total = self._totals[-1]

    def marginals(self) -> list[np.ndarray]:
        """For each chosen item's span, each label's probability there, given the parent."""
        later = sorted(self._items, key=attrgetter("first"), reverse=True)
        firsts, totals = [-item.first for item in later], [0.0]
        for item in later:
            after = totals[bisect_right(firsts, -item.stop)]
            totals.append(_log_add(totals[-1], after + item.total + self._prior[item.label]))

        found = {(item.first, item.stop): np.zeros(len(self._prior)) for item in self.chosen}
        for first, stop, label, _, total, _ in self._items:
            if (first, stop) in found:
                before = self._totals[bisect_right(self._stops, first)]
                around = before + totals[bisect_right(firsts, -stop)]
                found[first, stop][label] = math.exp(
                    around + total + self._prior[label] - self.total
                )
        return list(found.values())


_NOTHING = Siblings([], [])


@lru_cache(maxsize=64)
def all_spans(length: int, max_width: int) -> np.ndarray:
    """(first, stop) of each span, by width and then from left to right."""
    widths = range(1, min(length, max_width) + 1)
    return np.array([(i, i + width) for width in widths for i in range(length - width + 1)])


def fill_chart(
    scores: np.ndarray,
    spans: np.ndarray,
    below_root: Sequence[float],
    below_label: Sequence[Sequence[float]],
) -> Siblings:
    """The root's children. `scores` is span x label, against 0 for no label.

    `below_root` scores each label as the root's child and `below_label` as each other label's;
    minus infinity forbids it.
    """
    hopeful = np.flatnonzero(scores > FLOOR)
    most = min(_ITEMS_PER_TOKEN * (int(spans[-1, 1]) + 4), _MOST_ITEMS)
    if len(hopeful) > most:
        hopeful = np.sort(hopeful[np.argsort(-scores.ravel()[hopeful], kind="stable")[:most]])
    rows, labels = np.divmod(hopeful, scores.shape[1])
    candidates = zip(
        spans[rows].tolist(), labels.tolist(), scores[rows, labels].tolist(), strict=True
    )

    items: list[Item] = []  # narrow spans come first, so children are ready before their parents
    span, inner = None, []
    for (first, stop), label, score in candidates:
        if span != (first, stop):
            span = first, stop
            inner = [item for item in items if first <= item.first and item.stop <= stop]
        below = Siblings(inner, below_label[label]) if inner else _NOTHING
        items.append(Item(first, stop, label, score + below.best, score + below.total, below))
    return Siblings(items, below_root)


def _log_add(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))
