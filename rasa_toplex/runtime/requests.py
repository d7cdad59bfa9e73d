"""Each frame's intent, with its negation heeded, and the frame that is the message's request."""

from collections.abc import Sequence

import numpy as np
import regex

from rasa_toplex.intents.embeddings import Embeddings
from rasa_toplex.intents.mashing import is_mashed
from rasa_toplex.intents.negation import affirmative, is_refusal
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
_A_REQUEST = 0.2  # the confidence from which words beside a courtesy are more than filler
_DOUBTED = 0.1  # what a negated request keeps of its probability
_NEGATION_HELPS = 0.03  # by this much score, an intent's examples are negated too


class RequestFinder:
    """Lives for one parse, so that all of it sees the same live examples."""

    def __init__(self, reader: Reader, intents: Intents, traits: IntentTraits | None) -> None:
        self._reader = reader
        self._classifier, self._ranker = intents
        self._traits = traits

    def probabilities(self, reading: Reading) -> tuple[Reading, list[np.ndarray]]:
        """For each frame. Several frames become one where the whole text is a live example."""
        message, classifier = reading.message, self._classifier
        if len(reading.frames) > 1 and classifier.taught:
            if int(self._reader.embed_whole(reading).digests[0]) in classifier.taught:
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
        """The first request that is about as sure as any, passing over greetings and the like."""
        if self._traits is None or len(frames) == 1:
            return 0
        confidences = [self._ranker.best(frame)[1] for frame in frames]
        requests = [
            index
            for index, frame in enumerate(frames)
            if not self._is_courtesy(frame) and frame.sum() > 0
        ]
        surest = max((confidences[index] for index in requests), default=0.0)
        if not requests or (surest < _A_REQUEST and self._mostly_courtesy(frames)):
            requests, surest = list(range(len(frames))), max(confidences)
        return next(i for i in requests if confidences[i] >= _NEARLY_AS_SURE * surest)

    def _mostly_courtesy(self, frames: Sequence[np.ndarray]) -> bool:
        return 2 * sum(map(self._is_courtesy, frames)) > len(frames)

    def _of_whole(self, text: str, embedding: Embeddings) -> np.ndarray:
        """A greeting or a letter's padding can drown the request, so then its parts are read."""
        whole = self._of_clause(text, embedding)
        if not _CLAUSE_END.search(text.strip()) or self._is_taught(embedding):
            return whole
        confidence, courtesy = self._ranker.best(whole)[1], self._is_courtesy(whole)
        parts = _parts(_SENTENCE_END, text)
        if courtesy or len(parts) < _LETTER_SENTENCES:
            parts = _parts(_CLAUSE_END, text)
            if len(parts) < 2 or (confidence >= _SURE and not courtesy):
                return whole
        elif confidence >= _VERY_SURE:
            return whole
        read = [self._of_clause(part, self._reader.embed([part])) for part in parts]
        rest = [part for part, it in zip(parts, read, strict=True) if not self._is_courtesy(it)]
        requests = [it for it in read if not self._is_courtesy(it)]
        if len(rest) == len(parts) < _LETTER_SENTENCES or not rest:
            return whole
        if len(rest) > 1:
            joined = " ".join(rest)
            requests.append(self._of_clause(joined, self._reader.embed([joined])))
        best = max(requests, key=lambda it: self._ranker.best(it)[1])
        floor = _A_REQUEST if courtesy else confidence
        return best if self._ranker.best(best)[1] > floor else whole

    def _of_clause(self, text: str, embedding: Embeddings) -> np.ndarray:
        """An intent that fits the text as well without its negation is not the one that is meant."""
        probabilities = self._classifier.probabilities(embedding)[0]
        plain = affirmative(text)
        if plain is None or self._traits is None or self._is_taught(embedding):
            return probabilities
        best = self._ranker.best(probabilities)[0]
        opposite = self._traits.opposites.get(self._ranker.labels[best])
        clauses = [part for part in _parts(_CLAUSE_END, text) if len(part.split()) > 1] or [text]
        if (
            len(clauses) > 1
            or not affirmative(clauses[0])
            or not (opposite or is_refusal(clauses[0]))
        ):
            return probabilities
        both = Embeddings.join([embedding, self._reader.embed([plain])])
        negated, affirmed = self._classifier.scores(both)
        if affirmed.argmax() != best or negated[best] > affirmed[best] + _NEGATION_HELPS:
            return probabilities
        heeded = probabilities * _DOUBTED
        if opposite:
            other = self._ranker.labels.index(opposite)
            heeded[other] += (1 - _DOUBTED) * (probabilities[best] + probabilities[other])
        return heeded

    def _is_courtesy(self, probabilities: np.ndarray) -> bool:
        label, confidence = self._ranker.best(probabilities)
        courtesies = self._traits.courtesies if self._traits else ()
        return self._ranker.labels[label] in courtesies and confidence >= _A_REQUEST

    def _is_taught(self, embedding: Embeddings) -> bool:
        return int(embedding.digests[0]) in self._classifier.taught


def _parts(boundary: "regex.Pattern[str]", text: str) -> list[str]:
    parts = [part for part in boundary.split(text) if any(map(str.isalnum, part))]
    size = -(-len(parts) // _MAX_PARTS) or 1
    return [" ".join(parts[i : i + size]) for i in range(0, len(parts), size)]
