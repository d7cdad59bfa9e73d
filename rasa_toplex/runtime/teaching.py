"""The intents in force: the trained ones, and those of the live examples."""

from collections.abc import Sequence
from typing import NamedTuple

from rasa_toplex.artifact.contents import Artifact
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import frames_of
from rasa_toplex.intents.classifier import IntentClassifier
from rasa_toplex.intents.embeddings import Embeddings, digest
from rasa_toplex.intents.ranking import IntentRanker, intent_names
from rasa_toplex.lexicon.live import LiveLexicon
from rasa_toplex.runtime.reader import Reader


class Intents(NamedTuple):
    classifier: IntentClassifier
    ranker: IntentRanker


class Teacher:
    """Parses read `intents`, which is replaced whole, so they never wait for `teach`."""

    def __init__(self, artifact: Artifact, reader: Reader, lexicon: LiveLexicon) -> None:
        self._manifest = manifest = artifact.manifest
        self._reader = reader
        self._lexicon = lexicon
        self._embedded: dict[str, Embeddings] = {}
        labels = artifact.index.labels if artifact.index else manifest.label_space.intents
        self.intents = self._ranked(
            IntentClassifier(labels, manifest.calibration, artifact.index), ()
        )

    def teach(self, examples: Sequence[Example]) -> None:
        """Put these live examples in force, in place of the earlier ones."""
        classifier, salt = self.intents.classifier, self._manifest.salt
        trained: dict[int, str] = {}
        new: list[tuple[str, str]] = []
        for example in examples:
            frames = labelled_frames(example)
            digests = [(digest(text, salt), label) for text, label in frames]
            # A trained one needs no pass, which is much where the source is the training data.
            if all(classifier.was_trained(*pair) for pair in digests):
                trained.update(digests)
            else:
                new += dict.fromkeys([*frames, (example.text, example.full_intent)])
        known = self._embedded
        self._embedded = {text: known.get(text) or self._reader.embed([text]) for text, _ in new}
        embeddings = Embeddings.join([self._reader.embed([]), *(self._embedded[t] for t, _ in new)])
        classifier = classifier.with_examples(embeddings, [label for _, label in new], trained)
        self._lexicon.annotate(examples)
        self.intents = self._ranked(classifier, examples)

    def _ranked(self, classifier: IntentClassifier, examples: Sequence[Example]) -> Intents:
        manifest = self._manifest
        names = intent_names(examples, manifest.intent_names)
        keys = {*manifest.responses, *response_keys(examples)} & set(classifier.labels)
        ranker = IntentRanker(classifier.labels, names, keys, manifest.options.ranking_length)
        return Intents(classifier, ranker)


def labelled_frames(example: Example) -> list[tuple[str, str]]:
    """The texts and labels that an example gives the index: one for each of its frames."""
    frames = frames_of(example.nodes)
    return [
        (
            example.text[f.start : f.end] if len(frames) > 1 else example.text,
            f.response_key or f.label,
        )
        for f in frames
    ]


def response_keys(examples: Sequence[Example]) -> set[str]:
    return {f.response_key for each in examples for f in frames_of(each.nodes) if f.response_key}
