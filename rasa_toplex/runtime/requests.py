"""Each frame's intent, with its negation heeded, and the frame that is the message's request."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import regex

from rasa_toplex.intents.embeddings import Embeddings
from rasa_toplex.intents.mashing import is_mashed
from rasa_toplex.intents.negation import SCOPE_END, affirmative, is_refusal, opens_with_no
from rasa_toplex.intents.traits import IntentTraits
from rasa_toplex.runtime.reader import Reader, Reading
from rasa_toplex.runtime.teaching import Intents

_CLAUSE_END = regex.compile(r"(?<=[.!?,;:])\s+|(?<=[。！？，、،؟])|\n+")
_SENTENCE_END = regex.compile(r"(?<=[.!?])\s+|(?<=[。！？؟])|\n+")
_MAX_PARTS = 24
_LETTER_SENTENCES = 3
_SURE = 0.5
_VERY_SURE = 0.9
_NEARLY_AS_SURE = 0.8  # as the surest frame
_MORE_THAN_FILLER = 0.2
_DOUBTED = 0.1  # what a negated request keeps of its probability
_NEGATION_HELPS = 0.03, 0.1  # in score: below a typical score, and above it
_TYPICAL_SCORE = 0.6
_SHORT_CLAUSE = 5  # words


class Weight(IntEnum):
    """A frame's claim to be the message's intent."""

    FILLER = 0
    COURTESY = 1
    REMARK = 2  # an unsure request, or a bare value
    REQUEST = 3


class RequestFinder:
    """Lives for one parse, so that all of it sees the same live examples."""

    def __init__(self, reader: Reader, intents: Intents, traits: IntentTraits | None) -> None:
        self._reader = reader
        self._classifier, self._ranker = intents
        self._traits = traits

    def probabilities(self, reading: Reading) -> tuple[Reading, list[np.ndarray]]:
        """For each frame. Several frames become one where the whole text is a live example."""
        message, classifier = reading.message, self._classifier
        several = len(reading.frames) > 1
        if several and classifier.taught and self._is_taught(self._reader.embed_whole(reading)):
            whole = reading.frames[0]._replace(first=0, stop=len(message.tokens))
            reading = reading._replace(frames=[whole])
        embeddings = self._reader.embed_frames(reading, reading.frames)
        if self._traits is None:
            keyboard = classifier.calibration.keyboard_rule and not message.matches
            mashed = keyboard and is_mashed(message.text, message.subwords)
            return reading, list(classifier.probabilities(embeddings, mashed))
        if len(reading.frames) == 1:
            return reading, [self._of_whole(message.text, embeddings)]
        return reading, [
            self._of_clause(message.span_text(first, stop), embeddings.take([index]))
            for index, (first, stop, _) in enumerate(reading.frames)
        ]

    def main(self, frames: Sequence[np.ndarray]) -> int:
        """The first of the weightiest frames that is about as sure as any of them."""
        if self._traits is None or len(frames) == 1:
            return 0
        weights = [self._weight(frame) for frame in frames]
        sure = {
            i: self._ranker.best(frames[i])[1] for i, it in enumerate(weights) if it == max(weights)
        }
        return next(i for i in sure if sure[i] >= _NEARLY_AS_SURE * max(sure.values()))

    def _weight(self, probabilities: np.ndarray) -> Weight:
        assert self._traits
        label, confidence = self._ranker.best(probabilities)
        name = self._ranker.labels[label]
        if confidence < _MORE_THAN_FILLER:
            return Weight.FILLER
        if name in self._traits.courtesies:
            return Weight.COURTESY
        return (
            Weight.REQUEST
            if confidence >= _SURE and name not in self._traits.answers
            else Weight.REMARK
        )

    def _of_whole(self, text: str, embedding: Embeddings) -> np.ndarray:
        """A greeting or a letter's padding can drown the request, so then its parts are read."""
        whole = self._of_clause(text, embedding)
        if not _CLAUSE_END.search(text.strip()) or self._is_taught(embedding):
            return whole
        confidence, weight = self._ranker.best(whole)[1], self._weight(whole)
        parts = _parts(_SENTENCE_END, text)
        is_letter = len(parts) >= _LETTER_SENTENCES
        if not is_letter:
            parts = _parts(_CLAUSE_END, text)
        enough = _VERY_SURE if is_letter else _SURE
        if len(parts) < 2 or (weight > Weight.COURTESY and confidence >= enough):
            return whole
        read = {part: self._of_clause(part, self._reader.embed([part])) for part in parts}
        rest = [part for part in parts if self._weight(read[part]) != Weight.COURTESY]
        if not rest or (len(rest) == len(parts) and not is_letter):
            return whole
        readings = [read[part] for part in rest] if is_letter else []
        joined = " ".join(rest)
        if len(rest) < len(parts):
            readings.append(
                read[joined]
                if joined in read
                else self._of_clause(joined, self._reader.embed([joined]))
            )
        return max([whole, *readings], key=lambda it: (self._weight(it), self._ranker.best(it)[1]))

    def _of_clause(self, text: str, embedding: Embeddings) -> np.ndarray:
        """An intent that fits the text as well without its negation is not the one meant."""
        probabilities = self._classifier.probabilities(embedding)[0]
        plain = affirmative(text)
        if plain is None or self._traits is None or self._is_taught(embedding):
            return probabilities
        best = self._ranker.best(probabilities)[0]
        name, pairs = self._ranker.labels[best], self._traits.opposites
        clauses = [part for part in _parts(SCOPE_END, text) if len(part.split()) > 1] or [text]
        words, refusal = len(clauses[0].split()), is_refusal(clauses[0])
        ambiguous = not refusal and opens_with_no(clauses[0])
        # Any other negation may govern something else, unless there is little else to govern.
        short = words <= _SHORT_CLAUSE - 2 * ambiguous and name in pairs and "?" not in text
        if len(clauses) > 1 or not affirmative(clauses[0]) or not (refusal or short):
            return probabilities
        both = Embeddings.join([embedding, self._reader.embed([plain])])
        negated, affirmed = self._classifier.scores(both)
        # An intent whose own examples are negated fits the text better with its negation.
        margin = _NEGATION_HELPS[0 if affirmed[best] < _TYPICAL_SCORE else 1]
        if affirmed.argmax() != best or negated[best] > affirmed[best] + margin:
            return probabilities
        heeded = probabilities * _DOUBTED
        opposite = pairs.get(name) or next((it for it in pairs if pairs[it] == name), None)
        if opposite and not ambiguous:
            other = self._ranker.labels.index(opposite)
            heeded[other] += (1 - _DOUBTED) * (probabilities[best] + probabilities[other])
        return heeded

    def _is_taught(self, embedding: Embeddings) -> bool:
        return int(embedding.digests[0]) in self._classifier.taught


def _parts(boundary: "regex.Pattern[str]", text: str) -> list[str]:
    parts = [part for part in boundary.split(text) if any(map(str.isalnum, part))]
    size = -(-len(parts) // _MAX_PARTS) or 1
    return [" ".join(parts[i : i + size]) for i in range(0, len(parts), size)]
