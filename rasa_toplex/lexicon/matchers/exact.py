"""Entries that are typed as they are listed, but for case, accents and spacing around signs."""

from collections.abc import Iterator, Sequence

from rasa_toplex.lexicon.entries import MAX_ENTRY_CHARACTERS, Entry, Match, identity
from rasa_toplex.lexicon.folding import accents_clash, fold
from rasa_toplex.lexicon.layers import Layers
from rasa_toplex.lexicon.matchers.base import MAX_MATCHES, Matcher, Query, Resolution


class ExactMatcher(Matcher):
    def find(self, query: Query, layers: Layers, found: Sequence[Match]) -> Iterator[Match]:
        if not query.key:
            return
        spans = _spans(query, set().union(*[layer.entries.lengths for layer in layers]))
        for key in {key for layer in layers for key in layer.entries.holding(spans)}:
            for entity, origin, entry in layers.holders(key, query.annotated):
                for first, stop in spans[key][:MAX_MATCHES]:
                    yield Match(entity, first, stop, origin, entry=entry)

    def resolve(self, entity: str, text: str, layers: Layers) -> Resolution | None:
        return exact_resolution(entity, text, layers, self.settings.strict_accents)


def exact_resolution(
    entity: str, text: str, layers: Layers, strict_accents: bool = False
) -> Resolution | None:
    key = fold(text)
    origins = list(layers.entries_by_origin(key, entity))
    if strict_accents and any(origins):
        origins = [[e for e in origin if not accents_clash(text, e.text)] for origin in origins]
        if not any(origins):
            return None
    # Accents may be left out. But typed as one entry has them, the word is not another entry.
    same = identity(text)
    if not text.isascii() and any(identity(e.text) == same for o in origins for e in o):
        origins = [[e for e in origin if identity(e.text) == same] for origin in origins]
    valued = next(filter(None, ([e for e in origin if e.value] for origin in origins)), None)
    listed = entity in layers.listers(key)
    if not (valued or listed):
        return None
    return Resolution(_closest(valued, text).value if valued else None, listed)


def _spans(query: Query, lengths: set[int]) -> dict[str, list[tuple[int, int]]]:
    """The runs of tokens that are as long as some entry, by their key."""
    key, ends, longest = query.key, query.ends, max(lengths, default=0)
    spans: dict[str, list[tuple[int, int]]] = {}
    for first, start in enumerate(query.starts):
        for stop, end in enumerate(ends[first : first + MAX_ENTRY_CHARACTERS], first + 1):
            if end - start in lengths:
                spans.setdefault(key[start:end], []).append((first, stop))
            elif end - start > longest:
                break
    return spans


def _closest(entries: list[Entry], text: str) -> Entry:
    """Of entries with one key, that spelt most like the text. Their order must not matter."""
    same = identity(text)
    return min(entries, key=lambda it: (it.text != text, identity(it.text) != same, it))
