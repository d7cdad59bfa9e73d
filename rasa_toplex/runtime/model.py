"""A trained model: text in, span tree out."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from rasa_toplex.artifact import folder as files
from rasa_toplex.artifact.archive import read_model_files
from rasa_toplex.artifact.folder import Card
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS, Token, tokenize, trimmed_span
from rasa_toplex.data.tree import INTENT, SLOT, Node, entities_of, frames_of
from rasa_toplex.features.inputs import InputBuilder, Message
from rasa_toplex.features.label_space import Arrays
from rasa_toplex.features.markers import MARKER_VARIANTS, marker_arrays
from rasa_toplex.features.subwords import Pieces, Vocabulary
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.live import LiveLexicon
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.options import read_options
from rasa_toplex.runtime.intents import IntentRanker
from rasa_toplex.runtime.mashing import is_mashed
from rasa_toplex.runtime.result import MatchDecision, Parse
from rasa_toplex.runtime.session import OnnxSession, Session

Entries = Mapping[str, Any]  # entity type -> its entries


def load(
    path: str | Path, *, lexicon_sources: Sequence[str] | None = None, threads: int | None = None
) -> "Model":
    """Open a model folder, or our component in a Rasa archive. No file is needed afterwards.

    `lexicon_sources` and `threads` replace the options that the model was trained with.
    """
    path = Path(path)
    given = {"lexicon_sources": lexicon_sources, "threads": threads}
    given = {name: value for name, value in given.items() if value is not None}
    with read_model_files(path) as folder:
        with files.reading(path):
            card = Card.read(folder)
        options = read_options(card.options.network, {**card.options.to_config(), **given})
        with files.reading(path):
            vocabulary = Vocabulary.load(folder)
            session = OnnxSession(folder / files.NETWORK_FILE, options.threads)
            disambiguator = None
            if options.ablation.lexicon in MARKER_VARIANTS and card.scheme.spans:
                disambiguator = OnnxSession(folder / files.DISAMBIGUATOR_FILE, options.threads)
            learnt = load_file(folder / files.DECODER_FILE)
            trained = TrainedLexicon.load(folder)
    lexicon = LiveLexicon(trained, options)
    return Model(
        replace(card, options=options), vocabulary, session, learnt, lexicon, disambiguator
    )


class Model:
    """Safe to use from several threads."""

    def __init__(
        self,
        card: Card,
        vocabulary: Vocabulary,
        session: Session,
        learnt: Arrays,
        lexicon: LiveLexicon,
        disambiguator: Session | None = None,
    ) -> None:
        self.card = card
        self.options = card.options
        self.intents = sorted(set(card.intent_names.values()))
        self.entities = card.scheme.spans.entities
        self.session = session
        self.lexicon = lexicon
        self._disambiguator = disambiguator
        self._inputs = InputBuilder(vocabulary, self.entities)
        self._decoder = card.scheme.decoder(learnt)
        self._ranker = IntentRanker(
            card.scheme.intents, card.intent_names, card.options.ranking_length
        )

    def parse(
        self, text: str, lexicon: Entries | None = None, *, conversation: Entries | None = None
    ) -> Parse:
        """`lexicon` has this message's own entries, and `conversation` those of a user's slots."""
        view = self.lexicon.view(lexicon, conversation)
        tokens = tokenize(text) if len(text) <= MAX_MESSAGE_CHARACTERS else []
        pieces = self._inputs.vocabulary.split(tokens) if tokens else None
        if pieces is None or len(pieces.ids) > self.card.most_pieces:
            return Parse(text, options=self.options)

        matches = self._matches(view, tokens)
        holds = self._disambiguate(pieces, matches)
        marked = (
            matches if holds is None else [m for m, h in zip(matches, holds, strict=True) if h > 0]
        )
        scores, nodes, rankings = self._read(pieces, marked)
        holds = scores.get("holds", holds)
        if "holds" in scores and (swaying := _refused_yet_used(matches, scores["holds"], nodes)):
            # Its mark alone may have made the entity, so the text is read again without it.
            _, nodes, rankings = self._read(pieces, [m for m in matches if m not in swaying])

        mashed = not matches and is_mashed(text, pieces)
        chances = [self.card.calibration.probabilities(ranking, mashed) for ranking in rankings]
        frame_confidences = (float(chance.max()) for chance in chances)
        nodes = _Placer(text, tokens, view, frame_confidences).place(nodes)
        ranking = self._ranker.rank(frames_of(nodes), chances[0])
        decisions = _decisions(matches, holds, nodes, tokens)
        return Parse(text, ranking, nodes, decisions, self.options)

    def parse_batch(self, texts: Iterable[str]) -> list[Parse]:
        """A pass for each text: int8 scales by batch, so in one pass they would sway each other."""
        return [self.parse(text) for text in texts]

    def close(self) -> None:
        """Stop following the lexicon's sources. Dropping the model does the same."""
        self.lexicon.close()

    def _read(
        self, pieces: Pieces, matches: Sequence[Match]
    ) -> tuple[Arrays, tuple[Node, ...], list[np.ndarray]]:
        length = len(pieces.spans)
        inputs = self._inputs.arrays([Message(pieces, matches)])
        scores = self.session.run({**inputs, **self.card.scheme.extra_inputs(length)})
        return scores, *self._decoder.decode(scores, length)

    def _matches(self, view: LexiconView, tokens: Sequence[Token]) -> list[Match]:
        variant = self.options.ablation.lexicon
        if variant == "none" or not self.entities:
            return []
        matches = view.matches(tokens, annotated=variant != "listed")
        if variant in ("listed", "annotated"):
            return matches
        return list(dict.fromkeys(match._replace(listed=True) for match in matches))

    def _disambiguate(self, pieces: Pieces, matches: Sequence[Match]) -> np.ndarray | None:
        if self._disambiguator is None:
            return None
        inputs = (marker_arrays(self._inputs, [Message(pieces, [match])]) for match in matches)
        return np.array([self._disambiguator.run(arrays)["holds"][0] for arrays in inputs])


