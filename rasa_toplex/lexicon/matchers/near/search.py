"""Finding the entries that a run of typed words may name."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rasa_toplex.lexicon.entries import Entry
from rasa_toplex.lexicon.folding import WORD, accents_clash
from rasa_toplex.lexicon.layers import Layer, Layers
from rasa_toplex.lexicon.matchers.base import WordRanks
from rasa_toplex.lexicon.matchers.near.forms import other_numbers
from rasa_toplex.lexicon.matchers.near.typed import Typed, is_common
from rasa_toplex.lexicon.matchers.near.variants import DOUBTFUL, SPACING, Variant, chance_risk
from rasa_toplex.lexicon.postings import Postings

MAX_WORDS = 12
_MAX_CHANGES = 2
_MAX_UNKNOWN = 2  # words that no entry holds can only be halves of one that it does
_BEAM, _MAX_NAMES, _MAX_REPEATS = 16, 500, 10  # these bound the work on a hostile message
_MIN_NAME, _MIN_LONE_TYPO = 3, 4
_LINKS = frozenset(["in", "en", "by", "from", "von"])  # "kettle in blue" is a "blue kettle"
_MAX_LINKED_WORDS = 4


class Held(NamedTuple):
    """An entry, where it is."""

    layer: Layer
    table: str
    entry: Entry
    key: str


class Reading(NamedTuple):
    """An entry that the words from `first` to before `stop` may name."""

    first: int
    stop: int
    held: Held
    risk: float
    distance: tuple[int, ...]  # of readings of the same words, only the least distant count


class _Spelling(NamedTuple):
    name: str  # the chosen words, run together
    chosen: tuple[Variant, ...]
    changes: int
    unknown: int


class Searched:
    """The layers, with what they have lost, as one collection."""

    def __init__(self, layers: Layers, ranks: WordRanks) -> None:
        self.ranks = ranks
        self._layers = [*layers, *layers.withdrawn]
        self.postings = Postings.together(layer.entries.postings for layer in self._layers)

    def entries(self, ids: Iterable[int]) -> Iterator[Held]:
        for entry_id in set(ids):
            for layer in self._layers:
                for key, (table, entry) in layer.entries.with_id(entry_id):
                    yield Held(layer, table, entry, key)

    def risk(self, held: Held, typed: Sequence[Typed], chosen: Sequence[Variant]) -> float:
        """A changed word could have hit any entry of the table that has the name's other words."""
        risk = 0.0
        for at, variant in enumerate(chosen):
            if variant.weight:
                others = [self.postings.count(it.word) for it in chosen if it is not variant]
                risk += variant.risk(
                    min([held.layer.entries.counts[held.table], *filter(None, others)])
                )
                risk += DOUBTFUL * (variant.needs_sequel and at == len(chosen) - 1)
        if len(chosen) == 1 and _may_be_another_name(typed[0], chosen[0], held.entry):
            risk += DOUBTFUL
        return risk


def whole_names(
    words: Sequence[Typed], variants: Sequence[list[Variant]], searched: Searched, every_span: bool
) -> list[Reading]:
    """The entries that some run of the words names in full, or that all of them do."""
    spelt: dict[str, list[tuple[Sequence[int], _Spelling]]] = {}
    for order, prefixes in _orders(words, variants, every_span):
        for spelling in _spellings(order, words, variants):
            if prefixes or len(spelling.chosen) == len(order):
                spelt.setdefault(spelling.name, []).append((order, spelling))
    readings = []
    for name in searched.postings.names(list(spelt))[:_MAX_NAMES]:
        for held in searched.entries(searched.postings.named(name)):
            for order, spelling in spelt[name][:_MAX_REPEATS]:
                places = order[: len(spelling.chosen)]
                typed = [words[place] for place in places]
                if rating := _rating(typed, spelling.chosen, held, searched):
                    readings.append(Reading(min(places), max(places) + 1, held, *rating))
    return readings


