"""Varied copies of the examples, fresh for each pass over the data."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rasa_toplex.data.corpus import MULTI_INTENT_JOINER, Example
from rasa_toplex.data.tree import Node, frames_of, leaf_slots
from rasa_toplex.data.typos import with_typos
from rasa_toplex.features.answers import value_share
from rasa_toplex.training.edits import joined, with_ending, with_values
from rasa_toplex.training.values import ValueMaker

_SWAPPED = 0.3
_MADE_UP = 0.15  # of a type that has a new value in every example
_BARE = 0.9
_MISSPELT = 0.15
_LOWER_CASED = 0.2
_PUNCTUATED = 0.1
_JOINED = 0.3
_THREE_JOINED = 0.25

_ENDINGS = ".!?"
_ENGLISH_JOINTS = [
    " and ",
    " and ",
    " and ",
    " and then ",
    ", then ",
    " and also ",
    ", and ",
    ", ",
    " then ",
]
# The multilingual encoder carries the English joints over; the data's own "and" makes it sure.
_OTHER_ANDS = "und et y e en og och ja i a és ve dan và și και и і و ו और 和 然后 そして 그리고 และ"


class Augmenter:
    def __init__(self, examples: Sequence[Example], maker: ValueMaker, rng: random.Random) -> None:
        self._rng = rng
        self._maker = maker
        # A value stays with its intent: "jazz" says "music" however it is tagged.
        self._values: dict[tuple[str, str], list[str]] = defaultdict(list)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for example in examples:
            for slot in leaf_slots(example.nodes):
                value = example.text[slot.start : slot.end]
                self._values[example.full_intent, slot.label].append(value)
                counts[slot.label][value.lower()] += 1
        # Good and Turing's estimate of the probability that a type's next value is a new one.
        self._novelty = {
            entity: list(seen.values()).count(1) / seen.total() for entity, seen in counts.items()
        }

    def vary(self, example: Example) -> Example:
        """The example itself, or a copy as someone else might have typed it."""
        rng, slots = self._rng, leaf_slots(example.nodes)
        values: dict[Node, str] = {}
        if rng.random() < _SWAPPED:
            values = {s: rng.choice(self._values[example.full_intent, s.label]) for s in slots}
        if value_share(example) < _BARE:  # or any mashed keys would be learnt as a bare value
            for slot in slots:
                if rng.random() < _MADE_UP * self._novelty[slot.label] ** 2:
                    values[slot] = self._maker.like(example.text[slot.start : slot.end])
        example = with_values(example, values) if values else example
        if rng.random() < _MISSPELT:
            example = with_typos(example, 1, rng)
        return self.restyle(example)

    def restyle(self, example: Example) -> Example:
        rng = self._rng
        lower = example.text.lower()
        if (
            rng.random() < _LOWER_CASED
            and lower != example.text
            and len(lower) == len(example.text)
        ):
            example = replace(example, text=lower)
        if rng.random() < _PUNCTUATED and example.text.rstrip()[-1].isalnum():
            example = with_ending(example, rng.choice(_ENDINGS))
        return example


class Joiner:
    """Makes sentences of two or three requests from single ones."""

    def __init__(
        self, examples: Sequence[Example], english: bool, augmenter: Augmenter, rng: random.Random
    ) -> None:
        self._rng = rng
        self._augmenter = augmenter
        self._joinable = list(filter(_is_request, examples))
        self._joints = _ENGLISH_JOINTS + ([] if english else 4 * _own_joints(self._joinable))

    def sentences(self) -> list[tuple[Example, tuple[str, ...]]]:
        """Each with the texts that it was made from."""
        rng, made = self._rng, []
        for _ in range(round(_JOINED * len(self._joinable))):
            sources = rng.choices(self._joinable, k=2 + (rng.random() < _THREE_JOINED))
            example, *others = map(self._augmenter.vary, sources)
            for part in others:
                ends_sentence = not example.text.rstrip()[-1].isalnum() and rng.random() < 0.5
                example = joined(example, " " if ends_sentence else rng.choice(self._joints), part)
            made.append((example, tuple(source.text for source in sources)))
        return made


def _is_request(example: Example) -> bool:
    """One frame, and more than a bare value: "ham and cheese" is not two requests."""
    frames = frames_of(example.nodes)
    if len(frames) != 1 or MULTI_INTENT_JOINER in example.intent:
        return False
    return (
        sum(slot.end - slot.start for slot in frames[0].children) < frames[0].end - frames[0].start
    )


def _own_joints(examples: Sequence[Example]) -> list[str]:
    text = " ".join(example.text.lower() for example in examples)
    words = set(text.split())
    spaced = [f" {word} " for word in _OTHER_ANDS.split() if word in words]
    return spaced + [word for word in _OTHER_ANDS.split() if word >= "\u0e00" and word[0] in text]
