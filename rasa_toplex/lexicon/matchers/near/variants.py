"""The words of the lexicon that each typed word may stand for, and the risk in saying so.

A risk is the odds that the user meant something else. It grows with the number of entries that a
word could have hit by chance, and falls with the word's length.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rasa_toplex.lexicon.matchers.near import forms, typos
from rasa_toplex.lexicon.matchers.near.typed import Typed, is_common
from rasa_toplex.lexicon.postings import Postings

SURE = 0.25  # the highest risk at which a value is given
DOUBTFUL = 2.0  # a risk at which an entry is only a candidate, and no evidence

_LEAST_RIVALS = 100  # a short list says little of what else a user may name
_RISK_A_RIVAL = 6e-5  # for a word of five letters and a weight of one
_FALL_A_LETTER, _LONGEST_COUNTED = 0.5, 11
# The weights of changes other than typos, on the same scale.
_PLURAL, _COMMON_PLURAL, _CAPITALISED_PLURAL = 0.05, 0.4, 2.0
_OWN_AFFIX, _FOREIGN_SUFFIX = 0.2, 8.0  # of the assistant's own language, or of another
SPACING = 0.5
_TYPO_IN_PLURAL = 3.0
_MAX_SEARCHED_WORDS = 100
_MAX_VARIANTS = 12


class Variant(NamedTuple):
    word: str
    weight: float = 0.0  # of the change; none for the word as typed
    typo: bool = False
    doubtful: bool = False  # the word is right as it stands
    needs_sequel: bool = False  # doubtful, unless more of the name follows

    def risk(self, rivals: int) -> float:
        return chance_risk(self.weight, len(self.word), rivals) + DOUBTFUL * self.doubtful


def chance_risk(weight: float, letters: int, rivals: int) -> float:
    fall = _FALL_A_LETTER ** (min(letters, _LONGEST_COUNTED) - 5)
    return weight * fall * max(rivals, _LEAST_RIVALS) * _RISK_A_RIVAL


def find_variants(
    words: Sequence[Typed], postings: Postings, languages: Collection[str], thorough: bool
) -> list[list[Variant]]:
    """For each word, those that some entry holds, the likeliest first.

    Only a `thorough` search asks whether a word that is right as it stands is a slip for another.
    """
    guesses = [_forms(word.key, word.rank is None or bool(languages)) for word in words]
    known = postings.known([guess for many in guesses for guess in many])
    found, searches = [], 0
    for word, guessed in zip(words, guesses, strict=True):
        variants = [Variant(word.key)] if word.key in known else []
        if not word.fixed:
            if bases := known.intersection(guessed[1:]):
                variants += _inflections(word, sorted(bases), languages)
            may_be_typo = thorough or (word.rare and word.key not in known)
            if may_be_typo and (searches := searches + 1) <= _MAX_SEARCHED_WORDS:
                taken = {word.key, *(variant.word for variant in variants)}
                near = postings.known(typos.neighbours(word.key)) - taken
                variants += _typos(word, near, word.key in known)
                variants = variants or _typos_in_plural(word, postings)
            variants.sort(key=lambda it: (it.doubtful, it.typo, it.weight, it.word))
        found.append(variants if thorough else variants[:_MAX_VARIANTS])
    return found


@lru_cache(maxsize=4096)
def _forms(word: str, suffixes: bool) -> tuple[str, ...]:
    bases = forms.unsuffixed(word) if suffixes else ()
    return (word, *forms.other_numbers(word), *forms.unprefixed(word), *bases)


def _inflections(word: Typed, bases: list[str], languages: Collection[str]) -> Iterator[Variant]:
    for base in bases:
        if base in forms.other_numbers(word.key):
            weight = _COMMON_PLURAL if is_common(word.rank) else _PLURAL
            yield Variant(base, _CAPITALISED_PLURAL if word.text.istitle() else weight)
        elif base in forms.unprefixed(word.key):
            yield Variant(base, _OWN_AFFIX)
        elif suffixed := forms.suffix_languages(word.text, base):
            if not suffixed.isdisjoint(languages):
                yield Variant(base, _OWN_AFFIX)
            elif word.rank is None and len(word.key) - len(base) > 1:
                yield Variant(base, _FOREIGN_SUFFIX)


def _typos_in_plural(word: Typed, postings: Postings) -> list[Variant]:
    if word.rank is not None or len(word.key) < 6 or not word.key.endswith("s"):
        return []
    singular = word._replace(key=word.key[:-1])
    slips = _typos(singular, postings.known(typos.neighbours(singular.key)), False)
    return [variant._replace(weight=variant.weight * _TYPO_IN_PLURAL) for variant in slips]


def _typos(word: Typed, near: set[str], in_lexicon: bool) -> Iterator[Variant]:
    for meant in near:
        if (weight := typos.typo_weight(word.key, meant)) is None:
            continue
        if word.rank is None and not in_lexicon:
            yield Variant(meant, weight, True)
        else:
            # A rare word may be a slip after all, as in `blu kettle`, unless a letter is wrong.
            slip = word.rare and not in_lexicon and set(word.key) <= set(meant)
            yield Variant(meant, weight, True, doubtful=not slip, needs_sequel=True)
