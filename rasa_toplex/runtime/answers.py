"""Reading a message as an answer: to the assistant's question, or as a bare listed value."""

from collections.abc import Mapping, Sequence

import numpy as np

from rasa_toplex.artifact.contents import Artifact
from rasa_toplex.data.tokens import count_words, is_word
from rasa_toplex.data.tree import SLOT, TokenNode, entities_of
from rasa_toplex.features.answers import AnswerShape, alphabet
from rasa_toplex.features.inputs import Message
from rasa_toplex.features.label_space import Arrays, Decoder, Tree
from rasa_toplex.features.span_labels import Link
from rasa_toplex.features.spelling import KnownWords
from rasa_toplex.intents.embeddings import unit
from rasa_toplex.intents.ranking import IntentRanker
from rasa_toplex.intents.traits import IntentTraits
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.runtime.context import ANY, Context, Expected
from rasa_toplex.runtime.reader import Reading
from rasa_toplex.runtime.slots import with_slots

_ASKED_BONUS = 4.0  # on the score of a span of the asked type
_UNASKED_PENALTY = 1.0
# The probabilities from which a message is no answer.
_OTHER_REQUEST = 0.7
_IN_OWN_WORDS = 0.35  # "refund" is no name, if the examples use that word
_COURTESY = 0.8  # but any short word is somewhat like "yes" or "hi", as the name "Will" is
_ASIDE = 0.6  # the similarity to "why", "wait" and the like, from which words are no value
_AN_EXAMPLE = 0.98  # the probability of a text that was trained or taught as it stands
_BARE_CONFIDENCE = 0.9
_SURE = 0.9
_FUNCTION_WORDS = 0.08  # the top of the vocabulary: words that carry a value and are no part of it
_COMMAS = frozenset(",，、،")
_QUESTION_MARKS = frozenset("?？؟¿")


