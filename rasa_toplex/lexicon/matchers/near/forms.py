"""Inflection: the forms that a listed word takes in a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rasa_toplex.lexicon.folding import fold

MIN_BASE = 3
_MAX_SUFFIX = 9

# English plurals. The first two serve Spanish, Portuguese and French as well.
_PLURALS = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")),
    *(("men", "man"), ("mice", "mouse"), ("feet", "foot"), ("teeth", "tooth"), ("ren", "")),
)
_TAKES_ES = re.compile("(?:[sxzo]|[cs]h|....[lrnd])$")  # planes are not of plan

# Snowball's languages of many suffixes, each with what gives it away in a sentence.
_CUES = {
    "hungarian": re.compile(r"[őű]|\b(?:az|egy|és|hogy)\b"),
    "turkish": re.compile(r"[ığ]|\b(?:bir|istiyorum)\b"),
}
_LEAST_CUED_SHARE = 0.05
_HARDENED = {"g": "k", "b": "p", "d": "t"}  # Turkish mutfağa, of mutfak

# Snowball has no Korean, and its Arabic cuts into the word.
_ARABIC_PREFIXES = re.compile("[وف]?(?:[بكل]?(?:ال)?|لل)")
_KOREAN_PARTICLES = re.compile(
    "(?:들)?(?:에서|에게|한테|께서|으로|로|까지|부터|이랑|랑|하고|처럼|보다|에|와|과|의)?"
    "(?:은|는|이|가|을|를|도|만)?(?:이요|요|입니다|이에요|예요)?"
)
_AFTER_APOSTROPHE = re.compile(r"(?<=\w{3})['’][a-zçğıöşü]{1,6}$")


def languages_of(texts: Sequence[str]) -> tuple[str, ...]:
    """The languages of many suffixes in which some of the texts are written."""
    return tuple(
        language
        for language, cue in _CUES.items()
        if sum(bool(cue.search(text.lower())) for text in texts) > _LEAST_CUED_SHARE * len(texts)
    )


def other_numbers(word: str) -> list[str]:
    """The singulars and the plurals that a word may have."""
    forms = []
    for plural, singular in _PLURALS:
        for end, other in ((plural, singular), (singular, plural)):
            if word.endswith(end):
                form = word.removesuffix(end) + other
                if _is_plural(plural, min(word, form, key=len)):
                    forms.append(form)
    return forms


def _is_plural(ending: str, shorter: str) -> bool:
    if len(shorter) < MIN_BASE:
        return False
    if ending == "es":
        return bool(_TAKES_ES.search(shorter))
    return shorter.endswith("child") if ending == "ren" else ending != "s" or shorter[-1] != "s"


def unsuffixed(word: str) -> list[str]:
    """What may be left of a word without its suffixes; `suffix_languages` says what really is."""
    heads = [word[:end] for end in range(max(len(word) - _MAX_SUFFIX, MIN_BASE), len(word))]
    return heads + [head[:-1] + _HARDENED[head[-1]] for head in heads if head[-1] in _HARDENED]


@lru_cache(maxsize=4096)
def suffix_languages(typed: str, base: str) -> frozenset[str]:
    """The languages whose stemmer takes all that follows the base for suffixes."""
    import snowballstemmer  # slow to import, and rarely needed

    word = unicodedata.normalize("NFC", typed).replace("İ", "i").lower()
    # A stemmer keeps state, so threads must not share one.
    stems = {language: fold(snowballstemmer.stemmer(language).stemWord(word)) for language in _CUES}
    return frozenset(
        language
        for language, stem in stems.items()
        if base == stem or (base.startswith(stem) and fold(word).startswith(base))
    )


def unprefixed(word: str) -> list[str]:
    """An Arabic word without its conjunction and preposition, with the article and without."""
    if not "\u0621" <= word[0] <= "\u064a":
        return []
    cuts = range(1, min(5, len(word) - MIN_BASE + 1))
    bases = [word[cut:] for cut in cuts if _ARABIC_PREFIXES.fullmatch(word, 0, cut)]
    return bases + ["ا" + base for base in bases if base[0] == "ل" and "لل" in word[:3]]


def without_particles(text: str) -> Iterable[str]:
    """A text without its `the`, the suffix after its apostrophe, or its Korean particles."""
    text = unicodedata.normalize("NFC", text)
    if text.startswith("the "):
        yield text.removeprefix("the ")
    if found := _AFTER_APOSTROPHE.search(text):
        yield text[: found.start()]
    for cut in range(len(text) - 1, max(len(text) - _MAX_SUFFIX, 1), -1):
        if _KOREAN_PARTICLES.fullmatch(text, cut):
            yield text[:cut]
