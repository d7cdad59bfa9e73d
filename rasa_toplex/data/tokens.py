"""Tokens with character offsets, cut finely enough for any entity to start and end on one."""

from typing import NamedTuple

import regex

MAX_MESSAGE_CHARACTERS = 2000

# Scripts that put no space between words, or join particles to them: a token for each grapheme.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_TOKEN = regex.compile(
    rf"""
      (?: [\p{{L}}--[{UNSPACED}]] [\p{{M}}\u00ad\u200c\u200d]* )+
    | (?: \p{{Nd}} (?!\p{{M}}) )+
    | (?= [^\s\p{{Cc}}\p{{Cf}}] ) (?: \X (?<=\S) | . )
    """,
    regex.VERBOSE | regex.VERSION1,
)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_UNSPACED_LETTER = regex.compile(rf"(?=\p{{L}})[{UNSPACED}]")
_UNSPACED_WORD = 4


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Cut text into runs of letters, runs of digits, and single graphemes of anything else.

    White space and invisible control characters separate tokens and belong to none.
    """
    return [Token(found.group(), *found.span()) for found in _TOKEN.finditer(text)]


def trimmed_span(text: str, start: int = 0, end: int | None = None) -> tuple[int, int]:
    """The offsets of `text[start:end]` without the white space around it."""
    part = text[start:end]
    first = start + len(part) - len(part.lstrip())
    return first, first + len(part.strip())


def text_key(text: str) -> str:
    """Texts that differ only in letter case and spacing count as repeats."""
    return " ".join(text.casefold().split())


def is_word(text: str) -> bool:
    """Letters, with the combining marks that `str.isalpha` turns down in Hindi or Tamil."""
    return text.isalpha() or bool(_WORD.fullmatch(text))


def count_words(text: str) -> int:
    """In a script with no spaces, a few characters count as one."""
    return len(text.split()) + len(_UNSPACED_LETTER.findall(text)) // _UNSPACED_WORD
