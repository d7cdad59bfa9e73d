"""The lexicon as one parse sees it: what it matches, and the values that it gives."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from rasa_toplex.data.tokens import Token
from rasa_toplex.lexicon.entries import ANY_ENTITY, MAX_ENTRY_CHARACTERS, Entry, Match, identity
from rasa_toplex.lexicon.folding import fold, fold_tokens
from rasa_toplex.lexicon.index import Index, needle_of

MAX_MATCHES = 1000

# `hint`: a message's own entries, which steer the network and vouch for nothing.
Trust = Literal["listed", "hint", "annotated"]


class Layer(NamedTuple):
    """The entries of one origin."""

    entries: Index
    serves: Mapping[str, tuple[str, ...]]  # table name -> entity types
    trust: Trust = "listed"


class LexiconView:
    """Layers in their order of precedence. It never changes, so threads may share it."""

    def __init__(self, layers: Iterable[Layer] = (), matchers: Sequence[object] = ()) -> None:
        self._layers = [layer for layer in layers if layer.entries.counts]

    def matches(self, tokens: Sequence[Token], annotated: bool = False) -> list[Match]:
        """Every entry on token boundaries, in text order; the first `MAX_MATCHES` at most.

        With `annotated`, values from the training examples are found too, as not listed.
        """
        if not annotated and all(layer.trust == "annotated" for layer in self._layers):
            return []
        spans = self._spans(tokens)
        found = {needle for layer in self._layers for needle in layer.entries.holding(spans)}
        matches: list[Match] = []
        for needle in found:
            kinds = self._kinds(needle, annotated)
            for first, stop in spans[needle][:MAX_MATCHES]:
                matches += [Match(entity, first, stop, listed) for entity, listed in kinds]
        matches.sort(key=lambda match: (match.first, match.stop, match.entity, match.listed))
        return matches[:MAX_MATCHES]

    def resolve(self, entity: str, text: str) -> tuple[str | None, bool]:
        """The canonical value of an entity's text, if it has one, and whether it is listed."""
        if not self._layers:
            return None, False
        needle = needle_of(fold(text))
        origins = list(self._entries(needle, entity))
        # Accents may be left out. But typed as one entry has them, the word is not another entry.
        same = identity(text)
        if not text.isascii() and any(identity(e.text) == same for o in origins for e in o):
            origins = [[e for e in origin if identity(e.text) == same] for origin in origins]
        valued = next(filter(None, ([e for e in origin if e.value] for origin in origins)), None)
        return _closest_value(valued, text) if valued else None, entity in self._listers(needle)

    def _spans(self, tokens: Sequence[Token]) -> dict[str, list[tuple[int, int]]]:
        """The runs of tokens that are as long as some entry, by their needle."""
        key, starts, ends = fold_tokens(tokens)
        lengths = set().union(*[layer.entries.lengths for layer in self._layers])
        longest = max(lengths, default=0)
        spans: dict[str, list[tuple[int, int]]] = {}
        for first, start in enumerate(starts):
            for stop, end in enumerate(ends[first : first + MAX_ENTRY_CHARACTERS], first + 1):
                if end - start in lengths:
                    spans.setdefault(f"\n{key[start:end]}\t", []).append((first, stop))
                elif end - start > longest:
                    break
        return spans

    def _kinds(self, needle: str, annotated: bool) -> set[tuple[str, bool]]:
        kinds = {(entity, True) for entity in self._listers(needle) | self._holders(needle, "hint")}
        if annotated:
            kinds |= {(entity, False) for entity in self._holders(needle, "annotated")}
        return kinds

    def _holders(self, needle: str, trust: Trust) -> set[str]:
        return {
            entity
            for layer in self._layers
            if layer.trust == trust
            for row in layer.entries.rows(needle)
            for entity in layer.serves.get(row.table, ())
        }

    def _listers(self, needle: str) -> set[str]:
        """The entity types that list a text, or the value of which it is a synonym."""
        listers: set[str] = set()
        for layer in self._layers:
            for table, entry in layer.entries.rows(needle) if layer.trust != "hint" else ():
                if table != ANY_ENTITY and layer.trust == "listed":
                    listers.update(layer.serves.get(table, ()))
                elif entry.value:
                    holders = self._holders(needle_of(fold(entry.value)), "listed")
                    listers |= holders if table == ANY_ENTITY else holders & {table}
        return listers

    def _entries(self, needle: str, entity: str) -> Iterator[list[Entry]]:
        """Each origin's entries, in order of precedence. In a layer, synonyms come last."""
        for layer in self._layers:
            if layer.trust != "hint":
                rows = list(layer.entries.rows(needle))
                yield [entry for table, entry in rows if entity in layer.serves.get(table, ())]
                yield [entry for table, entry in rows if table == ANY_ENTITY]


def _closest_value(entries: list[Entry], text: str) -> str | None:
    """Of entries with one key, that spelt most like the text. Their order must not matter."""
    same = identity(text)
    return min(entries, key=lambda it: (it.text != text, identity(it.text) != same, it)).value
