"""The words of a message, as near matching sees them."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from rasa_toplex.lexicon.folding import WORD
from rasa_toplex.lexicon.matchers.base import Query, WordRanks

_COMMON_RANK, _RARE_RANK = 3500, 12_000
ADDRESS = re.compile(r"(?<!\S)\S*?(?:\w@\w|://)\S*")  # one letter more makes it someone else's
_JOINERS = frozenset(["", " ", "-", ".", "'", "/", "_"])


class Typed(NamedTuple):
    key: str
    text: str  # as typed
    first: int  # its tokens
    stop: int
    gap: str  # what parts it from the word before, in the message's key
    rank: int | None  # among ordinary words; None for one that is not
    fixed: bool  # a number, a sign or part of a code: never corrected

    @property
    def continues(self) -> bool:
        """Whether one name can run on from the word before."""
        return self.gap in _JOINERS

    @property
    def rare(self) -> bool:
        return self.rank is None or self.rank >= _RARE_RANK


def is_common(rank: int | None) -> bool:
    return rank is not None and rank < _COMMON_RANK


def typed_words(query: Query, ranks: WordRanks) -> list[Typed]:
    text, tokens, key = query.text, query.tokens, query.key
    words, previous_end = [], 0
    addresses = [range(*it.span()) for it in ADDRESS.finditer(text)]
    for found in WORD.finditer(key, concurrent=False):
        word, (start, end) = found[0], found.span()
        first, last = bisect_right(query.starts, start) - 1, bisect_left(query.ends, end)
        left, right = tokens[first].start, tokens[last].end
        if addresses and any(left in address for address in addresses):
            continue
        typed = text[left:right]
        before, after = text[max(left - 2, 0) : left], text[right : right + 2]
        fixed = not word[0].isalpha() or _joins_code(before[::-1]) or _joins_code(after)
        rank = ranks.get(word)
        if rank is None and not typed.isascii():
            rank = ranks.get(typed.lower())
        words.append(Typed(word, typed, first, last + 1, key[previous_end:start], rank, fixed))
        previous_end = end
    return words


def _joins_code(beside: str) -> bool:
    """Whether the two characters next to a word make it part of a code."""
    return beside.lstrip("-")[:1].isdigit()
