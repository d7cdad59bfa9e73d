"""The intent that Rasa sees: always a name from the examples, whatever the frames are."""

import logging
import math
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from rasa_toplex.data.corpus import MULTI_INTENT_JOINER, RETRIEVAL_SEPARATOR, Example
from rasa_toplex.data.parse import Ranked
from rasa_toplex.data.tree import frames_of

logger = logging.getLogger(__name__)

_RANKED_RESPONSES = 10


def intent_names(examples: Sequence[Example], known: Mapping[str, str] = {}) -> dict[str, str]:
    """Each label's intent. A frame that is no intent stands for an intent that held it."""
    names = {**known, **{example.full_intent: example.intent for example in examples}}
    trained = set(names.values())
    for example in sorted(examples, key=lambda example: MULTI_INTENT_JOINER not in example.intent):
        for frame in frames_of(example.nodes):
            label = frame.response_key or frame.label
            if frame.label in trained:
                names.setdefault(label, frame.label)
            elif label not in names:
                names[label] = example.intent
                logger.warning(
                    "%s: '%s' is a frame but no intent, so on its own it is reported as '%s'. "
                    "Give it examples under an intent of that name.",
                    *(example.origin, frame.label, example.intent),
                )
    return names


class IntentRanker:
    """Takes probabilities over the labels. Those that stand for one intent add up."""

    def __init__(
        self, labels: Sequence[str], names: Mapping[str, str], keys: Collection[str], length: int
    ) -> None:
        """`keys` are the labels that are response keys, as `faq/x` is."""
        self.labels = labels
        self.keys = frozenset(keys)
        self.intents = sorted(set(names.values()))
        self._ranked = list(dict.fromkeys(names[label] for label in labels))
        positions = {name: position for position, name in enumerate(self._ranked)}
        self._owners = np.array([positions[names[label]] for label in labels])
        self._is_key = np.array([label in self.keys for label in labels])
        self.retrieval_intents = tuple(sorted({names[key] for key in self.keys}))
        self._length = length or len(names)  # 0 means all, as with DIET
        self._by_parts = {
            _in_any_order(name.split(MULTI_INTENT_JOINER)): name for name in names.values()
        }

    def best(self, probabilities: np.ndarray) -> tuple[int, float]:
        """The best label of the best intent, and that intent's probability."""
        totals = np.bincount(self._owners, probabilities)
        owner = totals.argmax()
        return int((probabilities * (self._owners == owner)).argmax()), float(totals[owner])

    def split(self, label: str) -> tuple[str, str | None]:
        """A frame's name and its response key."""
        return (
            (label.partition(RETRIEVAL_SEPARATOR)[0], label)
            if label in self.keys
            else (label, None)
        )

    def rank(
        self, frames: Sequence[Ranked], main: int, probabilities: np.ndarray
    ) -> tuple[Ranked, ...]:
        """`probabilities` are those of the main frame."""
        totals = np.bincount(self._owners, probabilities)
        order = np.argsort(-totals, kind="stable")[: self._length].tolist()
        names = [self._ranked[owner] for owner in order]
        others = 1.0
        if len(frames) > 1 and (joined := self._joined_name([frame.name for frame in frames])):
            names[0] = joined
            others = math.prod(frame.confidence for i, frame in enumerate(frames) if i != main)
        ranking: dict[str, Ranked] = {}
        for name, total in zip(names, totals[order].tolist(), strict=True):
            ranking.setdefault(name, Ranked(name, total * others))
        return tuple(ranking.values())

    def responses(self, probabilities: np.ndarray) -> tuple[Ranked, ...]:
        """The likeliest retrieval intent's keys, with their probabilities given that intent."""
        if not self.keys:
            return ()
        totals = np.bincount(self._owners, probabilities)
        candidates = self._owners[self._is_key]
        owner = candidates[totals[candidates].argmax()]
        own = np.flatnonzero(self._is_key & (self._owners == owner))
        shares = probabilities[own] / max(totals[owner], 1e-300)
        order = np.argsort(-shares, kind="stable")[:_RANKED_RESPONSES].tolist()
        return tuple(Ranked(self.labels[own[i]], float(shares[i])) for i in order)

    def _joined_name(self, labels: Sequence[str]) -> str | None:
        joined = MULTI_INTENT_JOINER.join(labels)
        return joined if joined in self.intents else self._by_parts.get(_in_any_order(labels))


def _in_any_order(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(labels))
