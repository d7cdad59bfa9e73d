"""The real words of English, most of which an encoder has no subword of their own for."""

from functools import cache

from spellchecker import SpellChecker

# In 1.6 billion words of subtitles. A rarer one, such as "paly", is more often a typo than meant.
_LEAST_COUNT = 200


@cache
def english_words() -> frozenset[str]:
    counts = SpellChecker().word_frequency.items()
    return frozenset(word for word, count in counts if count >= _LEAST_COUNT and word.isalpha())
