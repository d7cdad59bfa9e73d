"""Near matches, and the values that they give. A wrong value is worse than none."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from rasa_toplex.data.tokens import tokenize
from rasa_toplex.data.tree import Candidate
from rasa_toplex.lexicon.entries import ANY_ENTITY, MAX_ENTRY_CHARACTERS, Match, identity
from rasa_toplex.lexicon.folding import fold, fold_tokens
from rasa_toplex.lexicon.layers import Layer, Layers
from rasa_toplex.lexicon.matchers.base import Matcher, Query, Resolution, Surroundings
from rasa_toplex.lexicon.matchers.exact import exact_resolution
from rasa_toplex.lexicon.matchers.near.forms import without_particles
from rasa_toplex.lexicon.matchers.near.fragments import LONG_LIST, is_fragment
from rasa_toplex.lexicon.matchers.near.parts import parts_named, parts_within
from rasa_toplex.lexicon.matchers.near.search import Held, Reading, Searched, whole_names
from rasa_toplex.lexicon.matchers.near.typed import ADDRESS, typed_words
from rasa_toplex.lexicon.matchers.near.variants import DOUBTFUL, SURE, find_variants

MAX_CANDIDATES = 3
_EVIDENCE = 1.0  # the highest risk of a match that the network is shown


class NearMatcher(Matcher):
    def find(self, query: Query, layers: Layers, found: Sequence[Match]) -> Iterator[Match]:
        if not query.key or not (words := typed_words(query, self.words)):
            return
        searched = Searched(layers, self.words)
        variants = find_variants(words, searched.postings, self.settings.languages, thorough=False)
        readings = whole_names(words, variants, searched, every_span=True)
        readings = [reading for reading in readings if reading.risk <= _EVIDENCE]
        if sum(map(bool, variants)) > 1:
            named = {
                at for it in readings if it.stop - it.first > 1 for at in range(it.first, it.stop)
            }
            readings += parts_within(words, variants, searched, set(range(len(words))) - named)
        if not readings:
            return

        # The longest first: what lies in a match of its own type, or in a pattern, adds nothing.
        covered: dict[int, list[Match]] = {}
        for match in found:
            _cover(covered, match)
        readings.sort(key=lambda it: (it.first - it.stop, it.distance, it.risk, it.held.entry.text))
        for reading in readings:
            first, stop = words[reading.first].first, words[reading.stop - 1].stop
            around = [match for match in covered.get(first, ()) if match.stop >= stop]
            if reading.risk > _EVIDENCE or any(match.kind == "pattern" for match in around):
                continue
            taken = {*self.settings.exact_entities, *(match.entity for match in around)}
            for entity, origin, entry in layers.holders(reading.held.key, annotated=False):
                if entity not in taken:
                    score = _score(query.key[query.starts[first] : query.ends[stop - 1]], reading)
                    yield (match := Match(entity, first, stop, origin, "near", score, entry))
                    _cover(covered, match)

    def resolve(self, entity: str, text: str, layers: Layers) -> Resolution | None:
        if entity in self.settings.exact_entities or len(text) > MAX_ENTRY_CHARACTERS:
            return None
        if ADDRESS.search(text) or not any(_may_serve(entity, layer) for layer in layers):
            return None
        searched = Searched(layers, self.words)
        for typed in (text, *without_particles(text)):
            if readings := self._readings(entity, typed, layers, searched):
                return _resolution(entity, fold(typed), readings, layers)
        return None

    def doubts(self, entity: str, text: str, around: Surroundings, layers: Layers) -> bool:
        entries = sum(_count(entity, layer) for layer in layers if layer.origin == "listed")
        if entries < LONG_LIST or entity in self.settings.exact_entities:
            return False
        return is_fragment(text, around, entries, Searched(layers, self.words))

    def _readings(
        self, entity: str, text: str, layers: Layers, searched: Searched
    ) -> list[Reading]:
        """The least distant readings of all of a text. One in doubt gives way to any other."""
        tokens = tokenize(text)
        words = typed_words(Query(text, tokens, *fold_tokens(tokens), False), self.words)
        if not words:
            return []
        variants = find_variants(words, searched.postings, self.settings.languages, thorough=True)
        readings = whole_names(words, variants, searched, every_span=False)
        readings = [it for it in readings if self._serves(entity, it.held, layers)]
        if not any(it.risk < DOUBTFUL or not it.distance[0] for it in readings):
            parts = parts_named(words, variants, searched)
            readings += [it for it in parts if self._serves(entity, it.held, layers)]
        least = min((reading.distance for reading in readings), default=None)
        return [reading for reading in readings if reading.distance == least]

    def _serves(self, entity: str, held: Held, layers: Layers) -> bool:
        if held.table != ANY_ENTITY:
            return entity in held.layer.serves.get(held.table, ())
        # A synonym holds for every type as it is written, but near it only for its value's types.
        types = self.settings.synonym_entities.get(fold(held.entry.value or ""), ())
        return entity in types or entity in layers.listers(held.key)


def _may_serve(entity: str, layer: Layer) -> bool:
    return ANY_ENTITY in layer.entries.counts or _count(entity, layer) > 0


def _count(entity: str, layer: Layer) -> int:
    tables = layer.entries.counts.items()
    return sum(count for table, count in tables if entity in layer.serves.get(table, ()))


def _resolution(entity: str, key: str, readings: list[Reading], layers: Layers) -> Resolution:
    """A value where the readings agree and one is sure. Withdrawn entries and hints only object."""
    values = set()
    offers: dict[str, tuple[Candidate, bool, float]] = {}
    for reading in sorted(readings, key=lambda it: (-_score(key, it), it.held.entry.text)):
        text, value = reading.held.entry
        known = exact_resolution(entity, text, layers)
        if known is None:
            values.add(identity(value or text))
        elif reading.held.layer.origin != "hint":
            value = known.value or text
            values.add(identity(value))
            offer = Candidate(text, value, _score(key, reading)), known.listed, reading.risk
            offers.setdefault(identity(value), offer)
    if len(values) == 1 and offers:
        [(candidate, listed, risk)] = offers.values()
        if risk <= SURE:
            return Resolution(candidate.value, listed, corrected=True)
    return Resolution(candidates=tuple(offer[0] for offer in offers.values())[:MAX_CANDIDATES])


def _score(key: str, reading: Reading) -> float:
    similarity = (1 + Indel.normalized_similarity(key, reading.held.key)) / 2
    return round(min(similarity / (1 + reading.risk), 0.99), 3)


def _cover(covered: dict[int, list[Match]], match: Match) -> None:
    if match.origin != "annotated":
        for token in range(match.first, match.stop):
            covered.setdefault(token, []).append(match)