def _orders(
    words: Sequence[Typed], variants: Sequence[list[Variant]], every_span: bool
) -> Iterator[tuple[Sequence[int], bool]]:
    """The places of words to read in turn, and whether a name may end before the last."""
    if not every_span:
        yield range(len(words)), False
    stop = len(words)
    for first in reversed(range(len(words))):
        if every_span:
            yield range(first, min(stop, first + MAX_WORDS)), True
            stop = stop if words[first].continues else first
        if words[first].key in _LINKS:
            before = _known_run(range(first - 1, -1, -1), variants)
            after = _known_run(range(first + 1, len(words)), variants)
            for start, end in ((start, last + 1) for start in before for last in after):
                if every_span or end - start == len(words):
                    yield [*range(first + 1, end), *range(start, first)], False


def _known_run(places: range, variants: Sequence[list[Variant]]) -> range:
    places = places[:_MAX_LINKED_WORDS]
    return places[: next((at for at, place in enumerate(places) if not variants[place]), None)]


def _spellings(
    order: Sequence[int], words: Sequence[Typed], variants: Sequence[list[Variant]]
) -> Iterator[_Spelling]:
    beam = [_Spelling("", (), 0, 0)]
    for place in order:
        key, options = words[place].key, variants[place]
        unknown = not options or options[0].word != key
        grown = []
        for name, chosen, changes, unknowns in beam:
            if unknown and unknowns < _MAX_UNKNOWN:
                grown.append(_Spelling(name + key, (*chosen, Variant(key)), changes, unknowns + 1))
            for option in options:
                if (count := changes + bool(option.weight)) <= _MAX_CHANGES:
                    grown.append(_Spelling(name + option.word, (*chosen, option), count, unknowns))
        if not grown:
            return
        yield from grown
        beam = sorted(grown, key=lambda it: it.changes)[:_BEAM] if len(grown) > _BEAM else grown


def _rating(
    typed: Sequence[Typed], chosen: Sequence[Variant], held: Held, searched: Searched
) -> tuple[float, tuple[int, ...]] | None:
    """The risk and the distance of a spelling that runs together as the entry does."""
    ours, theirs = [variant.word for variant in chosen], WORD.findall(held.key)
    name, typos = "".join(ours), sum(variant.typo for variant in chosen)
    if name != "".join(theirs) or len(name) < _MIN_NAME or _numbers(ours) != _numbers(theirs):
        return None
    if not any(map(str.isalpha, name)):
        return None
    if accents_clash(" ".join(word.text for word in typed), held.entry.text):
        return None
    if typos and len(typed) == 1 and (chosen[0].needs_sequel or len(typed[0].key) < _MIN_LONE_TYPO):
        return None
    risk, respaced = searched.risk(held, typed, chosen), ours != theirs
    if respaced:
        plural_for_model = theirs.count("s") > ours.count("s") + held.key.count("'s")  # Model S
        if plural_for_model or _spells_other_words(typed, ours, theirs):
            return None
        weight = SPACING * (1 + 3 * any(variant.weight for variant in chosen))
        risk += chance_risk(weight, len(name), held.layer.entries.counts[held.table])
    return risk, (typos, any(variant.weight for variant in chosen), respaced)


def _numbers(words: list[str]) -> list[str]:
    return [word for word in words if word[0].isdigit()]


def _spells_other_words(typed: Sequence[Typed], ours: list[str], theirs: list[str]) -> bool:
    """Whether the spacing makes the difference, as between `I ran` and `Iran`."""
    if len(ours) == 1:
        return not typed[0].rare and min(map(len, theirs)) <= 2
    if all(word.gap == "-" for word in typed[1:]):
        return False
    if any(word.fixed for word in typed):
        return False
    cuts, breaks = [0, *accumulate(map(len, ours))], {0, *accumulate(map(len, theirs))}
    glued = [word for at, word in enumerate(typed) if not breaks.issuperset(cuts[at : at + 2])]
    exposed = typed if len(theirs) == 1 else (typed[0], typed[-1])
    return any(len(word.key) <= 1 + is_common(word.rank) for word in glued if word in exposed)


def _may_be_another_name(typed: Typed, chosen: Variant, entry: Entry) -> bool:
    """`Williams` is no plural of `William`, nor `Jones` of `Jon`."""
    names = typed.rank is not None and typed.text.istitle() and entry.text.istitle()
    return names and chosen.word in other_numbers(typed.key) and not typed.key.endswith("ies")