class _Placer:
    """Moves a decoded tree from tokens to characters, and fills in what the decoder cannot know."""

    def __init__(
        self, text: str, tokens: Sequence[Token], view: LexiconView, confidences: Iterator[float]
    ) -> None:
        self._text = text
        self._tokens = tokens
        self._view = view
        self._frame_confidences = confidences

    def place(self, nodes: Sequence[Node], in_slot: bool = False) -> tuple[Node, ...]:
        return tuple(self._place(node, in_slot) for node in nodes)

    def _place(self, node: Node, in_slot: bool) -> Node:
        start, end = self._tokens[node.start].start, self._tokens[node.end - 1].end
        known: dict[str, Any] = {}
        if node.kind == SLOT:
            known["value"], known["listed"] = self._view.resolve(node.label, self._text[start:end])
        elif not in_slot:
            if (node.start, node.end) == (0, len(self._tokens)):
                start, end = trimmed_span(self._text)
            if node.kind == INTENT:
                known["confidence"] = next(self._frame_confidences)
        children = self.place(node.children, in_slot or node.kind == SLOT)
        return replace(node, start=start, end=end, children=children, **known)


def _slot_places(nodes: Sequence[Node]) -> set[tuple[str, int, int]]:
    return {(slot.label, slot.start, slot.end) for slot in entities_of(nodes, nested=True)}


def _refused_yet_used(
    matches: Sequence[Match], log_odds: np.ndarray, nodes: Sequence[Node]
) -> set[Match]:
    """The matches that the judge holds for wrong, but that stand in the tree all the same."""
    refused = {match for match, odds in zip(matches, log_odds, strict=False) if odds < 0}
    if not refused:
        return refused
    slots = _slot_places(nodes)
    return {match for match in refused if (match.entity, match.first, match.stop) in slots}


def _decisions(
    matches: Sequence[Match],
    log_odds: np.ndarray | None,
    nodes: Sequence[Node],
    tokens: Sequence[Token],
) -> tuple[MatchDecision, ...]:
    if not matches:
        return ()
    slots = _slot_places(nodes)
    decisions = []
    for index, match in enumerate(matches):
        if match.listed:
            span = (match.entity, tokens[match.first].start, tokens[match.stop - 1].end)
            # The variant with no disambiguation takes every match for true.
            chance = 1.0 if log_odds is None else (1 + math.tanh(log_odds[index] / 2)) / 2
            decisions.append(MatchDecision(*span, chance, span in slots))
    return tuple(decisions)
