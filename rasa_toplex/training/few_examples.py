"""Learning from a few examples an intent, without forgetting what a sentence encoder knew.

Left to itself, a network soon fits just those examples, and may end below where it started.
"""

from collections.abc import Sequence

import regex
from torch import Tensor
from torch.nn import functional

from rasa_toplex.data.tree import frames_of
from rasa_toplex.training.rows import Row

INTENT_RATE = 1.5e-4  # for the intents' own weights, which start well and should stay near
STAYING_WEIGHT = 3.0  # of the loss on a sentence vector's distance from its first one

_FEW = 50  # examples an intent, on average
_MOST_ALIKE = 0.6
_NAME_WEIGHT = 2.0  # in examples, for a name that means just what they do
_MOST_NAME_WORDS = 12
_WORD_IN_NAME = regex.compile(r"\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{Lu}+(?!\p{Ll})")


def are_few(rows: Sequence[Row]) -> bool:
    return len(rows) < _FEW * len({frame.label for row in rows for frame in frames_of(row.nodes)})


def are_worth_keeping(sentences: Tensor) -> bool:
    """Not from a plain language model: all its sentence vectors point much the same way."""
    return float(sentences.mean(0).square().sum()) < _MOST_ALIKE


def name_as_text(labels: Sequence[str]) -> str:
    words = _WORD_IN_NAME.findall(" ".join(labels))[:_MOST_NAME_WORDS]
    return " ".join(words).lower() or "?"


def drawn_to_name(examples: Tensor, name: Tensor) -> Tensor:
    """An intent's name is one more example, as far as it fits: `intent_17` hardly counts."""
    fit = functional.cosine_similarity(examples.mean(0), name, dim=0).clamp(min=0)
    return examples + _NAME_WEIGHT * fit * name / len(examples)
