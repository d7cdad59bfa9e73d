"""The intent that Rasa sees: always a name from the training data, whatever the frames are."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from rasa_toplex.data.corpus import MULTI_INTENT_JOINER, Example
from rasa_toplex.data.tree import Node, frames_of
from rasa_toplex.runtime.result import Ranked

logger = logging.getLogger(__name__)


def intent_names(examples: Sequence[Example]) -> dict[str, str]:
    """Each trained name stands for itself, and any other frame for an intent that held it."""
    names = {example.intent: example.intent for example in examples}
    for example in sorted(examples, key=lambda example: MULTI_INTENT_JOINER not in example.intent):
        for frame in frames_of(example.nodes):
            if frame.label not in names:
                names[frame.label] = example.intent
                logger.warning(
                    "%s: '%s' is a frame but no intent, so on its own it is reported as '%s'. "
                    "Give it examples under an intent of that name.",
                    *(example.origin, frame.label, example.intent),
                )
    return names


class IntentRanker:
    def __init__(self, labels: Sequence[str], names: Mapping[str, str], length: int) -> None:
        self._names = [names[label] for label in labels]
        self._length = length or len(names)  # 0 means all, as with DIET
        self._trained = set(names.values())
        self._by_parts = {
            _in_any_order(name.split(MULTI_INTENT_JOINER)): name for name in names.values()
        }

    def rank(self, frames: Sequence[Node], chances: np.ndarray) -> tuple[Ranked, ...]:
        """`chances` are the first frame's, over all labels."""
        order = np.argsort(-chances, kind="stable")[: self._length].tolist()
        names = [self._names[label] for label in order]
        others = 1.0
        if len(frames) > 1 and (joined := self._joined_name([frame.label for frame in frames])):
            names[0] = joined
            others = math.prod(frame.confidence for frame in frames[1:])
        ranking: dict[str, Ranked] = {}
        for name, chance in zip(names, chances[order].tolist(), strict=True):
            ranking.setdefault(name, Ranked(name, chance * others))
        return tuple(ranking.values())

    def _joined_name(self, labels: Sequence[str]) -> str | None:
        joined = MULTI_INTENT_JOINER.join(labels)
        return joined if joined in self._trained else self._by_parts.get(_in_any_order(labels))


def _in_any_order(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(labels))
