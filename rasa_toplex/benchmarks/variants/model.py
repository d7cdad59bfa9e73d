"""Parsing with a variant. Only the lexicon's variants differ from the product once trained."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from rasa_toplex.artifact.contents import Artifact
from rasa_toplex.artifact.files import NETWORK
from rasa_toplex.benchmarks.variants.matching import (
    CLASSIFIER_FILE,
    METHODS,
    all_matches,
    as_in_paper,
    kept,
    marker_arrays,
)
from rasa_toplex.features.inputs import Message
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.runtime.model import Model
from rasa_toplex.runtime.reader import Reader, Reading
from rasa_toplex.runtime.session import Session

MatchLogit = Callable[[Message, Match], float]


class NoLexiconReader(Reader):
    def message(self, text: str, lexicon: LexiconView | None = None) -> Message | None:
        return super().message(text)


class AnnotatedReader(Reader):
    """Matches the values of the training examples too."""

    def message(self, text: str, lexicon: LexiconView | None = None) -> Message | None:
        message = super().message(text, lexicon)
        if message is None or lexicon is None or not self.inputs.entity_ids:
            return message
        return message._replace(matches=self.matches(lexicon, message))

    def matches(self, lexicon: LexiconView, message: Message) -> list[Match]:
        return all_matches(lexicon, message)


class PaperReader(AnnotatedReader):
    """The network sees the matches that `classify` keeps, or all of them if there is none."""

    classify: MatchLogit | None = None
    weighs_matches = True

    def matches(self, lexicon: LexiconView, message: Message) -> list[Match]:
        return as_in_paper(all_matches(lexicon, message))

    def read(self, message: Message) -> Reading:
        matches = message.matches
        logits = [self.classify(message, it) if self.classify else np.inf for it in matches]
        seen = kept(matches, logits) if self.weighs_matches else as_in_paper(kept(matches, logits))
        _, scores, frames = super().read(message._replace(matches=seen))
        return Reading(message, {**scores, "match_logits": np.array(logits)}, frames)

    def refused(self, reading: Reading) -> Sequence[Match]:
        """None can have swayed the network, which never saw them."""
        return ()


class VariantModel(Model):
    def make_reader(self, artifact: Artifact, sessions: Mapping[str, Session]) -> Reader:
        variant = self.options.ablation.lexicon
        readers = {"listed": Reader, "none": NoLexiconReader, "annotated": AnnotatedReader}
        make = PaperReader if variant in METHODS else readers[variant]
        ngram_weights = artifact.index.ngram_weights if artifact.index else None
        reader = make(artifact, sessions[NETWORK], ngram_weights)
        if isinstance(reader, PaperReader) and CLASSIFIER_FILE in sessions:
            classifier, inputs = sessions[CLASSIFIER_FILE], reader.inputs

            def classify(message: Message, match: Match) -> float:
                arrays = marker_arrays(inputs, [message._replace(matches=[match])])
                return classifier.run(arrays)["match_logits"][0]

            reader.classify = classify
            reader.weighs_matches = artifact.manifest.weighs_matches
        return reader