class Answers:
    def __init__(self, artifact: Artifact) -> None:
        label_space = artifact.manifest.label_space
        self._shapes: Mapping[str, AnswerShape] = artifact.manifest.answers
        self._labels = label_space.spans
        self._holders = label_space.edges.children
        self._courtesies = (artifact.manifest.traits or IntentTraits()).courtesies
        self._asides = artifact.asides
        self._words = KnownWords(artifact.wordlist, artifact.vocabulary)
        self._no_bias = np.zeros(len(self._labels), np.float32)

    def listed(self, message: Message, tree: Tree, refused: Sequence[Match]) -> list[Expected]:
        """A message that is one listed value answers for its type, though nothing was asked.

        A long list holds words by chance, so not if the network is sure that it is something else.
        """
        if not message.matches or not self._shapes:
            return []
        words = _without_signs(message)
        sure = {slot.label for slot in entities_of(tree) if slot.confidence >= _SURE}
        listed = [
            Expected(match.entity)
            for match in message.matches
            if (match.first, match.stop) == words
            and match.kind == "exact"
            and match.entity in self._shapes
            and not (match in refused and sure - {match.entity})
        ]
        return listed if len(listed) == 1 else []

    def asked(
        self,
        message: Message,
        expected: Sequence[Expected],
        probabilities: np.ndarray,
        ranker: IntentRanker,
    ) -> Sequence[Expected]:
        """What a message may answer: nothing, if it is plainly a request of another kind."""
        if expected:
            label, confidence = ranker.best(probabilities)
            held = self._holders.get(f"intent:{ranker.labels[label]}", {})
            sure = confidence >= self._request_threshold(message, ranker.labels[label])
            if sure and not any(each.entity in held for each in expected):
                return []
        return expected

    def _request_threshold(self, message: Message, label: str) -> float:
        if label in self._courtesies:
            return _COURTESY
        own = all(token.text.lower() in self._words.wordlist.own for token in message.read)
        return _IN_OWN_WORDS if own else _OTHER_REQUEST

    def tree(
        self,
        decoder: Decoder,
        scores: Arrays,
        frames: Sequence[TokenNode],
        asked: Sequence[Expected],
    ) -> Tree:
        """Decode. A question makes one value of its type likely, and those of others less so."""
        if not asked:
            return decoder.tree(scores, frames, self._no_bias)
        types = {each.entity for each in asked}
        outermost = [chain[0] for chain in self._labels.chains]
        wanted = np.array(
            [link.kind != SLOT or any(_fits(link, it) for it in asked) for link in outermost]
        )
        tree = decoder.tree(scores, frames, _UNASKED_PENALTY * (wanted - 1.0))
        if found := [slot for slot in entities_of(tree) if slot.label in types]:
            return self._one_of_each(tree, found, types)
        eager = decoder.tree(scores, frames, np.where(wanted, _ASKED_BONUS, -_UNASKED_PENALTY))
        found = [slot for slot in entities_of(eager) if slot.label in types]
        if not found:
            return tree
        best = max(found, key=lambda slot: slot.confidence)
        return with_slots(eager, lambda slot: [] if slot in found and slot != best else [slot])

    def _one_of_each(self, tree: Tree, found: Sequence[TokenNode], types: set[str]) -> Tree:
        """Two values of one asked type and none of a like type, as two names, are one of each."""
        for missing in sorted(types - {slot.label for slot in found}):
            alphabets = self._shapes[missing].alphabets
            alike = [slot for slot in found if self._shapes[slot.label].alphabets == alphabets]
            if len(alike) == 2 and alike[0].label == alike[1].label:
                doubted = min(alike, key=lambda slot: slot.confidence)
                changes = {doubted: doubted._replace(label=missing, role=None, group=None)}
                return with_slots(tree, lambda slot: [changes.get(slot, slot)])  # noqa: B023
        return tree

    def answered(
        self,
        frame: TokenNode,
        reading: Reading,
        context: Context,
        asked: Sequence[Expected],
        probabilities: np.ndarray,
        labels: Sequence[str],
    ) -> tuple[TokenNode, np.ndarray]:
        """A message's only frame and its intent, once a bare value is taken for what was asked."""
        message, slots = reading.message, frame.children
        first, stop = _without_signs(message, slots)
        if taken := self._bare_value(reading, context, asked, slots):
            slots = (TokenNode(SLOT, taken, first, stop, confidence=_BARE_CONFIDENCE),)
        answers = [slot for slot in slots if any(slot.label == each.entity for each in asked)]
        if len(answers) != 1:
            return frame._replace(children=slots), probabilities
        (answer,) = answers
        intent, best = labels.index(self._shapes[answer.label].intent), probabilities.argmax()
        bare = answer.first <= first and stop <= answer.stop
        if (bare or best == intent) and probabilities[best] < _AN_EXAMPLE:
            # Such a message is far from every example only because its value is new.
            probabilities = probabilities * (1 - answer.confidence * bare)
            probabilities[intent] += (1 - probabilities.sum()) * answer.confidence
        if bare or answer.role_confidence < _SURE:
            slots = tuple(_as_asked(slot, asked) if slot is answer else slot for slot in slots)
        return frame._replace(first=0, stop=len(message.tokens), children=slots), probabilities

    def _bare_value(
        self,
        reading: Reading,
        context: Context,
        asked: Sequence[Expected],
        slots: Sequence[TokenNode],
    ) -> str | None:
        """The asked type, if the whole message is one value of it and was not found as such."""
        message = reading.message
        first, stop = _without_signs(message, slots)
        text, types = message.span_text(first, stop), [each.entity for each in asked]
        own = [slot for slot in slots if slot.label in types]
        if any(slot.first <= first and stop <= slot.stop for slot in own):
            return None
        listers = [m.entity for m in message.matches if (m.first, m.stop) == (first, stop)]
        if not self._is_aside(reading) and (listed := [it for it in types if it in listers]):
            return listed[0]
        words = count_words(text)
        fitting = [
            entity
            for entity in types
            if words <= self._shapes[entity].max_words + 1
            and alphabet(text) in self._shapes[entity].alphabets
            and context.lexicon.admits(entity, text)
        ]
        if not fitting or _COMMAS.intersection(text) or _QUESTION_MARKS.intersection(message.text):
            return None
        if words > 1:
            found = {index for slot in slots for index in range(slot.first, slot.stop)}
            loose = (message.tokens[i] for i in range(first, stop) if i not in found)
            if listers or any(self._is_carrier(token.text, token.start) for token in loose):
                return None
            ends = (message.tokens[index].text.islower() for index in (first, stop - 1))
            if own and next(ends) != next(ends):  # "im Jordan" and "Jordan pls" are no names
                return None
            if own and (
                len(fitting) > 1 or alphabet(text) != "letters" or self._are_apart(message, slots)
            ):
                return None
        if self._is_aside(reading):
            return None
        return next((slot.label for slot in own if slot.label in fitting), fitting[0])

    def _are_apart(self, message: Message, slots: Sequence[TokenNode]) -> bool:
        """Whether the network surely found several values, as in "ham olives" or "Ana Berg"."""
        listed = {(match.entity, match.first, match.stop) for match in message.matches}
        several_types = len({slot.label for slot in slots}) > 1
        sure = [
            (several_types and slot.confidence >= _SURE)
            or (slot.label, slot.first, slot.stop) in listed
            for slot in slots
        ]
        return len(slots) > 1 and all(sure)

    def _is_carrier(self, word: str, start: int) -> bool:
        """A capital within the message makes a common word a name: "Miles Long"."""
        rank = self._words.get(word.lower())
        common = rank is not None and rank < _FUNCTION_WORDS * len(self._words.vocabulary)
        return common and len(word) > 1 and is_word(word) and (word.islower() or not start)

    def _is_aside(self, reading: Reading) -> bool:
        vector = unit(reading.scores["shares"].sum(axis=0))
        return self._asides is not None and float((self._asides @ vector).max()) >= _ASIDE


def _without_signs(message: Message, slots: Sequence[TokenNode] = ()) -> tuple[int, int]:
    """The tokens, less the punctuation and emoji at either end that no match or slot holds."""
    spans = [(it.first, it.stop) for it in message.matches] + [(it.first, it.stop) for it in slots]
    held = {index for first, stop in spans for index in range(first, stop)}
    kept = [i for i, token in enumerate(message.tokens) if i in held or token.text[0].isalnum()]
    return (kept[0], kept[-1] + 1) if kept else (0, len(message.tokens))


def _fits(slot: TokenNode | Link, asked: Expected) -> bool:
    return (
        slot.label == asked.entity
        and asked.role in (ANY, slot.role)
        and asked.group in (ANY, slot.group)
    )


def _as_asked(slot: TokenNode, asked: Sequence[Expected]) -> TokenNode:
    if any(_fits(slot, each) for each in asked):
        return slot
    _, role, group = next(each for each in asked if each.entity == slot.label)
    return slot._replace(
        role=slot.role if role == ANY else role, group=slot.group if group == ANY else group
    )
