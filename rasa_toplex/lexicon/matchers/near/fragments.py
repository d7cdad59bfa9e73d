"""Words that are an entry, and yet only part of a longer name: `Velmora` in `New Velmora`.

A long list holds many names' parts by chance, and each such match draws the slot to itself. Only
capital letters show where a name goes on.
"""

from collections.abc import Sequence

from rasa_toplex.data.tokens import tokenize
from rasa_toplex.lexicon.folding import fold_tokens
from rasa_toplex.lexicon.matchers.base import Query, Surroundings
from rasa_toplex.lexicon.matchers.near.search import Searched
from rasa_toplex.lexicon.matchers.near.typed import Typed, typed_words
from rasa_toplex.lexicon.postings import FIRST, INNER, LAST

LONG_LIST = 5000
# The shares of the entries that must hold a word in that place, for it to pass for part of a name.
_SHARE, _LINK_SHARE, _OPENING_SHARE = 0.0001, 0.0005, 0.001
_FEWEST = 3
_MAX_LINKS = 2  # as in `de la`
_REACH = 60  # characters
_GAPS = (" ", "-", "'")


def is_fragment(text: str, around: Surroundings, entries: int, searched: Searched) -> bool:
    """Whether the name runs on to one side or, from a lower-case word, to both."""
    before = around.before[-_REACH:]
    whole = before + text + around.after[:_REACH]
    tokens = tokenize(whole)
    words = typed_words(Query(whole, tokens, *fold_tokens(tokens), False), searched.ranks)
    span = range(len(before), len(before) + len(text))
    own = [at for at, word in enumerate(words) if tokens[word.first].start in span]
    if not own:
        return False
    sides = [
        _runs_on(words, range(own[0] - 1, -1, -1), entries, searched),
        _runs_on(words, range(own[-1] + 1, len(words)), entries, searched),
    ]
    return all(sides) if text.islower() else any(sides)


def _runs_on(words: Sequence[Typed], places: range, entries: int, searched: Searched) -> bool:
    """Whether a capitalised word that may belong to the name comes next, or after a link."""
    backwards = places.step < 0

    def is_usual(word: Typed, place: int, share: float) -> bool:
        return searched.postings.count(word.key, place) >= max(_FEWEST, share * entries)

    for links, at in enumerate(places[: _MAX_LINKS + 1]):
        word, gap = words[at], words[at + backwards].gap
        if gap not in _GAPS:
            return False
        if word.text.istitle():
            place = FIRST if backwards else LAST
            if not links and (at == 0 or word.gap not in _GAPS):  # it may only open a sentence
                return is_usual(word, place, _OPENING_SHARE)
            # An ordinary word straight after a name says where or when: `Velmora Austria`.
            qualifies = word.rank == 0 or not (backwards or links or word.rare)
            return not qualifies or is_usual(word, place, _SHARE)
        # The assistant's own `in` or `de` is grammar, however many names hold it.
        links_on = word.rank != 0 and (word.rare or is_usual(word, INNER, _LINK_SHARE))
        if not (links_on or gap == "-"):
            return False
    return False
