"""An inverted index from words to the entries that hold them, for near matching.

A posting is one 64-bit number: 38 bits of a word's hash, the word's place in the entry, and the
entry's id, which is 24 bits of its key's hash. Postings are only ever added, and hashes collide,
so whoever asks checks the entries that come back.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from rasa_toplex.lexicon.folding import WORD

ID_MASK = (1 << 24) - 1
# `WHOLE` is posted for an entry's words run together, so that it is found however it is spaced.
INNER, FIRST, LAST, WHOLE = (place << 24 for place in range(4))
_WORD_MASK = ~(WHOLE | ID_MASK)
_RECENT_SHARE = 8
_END = hash("\n")


def _hashes(words: Sequence[str]) -> np.ndarray:
    return _raw_hashes(words) & _WORD_MASK


def postings_of(keys: Sequence[str]) -> np.ndarray:
    words = WORD.findall("\n".join(["", *keys, ""]), concurrent=False)
    ids, raw = _raw_hashes(keys) & ID_MASK, _raw_hashes(words)
    is_end = raw == _END
    first, last = is_end[:-2], is_end[2:]
    posted = (raw[1:-1] & _WORD_MASK) | first * FIRST | last * LAST | ids[is_end.cumsum()[1:-1] - 1]
    names = _hashes("".join(words).split("\n")[1:-1]) | WHOLE | ids
    return np.concatenate([posted[~(is_end[1:-1] | (first & last))], names])


class Postings:
    """Immutable. Recent postings lie in an array of their own, so that adding a few is quick."""

    def __init__(self, arrays: Iterable[np.ndarray] = ()) -> None:
        self._arrays = [array for array in arrays if len(array)]  # each is sorted

    def extended(self, added: Iterable[np.ndarray]) -> "Postings":
        buffer = bytearray()  # grows in place, where joining arrays would hold them all twice
        for array in chain(self._arrays[1:], added):
            buffer += array.data
        kept = self._arrays[:1]
        if kept and _RECENT_SHARE * len(buffer) > kept[0].nbytes:
            buffer += kept.pop().data
        joined = np.frombuffer(buffer, np.int64)
        joined.sort()
        return Postings([*kept, joined])

    @classmethod
    def together(cls, many: Iterable["Postings"]) -> "Postings":
        """For asking several at once."""
        return cls(array for postings in many for array in postings._arrays)

    def known(self, words: Sequence[str]) -> set[str]:
        """Those that are a word of some entry, or a whole entry run together."""
        found = self._begins(_hashes(words), _WORD_MASK)
        return {words[index] for index in found.nonzero()[0].tolist()}

    def names(self, names: Sequence[str]) -> list[str]:
        """Those that are a whole entry's words run together."""
        found = self._begins(_hashes(names) | WHOLE, ~ID_MASK)
        return [names[index] for index in found.nonzero()[0].tolist()]

    def named(self, name: str) -> list[int]:
        return self._ids(hash(name) & _WORD_MASK | WHOLE, ID_MASK).tolist()

    def count(self, word: str, place: int | None = None) -> int:
        start = hash(word) & _WORD_MASK | (place or 0)
        return sum(map(len, self._ranges(start, ~_WORD_MASK if place is None else ID_MASK)))

    def holding(self, choices: Sequence[Sequence[str]], limit: int) -> list[int]:
        """The entries that hold one word of each choice; none if every choice has over `limit`."""
        counts = [sum(map(self.count, words)) for words in choices]
        if not 0 < min(counts) <= limit:
            return []
        rarest, *others = (choices[index] for index in np.argsort(counts))
        starts = _hashes(rarest).tolist()
        ids = np.unique(np.concatenate([self._ids(start, ~_WORD_MASK) for start in starts]))
        for words in others:
            wanted = (_hashes(words)[:, None] | (INNER, FIRST, LAST)).reshape(-1, 1) | ids
            ids = ids[self._begins(wanted, -1).any(axis=0)]
        return ids.tolist()

    def _begins(self, starts: np.ndarray, mask: int) -> np.ndarray:
        """For each of `starts`, whether some posting equals it under the mask."""
        found = np.zeros(starts.shape, bool)
        for array in self._arrays:
            found |= array.take(array.searchsorted(starts), mode="clip") & mask == starts
        return found

    def _ranges(self, start: int, width: int) -> list[np.ndarray]:
        return [
            array[array.searchsorted(start) : array.searchsorted(start | width, "right")]
            for array in self._arrays
        ]

    def _ids(self, start: int, width: int) -> np.ndarray:
        return np.concatenate(self._ranges(start, width)) & ID_MASK


def _raw_hashes(texts: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(hash, texts), np.int64, len(texts))
