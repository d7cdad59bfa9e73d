"""The lexicon as one parse sees it: what it matches, and the values that it gives."""

from collections.abc import Iterable, Sequence

from rasa_toplex.data.tokens import Token
from rasa_toplex.data.tree import Candidate
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.folding import fold_tokens
from rasa_toplex.lexicon.layers import Layer, Layers
from rasa_toplex.lexicon.matchers.base import (
    MAX_MATCHES,
    Matcher,
    Query,
    Resolution,
    Surroundings,
)

_DOUBTED_SCORE = 0.5


class LexiconView:
    """Layers in their order of precedence. It never changes, so threads may share it."""

    def __init__(self, layers: Iterable[Layer], matchers: Sequence[Matcher]) -> None:
        self._layers = Layers(layers)
        self._matchers = matchers

    def matches(self, text: str, tokens: Sequence[Token], annotated: bool = False) -> list[Match]:
        """What the matchers find, on token boundaries, in text order; `MAX_MATCHES` at most.

        With `annotated`, values from the training examples are found too.
        """
        has_entries = any(annotated or layer.origin != "annotated" for layer in self._layers)
        query = Query(text, tokens, *fold_tokens(tokens if has_entries else ()), annotated)
        found: list[Match] = []
        for matcher in self._matchers:
            found += list(matcher.find(query, self._layers, found))
        found.sort(key=lambda it: (it.first, it.stop, it.entity, it.origin != "annotated", it.kind))
        return found[:MAX_MATCHES]

    def resolve(self, entity: str, text: str, around: Surroundings | None = None) -> Resolution:
        """The answer of the first matcher that knows a slot's text. In doubt, it is a candidate."""
        answers = (matcher.resolve(entity, text, self._layers) for matcher in self._matchers)
        found = next(filter(None, answers), Resolution())
        doubts = (around and it.doubts(entity, text, around, self._layers) for it in self._matchers)
        if found.listed and any(doubts):
            return Resolution(candidates=(Candidate(text, found.value or text, _DOUBTED_SCORE),))
        return found

    def admits(self, entity: str, text: str) -> bool:
        """False where every annotated value of the type fits its regexes and this text does not."""
        return all(matcher.admits(entity, text) for matcher in self._matchers)
