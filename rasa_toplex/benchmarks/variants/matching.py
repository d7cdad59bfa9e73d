"""The TOP paper's lexicon matches, and its match classifier's inputs. Serving imports this too."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rasa_toplex.features.inputs import InputBuilder, Message, padded
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.lexicon.view import LexiconView

CLASSIFIER_FILE = "disambiguator.onnx"


class Method(NamedTuple):
    """A way of injecting the lexicon, from section 4 of the paper."""

    filter: str | None  # what removes wrong matches: the `classifier`, or the `oracle`'s gold trees
    generalised: bool = False


# By the value of `ablation.lexicon`. No config may name an oracle, since it needs the gold trees.
METHODS = {
    "plain": Method(None),
    "markers": Method("classifier"),
    "generalised": Method("classifier", generalised=True),
    "oracle": Method("oracle"),
    "oracle-generalised": Method("oracle", generalised=True),
}


def as_in_paper(matches: Iterable[Match]) -> list[Match]:
    """Its lexicon matches exactly, and an annotated value is an entry like any other."""
    return list(dict.fromkeys(Match(*match[:3]) for match in matches if match.kind == "exact"))


def kept(matches: Sequence[Match], logits: Sequence[float]) -> list[Match]:
    """Those that probably hold. Each one's score says how far it is from a toss-up."""
    return [
        match._replace(score=math.tanh(logit / 2))
        for match, logit in zip(matches, logits, strict=True)
        if logit > 0
    ]


def all_matches(lexicon: LexiconView, message: Message) -> list[Match]:
    return lexicon.matches(message.text, message.tokens, annotated=True)


class LeaveOneOut:
    """Matches a training row as if it were a new message.

    The lexicon holds the row's own values, so it would otherwise find every slot in training, and
    the network would learn that no slot lacks a match.
    """

    def __init__(
        self, lexicon: LexiconView, annotated: Iterable[tuple[Message, Sequence[Match]]]
    ) -> None:
        self._lexicon = lexicon
        self._rows_with = Counter(key for row in annotated for key in _keys(*row))

    def matches(self, message: Message, slots: Sequence[Match]) -> list[Match]:
        own = _keys(message, slots)
        return [
            match
            for match in all_matches(self._lexicon, message)
            if match.origin != "annotated"
            or self._rows_with[key := entry_of(message, match)] > (key in own)
        ]


def _keys(message: Message, slots: Sequence[Match]) -> set[tuple[str, str]]:
    return {entry_of(message, slot) for slot in slots}


def entry_of(message: Message, match: Match) -> tuple[str, str]:
    return match.entity, fold(message.span_text(match.first, match.stop))


def marker_arrays(inputs: InputBuilder, messages: Sequence[Message]) -> dict[str, np.ndarray]:
    """Each message has one match, put between marker tokens: 2e + 1 and 2e + 2 for entity e."""
    ids, markers = [], []
    for message in messages:
        (match,), subwords = message.matches, message.subwords
        first, stop = subwords.spans[match.first][0], subwords.spans[match.stop - 1][1]
        ids.append([*subwords.ids[:first], 0, *subwords.ids[first:stop], 0, *subwords.ids[stop:]])
        left = 2 * inputs.entity_ids[match.entity] + 1
        markers.append([0] * len(ids[-1]))
        markers[-1][first], markers[-1][stop + 1] = left, left + 1
    return {"vectors": inputs.vocabulary.embed(padded(ids)), "markers": padded(markers)}
