"""What the examples show of the intents: which are mere courtesies, and which are opposites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from rasa_toplex.intents.embeddings import unit
from rasa_toplex.intents.negation import affirmative, is_negative

# Compared by sentence vector, which a multilingual encoder carries over to other languages.
COURTESIES = (
    *("hello", "hi", "hey", "good morning", "good evening", "how are you", "bye", "goodbye"),
    *("see you", "thanks", "thank you", "ok", "yes", "sure", "great", "no", "sorry"),
    *("nope", "no thanks", "that's right", "that's wrong"),
)

_COURTEOUS = 0.5  # the similarity of an intent's typical example to the nearest courtesy
_ANSWERING = 0.55
_OPPOSITE = 0.55  # that of the two closest pairs of examples, one negative and one not


@dataclass(frozen=True)
class IntentTraits:
    courtesies: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()  # those whose examples are little more than a value
    opposites: dict[str, str] = field(default_factory=dict)  # what negation makes of each


class Sample(NamedTuple):
    """Some of an intent's examples, with the vectors that the encoder gave before training."""

    texts: Sequence[str]
    vectors: np.ndarray
    value_share: float = 0.0  # of the texts' characters, on average


def find_traits(samples: Mapping[str, Sample], courtesies: np.ndarray) -> IntentTraits:
    """`courtesies` has the vectors of COURTESIES."""
    # A plain language model's vectors all point much the same way, which says nothing.
    mean = np.concatenate([sample.vectors for sample in samples.values()]).mean(axis=0)
    shared = mean if min(courtesies @ mean) > 0.6 else 0
    centred = {name: it._replace(vectors=unit(it.vectors - shared)) for name, it in samples.items()}
    known = unit(courtesies - shared)
    courteous = [
        name
        for name, sample in centred.items()
        if np.median((sample.vectors @ known.T).max(axis=1)) >= _COURTEOUS
    ]
    answers = [name for name, sample in samples.items() if sample.value_share >= _ANSWERING]
    return IntentTraits(tuple(courteous), tuple(answers), _opposites(centred))


def _opposites(samples: Mapping[str, Sample]) -> dict[str, str]:
    """Two intents that are each other's closest, where one is mostly put in negative words."""
    names = list(samples)
    negative = [np.array([*map(is_negative, sample.texts)]) for sample in samples.values()]
    shares = np.array([flags.mean() for flags in negative])
    plain = [s.vectors[~flags] for s, flags in zip(samples.values(), negative, strict=True)]
    closeness = np.zeros((len(names), len(names)))
    for one in np.flatnonzero(shares >= 1 / 3):
        negatives = samples[names[one]].vectors[negative[one]]
        for other in np.flatnonzero(shares <= shares[one] - 0.2):
            nearest = np.sort((negatives @ plain[other].T).max(axis=1))
            closeness[one, other] = closeness[other, one] = nearest[-2:].mean()
    best = closeness.argmax(axis=1)
    # "Not sick" is the opposite of "sick", but "not delivered" is just what its intent says.
    negated = [fmean(bool(affirmative(text)) for text in it.texts) for it in samples.values()]
    return {
        names[one]: names[other]
        for one, other in enumerate(best)
        if best[other] == one and closeness[one, other] >= _OPPOSITE and negated[one] < 1 / 2
    }
