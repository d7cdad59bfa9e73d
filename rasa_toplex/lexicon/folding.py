"""The key under which spellings are equal: no case, no accents, no spacing around punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

from rasa_toplex.data.tokens import UNSPACED, Token

# Marks that writers leave out at will: accents, the vowel points of Arabic and Hebrew, variation
# selectors and joiners. All others spell another word, as does the breve of Cyrillic й.
_OPTIONAL = re.compile(
    "[\u0300-\u0337\u0339-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"
    "\u0640\u064b-\u065f\u0670\u00ad\u200c\u200d\ufe00-\ufe0f](?<![иу]\u0306)"
)
_PLAIN = {
    **dict(zip("øłđðħŧı", "olddhti", strict=True)),
    **{"æ": "ae", "œ": "oe", "þ": "th"},
    **dict.fromkeys("‘’‚‛‹›ʻʼʹ′׳`", "'"),
    **dict.fromkeys('"“”„‟«»「」『』〝〞ʺ״', "''"),  # as ″ decomposes, and as inches are typed
    **dict.fromkeys("‐‒–—―−", "-"),
}
_ORNATE = re.compile(f"[{''.join(_PLAIN)}]")
_INVISIBLE = regex.compile(r"[[\p{Cc}\p{Cf}\p{Cs}\s]--[\n ]]", regex.VERSION1)
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}\u3099\u309a]]"
# A space counts only where it parts two words or two numbers: "I ran" is not "Iran".
_IDLE_SPACE = regex.compile(rf" (?!(?<={_LETTER} ){_LETTER}|(?<=\d )\d)", regex.VERSION1)

# The words of a key: a run of letters, a number with its own signs (-1.5, 1/2, 12''), or a sign
# that is spoken. A line feed is one too, so that many keys can be cut at once.
WORD = regex.compile(
    r"[a-z]++(?![^\0-\x7f])"  # only for speed
    rf"|(?:(?<![^\n])-)?\d+(?:[.,/:]\d+)*'*|[\n+#&%<>=\p{{Sc}}]|{_LETTER}+|[\p{{L}}\p{{M}}]+",
    regex.VERSION1,
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_TONES = frozenset("\u0309\u031b\u0323")  # as only Vietnamese has them


def fold(text: str) -> str:
    """The key of a text. It is empty if the text has nothing visible."""
    return fold_all([text])[0]


def fold_all(texts: Sequence[str]) -> list[str]:
    """The keys of many texts, at a fraction of the cost of folding each."""
    if not texts:
        return []
    joined = "\n".join([text.replace("\n", " ") for text in texts])
    if not joined.isascii():
        # ´ is typed as an apostrophe, but decomposes into a space and an accent.
        joined = unicodedata.normalize("NFKD", joined.replace("´", "'"))
    joined = _ORNATE.sub(lambda found: _PLAIN[found[0]], _OPTIONAL.sub("", joined.casefold()))
    if not joined.replace("\n", " ").isprintable():
        joined = _INVISIBLE.sub(" ", joined, concurrent=False)
    while "  " in joined:
        joined = joined.replace("  ", " ")
    return _IDLE_SPACE.sub("", joined, concurrent=False).split("\n")


def fold_tokens(tokens: Sequence[Token]) -> tuple[str, list[int], list[int]]:
    """The key of a message, and where each token starts and ends in it."""
    key, starts, ends = "", [], []
    previous_end = 0
    for text, start, end in tokens:
        folded = _fold_token(text)
        if start > previous_end and _space_counts(key[-1:], folded[:1]):
            key += " "
        starts.append(len(key))
        key += folded
        ends.append(len(key))
        if folded:
            previous_end = end
    return key, starts, ends


def accents_clash(typed: str, listed: str) -> bool:
    """Whether two short words differ in their accents, with neither just leaving some out."""
    if typed.isascii() or listed.isascii():
        return False
    words = (unicodedata.normalize("NFD", text).split() for text in (typed, listed))
    for one, other in zip(*words, strict=False):
        ours, theirs = set(_ACCENTS.findall(one)), set(_ACCENTS.findall(other))
        if ours - theirs and theirs - ours and (len(fold(one)) <= 3 or _TONES & (ours | theirs)):
            return True
    return False


_fold_token = lru_cache(maxsize=8192)(fold)


@lru_cache(maxsize=4096)
def _space_counts(before: str, after: str) -> bool:
    return not _IDLE_SPACE.search(f"{before} {after}")
