"""A trained model: text in, span tree out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rasa_toplex.artifact.contents import Artifact, read_artifact
from rasa_toplex.artifact.files import NETWORK
from rasa_toplex.data.parse import Layout, Parse, Ranked, Retrieval
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS, tokenize
from rasa_toplex.data.tree import INTENT, TokenNode, frames_of
from rasa_toplex.errors import ModelError
from rasa_toplex.features.inputs import Message
from rasa_toplex.features.label_space import Tree
from rasa_toplex.features.spelling import KnownWords
from rasa_toplex.intents.classifier import IntentClassifier
from rasa_toplex.intents.embeddings import Embeddings
from rasa_toplex.intents.ranking import IntentRanker
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.examples.live import LiveExamples
from rasa_toplex.lexicon.live import LiveLexicon
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.options import read_options
from rasa_toplex.runtime.answers import Answers
from rasa_toplex.runtime.context import Context, Expected, expected_of
from rasa_toplex.runtime.placing import decisions, place, repairs, slot_places
from rasa_toplex.runtime.reader import Reader, Reading
from rasa_toplex.runtime.requests import RequestFinder
from rasa_toplex.runtime.session import OnnxSession, Session
from rasa_toplex.runtime.slots import within_patterns, within_words, without_rejected
from rasa_toplex.runtime.teaching import Teacher

Entries = Mapping[str, Any]  # entity type -> its entries

_NO_INDEX = (
    "This model was trained by an earlier release and has no example index, which live examples, "
    "`toplex explain` and `toplex review` need. Train it once with this release."
)


def load(
    path: str | Path,
    *,
    lexicon_sources: Sequence[str] | None = None,
    example_sources: Sequence[str] | None = None,
    threads: int | None = None,
) -> "Model":
    """Open a model folder, or our component in a Rasa archive. No file is needed afterwards.

    The other arguments replace the options that the model was trained with.
    """
    artifact = read_artifact(Path(path))
    manifest = artifact.manifest
    given = dict(lexicon_sources=lexicon_sources, example_sources=example_sources, threads=threads)  # noqa: C408
    checked = read_options(manifest.options.network, given)
    changes = {name: getattr(checked, name) for name, value in given.items() if value is not None}
    options = replace(manifest.options, **changes)
    artifact = replace(artifact, manifest=replace(manifest, options=options))
    return open_model(artifact, live_examples=example_sources is None or bool(example_sources))


def open_model(
    artifact: Artifact, *, live_examples: bool, sessions: Mapping[str, Session] | None = None
) -> "Model":
    """`sessions` stand in for some of the artifact's graphs."""
    manifest, sessions = artifact.manifest, dict(sessions or {})
    for name in artifact.graphs.keys() - sessions.keys():
        graph = artifact.graphs[name]
        sessions[name] = OnnxSession(graph, manifest.options.threads, manifest.tensor_names)
    return manifest.options.implementation(Model, "model:VariantModel")(
        artifact, sessions, live_examples
    )


def _refuse_examples(examples: object) -> None:
    raise ModelError(_NO_INDEX)


class _Understood(NamedTuple):
    tree: Tree
    probabilities: list[np.ndarray]  # for each frame
    asked: Sequence[Expected]  # of those that the context expects, if the message may be an answer


