"""Learning from a few examples an intent, without forgetting what a sentence encoder knew.

Left to itself, a network soon fits just those examples, and may end below where it started. So a
loss holds each sentence vector near its anchor, the vector from before training. That hold
loosens smoothly as the examples grow many.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import regex
import torch
from torch import Tensor
from torch.nn import functional

from rasa_toplex.data.tree import frames_of
from rasa_toplex.nn.layers import averaging, covers
from rasa_toplex.training.rows import Row

Anchors = Mapping[str, Tensor]  # by the example's text

_FEW, _MANY = 25, 120  # examples an intent, on average
_ANCHOR_WEIGHT = 3.0
_INTENT_SLOWING = 20  # the intents' own weights start well, and should stay near
_NETWORK_SHARE = 0.5
_MOST_ALIKE = 0.6
_MOST_NAME_WORDS = 12
_WORD_IN_NAME = regex.compile(r"\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{Lu}+(?!\p{Ll})")


class Anchoring(NamedTuple):
    strength: float  # 1 with few examples, and 0 with many

    @classmethod
    def of(cls, rows: Sequence[Row], vectors: Tensor) -> "Anchoring":
        """`vectors` are some anchors. A plain language model's are alike, and not worth keeping."""
        if float(vectors.mean(0).square().sum()) >= _MOST_ALIKE:
            return cls(0.0)
        each = len(rows) / len({frame.label for row in rows for frame in frames_of(row.nodes)})
        return cls(min(max(math.log(_MANY / each) / math.log(_MANY / _FEW), 0.0), 1.0))

    @property
    def weight(self) -> float:
        return _ANCHOR_WEIGHT * self.strength

    @property
    def intent_rate(self) -> float:
        """As a share of the other new weights' learning rate."""
        return _INTENT_SLOWING**-self.strength

    @property
    def network_share(self) -> float:
        """How far the network's own intent scores count, beside the example index."""
        return _NETWORK_SHARE * (1 - self.strength)


def anchor_loss(shares: Tensor, rows: Sequence[Row], anchors: Anchors) -> Tensor:
    """The cosine distances of the rows, or of a joined row's frames, from their anchors."""
    spans, targets = [], []
    for index, row in enumerate(rows):
        frames = [(frame.first, frame.stop) for frame in frames_of(row.nodes)]
        places = frames if len(row.sources) > 1 else [(0, len(row.message.tokens))]
        for place, source in zip(places, row.sources, strict=False):
            spans.append((index, *place))
            targets.append(anchors[source])
    where = torch.tensor(spans, device=shares.device)
    pooled = averaging(covers(where[:, 1:], shares.shape[1]))[:, None] @ shares[where[:, 0]]
    return (1 - functional.cosine_similarity(pooled[:, 0], torch.stack(targets))).sum()


def name_as_text(label: str) -> str:
    """An intent's name is one more example of it. Of `faq/x`, only the `x` says anything."""
    return " ".join(_WORD_IN_NAME.findall(label.rpartition("/")[2])[:_MOST_NAME_WORDS]).lower()
