"""One pass over a text: from its characters to the network's scores and its frames' embeddings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rasa_toplex.artifact.contents import Artifact
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS, tokenize
from rasa_toplex.features.inputs import InputBuilder, Message, read_message
from rasa_toplex.features.label_space import Arrays, Frame
from rasa_toplex.features.spelling import Speller
from rasa_toplex.intents.embeddings import Embeddings, digest, ngram_hashes, ngram_vector, unit
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.runtime.session import Session

_NOTHING = np.zeros(0, np.float32)


class Reading(NamedTuple):
    message: Message
    scores: Arrays
    frames: list[Frame]


class Reader:
    def __init__(
        self, artifact: Artifact, session: Session, ngram_weights: np.ndarray | None
    ) -> None:
        """Without `ngram_weights` there is no example index, and embeddings hold only logits."""
        manifest = artifact.manifest
        self.session = session
        self.inputs = InputBuilder(
            artifact.vocabulary,
            Speller(artifact.wordlist, artifact.vocabulary),
            manifest.label_space,
        )
        self.decoder = manifest.label_space.decoder(artifact.decoder)
        self._max_subwords = manifest.max_subwords
        self._salt = manifest.salt
        self._ngram_weights = ngram_weights

    def message(self, text: str, lexicon: LexiconView | None = None) -> Message | None:
        """None for a text that is empty or too long."""
        tokens = tokenize(text) if len(text) <= MAX_MESSAGE_CHARACTERS else []
        if not tokens:
            return None
        matches = lexicon.matches(text, tokens) if lexicon and self.inputs.entity_ids else []
        message = read_message(text, tokens, self.inputs.vocabulary, self.inputs.speller, matches)
        return message if len(message.subwords.ids) <= self._max_subwords else None

    def read(self, message: Message) -> Reading:
        scores = self.session.run(self.inputs.arrays([message]))
        return Reading(message, scores, self.decoder.frames(scores, len(message.tokens)))

    def refused(self, reading: Reading) -> Sequence[Match]:
        """The matches that the match classifier holds for wrong."""
        logits = reading.scores.get("match_logits", ())
        return [m for m, logit in zip(reading.message.matches, logits, strict=False) if logit < 0]

    def embed_frames(self, reading: Reading, frames: Sequence[Frame]) -> Embeddings:
        """A lone frame stands for the whole text. Each of several is pooled from its own tokens."""
        message, rows = reading.message, []
        for first, stop, logits in frames:
            text = message.span_text(first, stop)
            if len(frames) == 1:
                text, first, stop = message.text, 0, len(message.tokens)
            vector = ngrams = _NOTHING
            if self._ngram_weights is not None:
                vector = unit(reading.scores["shares"][first:stop].sum(axis=0))
                ngrams = ngram_vector(ngram_hashes(message.read[first:stop]), self._ngram_weights)
            key = digest(text, self._salt)
            rows.append((vector, ngrams, _NOTHING if logits is None else logits, key))
        return Embeddings(*map(np.array, zip(*rows, strict=True)))

    def embed_whole(self, reading: Reading) -> Embeddings:
        """The text as one request, however many frames it has."""
        widest = max(reading.frames, key=lambda frame: frame.stop - frame.first)
        return self.embed_frames(reading, [widest])

    def embed(self, texts: Iterable[str]) -> Embeddings:
        """A text that is too long is cut, and an empty one is read as a question mark."""
        parts = [self.embed_whole(self.read(self._fitting(text))) for text in texts]
        return Embeddings.join(parts) if parts else self.embed(["?"]).take([])

    def _fitting(self, text: str) -> Message:
        text = text[:MAX_MESSAGE_CHARACTERS]
        while (message := self.message(text or "?")) is None:
            text = text[: len(text) // 2]
        return message
