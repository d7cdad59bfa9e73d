"""Telling mashed keys from words. To an encoder, "asdf qwer" looks like any unseen name."""

from itertools import pairwise, product

from rasa_toplex.neural.pieces import Pieces

_KEY_ROWS = (
    "qwertyuiop asdfghjkl zxcvbnm yxcvbnm qsdfghjklm wxcvbn йцукенгшщзх фывапролджэ ячсмитьбю"
)
_HOME_CONSONANTS = "sdfghjkl"
_MASHED_PAIRS = {
    pair
    for row in _KEY_ROWS.split()
    for left, right in pairwise(row)
    for pair in product((left, right), repeat=2)
} | set(product(_HOME_CONSONANTS, repeat=2))
_LEAST_PAIRS = 3
_LEAST_SHARE = 0.85  # hardly one name in ten thousand reaches it


def is_mashed(text: str, pieces: Pieces) -> bool:
    words = text.split()
    if all(stop - first == 1 for first, stop in pieces.spans):  # the encoder knows every word
        return False
    # Capitals, digits and signs say that someone typed a name or a code on purpose.
    if not (text[1:].islower() and all(map(str.isalpha, words))):
        return False
    pairs = [pair for word in words for pair in pairwise(word.lower())]
    mashed = sum(pair in _MASHED_PAIRS for pair in pairs)
    return len(pairs) >= _LEAST_PAIRS and mashed >= _LEAST_SHARE * len(pairs)
