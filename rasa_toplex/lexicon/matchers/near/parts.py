"""Entries of which only some words are typed, or all in another order."""

from collections.abc import Iterator, Sequence

from rasa_toplex.lexicon.folding import WORD, accents_clash
from rasa_toplex.lexicon.matchers.near.search import Held, Reading, Searched
from rasa_toplex.lexicon.matchers.near.typed import Typed, is_common
from rasa_toplex.lexicon.matchers.near.variants import DOUBTFUL, SURE, Variant
from rasa_toplex.lexicon.postings import FIRST, LAST, WHOLE

_MAX_ENTRIES = 60  # words that more entries share name none of them
_MAX_POSTINGS, _MAX_POSTINGS_IN_A_SCAN = 50_000, 1000
_MAX_ALIASES = 4
_MAX_ANCHORS = 20
_IMPLIED_SHARE = 0.6
_EDITIONS = frozenset(["pro", "max", "mini", "plus", "ultra", "lite", "xl", "xxl", "xs"])
_RISK, _RISK_AN_ENTRY = SURE / 3, SURE / 50_000
_UNSURE = DOUBTFUL / 3  # no value, but good evidence of the type


def parts_named(
    words: Sequence[Typed], variants: Sequence[list[Variant]], searched: Searched
) -> list[Reading]:
    """The entries that hold all of the words."""
    return _readings(range(len(words)), words, variants, searched, _MAX_POSTINGS)


def parts_within(
    words: Sequence[Typed], variants: Sequence[list[Variant]], searched: Searched, free: set[int]
) -> Iterator[Reading]:
    """Runs of several `free` words, grown from a rare one, that entries hold in that order."""
    usable = {at for at in free if variants[at] and not _is_grammar(words[at])}
    anchors = [at for at in sorted(usable) if words[at].rare and not words[at].fixed]
    for anchor in anchors[:_MAX_ANCHORS]:
        span, found = range(anchor, anchor + 1), list[Reading]()
        for step in (1, -1):
            while anchor in usable and (at := span.stop if step > 0 else span.start - 1) in usable:
                wider = range(min(at, span.start), max(at + 1, span.stop))
                if not all(words[place].continues for place in wider[1:]):
                    break
                readings = _readings(wider, words, variants, searched, _MAX_POSTINGS_IN_A_SCAN)
                if not readings:
                    break
                span, found = wider, readings
        # More of a model's name may follow, and then it is another model.
        sequel = words[span.stop : span.stop + 1]
        if found and not any(it.continues and (it.fixed or it.key in _EDITIONS) for it in sequel):
            usable.difference_update(span)
            yield from found


def _is_grammar(word: Typed) -> bool:
    return 1 < len(word.key) <= 3 and is_common(word.rank) and not word.fixed


def _readings(
    span: range,
    words: Sequence[Typed],
    variants: Sequence[list[Variant]],
    searched: Searched,
    limit: int,
) -> list[Reading]:
    typed = [words[at] for at in span]
    options = [[it for it in variants[at] if not it.needs_sequel] for at in span]
    if not all(options) or all(word.fixed or len(word.key) < 3 for word in typed):
        return []
    ids = searched.postings.holding([[it.word for it in many] for many in options], limit)
    readings = []
    for held in searched.entries(ids if len(ids) <= _MAX_ENTRIES else ()):
        theirs = WORD.findall(held.key)
        placed = _placed(options, theirs)
        if placed is None or accents_clash(" ".join(it.text for it in typed), held.entry.text):
            continue
        places, chosen = list(placed), list(placed.values())
        if places == list(range(len(theirs))):
            continue  # a whole name, which has its own rules
        risk = searched.risk(held, typed, chosen) + _risk(places, theirs, held, searched)
        if risk <= SURE and (len(ids) > _MAX_ALIASES or not _implied(places, theirs, searched)):
            risk += _UNSURE
        typos = sum(variant.typo for variant in chosen)
        readings.append(Reading(span.start, span.stop, held, risk, (typos, 2)))
    return readings


def _placed(options: list[list[Variant]], theirs: list[str]) -> dict[int, Variant] | None:
    """For each typed word in turn, its place in the entry."""
    placed: dict[int, Variant] = {}
    for many in options:
        free = ((at, it) for it in many for at, word in enumerate(theirs) if word == it.word)
        found = next((pair for pair in free if pair[0] not in placed), None)
        if found is None:
            return None
        placed[found[0]] = found[1]
    return placed


def _risk(places: list[int], theirs: list[str], held: Held, searched: Searched) -> float:
    """High where the typed words could well be the whole name of something else."""
    postings, ours = searched.postings, [theirs[at] for at in places]
    risk = _RISK + _RISK_AN_ENTRY * held.layer.entries.counts[held.table]
    if places != sorted(places):  # chocolate milk is no milk chocolate
        return risk + DOUBTFUL * (len(places) < max(3, len(theirs)))
    if len(places) == 1 or 3 * len(places) < len(theirs):
        return risk + DOUBTFUL
    before, after = theirs[: places[0]], theirs[places[-1] + 1 :]
    # Other names of the list start or end just so: this one may have been withdrawn.
    starts_names = before and postings.count(ours[0], FIRST) + postings.count(ours[0], WHOLE)
    ends_names = after and postings.count(ours[-1], LAST) + postings.count(ours[-1], WHOLE)
    qualified = any(is_common(searched.ranks.get(word)) for word in before)  # South San Francisco
    if all(map(_is_model_word, after)):
        # An iPhone 15 is no iPhone 15 Pro.
        numbered = _is_model_word(ours[-1]) or any(word[0].isdigit() for word in ours)
        lettered = len(after) == 1 and len(after[0]) == 1 and after[0].isalpha()  # Model S
        other_thing = lettered or (bool(after) and numbered)
    else:
        other_thing = len(ours) < 3 or len(after) < 2  # a lid is no kettle
    return risk + _UNSURE * bool(starts_names or ends_names or qualified or other_thing)


def _implied(places: list[int], theirs: list[str], searched: Searched) -> bool:
    """Whether the words left out go without saying: all earbuds are wireless, few kettles blue."""
    postings = searched.postings
    typed = [theirs[at] for at in places if not _is_model_word(theirs[at])]
    return all(
        any(
            len(postings.holding([[word], [omitted]], _MAX_POSTINGS_IN_A_SCAN))
            >= _IMPLIED_SHARE * postings.count(word)
            for word in typed
        )
        for at, omitted in enumerate(theirs)
        if at not in places and not _is_model_word(omitted)
    )


def _is_model_word(word: str) -> bool:
    return word in _EDITIONS or len(word) <= 2 or word[0].isdigit()
