"""One slip of the hand in a word: which words may be meant, and how likely that is to be wrong."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import Prefix

from rasa_toplex.lexicon.folding import fold

MIN_LETTERS = 3
_MAX_LETTERS = 40
_FIRST_UNSPACED = 0x0E00

# How often another real name lies that edit away, against how often the edit is a slip. The
# weights were estimated on place names.
_DOUBLED, _SWAPPED, _DROPPED, _KEY_BESIDE, _OTHER_LETTER = 0.1, 0.3, 2.0, 2.0, 20.0
_AT_AN_END = 2.0
_NEW_FINAL_VOWEL = 3000.0  # Daniel and Daniela, Mario and Maria

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (y, x + y / 2) for y, row in enumerate(_KEYBOARD) for x, key in enumerate(row)}
_SIZE_OR_NUMERAL = re.compile("x+[sl]|[ivx]+")
_VOWELS = "aeiouаеиоуя"


def neighbours(word: str) -> list[str]:
    """Every string one edit away: looking these up needs no index of misspellings."""
    letters = _alphabet(ord(word[0]) // 128)
    if not (letters and MIN_LETTERS <= len(word) <= _MAX_LETTERS):
        return []
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    cuts += [(head, tail[1:]) for head, tail in cuts[:-1]]
    return [
        *[head + letter + tail for head, tail in cuts for letter in letters],
        *[word[:at] + word[at + 1 :] for at in range(len(word))],
        *[word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)],
    ]


def typo_weight(typed: str, meant: str) -> float | None:
    """The weight of the edit between two neighbours; None where it makes another word."""
    if _SIZE_OR_NUMERAL.fullmatch(typed) or _SIZE_OR_NUMERAL.fullmatch(meant):
        return None
    at = Prefix.similarity(typed, meant)
    if len(typed) < len(meant):
        return _DROPPED * (_AT_AN_END if at in (0, len(typed)) else 1)
    if len(typed) == len(meant) and typed[at + 1 :] != meant[at + 1 :]:
        return _SWAPPED
    if len(typed) > len(meant) and typed[at] == typed[at - 1] and at:
        return _DOUBLED if len(meant) >= MIN_LETTERS else None
    if len(meant) <= MIN_LETTERS:
        return None
    if at == len(typed) - 1 and typed[at] in _VOWELS and meant[at:] in _VOWELS:
        return _NEW_FINAL_VOWEL
    intended = meant[at] if len(typed) == len(meant) else meant[max(at - 1, 0) : at + 1]
    weight = _KEY_BESIDE if any(_beside(typed[at], key) for key in intended) else _OTHER_LETTER
    return weight * (1 if at else _AT_AN_END)


def _beside(one: str, other: str) -> bool:
    if one not in _KEYS or other not in _KEYS:
        return False
    return all(abs(a - b) <= 1 for a, b in zip(_KEYS[one], _KEYS[other], strict=True))


@lru_cache
def _alphabet(block: int) -> str:
    """The letters of a block of Unicode that keys hold. Thai and later scripts get none."""
    if block * 128 >= _FIRST_UNSPACED:
        return ""
    characters = map(chr, range(block * 128, (block + 1) * 128))
    return "".join(c for c in characters if unicodedata.category(c)[0] in "LM" and fold(c) == c)
