"""Varied copies of the examples, fresh for each pass over the data."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rasa_toplex.data.corpus import MULTI_INTENT_JOINER, Example
from rasa_toplex.data.tree import frames_of
from rasa_toplex.training.edits import joined, leaf_slots, with_ending, with_values

_SWAPPED = 0.3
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
    def __init__(self, examples: Sequence[Example], multi_intent: bool, rng: random.Random) -> None:
        self._rng = rng
        # A value stays with its intent: "jazz" says "music" however it is tagged.
        self._values: dict[tuple[str, str], list[str]] = defaultdict(list)
        for example in examples:
            for slot in leaf_slots(example.nodes):
                self._values[example.intent, slot.label].append(example.text[slot.start : slot.end])
        self._joinable = [example for example in examples if multi_intent and _is_request(example)]
        self._joints = _joints(self._joinable)

    def vary(self, example: Example) -> Example:
        """The example itself, or a copy as someone else might have typed it."""
        rng = self._rng
        if rng.random() < _SWAPPED:
            values = {
                slot: rng.choice(self._values[example.intent, slot.label])
                for slot in leaf_slots(example.nodes)
            }
            example = with_values(example, values) if values else example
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

    def several_intents(self) -> list[Example]:
        """Sentences of two or three requests, made from single ones."""
        rng, made = self._rng, []
        for _ in range(round(_JOINED * len(self._joinable))):
            parts = [
                self.vary(rng.choice(self._joinable))
                for _ in range(2 + (rng.random() < _THREE_JOINED))
            ]
            example = parts[0]
            for part in parts[1:]:
                ends_sentence = not example.text.rstrip()[-1].isalnum() and rng.random() < 0.5
                example = joined(example, " " if ends_sentence else rng.choice(self._joints), part)
            made.append(example)
        return made


def _is_request(example: Example) -> bool:
    """One frame, and more than a bare value: "ham and cheese" is not two requests."""
    frames = frames_of(example.nodes)
    if len(frames) != 1 or MULTI_INTENT_JOINER in example.intent:
        return False
    return (
        sum(slot.end - slot.start for slot in frames[0].children) < frames[0].end - frames[0].start
    )


def _joints(examples: Sequence[Example]) -> list[str]:
    text = " ".join(example.text.lower() for example in examples)
    words = set(text.split())
    if "the" in words:  # "a", "i" and "en" are no conjunctions in English
        return _ENGLISH_JOINTS
    spaced = [f" {word} " for word in _OTHER_ANDS.split() if word in words]
    unspaced = [word for word in _OTHER_ANDS.split() if word >= "\u0e00" and word[0] in text]
    return _ENGLISH_JOINTS + 4 * (spaced + unspaced)
