"""Telling mashed keys from words. To an encoder, "asdf qwer" looks like any unseen name."""

import random
from itertools import pairwise, product

from rasa_toplex.features.subwords import Subwords

_KEY_ROWS = (
    "qwertyuiop asdfghjkl zxcvbnm yxcvbnm qsdfghjklm wxcvbn йцукенгшщзх фывапролджэ ячсмитьбю"
)
_HOME_CONSONANTS = "sdfghjkl"
_NEIGHBOURS = {pair for row in _KEY_ROWS.split() for pair in pairwise(row + row[::-1])}
_MASHED_PAIRS = _NEIGHBOURS | set(product(_HOME_CONSONANTS, repeat=2))
_LEAST_PAIRS = 3
_LEAST_SHARE = 0.85  # high, since a name must seldom reach it


def mashed_texts(count: int) -> list[str]:
    """As a hand makes them: runs along a row of keys, scribbles on the home row, a key held."""
    rng, rows = random.Random(0), _KEY_ROWS.split()

    def word() -> str:
        row = rng.choice(rows[:3] * 3 + rows)
        start = rng.choice([0, rng.randrange(len(row) - 3)])
        run = row[start : start + rng.randint(4, 6)]
        scribble = "".join(rng.choices(rows[1], k=rng.randint(6, 9)))
        return rng.choice([run, run, run[:3] * 2, scribble, scribble, scribble[0] * len(run)])

    return [" ".join(word() for _ in range(rng.randint(1, 2))) for _ in range(count)]


def is_mashed(text: str, subwords: Subwords) -> bool:
    words = text.split()
    if all(stop - first == 1 for first, stop in subwords.spans):  # the encoder knows every word
        return False
    # Digits, signs and capitals past the first say that someone typed a name or a code on purpose.
    if not (text[1:].islower() and all(map(str.isalpha, words))):
        return False
    if all(len(word) > _LEAST_PAIRS and len(set(word.lower())) == 1 for word in words):
        return True
    # Each pair once, and no doubled letter: "hiiii" and "Sasa" are words.
    pairs = {(a, b) for word in words for a, b in pairwise(word.lower()) if a != b}
    return len(pairs) >= _LEAST_PAIRS and len(pairs & _MASHED_PAIRS) >= _LEAST_SHARE * len(pairs)