class Model:
    """Safe to use from several threads."""

    def __init__(
        self, artifact: Artifact, sessions: Mapping[str, Session], live_examples: bool
    ) -> None:
        """`sessions` has one for each of the artifact's graphs."""
        self.manifest = manifest = artifact.manifest
        self.options = manifest.options
        self.entities = manifest.label_space.spans.entities
        self.learns_live = artifact.index is not None
        self.reader = self.make_reader(artifact, sessions)
        words = KnownWords(artifact.wordlist, artifact.vocabulary)
        self.lexicon = LiveLexicon(
            TrainedLexicon.from_stored(artifact.lexicon, words=words), self.options
        )
        self._plain_words = artifact.wordlist.own
        self._layout = Layout.of(self.options)
        self._answers = Answers(artifact)
        self._teacher = Teacher(artifact, self.reader, self.lexicon)
        teach = self._teacher.teach if self.learns_live else _refuse_examples
        self.examples = LiveExamples(self.options, teach, follow=live_examples)

    def make_reader(self, artifact: Artifact, sessions: Mapping[str, Session]) -> Reader:
        return Reader(
            artifact, sessions[NETWORK], artifact.index.ngram_weights if artifact.index else None
        )

    @property
    def intents(self) -> list[str]:
        return self._teacher.intents.ranker.intents

    @property
    def classifier(self) -> IntentClassifier:
        return self._teacher.intents.classifier

    def parse(
        self,
        text: str,
        lexicon: Entries | None = None,
        *,
        conversation: Entries | None = None,
        expect: Iterable[str | Expected] | None = None,
    ) -> Parse:
        """`lexicon` has this message's own entries, and `conversation` those of a user's slots.

        `expect` names the entity types that the assistant has just asked for.
        """
        context = Context(
            self.lexicon.view(lexicon, conversation), expected_of(expect, self.manifest.answers)
        )
        message = self.reader.message(text, context.lexicon)
        if message is None:
            too_long = len(text) > MAX_MESSAGE_CHARACTERS or tokenize(text)
            return self.fallback(text, "too_long" if too_long else "empty")
        intents = self._teacher.intents
        ranker, requests = intents.ranker, RequestFinder(self.reader, intents, self.manifest.traits)

        reading = self.reader.read(message)
        refused = self.reader.refused(reading)
        understand = partial(self._understand, context, requests, ranker, refused)
        tree, probabilities, asked = understand(reading)
        if swaying := _swaying(message, refused, tree, asked):
            rest = [match for match in message.matches if match not in swaying]
            again = self.reader.read(message._replace(matches=rest))._replace(message=message)
            tree, probabilities, _ = understand(again)

        nodes = place(tree, message, context.lexicon, ranker)
        frames = [Ranked(frame.label, frame.confidence) for frame in frames_of(nodes)]
        main = requests.main(probabilities)
        responses = ranker.responses(probabilities[main])
        variations = self.manifest.responses.get(responses[0].name, ()) if responses else ()
        return Parse(
            text,
            ranker.rank(frames, main, probabilities[main]),
            nodes,
            decisions(reading, tree),
            self._layout,
            responses=responses,
            retrieval=Retrieval(ranker.retrieval_intents, tuple(variations)),
            repairs=repairs(message),
        )

    def parse_batch(self, texts: Iterable[str]) -> list[Parse]:
        """A pass for each text: int8 scales by batch, so in one pass they would sway each other."""
        return [self.parse(text) for text in texts]

    def fallback(self, text: str, reason: str | None = None) -> Parse:
        """The answer to a text that was not parsed."""
        return Parse(text, layout=self._layout, fallback_reason=reason)

    def embed(self, texts: Iterable[str]) -> Embeddings:
        """The texts as `classifier` takes them."""
        self.require_index()
        return self.reader.embed(texts)

    def require_index(self) -> None:
        if not self.learns_live:
            raise ModelError(_NO_INDEX)

    def close(self) -> None:
        """Stop following the sources. Dropping the model does the same."""
        self.lexicon.close()
        self.examples.close()

    def _understand(
        self,
        context: Context,
        requests: RequestFinder,
        ranker: IntentRanker,
        refused: Sequence[Match],
        reading: Reading,
    ) -> _Understood:
        reading, probabilities = requests.probabilities(reading)

        def labelled(frame: TokenNode, probabilities: np.ndarray) -> TokenNode:
            label, confidence = ranker.best(probabilities)
            return frame._replace(label=ranker.labels[label], confidence=confidence)

        frames = [
            labelled(TokenNode(INTENT, "", first, stop), own)
            for (first, stop, _), own in zip(reading.frames, probabilities, strict=True)
        ]
        decode = partial(self._answers.tree, self.reader.decoder, reading.scores, frames)
        main = probabilities[requests.main(probabilities)]
        asked = self._answers.asked(reading.message, context.expected, main, ranker)
        tree = decode(asked)
        if not context.expected:
            listed = self._answers.listed(reading.message, tree, refused)
            if asked := self._answers.asked(reading.message, listed, main, ranker):
                tree = decode(asked)
        tree = within_patterns(tree, reading.message, context.lexicon)
        tree = within_words(tree, reading.message, self.manifest.answers, self._plain_words)
        if asked and len(tree) == 1 and tree[0].kind == INTENT:
            frame, probabilities[0] = self._answers.answered(
                tree[0], reading, context, asked, probabilities[0], ranker.labels
            )
            tree = (labelled(frame, probabilities[0]),)
        tree = without_rejected(tree, reading.message, self.manifest.rejectable)
        return _Understood(tree, probabilities, [it for it in asked if it in context.expected])


def _swaying(
    message: Message, refused: Sequence[Match], tree: Tree, asked: Sequence[Expected]
) -> set[Match]:
    """The matches that may have made a slot against the evidence, so that it is read again.

    The match classifier refused them, or they are a word of one list where a value of another
    type was asked for, as the city "Sydney" is where a name was.
    """
    if not message.matches:
        return set()
    slots, doubted = slot_places(tree), set(refused)
    if asked and {it.entity for it in asked}.isdisjoint(label for label, _, _ in slots):
        doubted.update(match for match in message.matches if match.stop - match.first == 1)
    return {match for match in doubted if match[:3] in slots}
